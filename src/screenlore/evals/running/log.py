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
from screenlore.evals.running.contestants import Contestant
from screenlore.evals.running.workers import Errand, Recipe, Worker, failure
from screenlore.evals.trials import BrokenCase, Job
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
class Staffing:
    workers: int | None = None
    cluster: str | None = None


def reply_key(contestant: Contestant, essence: str) -> str:
    return hashlib.sha256(f"{contestant.fingerprint}{essence}".encode(errors="replace")).hexdigest()[:32]


class RunLog:
    def __init__(self, log: JobLog) -> None:
        self.folder, self.lacks = log.folder, log.lacks
        self._log = log
        self._given_up: dict[str, Record] = {}

    def reply(self, key: str) -> Record:
        return self._given_up.get(key) or self._log[key]

    def resume(
        self, contestant: Contestant, keys: Sequence[str], job_at: JobAt | None, staffing: Staffing
    ) -> Resumption:
        """Which replies a served model's present weights gave. With `job_at`, a few are asked again."""
        if not is_served(contestant.model):
            return Resumption()

        def ask(index: int) -> Record:
            assert job_at
            reply = _pool(contestant, staffing).run_one(Errand(keys[index], *job_at(index)))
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
        listing = "" if staffing.cluster else listing_of(contestant.model)
        return self._log.resume(contestant.name, listing, keys, probe)

    def fill(
        self,
        contestant: Contestant,
        keys: Sequence[str],
        job_at: JobAt,
        staffing: Staffing,
        on_reply: Callable[[], None],
        outage: str | None = None,
    ) -> None:
        """Ask for the replies that the log lacks. After an `outage`, they are errors without being tried."""
        pending = {key: index for index, key in enumerate(keys) if self.lacks(key)}
        if not pending:
            return
        pool = _pool(contestant, staffing)
        at_once = {"concurrent": True} if (pool.workers or 1) > 1 or pool.cluster else {}

        def errands() -> Iterator[Errand]:
            for key, index in pending.items():
                try:
                    yield Errand(key, *job_at(index))
                except BrokenCase as error:
                    self._given_up[key] = failure(str(error))

        def record_of(errand: Errand, reply: Record) -> Record:
            stated = {name: value for name, value in reply.items() if name != "down"}
            return {"key": errand.key, "model": contestant.name, "case": errand.case, **stated, **at_once}

        try:
            if not outage:
                for reply in self._log.fill(pool, errands(), record_of, _is_down, _OUTAGES_IN_A_ROW):
                    last = reply
                    on_reply()
        except GaveUp:
            outage = last["message"]
        if outage:
            self._given_up = dict.fromkeys(filter(self.lacks, pending), failure(outage)) | self._given_up


@contextmanager
def open_log(folder: Path) -> Iterator[RunLog]:
    with open_job_log(folder / LOG_NAME, RUN_LOG, lambda reply: not reply.get("retry")) as log:
        yield RunLog(log)


def _pool(contestant: Contestant, staffing: Staffing) -> Pool[Errand, Record]:
    """Recorded replies are read where their file is."""
    if staffing.cluster is None or any(isinstance(member, Replay) for member in leaves(contestant.model)):
        return Pool(partial(Worker, contestant.model), staffing.workers)
    if contestant.spelled is None:
        raise InputError(f"Workers build their own models, so name {contestant.name} by a spelling.")
    return Pool(Recipe.of(contestant.spelled, contestant.catalog), staffing.workers, staffing.cluster, _lost)


def _is_down(reply: Record) -> bool:
    return "down" in reply


def _answer_in(reply: Record) -> Record:
    """A judge's reply and an unreadable one have only their words."""
    return reply.get("answer") or {"text": reply.get("raw") or reply["status"]}


def _lost(errand: Errand, message: str) -> Record:
    return failure(message)
