"""A Chromium tab as a screen."""
