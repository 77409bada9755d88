"""Recordings and streams, as packets and frames."""
