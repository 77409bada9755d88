"""Telling the mouse pointer, which recorders draw into their frames, from a change."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.layout import holds
from screenlore.watching.diff import ARTIFACT, CELL, Change
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import INK, extent, scale_of, steps

_LARGEST = 80  # points: a pointer, and the same again beside it
_SHORTEST, _THICKEST_BAR = 10, 16
_FAR = 80  # more than the orbit of a spinner's dot
_REPAIR = 0.5  # seconds in which a codec repairs its artifacts
_MOST_FRAMES = 45


def is_codec_artifact(history: History, change: Change) -> bool:
    """Whether `change` is a smear that a codec briefly leaves beside a pointer or a caret."""
    largest = _LARGEST * scale_of(history.latest.size)
    if not history.latest.lossy or change.strength >= ARTIFACT or change.box.width > largest / 2:
        return False
    near = history.changes(change.time - _REPAIR, change.time + _REPAIR, change.box.grown(CELL))
    return any(
        other.strength >= ARTIFACT and max(other.box.width, other.box.height) <= largest for other in near
    )


def may_be_pointer(history: History, box: Box, seconds: float) -> bool:
    """Whether what showed in `box` was small and brief enough to be a pointer that was not tracked."""
    is_small = max(box.width, box.height) <= _LARGEST / 2 * scale_of(history.latest.size)
    return history.latest.lossy and is_small and seconds <= _REPAIR


@dataclass
class _Path:
    """For each frame, the changes that may be the pointer leaving and arriving."""

    frames: deque[list[Change]]
    is_known: bool  # the path began where the pointer was

    @property
    def changes(self) -> list[Change]:
        return [change for frame in self.frames for change in frame]


class Pointer:
    """A pointer is a small image that travels and leaves no trace, which takes a few frames to see.

    So each method returns the earlier changes that have now turned out to be the pointer's.
    """

    def __init__(self, history: History, scale: float) -> None:
        self._history, self._scale = history, scale
        self._paths: list[_Path] = []
        self._places: list[Box] = []  # the pointer's place, or two candidates after a jump

    def is_at(self, box: Box) -> bool:
        return any(place.grown(2).overlaps(box) for place in self._places)

    def follow(self, changes: Sequence[Change]) -> list[Change]:
        free = [change for change in changes if max(change.box.width, change.box.height) <= self._largest]
        own = [change for change in free if self._is_at_edge(change.box)]
        for path in self._paths:
            if near := [
                c for c in free if any(last.box.grown(2).overlaps(c.box) for last in path.frames[-1])
            ]:
                path.frames.append(self._with_arrival(near, free))
                own += self._take(path) if self._has_travelled(path) else []
        for change in sorted(free, key=lambda change: not self.is_at(change.box)):
            if change in free:
                frames = deque([self._with_arrival([change], free)], maxlen=_MOST_FRAMES)
                self._paths.append(_Path(frames, self.is_at(change.box.grown(self._reach(change.time)))))
        return own

    def rest(self, since: float) -> list[Change]:
        """End the paths that have not moved after `since`."""
        ended = [path for path in self._paths if path.frames[-1][0].time <= since]
        if not ended:
            return []
        self._paths = [path for path in self._paths if path.frames[-1][0].time > since]
        return [change for path in ended if self._was_nudged(path) for change in self._take(path)]

    @property
    def _largest(self) -> float:
        return _LARGEST * self._scale

    def _is_at_edge(self, box: Box) -> bool:
        """A pointer's tip is at its top left, so at the far edges of the screen only a sliver of it shows."""
        width, height = self._history.latest.size
        thickest = 2 * _THICKEST_BAR * self._scale
        return (box.x2 >= width and box.width <= thickest) or (box.y2 >= height and box.height <= thickest)

    def _reach(self, time: float) -> float:
        """How far from its place the pointer may appear. Over text, it can be lost for a frame."""
        is_in_flight = any(t.is_known and 0 < time - t.frames[-1][0].time < 0.1 for t in self._paths)
        return self._largest if is_in_flight else 0

    def _with_arrival(self, leaving: list[Change], free: list[Change]) -> list[Change]:
        """Add the change of similar size where a jump may have landed. Both are removed from `free`."""
        free[:] = [change for change in free if change not in leaving]
        left = merged(leaving).box

        def unlikeness(change: Change) -> float:
            return abs(change.box.width - left.width) + abs(change.box.height - left.height)

        arrival = min(free, key=unlikeness, default=None)
        if arrival is None or unlikeness(arrival) > 0.6 * left.height:
            return leaving
        free.remove(arrival)
        return [*leaving, arrival]

    def _has_travelled(self, path: _Path) -> bool:
        """Whether a place on the path looks as it did before. Typing and progress bars leave a trace."""
        first, last = path.frames[0], path.frames[-1]
        ends = [end.box for end in (first[0], *last)] + (self._places if path.is_known else [first[-1].box])
        passed = next((c for c in path.changes if not any(map(c.box.overlaps, ends))), None)
        if passed is None or not self._could_be_pointer(path, far=_FAR * self._scale):
            return False
        times = just_before(first[0].time), last[0].time
        before, after = (self._history.gray(time, passed.box) for time in times)
        return bool(np.count_nonzero(cv2.absdiff(before, after) >= ARTIFACT) <= 0.02 * passed.box.area)

    def _was_nudged(self, path: _Path) -> bool:
        """Whether a short move erased more than a caret, which is all that typing erases."""
        changes = path.changes
        box = merged(changes).box
        if path.is_known and any(holds(place, box, 4) for place in self._places):
            return True
        if not (path.is_known or (len(path.frames) >= 3 and self._could_be_pointer(path, far=0))):
            return False
        box = merged(path.frames[0]).box.grown(2)
        before = steps(self._history.gray(just_before(changes[0].time), box))
        after = steps(self._history.gray(changes[-1].time, box))
        lost = extent((before >= 2 * INK) & (after < before // 2))
        return lost.width > 4 and lost.height > 4

    def _could_be_pointer(self, path: _Path, far: float) -> bool:
        """Whether this could be the pointer. A progress bar's segment travels too, but is thin and level."""
        changes = path.changes
        span, tallest = merged(changes).box, max(change.box.height for change in changes)
        least_height = _SHORTEST if span.height > tallest else _THICKEST_BAR * self._scale
        has_moved = max(span.width, span.height) >= far and span.area > max(c.box.area for c in changes)
        return path.is_known or (has_moved and tallest >= least_height)

    def _take(self, path: _Path) -> list[Change]:
        changes, last = path.changes, path.frames[-1]
        places = [change.box for change in last]
        is_partial = path.is_known and max(box.height for box in places) < _SHORTEST
        self._places = [*places, *self._places[:1]] if is_partial else places
        path.frames, path.is_known = deque([last], maxlen=_MOST_FRAMES), True
        return changes
