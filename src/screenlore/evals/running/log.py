"""The run log: every reply, filed under a hash of the model and of all that it was given."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from screenlore.core.errors import InputError, ModelError
from screenlore.core.files import Format, Record
from screenlore.evals.running.contestants import Contestant
from screenlore.evals.running.workers import Errand, Recipe, Worker, failure
from screenlore.evals.trials import BrokenCase, Job
from screenlore.jobs.journal import Journal, open_journal
from screenlore.jobs.running import run_jobs
from screenlore.models.members import leaves
from screenlore.models.recording import Replay
from screenlore.models.resuming import Resumption, Sample, is_served, listing_of, resume, split_key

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
    """Only the places of replies are kept in memory."""

    def __init__(self, journal: Journal) -> None:
        self.folder = journal.path.parent
        self._journal = journal
        self._places: dict[str, int] = {}
        self._to_retry: set[str] = set()
        self._given_up: dict[str, Record] = {}
        self._suffixes: dict[str, int] = {}  # each with the place of its last use
        for place, record in journal.records():
            self._note(record["key"], place)
            (self._to_retry.add if record.get("retry") else self._to_retry.discard)(record["key"])

    def lacks(self, key: str) -> bool:
        return key not in self._places or key in self._to_retry

    def reply(self, key: str) -> Record:
        return self._given_up.get(key) or self._journal.at(self._places[key])

    def resume(
        self, contestant: Contestant, keys: Sequence[str], job_at: JobAt | None, staffing: Staffing
    ) -> Resumption:
        """Which replies a served model's present weights gave. With `job_at`, a few are asked again."""
        if not is_served(contestant.model):
            return Resumption()

        def ask(index: int) -> Record:
            assert job_at
            make_worker, cluster = _workplace(contestant, staffing.cluster)
            errands = [Errand(keys[index], *job_at(index))]
            ((_, reply),) = run_jobs(make_worker, errands, cluster=cluster, if_lost=_lost)
            if reply["status"] == "error":
                raise ModelError(reply["message"])
            return _answer_in(reply)

        def samples(suffix: str) -> Iterator[Sample]:
            # Keys are hashes, so their order spreads the samples over the suite.
            for key, index in sorted({key + suffix: n for n, key in enumerate(keys)}.items()):
                if job_at and not self.lacks(key) and (reply := self.reply(key))["status"] != "unsupported":
                    yield _answer_in(reply), partial(ask, index)

        latest_first = sorted(self._suffixes, key=self._suffixes.__getitem__, reverse=True)
        logged = [suffix for suffix in latest_first if not all(self.lacks(key + suffix) for key in keys)]
        # From a cluster's worker, the same address may lead to another server.
        listing = "" if staffing.cluster else listing_of(contestant.model)
        return resume(contestant.name, listing, logged, samples)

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
        outages = [outage] * _OUTAGES_IN_A_ROW if outage else []

        def errands() -> Iterator[Errand]:
            for key, index in pending.items():
                if len(outages) >= _OUTAGES_IN_A_ROW:
                    self._given_up[key] = failure(outages[-1])
                    continue
                try:
                    yield Errand(key, *job_at(index))
                except BrokenCase as error:
                    self._given_up[key] = failure(str(error))

        if not pending:
            return
        make_worker, cluster = _workplace(contestant, staffing.cluster)
        at_once = {"concurrent": True} if (staffing.workers or 1) > 1 or cluster else {}
        replies = run_jobs(make_worker, errands(), workers=staffing.workers, cluster=cluster, if_lost=_lost)
        with closing(replies):
            for errand, reply in replies:
                if reply.pop("down", False):
                    outages.append(reply["message"])
                elif len(outages) < _OUTAGES_IN_A_ROW:
                    outages.clear()
                filed = {"key": errand.key, "model": contestant.name, "case": errand.case}
                self._note(errand.key, self._journal.append(filed | reply | at_once))
                self._to_retry.discard(errand.key)
                on_reply()

    def _note(self, key: str, place: int) -> None:
        self._places[key] = self._suffixes[split_key(key)[1]] = place


@contextmanager
def open_log(folder: Path) -> Iterator[RunLog]:
    with open_journal(folder / LOG_NAME, RUN_LOG) as journal:
        yield RunLog(journal)


def _workplace(contestant: Contestant, cluster: str | None) -> tuple[Callable[[], Worker], str | None]:
    """Recorded replies are read where their file is."""
    if cluster is None or any(isinstance(member, Replay) for member in leaves(contestant.model)):
        return partial(Worker, contestant.model), None
    if contestant.spelled is None:
        raise InputError(f"Workers build their own models, so name {contestant.name} by a spelling.")
    return Recipe.of(contestant.spelled, contestant.catalog), cluster


def _answer_in(reply: Record) -> Record:
    """A judge's reply and an unreadable one have only their words."""
    return reply.get("answer") or {"text": reply.get("raw") or reply["status"]}


def _lost(errand: Errand, message: str) -> Record:
    return failure(message)
