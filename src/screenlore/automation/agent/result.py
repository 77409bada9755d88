"""How a task ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from screenlore.core.errors import ScreenloreError, StepFailed
from screenlore.core.files import Record

Status: TypeAlias = Literal["done", "failed", "needs_user", "stuck", "out_of_budget"]


class Ending(NamedTuple):
    status: Status
    reason: str = ""


class TaskNotDone(StepFailed):
    kind = "not_done"


@dataclass(frozen=True)
class TaskResult:
    """True only when `status` is "done". `reason` says why not.

    `answer` is what the model had to tell. `steps` are its turns, as in the trace.
    `report` is the replay and `flow` the saved flow, where there is one.
    """

    status: Status
    answer: str | None = None
    reason: str = ""
    steps: list[Record] = field(default_factory=list, repr=False)
    seconds: float = 0.0
    tokens: int = 0
    report: Path | None = None
    flow: Path | None = None
    error: ScreenloreError | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.status == "done"

    @property
    def _failure(self) -> ScreenloreError | None:
        """The error to raise where an unfinished task is a failure, as in a flow."""
        return None if self else self.error or TaskNotDone(f"The task ended as {self.status}. {self.reason}")

    def to_json(self) -> Record:
        record = {
            "status": self.status,
            "answer": self.answer,
            "reason": self.reason,
            "seconds": round(self.seconds, 3),
            "tokens": self.tokens,
            "steps": self.steps,
            "report": self.report and str(self.report.resolve()),
            "flow": self.flow and str(self.flow.resolve()),
        }
        return record | {"error": self.error.to_json()} if self.error else record
