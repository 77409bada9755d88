"""Asking models, and the log of what they said."""
