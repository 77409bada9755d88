"""Frames in, events out. Knows no screen and no model."""
