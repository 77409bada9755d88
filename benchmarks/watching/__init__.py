"""The targets of `screenlore watch`, each beside its peers. See `python -m benchmarks.watching --help`."""
