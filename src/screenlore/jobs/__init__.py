"""Long work that can be killed and resumed, on threads or on a Dask cluster."""
