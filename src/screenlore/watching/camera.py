"""Detecting motion in a camera's frames."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.watching.diff import gray, window
from screenlore.watching.event import Event

_THUMBNAIL_SIDE = 240  # averaging down to this takes out most of a sensor's noise
_LOOK_BACK = 0.25  # seconds; long enough for things to move, and too short for daylight to change
_LEAST_STEP, _NOISE_WIDTHS = 9, 6
_LEAST_PIXELS = 6
_QUIET, _LONGEST = 1.0, 30.0


@dataclass
class _Motion:
    start: float
    last: float
    box: Box
    before: Frame
    fullest: Frame
    most_pixels: int = 0


class CameraDetector:
    """Compares each frame with one a moment older, once their brightness has been matched."""

    history = None  # a sensor's noise would fill it

    def __init__(self, first: Frame, *, region: Box | None = None, ignore: Sequence[Box] = ()) -> None:
        self._region, self._ignore = region, ignore
        self._frame = first
        self._recent = deque([(first.time, _thumbnail(first))])
        self._motion: _Motion | None = None

    @property
    def undecided_since(self) -> float:
        return self._motion.start if self._motion else math.inf

    def feed(self, frame: Frame) -> list[Event]:
        previous, self._frame = self._frame, frame
        events = []
        if frame.after_gap or frame.size != previous.size:
            events = self.flush()
            events += [Event("gap", previous.time, frame.time, frame.size.box)] if frame.after_gap else []
            self._recent.clear()
        self._recent.append((frame.time, _thumbnail(frame)))
        while len(self._recent) > 2 and self._recent[1][0] <= frame.time - _LOOK_BACK:
            self._recent.popleft()
        events += self.tick(frame.time)
        box, pixels = self._moved(frame)
        if box:
            motion = self._motion = self._motion or _Motion(frame.time, frame.time, box, previous, frame)
            motion.box = Box.around([motion.box, box])
            # The frame differs from the older one, so the motion happened at some time since then.
            motion.last = max(motion.last, self._recent[1][0])
            if pixels > motion.most_pixels:
                motion.most_pixels, motion.fullest = pixels, frame
        return events

    def tick(self, time: float) -> list[Event]:
        motion = self._motion
        if not motion or (time - motion.last < _QUIET + _LOOK_BACK and time - motion.start < _LONGEST):
            return []
        self._motion = None
        around = Box(*motion.box.grown(16).on_grid(motion.before.size))
        crop, before = motion.fullest.crop(around), motion.before.crop(around)
        return [
            Event("motion", motion.start, motion.last, motion.box, crop=crop, crop_box=around, before=before)
        ]

    def flush(self) -> list[Event]:
        return self.tick(math.inf)

    def _moved(self, frame: Frame) -> tuple[Box | None, int]:
        old, new = self._recent[0][1], self._recent[-1][1]
        sample = slice(None, None, 3), slice(None, None, 3)
        gain = np.median((new[sample] + 8) / (old[sample] + 8))
        difference = np.abs(new - np.minimum((old + 8) * gain - 8, 255))
        noise = 1.48 * float(np.median(difference[sample]))
        moved = (difference > max(_LEAST_STEP, _NOISE_WIDTHS * noise)).view(np.uint8)
        factor = frame.size.width / new.shape[1], frame.size.height / new.shape[0]
        watched = np.zeros_like(moved)
        watched[window((self._region or frame.size.box).scaled(1 / factor[0], 1 / factor[1]))] = 1
        for box in self._ignore:
            watched[window(box.scaled(1 / factor[0], 1 / factor[1]).grown(2))] = 0
        _, _, stats, _ = cv2.connectedComponentsWithStats(moved & watched, connectivity=8)
        things = [row for row in stats.tolist()[1:] if row[4] >= _LEAST_PIXELS]
        if not things:
            return None, 0
        box = Box.around(Box.from_xywh(*row[:4]) for row in things).scaled(*factor)
        return Box(*box.on_grid(frame.size)), sum(row[4] for row in things)


def _thumbnail(frame: Frame) -> NDArray[np.float32]:
    width, height = frame.size
    step = max(round(max(width, height) / _THUMBNAIL_SIDE), 1)
    size = max(width // step, 1), max(height // step, 1)
    small = cv2.resize(gray(frame.planes[0]), size, interpolation=cv2.INTER_AREA)
    return cast(NDArray[np.float32], cv2.blur(small.astype(np.float32), (3, 3)))
