"""Frames in; a history, and from it events and readiness, out. Knows no screen and no model."""
