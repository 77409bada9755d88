"""Parameterised flows on MiniWoB++. People's steps with the built-in engine, so no agent's score."""
