"""What became of one call, for its headers and for the metrics."""

from __future__ import annotations

from dataclasses import dataclass, field
from urllib.parse import quote

from starlette.types import Scope

from screenlore.core.answers import Answer, Attempt, Usage
from screenlore.models.routes.base import outcome_of

_MAX_TRIED = 32  # a route over tiles makes many calls, and clients cap the size of a header


@dataclass
class CallRecord:
    """`asked` is the model that the caller named, and `answered` the one that gave the answer."""

    asked: str = ""
    answered: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    usage: Usage | None = None
    broke_off: bool = False

    @classmethod
    def of(cls, scope: Scope) -> CallRecord:
        call_record: CallRecord = scope.setdefault("screenlore.receipt", cls())
        return call_record

    def note(self, answer: Answer) -> None:
        self.answered, self.usage = answer.model, answer.usage
        self.attempts = list(answer.attempts) or [Attempt(answer.model, outcome_of(answer))]

    def headers(self) -> list[tuple[bytes, bytes]]:
        tried = (f"{_token(each.model)}={each.outcome}" for each in self.attempts[-_MAX_TRIED:])
        values = {b"x-screenlore-model": _token(self.answered), b"x-screenlore-tried": ", ".join(tried)}
        return [(name, value.encode()) for name, value in values.items() if value]


def _token(name: str) -> str:
    return quote(name, safe="/:@#", errors="replace")
