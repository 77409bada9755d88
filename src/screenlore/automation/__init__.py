"""Steps on a live screen. Start reading at `session.py`."""
