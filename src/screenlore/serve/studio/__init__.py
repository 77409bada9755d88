"""The studio: a page on which a flow is recorded and debugged, beside its live screen."""
