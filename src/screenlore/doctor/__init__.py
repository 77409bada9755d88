"""Checks of a set-up: the machine, and a model's coordinates."""
