"""Answering Segment requests, with any model that can say where a thing is."""
