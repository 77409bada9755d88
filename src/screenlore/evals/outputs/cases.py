"""Each case beside every model's reply, read back from the log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from screenlore.core.files import Record
from screenlore.evals.running.log import RunLog
from screenlore.evals.running.sitting import Sitting
from screenlore.evals.trials import Exhibit, Mark, Trial


class Outcome(NamedTuple):
    sitting: Sitting
    status: str
    mark: Mark
    reply: Record

    @property
    def how(self) -> str:
        faulty = self.status in ("unreadable", "unsupported")
        return str(self.reply["message"]).partition("\n")[0] if faulty else self.mark.how

    def listed(self, what: str) -> list[Record]:
        """The answer's "matches" or "spans"."""
        answer = self.reply.get("answer")
        return answer.get(what, []) if isinstance(answer, dict) else []


class Answered(NamedTuple):
    trial: Trial
    exhibit: Exhibit
    outcomes: list[Outcome]


def answered_cases(sittings: Sequence[Sitting], log: RunLog) -> Iterator[Answered]:
    for index, trial in enumerate(sittings[0].exam.trials):
        outcomes = [
            Outcome(one, one.statuses[index], one.marks[index], log.reply(one.keys[index]))
            for one in sittings
        ]
        yield Answered(trial, trial.exhibit(), outcomes)
