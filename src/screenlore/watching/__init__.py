"""Turning frames into a history, and that into events and readiness. It knows no screen and no model."""
