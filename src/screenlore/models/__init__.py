"""Everything that answers a request about an image."""
