"""Other people's layouts, read in place."""
