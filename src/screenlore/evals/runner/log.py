"""The run log: every reply, filed under a hash of the model and of all that it was given."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from screenlore.core.errors import InputError, ModelError
from screenlore.core.files import Format, Record
from screenlore.evals.runner.candidates import Candidate
from screenlore.evals.runner.worker import KeyedJob, Worker, WorkerSpec, failure
from screenlore.evals.samples import BrokenCase, Job
from screenlore.jobs.log import GaveUp, JobLog, open_job_log
from screenlore.jobs.pool import Pool
from screenlore.jobs.resuming import Probe, Resumption
from screenlore.models.fingerprint import is_served, listing_of
from screenlore.models.members import leaves
from screenlore.models.recording import Replay

RUN_LOG = Format("run log", 1)
LOG_NAME = "replies.jsonl"

_OUTAGES_IN_A_ROW = 10

# The case's id and the job for the key at an index.
JobAt: TypeAlias = Callable[[int], tuple[str, Job]]


@dataclass(frozen=True)
class Concurrency:
    workers: int | None = None
    cluster: str | None = None


def reply_key(candidate: Candidate, cache_key: str) -> str:
    return hashlib.sha256(f"{candidate.fingerprint}{cache_key}".encode(errors="replace")).hexdigest()[:32]


class EvalLog:
    def __init__(self, log: JobLog) -> None:
        self.folder, self.lacks = log.folder, log.lacks
        self._log = log
        self._given_up: dict[str, Record] = {}

    def reply(self, key: str) -> Record:
        return self._given_up.get(key) or self._log[key]

    def resume(
        self, candidate: Candidate, keys: Sequence[str], job_at: JobAt | None, concurrency: Concurrency
    ) -> Resumption:
        """Find the logged replies of a served model's current weights. `job_at` lets a few be re-asked."""
        if not is_served(candidate.model):
            return Resumption()

        def ask(index: int) -> Record:
            assert job_at
            reply = _pool(candidate, concurrency).run_one(KeyedJob(keys[index], *job_at(index)))
            if reply["status"] == "error":
                raise ModelError(reply["message"])
            return _answer_in(reply)

        def probe(index: int, reply: Record) -> Probe | None:
            return (
                (_answer_in(reply), partial(ask, index))
                if job_at and reply["status"] != "unsupported"
                else None
            )

        # From a cluster's worker, the same address may lead to another server.
        listing = "" if concurrency.cluster else listing_of(candidate.model)
        return self._log.resume(candidate.name, listing, keys, probe)

    def fill(
        self,
        candidate: Candidate,
        keys: Sequence[str],
        job_at: JobAt,
        concurrency: Concurrency,
        on_reply: Callable[[], None],
        outage: str | None = None,
    ) -> None:
        """Ask for the replies that the log lacks. After an `outage`, they are errors without being tried."""
        pending = {key: index for index, key in enumerate(keys) if self.lacks(key)}
        if not pending:
            return
        pool = _pool(candidate, concurrency)
        at_once = {"concurrent": True} if (pool.workers or 1) > 1 or pool.cluster else {}

        def jobs() -> Iterator[KeyedJob]:
            for key, index in pending.items():
                try:
                    yield KeyedJob(key, *job_at(index))
                except BrokenCase as error:
                    self._given_up[key] = failure(str(error))

        def record_of(keyed: KeyedJob, reply: Record) -> Record:
            stated = {name: value for name, value in reply.items() if name != "down"}
            return {"key": keyed.key, "model": candidate.name, "case": keyed.case, **stated, **at_once}

        try:
            if not outage:
                for reply in self._log.fill(pool, jobs(), record_of, _is_down, _OUTAGES_IN_A_ROW):
                    last = reply
                    on_reply()
        except GaveUp:
            outage = last["message"]
        if outage:
            self._given_up = dict.fromkeys(filter(self.lacks, pending), failure(outage)) | self._given_up


@contextmanager
def open_log(folder: Path) -> Iterator[EvalLog]:
    with open_job_log(folder / LOG_NAME, RUN_LOG, lambda reply: not reply.get("retry")) as log:
        yield EvalLog(log)


def _pool(candidate: Candidate, concurrency: Concurrency) -> Pool[KeyedJob, Record]:
    """A replay always runs locally, where its file is."""
    if concurrency.cluster is None or any(isinstance(member, Replay) for member in leaves(candidate.model)):
        return Pool(partial(Worker, candidate.model), concurrency.workers)
    if candidate.spec is None:
        raise InputError(f"Workers build their own models, so name {candidate.name} by a spec.")
    return Pool(
        WorkerSpec.of(candidate.spec, candidate.catalog), concurrency.workers, concurrency.cluster, _lost
    )


def _is_down(reply: Record) -> bool:
    return "down" in reply


def _answer_in(reply: Record) -> Record:
    """A judge's reply and an unreadable reply are compared by their text."""
    return reply.get("answer") or {"text": reply.get("raw") or reply["status"]}


def _lost(keyed: KeyedJob, message: str) -> Record:
    return failure(message)
