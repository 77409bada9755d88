"""Scorers mark one reply; metrics sum many up."""
