"""Reading just enough of H.264 to know what a frame will look like without decoding it."""
