"""Damaged input for every parser that we wrote. See `python -m benchmarks.fuzzing --help`."""

from benchmarks.fuzzing import flows, readers, suites

# Each takes an empty folder, and is a context manager that gives an `engine.Parser`.
TARGETS = readers.TARGETS | flows.TARGETS | suites.TARGETS
