"""Changes that a video's codec makes by itself."""

from __future__ import annotations

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.watching.diff import ARTIFACT, CELL, Change
from screenlore.watching.history import History, just_before
from screenlore.watching.pointer_marks import LARGEST
from screenlore.watching.strokes import scale_of

_REPAIR = 0.5  # seconds in which a codec repairs its artifacts


def is_codec_artifact(history: History, change: Change) -> bool:
    """Whether `change` is a smear that a codec briefly leaves beside a pointer or a caret."""
    largest = LARGEST * scale_of(history.latest.size)
    if not history.latest.lossy or change.strength >= ARTIFACT or change.box.width > largest / 2:
        return False
    near = history.changes(change.time - _REPAIR, change.time + _REPAIR, change.box.grown(CELL))
    return any(
        other.strength >= ARTIFACT and max(other.box.width, other.box.height) <= largest for other in near
    )


def is_keyframe_repair(history: History, box: Box, start: float, end: float) -> bool:
    """Whether text was only smeared by a keyframe, or sharpened after one. Its strokes stay as they were."""
    if not any(0 <= start - time <= _REPAIR for time in history.keyframe_times):
        return False
    was, now = (history.gray(time, box.grown(2)) for time in (just_before(start), end))
    if was.shape != now.shape or abs(np.median(was) - np.median(now)) > 8:
        return False
    ground = np.full_like(now, np.median(now))
    old, new = cv2.absdiff(was, ground), cv2.absdiff(now, ground)
    had, has = old > new.max() // 2, new > new.max() // 2
    if new.max() < ARTIFACT or not had.any():
        return False
    went, came = np.mean(new[had] < old[had] // 4), np.mean(old[has] < new[has] // 4)
    keeps_its_colour = 0.7 <= old[had | has].mean() / new[had | has].mean() <= 1.3
    return bool(went <= 0.03 and came <= 0.08 and keeps_its_colour)
