"""Whether lettering moved as a whole, and how far."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from screenlore.core.geometry import Box, Point
from screenlore.core.images import Pixels
from screenlore.core.layout import shared_height, shared_width
from screenlore.watching.diff import Change
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import INK, scale_of

_SAMPLES, _LEAST_SAMPLES = 96, 24
_LINES_SEARCHED = 48
_AGREEMENT, _AGREEMENT_UNDER_WAY = 0.6, 0.3  # a codec blurs what scrolls, more with each frame
_ACROSS = np.arange(-1, 3)  # offsets of the pixels that are compared to match a stroke


class ScrollMatch(NamedTuple):
    """`box` holds the strokes that were seen to move by `shift`."""

    shift: Point
    box: Box

    def explains(self, box: Box, scale: float) -> bool:
        """Content enters at the ends of what was matched, and a scroll bar moves beside it."""
        dx, dy = abs(self.shift.x), abs(self.shift.y)
        pane = Box(self.box.x1 - dx, self.box.y1 - dy, self.box.x2 + dx, self.box.y2 + dy)
        beside = shared_height(pane, box) if dy else shared_width(pane, box)
        return pane.overlaps(box) or (beside > 0 and min(box.width, box.height) <= 20 * scale)


def find_scroll(history: History, change: Change, *, is_under_way: bool) -> ScrollMatch | None:
    """How the strokes in `change` moved. A highlight that moves, or a box that grows, moves none."""
    time, box, size = change.time, change.box, history.latest.size
    # Smaller things that slide are toasts.
    least = min(max(100 * scale_of(size), size.height / 6), size.height / 2)
    if box.height < least or box.width < 60:
        return None
    before, after = history.gray(just_before(time), box), history.gray(time, box)
    agreement = _AGREEMENT_UNDER_WAY if is_under_way else _AGREEMENT
    if found := _along_columns(before, after, agreement):
        scroll = ScrollMatch(Point(0, found[0]), found[1])
    elif found := _along_columns(before.T, after.T, agreement):
        x1, y1, x2, y2 = found[1]
        scroll = ScrollMatch(Point(found[0], 0), Box(y1, x1, y2, x2))
    else:
        return None
    return (
        ScrollMatch(scroll.shift, scroll.box.shifted(box.x1, box.y1))
        if scroll.box.height >= least / 2
        else None
    )


def _along_columns(before: Pixels, after: Pixels, agreement: float) -> tuple[int, Box] | None:
    """Each of a sample of new strokes votes for every vertical shift that could have brought it there."""
    height, width = after.shape
    columns = np.arange(1, width - 2, max(width // _LINES_SEARCHED, 1) | 1)
    here, beside = after[:, columns], after[:, columns + 1]
    is_stroke = cv2.absdiff(here, beside) >= INK
    has_come = is_stroke & (
        cv2.max(cv2.absdiff(here, before[:, columns]), cv2.absdiff(beside, before[:, columns + 1])) >= INK
    )
    ys, which = np.divmod(np.flatnonzero(has_come), columns.size)
    if ys.size < _LEAST_SAMPLES:
        return None
    chosen = np.linspace(0, ys.size - 1, min(ys.size, _SAMPLES)).astype(int)
    ys, which = ys[chosen], which[chosen]
    xs = columns[which]
    tolerance = cv2.absdiff(here[ys, which], beside[ys, which]).reshape(-1, 1) // 3
    errors = (
        cv2.absdiff(before.T[xs + offset], np.repeat(after[ys, xs + offset], height).reshape(-1, height))
        for offset in _ACROSS
    )
    voter, source = np.divmod(np.flatnonzero(reduce(cv2.max, errors) <= tolerance), height)
    shifts = np.arange(-height, height)
    votes = np.bincount(ys[voter] - source + height, minlength=2 * height)
    # A stroke can vote only for the shifts that would have brought it from inside the box.
    able = np.searchsorted(ys, height + shifts) - np.searchsorted(ys, shifts)
    # A straight line matches itself at any shift along it.
    share = (votes - np.minimum(np.roll(votes, 4), np.roll(votes, -4))) / np.maximum(able, _LEAST_SAMPLES)
    best = int(share.argmax())
    if share[best] < agreement:
        return None
    agreeing = voter[ys[voter] - source == shifts[best]]
    ys, xs, which = ys[agreeing], xs[agreeing], which[agreeing]
    pane = slice(ys.min(), ys.max() + 1), slice(which.min(), which.max() + 1)
    # Dither, or a column of equal values, also matches itself, but most strokes around it stay.
    if np.count_nonzero(has_come[pane]) < min(abs(shifts[best]) / 20, 0.4) * np.count_nonzero(
        is_stroke[pane]
    ):
        return None
    return int(shifts[best]), Box(int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1)
