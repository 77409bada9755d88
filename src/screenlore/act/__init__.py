"""Sessions, flows and their traces."""
