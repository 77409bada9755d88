"""Doing many jobs, a few at a time."""

from __future__ import annotations

import itertools
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from screenlore.core.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

_GRACE_SECONDS = 2.0


@dataclass(frozen=True)
class Pool(Generic[Job, Result]):
    """`make_worker` is called once in each process, and what it returns is shared by that process's threads.

    `workers` is how many jobs run at once: by default one, or as many as keep a cluster busy. An error
    in a job ends the run, so a worker returns the failures that the run should outlive.

    For a `cluster`, the address of a Dask scheduler, `make_worker`, the jobs and the results must pickle, and
    a job must carry its own data. `if_lost` gives the result of a job that keeps killing its worker.
    """

    make_worker: Callable[[], Callable[[Job], Result]]
    workers: int | None = None
    cluster: str | None = None
    if_lost: Callable[[Job, str], Result] | None = None

    def run(self, jobs: Iterable[Job]) -> Generator[tuple[Job, Result], None, None]:
        """Yield each job with its result as it finishes, drawing on `jobs` only as a worker comes free."""
        if self.workers is not None and self.workers < 1:
            raise InputError(f"There must be one worker at least, not {self.workers}.")
        if self.cluster is not None:
            from screenlore.jobs.cluster import on_cluster

            yield from on_cluster(self.make_worker, jobs, self.cluster, self.workers, self.if_lost)
            return
        waiting = iter(jobs)
        first = list(itertools.islice(waiting, 1))
        if not first:
            return
        work, jobs = self.make_worker(), itertools.chain(first, waiting)
        if self.workers is None or self.workers == 1:
            yield from ((job, work(job)) for job in jobs)
        else:
            yield from _on_threads(work, jobs, self.workers)

    def run_one(self, job: Job) -> Result:
        ((_, result),) = self.run([job])
        return result


def _on_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Generator[tuple[Job, Result], None, None]:
    """Uses daemon threads, since with an executor Ctrl-C would wait for a silent server to time out."""
    inbox: queue.SimpleQueue[tuple[Job] | None] = queue.SimpleQueue()
    outbox: queue.SimpleQueue[tuple[Job, Result] | BaseException] = queue.SimpleQueue()
    threads: list[threading.Thread] = []

    def serve() -> None:
        for (job,) in iter(inbox.get, None):
            try:
                outbox.put((job, work(job)))
            except BaseException as error:
                outbox.put(error)

    def finished() -> tuple[Job, Result]:
        if isinstance(outcome := outbox.get(), BaseException):
            raise outcome
        return outcome

    running = 0
    try:
        for job in jobs:
            if len(threads) < workers:
                threads.append(threading.Thread(target=serve, name="screenlore-job", daemon=True))
                threads[-1].start()
            inbox.put((job,))
            running += 1
            if running == workers:
                yield finished()
                running -= 1
        for _ in range(running):
            yield finished()
    finally:
        for _ in threads:
            inbox.put(None)
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
