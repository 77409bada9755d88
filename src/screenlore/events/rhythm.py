"""Small places that change on a beat: clocks, and lights that blink."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise

from screenlore.core.geometry import Box

_CLOCK_PERIODS = (1.0, 60.0)
_BLINK_PERIOD = 0.55  # on or off
_JITTER = 0.17
_TICKS = 3
_MOST_PLACES = 64


@dataclass
class _Place:
    box: Box
    times: deque[float] = field(default_factory=lambda: deque(maxlen=_TICKS))
    clock_period: float | None = None
    blinks: bool = False


class Rhythms:
    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._places: deque[_Place] = deque(maxlen=_MOST_PLACES)

    def is_clock_tick(self, box: Box, time: float) -> bool:
        """Whether a clock is known here, and is due."""
        place = self._find(box)
        if not place or not place.clock_period:
            return False
        waited = time - place.times[-1]
        beats = round(waited / place.clock_period)
        if beats > 3 or abs(waited - beats * place.clock_period) > 2 * _JITTER:
            return False
        if beats:
            place.times.append(time)
        return True

    def note(self, box: Box, time: float, *, undid: bool) -> None:
        """Record a lone, brief change, and whether it undid the one before."""
        if not self._is_small(box):
            return
        place = self._find(box)
        if place:
            self._places.remove(place)
        else:
            place = _Place(box)
        self._places.append(place)
        if place.times and time - place.times[-1] < _JITTER:
            return
        if not place.box.grown(2).overlaps(box):
            place.times.clear()  # typing moves along; a clock's last digit stays put
        place.box, place.blinks = box, place.blinks or (undid and box.width <= 2 * box.height)
        place.times.append(time)
        waits = _waits(place)
        periods = (*_CLOCK_PERIODS, _BLINK_PERIOD) if place.blinks else _CLOCK_PERIODS
        regular = (period for period in periods if all(abs(w - period) <= _JITTER for w in waits))
        place.clock_period = next(regular, None) if len(waits) == _TICKS - 1 else None

    def _is_small(self, box: Box) -> bool:
        return box.height <= 72 * self._scale and box.width <= max(8 * box.height, 40 * self._scale)

    def _find(self, box: Box) -> _Place | None:
        if not self._is_small(box):
            return None
        for place in reversed(self._places):
            reach = 6 * max(place.box.height, 4)  # when the minute turns, the digits to the left change too
            line = Box(place.box.x1 - reach, place.box.y1 - 1, place.box.x2 + reach / 3, place.box.y2 + 1)
            if line.overlaps(box) and box.height <= 2 * place.box.height + 4:
                return place
        return None


def _waits(place: _Place) -> list[float]:
    return [later - earlier for earlier, later in pairwise(place.times)]
