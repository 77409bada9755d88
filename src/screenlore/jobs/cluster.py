"""Jobs on a Dask cluster. Dask itself runs a job again when its worker dies."""

from __future__ import annotations

import functools
import itertools
import pickle
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from screenlore.core.errors import InputError, ModelError
from screenlore.core.extras import needs_extra

with needs_extra("cluster", "Running on a cluster"):
    import distributed

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 120
_BUILDING = threading.Lock()


def on_cluster(
    make_worker: Callable[[], Callable[[Job], Result]],
    jobs: Iterable[Job],
    address: str,
    workers: int | None,
    if_lost: Callable[[Job, str], Result] | None,
) -> Iterator[tuple[Job, Result]]:
    factory, run, waiting = pickle.dumps(make_worker), uuid.uuid4().hex, iter(jobs)
    with _connected(address) as client:
        running: dict[Any, Job] = {}
        finishing = distributed.as_completed(loop=client.loop)

        def top_up() -> None:
            # Queue two jobs for each thread, so that none is idle while its next job is sent.
            room = workers or 2 * max(sum(client.nthreads().values()), 1)
            for job in itertools.islice(waiting, max(room - len(running), 0)):
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    # As bytes, or Dask would look for tasks of its own inside the job.
                    future = client.submit(_do, run, factory, pickle.dumps(job), pure=False)
                running[future] = job
                finishing.add(future)

        try:
            top_up()
            while running:
                job = running.pop(future := next(finishing))
                yield job, _result(future, job, if_lost)
                top_up()
        except (OSError, CancelledError) as error:
            raise ModelError(
                f"The cluster at {address} went away ({error}). Start it, and run this again to resume."
            ) from error


def _connected(address: str) -> Any:
    try:
        # Check the address first, since a client with a bad address delays the program's exit.
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(
            f"{address!r} is not a Dask scheduler's address, such as tcp://HOST:8786."
        ) from error
    except OSError as error:
        raise ModelError(
            f"No Dask scheduler answers at {address}. Check the address, or start one: dask scheduler"
        ) from error
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    except TimeoutError as error:
        client.close()
        raise ModelError(f"The cluster has no workers. Start one: dask worker {address}") from error
    return client


def _result(future: Any, job: Job, if_lost: Callable[[Job, str], Result] | None) -> Any:
    try:
        return future.result()
    except distributed.KilledWorker as error:
        message = "Every worker that took this job died. Give the workers more memory, and see their logs."
        if if_lost is None:
            raise ModelError(message) from error
        return if_lost(job, message)


def _do(run: str, factory: bytes, job: bytes) -> Any:
    with _BUILDING:
        work = _worker(run, factory)
    return work(pickle.loads(job))


@functools.lru_cache(maxsize=4)
def _worker(run: str, factory: bytes) -> Any:
    """Built afresh for each run, since a worker's process outlives changes to the files that it read."""
    return pickle.loads(factory)()
