"""The order in which to try members, leaving one alone for a while after its server was down."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator

from screenlore.models.base import Unavailable


class Failover:
    """Members are known by their place, of `size`. One that is down rests for `cooldown` seconds."""

    def __init__(self, size: int, cooldown: float) -> None:
        self.cooldown = cooldown
        self._size = size
        self._down: dict[int, tuple[float, Unavailable]] = {}
        self._lock = threading.Lock()

    def in_turn(
        self, on_skip: Callable[[int, Unavailable], None], has_answer: Callable[[], bool] = lambda: False
    ) -> Iterator[int]:
        """Resting members are skipped at first. If no other has answered, they are worth a try."""
        resting = []
        for place in range(self._size):
            if cause := self._resting(place):
                on_skip(place, cause)
                resting.append(place)
            else:
                yield place
        yield from (place for place in resting if not has_answer())

    def note(self, place: int, result: object) -> None:
        """Record what came of trying a member. Any result but Unavailable shows that it is up."""
        with self._lock:
            if isinstance(result, Unavailable):
                # A fresh error, since the traceback would hold on to the request and its image.
                self._down[place] = (time.monotonic() + self.cooldown, Unavailable(str(result)))
            else:
                self._down.pop(place, None)

    def _resting(self, place: int) -> Unavailable | None:
        """When a rest is over, one call finds out whether the member is back, and the others stay away."""
        with self._lock:
            if place not in self._down:
                return None
            until, cause = self._down[place]
            if time.monotonic() < until:
                return cause
            self._down[place] = (time.monotonic() + self.cooldown, cause)
            return None
