"""Where two frames differ."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture

_VISIBLE_STEP = 12
_JOIN_DISTANCE = 9
_WIDEST_CARET = 5
_TALLEST_CARET = 100


def changed_regions(before: Picture, after: Picture, *, ignoring: Sequence[Box] = ()) -> list[Box]:
    """Boxes round what changed, less a blinking caret and whatever lies inside `ignoring`."""
    if before is after:
        return []
    if before.size != after.size:
        return [after.size.box]
    limit = (_VISIBLE_STEP,) * 3
    mask = cv2.bitwise_not(cv2.inRange(cv2.absdiff(before.pixels, after.pixels), (0, 0, 0), limit))
    for x1, y1, x2, y2 in (box.on_grid(after.size) for box in ignoring):
        mask[y1:y2, x1:x2] = 0
    if not cv2.countNonZero(mask):
        return []
    joined = cv2.dilate(mask, np.ones((_JOIN_DISTANCE, _JOIN_DISTANCE), np.uint8))
    regions = []
    for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        x, y, width, height = cv2.boundingRect(mask[top : top + height, left : left + width])
        # Stricter than the watcher's rule, to which the step of a scroll bar's thumb is a block caret.
        is_caret = width <= _WIDEST_CARET and 5 * width <= height <= _TALLEST_CARET
        if not is_caret:
            regions.append(Box.from_xywh(left + x, top + y, width, height))
    return regions
