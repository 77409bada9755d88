"""The error tree. A message is one or two lines that name the cause and the remedy."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import ClassVar


class ScreenloreError(Exception):
    """Base of every error that screenlore raises on purpose."""

    kind: ClassVar[str] = "error"
    exit_code: ClassVar[int] = 4

    def to_json(self) -> dict[str, str]:
        return {"kind": self.kind, "message": str(self)}


class InputError(ScreenloreError):
    """A file, argument or setting is missing, malformed or past a limit."""

    kind = "input"
    exit_code = 2


class Unsupported(ScreenloreError):
    """This model or screen cannot serve this request. Routes skip such a model."""

    kind = "unsupported"
    exit_code = 2


class MissingExtra(ScreenloreError):
    """An optional package is not installed; the message holds the install command."""

    kind = "missing_extra"
    exit_code = 2


class ModelError(ScreenloreError):
    """A model gave no answer: it could not be loaded or reached, or it timed out."""

    kind = "model"
    exit_code = 3


class UnreadableReply(ModelError):
    """A model replied, but the reply is neither an answer nor a refusal. `raw` is what it said."""

    kind = "unreadable_reply"

    def __init__(self, message: str, raw: str = "") -> None:
        super().__init__(message)
        self.raw = raw


class ScreenError(ScreenloreError):
    """A screen could not be opened, or stopped responding."""

    kind = "screen"
    exit_code = 3


class StepFailed(ScreenloreError, AssertionError):
    """Everything worked, but the screen was not as the step required."""

    kind = "step_failed"
    exit_code = 1


class TargetAbsent(StepFailed):
    """The thing to act on never showed."""

    kind = "absent"


class TargetAmbiguous(StepFailed):
    """Several things fit the description equally well."""

    kind = "ambiguous"


class TargetNotActionable(StepFailed):
    """The thing to act on showed, but stayed disabled, covered or in motion."""

    kind = "not_actionable"


class ExpectationUnmet(StepFailed):
    """What was expected did not show, or what was not expected did."""

    kind = "unmet"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or else all of them."""
    names = list(known)
    nearest = difflib.get_close_matches(word.lower(), names, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Use one of: {', '.join(names)}."
