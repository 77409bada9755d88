"""Sending input to a screen, and remembering when it was sent."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from screenlore.automation.trace.evidence import Evidence
from screenlore.core.actions import Action
from screenlore.core.geometry import Point
from screenlore.screens.base import Screen
from screenlore.watching.watcher import Watcher

_MOST_IDLE_SPANS = 16


class Input:
    """`idle` holds the spans from when the screen had settled until the next input."""

    def __init__(self, screen: Screen, watcher: Watcher, evidence: Callable[[], Evidence]) -> None:
        self._screen, self._watcher, self._evidence = screen, watcher, evidence
        self.vet: Callable[[Action], None] = lambda action: None  # may raise, to keep an input from going out
        self.pointer: Point | None = None
        self.idle: deque[tuple[float, float]] = deque(maxlen=_MOST_IDLE_SPANS)
        self._acted_at = 0.0  # the last action that a step asked for, not a scroll in search of a target
        self._others_acted_at = 0.0
        watcher.history.keep_since = self._acted_at
        self._input_at = self._own_input_at = time.monotonic()

    def act(self, action: Action) -> None:
        """Send the first input of a step. Whatever flashes from now on is attributed to that step."""
        self._acted_at = self._evidence().acted_at = time.monotonic()
        self._watcher.history.keep_since = self._acted_at
        self.send(action)

    def send(self, action: Action) -> None:
        self.vet(action)
        with self.giving_input():
            self._screen.perform(action)
        self.pointer = getattr(action, "point", None) or self.pointer

    @contextmanager
    def giving_input(self) -> Iterator[None]:
        began = time.monotonic()
        if self._is_idle:
            self.idle[-1] = self.idle[-1][0], began
        with self._evidence().timing("acting"):
            yield
        self._input_at = self._own_input_at = time.monotonic()
        self._evidence().inputs.append((began, self._input_at))

    @property
    def last_input_at(self) -> float:
        return self._input_at

    @property
    def last_action_at(self) -> float:
        return max(self._acted_at, self._others_acted_at)

    @property
    def last_action_ended_at(self) -> float:
        """Opening the screen counts as an action."""
        return max(self._own_input_at, self._others_acted_at)

    def note_others_action(self, at: float) -> None:
        """Note that someone else acted on this screen at time `at`, so it may be about to react."""
        self._others_acted_at = at
        self._input_at = time.monotonic()

    def note_settled(self) -> None:
        if not self._is_idle:
            self.idle.append((time.monotonic(), math.inf))

    @property
    def _is_idle(self) -> bool:
        return bool(self.idle) and self.idle[-1][1] == math.inf
