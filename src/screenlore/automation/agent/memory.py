"""The history of a run, which is shown to the model and reveals when the model is stuck."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from screenlore.automation.agent.result import Ending
from screenlore.automation.safety.effects import points_of
from screenlore.automation.secrets import Secrets, with_placeholders
from screenlore.automation.waiting import Waiter
from screenlore.core.actions import Action, Wait
from screenlore.core.answers import ActionAnswer
from screenlore.core.errors import UnreadableReply
from screenlore.core.images import Picture
from screenlore.core.requests import PastStep

_MOST_UNREADABLE = 3
_MOST_REPEATS = 4
_MOST_NO_EFFECT = 8
_TURNS_COMPARED = 16
_PICTURES_KEPT = 5  # no dialect shows more
_SAME_SPOT_PIXELS = 12
_NOTES_KEPT = 20


class Memory:
    def __init__(self, task: str, placeholders: Mapping[str, str], secrets: Secrets, waiter: Waiter) -> None:
        self.history: tuple[PastStep, ...] = ()
        self.notes: deque[str] = deque(maxlen=_NOTES_KEPT)
        self._task = task
        self._placeholders = placeholders
        self._secrets = secrets
        self._waiter = waiter
        self._recent: deque[tuple[Picture, Sequence[Action]]] = deque(maxlen=_TURNS_COMPARED)
        self._no_effect = 0
        self._unreadable = 0

    @property
    def task(self) -> str:
        """The task, with reminders that must survive when a short context drops old steps."""
        lines = [self.masked(self._task)]
        if self._placeholders:
            names = ", ".join(f"${{{name}}}" for name in self._placeholders)
            lines.append(f"Type {names} exactly as written: the real text is put in for you.")
        if self.notes:
            lines.append(f"Your notes: {self.masked(' | '.join(self.notes))}")
        if self._unreadable:  # given the same prompt, the model would repeat its reply
            lines.append(f"Your last reply could not be read (try {self._unreadable}). Keep to the format.")
        return "\n".join(lines)

    def masked(self, text: str) -> str:
        """`text` with secrets masked, including any password that the model has typed since."""
        return self._secrets.scrub(with_placeholders(text, self._placeholders))

    def add_unreadable(self, fault: UnreadableReply) -> Ending | None:
        self._unreadable += 1
        if self._unreadable < _MOST_UNREADABLE:
            return None
        return Ending("failed", f"{self._unreadable} replies in a row could not be read. {fault}")

    def add(self, seen: Picture, answer: ActionAnswer, feedback: str, *, had_effect: bool) -> Ending | None:
        """Remember a turn. Returns an ending if the model is stuck."""
        steps = [*self.history, PastStep(self._secrets.cover(seen), answer, self._secrets.scrub(feedback))]
        if len(steps) > _PICTURES_KEPT:
            steps[-_PICTURES_KEPT - 1] = _without_pixels(steps[-_PICTURES_KEPT - 1])
        self.history, self._unreadable = tuple(steps), 0
        self._no_effect = 0 if had_effect else self._no_effect + 1
        self._recent.append((seen, answer.actions))
        if self._no_effect >= _MOST_NO_EFFECT:
            return Ending("stuck", f"{self._no_effect} steps in a row came to nothing. The last: {feedback}")
        if not answer.actions or any(isinstance(action, Wait) for action in answer.actions):
            return None
        alike = [picture for picture, actions in self._recent if _are_alike(actions, answer.actions)]
        if len(alike) == _MOST_REPEATS and self._repeats(alike, seen) < _MOST_REPEATS:
            self._waiter.learn_tickers()  # a clock would make every screen look new
        if self._repeats(alike, seen) >= _MOST_REPEATS:
            return Ending("stuck", f"It did the same on the same screen {_MOST_REPEATS} times. {feedback}")
        return None

    def _repeats(self, pictures: Sequence[Picture], seen: Picture) -> int:
        return sum(not self._waiter.changes(picture, seen) for picture in pictures)


def _are_alike(some: Sequence[Action], others: Sequence[Action]) -> bool:
    def alike(one: Action, other: Action) -> bool:
        here, there = points_of(one), points_of(other)
        if not here or len(here) != len(there) or type(one) is not type(other):
            return one == other
        return max(map(math.dist, here, there)) <= _SAME_SPOT_PIXELS

    return len(some) == len(others) and all(map(alike, some, others))


def _without_pixels(step: PastStep) -> PastStep:
    """Free an old step's pixels. The size is kept, as the step's coordinates are scaled by it."""
    return replace(step, image=Picture(np.broadcast_to(np.uint8(0), step.image.pixels.shape)))
