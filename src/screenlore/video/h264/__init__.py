"""Reading just enough of H.264 to prove that a frame repeats the one before, without decoding it."""
