"""Things that can be watched and acted on."""
