"""The order in which to try members, skipping a member for a while after its server was down."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator

from screenlore.models.base import Unavailable


class Failover:
    """Tracks `size` members by index. A member that is down is skipped for `cooldown` seconds."""

    def __init__(self, size: int, cooldown: float) -> None:
        self.cooldown = cooldown
        self._size = size
        self._down: dict[int, tuple[float, Unavailable]] = {}
        self._lock = threading.Lock()

    def in_turn(
        self, on_skip: Callable[[int, Unavailable], None], has_answer: Callable[[], bool] = lambda: False
    ) -> Iterator[int]:
        """Yield the members in order. Those cooling down come last, and only if no other has answered."""
        cooling = []
        for place in range(self._size):
            if cause := self._cooling_down(place):
                on_skip(place, cause)
                cooling.append(place)
            else:
                yield place
        yield from (place for place in cooling if not has_answer())

    def note(self, place: int, result: object) -> None:
        """Record what came of trying a member. Any result but Unavailable shows that it is up."""
        with self._lock:
            if isinstance(result, Unavailable):
                # Copy the error, since its traceback would keep the request and its image in memory.
                self._down[place] = (time.monotonic() + self.cooldown, Unavailable(str(result)))
            else:
                self._down.pop(place, None)

    def _cooling_down(self, place: int) -> Unavailable | None:
        """After a cooldown, only one call tests whether the member is back, and the others still skip it."""
        with self._lock:
            if place not in self._down:
                return None
            until, cause = self._down[place]
            if time.monotonic() < until:
                return cause
            self._down[place] = (time.monotonic() + self.cooldown, cause)
            return None
