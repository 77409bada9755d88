"""Self-contained files for people and CI, made from plain records."""
