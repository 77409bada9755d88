"""How late a live source's frames may be."""

from __future__ import annotations

import math

_LEAST, _MOST = 0.04, 1.5  # seconds
_HALF_LIFE = 1.0


class Lag:
    """During an animation frames queue up, and each is later than the last.

    They leave that queue at a steady interval. When none has come for longer than that, the queue is empty,
    and the next frame is only as late as a lone frame would be.
    """

    def __init__(self) -> None:
        self._arrived = -math.inf
        self._queued = self._pace = 0.0

    def note(self, painted: float, arrived: float) -> None:
        late, fading = min(arrived - painted, _MOST), self._fading(arrived)
        self._queued = max(self._queued * fading, late)
        self._pace = max(self._pace * fading, min(late, arrived - self._arrived))
        self._arrived = max(self._arrived, arrived)

    def at(self, now: float) -> float:
        is_drained = now - self._arrived > 1.5 * self._pace
        late = min(self._queued, 1.25 * self._pace) if is_drained else self._queued
        return max(_LEAST, late * self._fading(now))

    def _fading(self, now: float) -> float:
        return math.pow(0.5, max(now - self._arrived, 0) / _HALF_LIFE)
