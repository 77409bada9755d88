"""Telling a text caret from a change."""

from __future__ import annotations

import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.events.ink import gray, scale_of


def is_caret(box: Box, old: Frame, new: Frame) -> bool:
    """Whether what changed in `box` is a bar, a block or an underscore."""
    scale = scale_of(new.size)
    if box.height <= 3 * scale and 7 <= box.width <= 12 * scale:
        return _is_solid(box, old, new) and _stands_alone(box, old, new)  # an underscore; a minus is shorter
    if not 9 <= box.height <= 64 * scale:
        return False
    is_bar = box.width <= max(3 if new.lossy else 2, box.height / 5)
    is_block = box.height >= 12 and box.width <= 0.65 * box.height
    return (is_bar or (is_block and _is_solid(box, old, new))) and _stands_alone(box, old, new)


def _stands_alone(box: Box, old: Frame, new: Frame) -> bool:
    """The tip of a progress bar has a caret's shape, but the bar is on one side and not the other."""
    around = Box(*Box(box.x1 - 2, box.y1, box.x2 + 2, box.y2).on_grid(new.size))
    before, after = (gray(frame, around).astype(np.int16) for frame in (old, new))
    step = np.median(np.abs(after - before).max(axis=1))
    between_sides = np.quantile(np.abs(after[:, 0] - after[:, -1]), 0.15)
    return bool(between_sides <= step / 2)


def _is_solid(box: Box, old: Frame, new: Frame) -> bool:
    difference = np.abs(gray(new, box).astype(np.int16) - gray(old, box))
    return bool(np.count_nonzero(difference * 2 > difference.max()) >= 0.85 * difference.size)
