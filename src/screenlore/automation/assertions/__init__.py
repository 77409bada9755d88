"""Steps that pass only on evidence."""
