"""The run log: every reply, filed under a hash of the model and of all that it was given."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import Format, Record
from screenlore.evals.running.contestants import Contestant
from screenlore.evals.running.workers import Errand, Recipe, Worker, failure
from screenlore.evals.trials import BrokenCase, Job
from screenlore.jobs.journal import Journal, open_journal
from screenlore.jobs.running import run_jobs
from screenlore.models.members import leaves
from screenlore.models.recording import Replay

RUN_LOG = Format("run log", 1)
LOG_NAME = "replies.jsonl"

_OUTAGES_IN_A_ROW = 10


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
        for place, record in journal.records():
            self._places[record["key"]] = place
            (self._to_retry.add if record.get("retry") else self._to_retry.discard)(record["key"])

    def lacks(self, key: str) -> bool:
        return key not in self._places or key in self._to_retry

    def reply(self, key: str) -> Record:
        return self._given_up.get(key) or self._journal.at(self._places[key])

    def fill(
        self,
        contestant: Contestant,
        keys: Sequence[str],
        job_at: Callable[[int], tuple[str, Job]],
        staffing: Staffing,
        on_reply: Callable[[], None],
    ) -> None:
        """Ask for the replies that the log lacks. `job_at(n)` gives the case's id and job for `keys[n]`."""
        pending = {key: index for index, key in enumerate(keys) if self.lacks(key)}
        outages: list[str] = []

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
                self._places[errand.key] = self._journal.append(filed | reply | at_once)
                self._to_retry.discard(errand.key)
                on_reply()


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


def _lost(errand: Errand, message: str) -> Record:
    return failure(message)
