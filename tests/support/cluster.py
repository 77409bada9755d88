"""A real Dask cluster on this machine."""

import logging
from contextlib import contextmanager


@contextmanager
def local_cluster(workers=2):
    """Workers are processes in a folder of their own making, restarted when they die."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "allowed_failures": 1},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster
        cluster.wait_for_workers(workers)  # closing can hang while one is being restarted
