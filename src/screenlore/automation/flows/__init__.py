"""Flows: steps written in YAML."""
