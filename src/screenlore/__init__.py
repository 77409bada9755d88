"""Eyes for screen automation."""
