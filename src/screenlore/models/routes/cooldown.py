"""Leaving a member alone for a while after its server was down."""

from __future__ import annotations

import threading
import time

from screenlore.models.base import Unavailable


class Cooldown:
    """Members are known by their place in a route."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._down: dict[int, tuple[float, Unavailable]] = {}
        self._lock = threading.Lock()

    def begin(self, place: int, cause: str) -> None:
        """The cause is text, since an error's traceback would hold on to the request and its image."""
        with self._lock:
            self._down[place] = (time.monotonic() + self.seconds, Unavailable(cause))

    def end(self, place: int) -> None:
        with self._lock:
            self._down.pop(place, None)

    def resting(self, place: int) -> Unavailable | None:
        """When a rest is over, one call finds out whether the member is back, and the others stay away."""
        with self._lock:
            if place not in self._down:
                return None
            until, cause = self._down[place]
            if time.monotonic() < until:
                return cause
            self._down[place] = (time.monotonic() + self.seconds, cause)
            return None
