"""Telling a text caret from a change."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.events.blobs import SMUDGE, Blob, holds
from screenlore.events.cells import CELL
from screenlore.events.ink import INK, gray, scale_of

_MENDING = 0.25  # seconds


class Carets:
    """A codec smudges the letter beside a caret as that blinks, and mends it a few frames later."""

    def __init__(self) -> None:
        self._wake = Box(0, 0, 0, 0)
        self._blinked_at = -math.inf

    def without(self, blobs: Sequence[Blob], old: Frame, new: Frame) -> list[Blob]:
        others = []
        for blob in blobs:
            if is_caret(blob.box, old, new):
                self._wake, self._blinked_at = blob.box.grown(CELL), new.time
            else:
                others.append(blob)
        if not new.lossy or new.time - self._blinked_at > _MENDING:
            return others
        return [blob for blob in others if blob.strength >= SMUDGE or not holds(self._wake, blob.box)]


def is_caret(box: Box, old: Frame, new: Frame) -> bool:
    """Whether what changed in `box` is a bar, a block or an underscore."""
    scale = scale_of(new.size)
    if box.height <= 3 * scale and 7 <= box.width <= 12 * scale:
        return _is_solid(box, old, new) and _stands_alone(box, old, new)  # an underscore; a minus is shorter
    if not (7 if new.lossy else 9) <= box.height <= 64 * scale:
        return False
    is_bar = box.width <= (max(3, box.height / 3.4) if new.lossy else max(2, box.height / 5))
    is_block = box.height >= 12 and box.width <= 0.65 * box.height
    has_the_shape = is_bar or (is_block and _is_solid(box, old, new))
    return has_the_shape and _stands_alone(box, old, new) and _has_a_free_end(box, old, new)


def _has_a_free_end(box: Box, old: Frame, new: Frame) -> bool:
    """A 6 becomes an 8 by one upright stroke, but that is joined to the rest at both ends."""
    for y in (box.y1 - 2, box.y2):
        end = Box(*Box(box.x1 - 4, y, box.x2 + 4, y + 2).on_grid(new.size))
        if any(np.ptp(gray(frame, end), axis=1).min() < 2 * INK for frame in (old, new)):
            return True
    return False


def _stands_alone(box: Box, old: Frame, new: Frame) -> bool:
    """The tip of a progress bar has a caret's shape, but the bar is on one side and not the other."""
    around = Box(*Box(box.x1 - 2, box.y1, box.x2 + 2, box.y2).on_grid(new.size))
    before, after = (gray(frame, around).astype(np.int16) for frame in (old, new))
    steps = np.sort(np.abs(after - before).max(axis=1))
    step, between_sides = steps[len(steps) // 2], np.sort(np.abs(after[:, 0] - after[:, -1]))[len(steps) // 7]
    return bool(between_sides <= step / 2)


def _is_solid(box: Box, old: Frame, new: Frame) -> bool:
    difference = np.abs(gray(new, box).astype(np.int16) - gray(old, box))
    return bool(np.count_nonzero(difference * 2 > difference.max()) >= 0.85 * difference.size)
