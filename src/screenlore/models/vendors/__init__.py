"""The vendors' own prompts, read from their files. None of their text is in this package."""
