"""Small places that change by themselves: clocks, counters and lights that blink."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.watching.diff import Change
from screenlore.watching.grouping import clustered, merged
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import scale_of

_BEATS = (1.0, 60.0)  # seconds
_BLINK = 0.55  # seconds on, or off
_JITTER = 0.17
_TICKS = 3  # ticks needed to recognise a clock


def is_clock_tick(history: History, change: Change) -> bool:
    """Whether a few characters here have changed on each of the last beats of a second or a minute."""
    if not _is_small(change.box, scale_of(history.latest.size)):
        return False

    def ticked(ago: float) -> bool:
        then = change.time - ago
        earlier = history.changes(then - _JITTER, then + _JITTER, change.box)
        return bool(earlier) and all(each.box.height <= 3 * change.box.height for each in earlier)

    if not any(all(ticked(beats * beat) for beats in range(1, _TICKS + 1)) for beat in _BEATS):
        return False
    if change.box.width < 2 * change.box.height:
        return True
    # Digits leave some of their ground as it was, which a toast that happens to keep the beat does not.
    was, now = (history.gray(time, change.box) for time in (just_before(change.time), change.time))
    return bool(np.mean(cv2.absdiff(was, now) >= 8) < 0.85)


def is_blink(history: History, change: Change) -> bool:
    """Whether this very box has gone on and off twice a second."""
    if not _is_small(change.box, scale_of(history.latest.size)):
        return False
    since = change.time - _TICKS * (_BLINK + _JITTER)
    earlier = history.changes(since, just_before(change.time), change.box)[-_TICKS:]
    return len(earlier) == _TICKS and all(
        one.box.iou(change.box) > 0.8 and abs(after.time - one.time - _BLINK) <= _JITTER
        for one, after in zip(earlier, [*earlier[1:], change], strict=True)
    )


def tickers(history: History, spans: Iterable[tuple[float, float]]) -> list[Box]:
    """The small regions that changed more than once in these spans, with room for their other digits."""
    scale = scale_of(history.latest.size)
    small = [
        change
        for since, until in spans
        for change in history.changes(since, until)
        if _is_small(change.box, scale, widest=12) and 4 * change.box.width > change.box.height  # no caret
    ]
    places = [merged(place).box for place in clustered(small, 0, 0) if _is_repeated(place)]
    return [Box(box.x1 - 3 * box.height, box.y1 - 2, box.x2 + box.height, box.y2 + 2) for box in places]


def _is_repeated(changes: Sequence[Change]) -> bool:
    times = [change.time for change in changes]
    return max(times) - min(times) > _JITTER


def _is_small(box: Box, scale: float, widest: float = 4) -> bool:
    """`widest` is in heights. Four heights hold the digits that change at the hour."""
    return box.height <= 56 * scale and box.width <= widest * max(box.height, 8)
