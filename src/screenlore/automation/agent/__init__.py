"""The agent: observe, reason, act, and feed the result back. Start reading at `loop.py`."""
