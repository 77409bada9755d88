"""From a rough mask to a matte and a clean cut-out."""
