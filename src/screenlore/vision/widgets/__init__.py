"""Buttons, fields, toggles and tabs, and their states, from a network trained on generated screens."""
