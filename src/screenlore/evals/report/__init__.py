"""Results as a terminal table, a report, CSV and a recorded decision."""
