"""Answers a query in words from a list of elements, whether pixels or a tree supplied them."""
