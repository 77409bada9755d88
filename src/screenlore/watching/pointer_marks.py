"""Knowing a recorded pointer by the marks that it leaves in a few frames, where it is not being followed."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.watching.diff import ARTIFACT, CELL, Change, differences
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import Mask, extent, scale_of

LARGEST = 80  # points: a pointer, and the same again beside it
SHORTEST, NARROWEST = 10, 4  # pixels; a caret is narrower
CONTRAST = 64  # levels; a hover tint and a codec's ringing are weaker
_GLIMPSE = 0.5  # seconds
_LEAST_OVERLAP = 0.7  # of the ink that changed, which the shift must lay on ink


def is_upright(width: float, height: float) -> bool:
    """Pointers are taller than wide. Dots, thumbs and the segments of bars travel too, but are not."""
    return bool(height >= SHORTEST and NARROWEST <= width <= min(0.9 * height, height - 2))


def may_be_pointer(history: History, box: Box, seconds: float) -> bool:
    """Whether what showed in `box` was small and brief enough to be a pointer that was not tracked."""
    is_small = max(box.width, box.height) <= LARGEST / 2 * scale_of(history.latest.size)
    return history.latest.lossy and is_small and seconds <= _GLIMPSE


def is_pointer_move(history: History, run: Sequence[Change]) -> bool:
    """Whether the steps only moved an image like a pointer, as they do before one has been learnt."""
    size = history.latest.size
    largest = LARGEST * scale_of(size) - 2 * CELL
    if not history.latest.lossy or any(max(step.box.width, step.box.height) > largest for step in run):
        return False

    def looks(box: Box, start: float, end: float) -> list[Pixels]:
        return [history.gray(time, box) for time in (just_before(start), end)]

    shifted = sum(_is_one_shift(*looks(step.box.grown(2), step.time, step.time)) for step in run)
    # A codec smears some of the steps past recognition.
    if 3 * shifted < 2 * len(run):
        return False
    # A pointer leaves nothing changed but the places where it began and ended.
    box, ends = merged(run).box, [step.box.grown(2 * SHORTEST) for step in (run[0], run[-1])]
    left = differences(*looks(box, run[0].time, run[-1].time), lossy=True)
    lasting = (each.box.shifted(box.x1, box.y1) for each in left if each.strength >= ARTIFACT)
    return all(any(map(piece.overlaps, ends)) for piece in lasting)


def _is_one_shift(before: Pixels, after: Pixels) -> bool:
    """Whether one shift of an upright image explains both the ink that came and the ink that went."""
    ground = np.full_like(before, np.median(before))
    was, now = cv2.absdiff(before, ground), cv2.absdiff(after, ground)
    changed = cv2.absdiff(before, after) >= CONTRAST
    came, gone = changed & (now > was), changed & (now <= was)
    if not (came.any() and gone.any()):
        return False
    height, width = changed.shape

    def shares(part: Mask, ink: Mask) -> NDArray[np.float32]:
        """For each shift, the share of `part` that it lays on `ink`."""
        padded = np.pad(ink, ((height, height), (width, width)))
        counts = cv2.matchTemplate(padded.view(np.uint8), part.view(np.uint8), cv2.TM_CCORR)
        return np.asarray(counts / np.count_nonzero(part), np.float32)

    fit = np.minimum(shares(came, was >= CONTRAST / 2)[::-1, ::-1], shares(gone, now >= CONTRAST / 2))
    shifts = np.argwhere(fit >= max(fit.max() - 0.01, _LEAST_OVERLAP)) - (height, width)
    if not len(shifts):
        return False
    shift = min(shifts, key=lambda each: each @ each)
    # Ink that slides takes its centre along, which a letter that turns into its neighbour does not.
    travel = np.argwhere(came).mean(axis=0) - np.argwhere(gone).mean(axis=0)
    swept, (down, across) = extent(changed), np.abs(shift)
    # Of a text pointer, only the stem may have this much contrast.
    width = max(swept.width - across, NARROWEST)
    return bool(shift @ travel > 0.8 * shift @ shift) and is_upright(width, swept.height - down)
