"""Long work that can be killed and taken up again, on threads or on a Dask cluster."""
