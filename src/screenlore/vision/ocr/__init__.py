"""Finding lines of text and reading them. `reader` is the way in."""
