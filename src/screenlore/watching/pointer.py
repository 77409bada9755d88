"""Telling the mouse pointer, which recorders draw into their frames, from a change."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.layout import holds
from screenlore.watching.diff import CELL, SMUDGE, Change
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import INK, extent, scale_of, steps

_LARGEST = 80  # points: a pointer, and the same again beside it
_SHORTEST, _THICKEST_BAR = 10, 16
_FAR = 80  # more than the orbit of a spinner's dot
_MENDING = 0.5  # seconds
_MOST_FRAMES = 45


def is_smudge(history: History, change: Change) -> bool:
    """A codec smears what lies beside a pointer or a caret, just before or after it, and then mends it."""
    largest = _LARGEST * scale_of(history.latest.size)
    if not history.latest.lossy or change.strength >= SMUDGE or change.box.width > largest / 2:
        return False
    near = history.changes(change.time - _MENDING, change.time + _MENDING, change.box.grown(CELL))
    return any(
        other.strength >= SMUDGE and max(other.box.width, other.box.height) <= largest for other in near
    )


def may_be_pointer(history: History, box: Box, seconds: float) -> bool:
    """Whether what showed in `box` for so long is as small and brief as a pointer that passed unknown."""
    is_small = max(box.width, box.height) <= _LARGEST / 2 * scale_of(history.latest.size)
    return history.latest.lossy and is_small and seconds <= _MENDING


@dataclass
class _Trail:
    """For each frame, the changes that may be the pointer leaving and arriving."""

    frames: deque[list[Change]]
    is_known: bool  # it began where the pointer was

    @property
    def changes(self) -> list[Change]:
        return [change for frame in self.frames for change in frame]


class Pointer:
    """A pointer is a small picture that travels and leaves no trace. That shows only after a few frames.

    So each method returns the earlier changes that have now turned out to be the pointer's.
    """

    def __init__(self, history: History, scale: float) -> None:
        self._history, self._scale = history, scale
        self._trails: list[_Trail] = []
        self._places: list[Box] = []  # where it is, which after a jump is one of two places

    def is_at(self, box: Box) -> bool:
        return any(place.grown(2).overlaps(box) for place in self._places)

    def follow(self, changes: Sequence[Change]) -> list[Change]:
        free = [change for change in changes if max(change.box.width, change.box.height) <= self._largest]
        own = []
        for trail in self._trails:
            if near := [
                c for c in free if any(last.box.grown(2).overlaps(c.box) for last in trail.frames[-1])
            ]:
                trail.frames.append(self._with_arrival(near, free))
                own += self._take(trail) if self._has_travelled(trail) else []
        for change in sorted(free, key=lambda change: not self.is_at(change.box)):
            if change in free:
                frames = deque([self._with_arrival([change], free)], maxlen=_MOST_FRAMES)
                self._trails.append(_Trail(frames, self.is_at(change.box.grown(self._reach(change.time)))))
        return own

    def rest(self, since: float) -> list[Change]:
        """End the trails that have not moved `since` then."""
        ended = [trail for trail in self._trails if trail.frames[-1][0].time <= since]
        if not ended:
            return []
        self._trails = [trail for trail in self._trails if trail.frames[-1][0].time > since]
        return [change for trail in ended if self._was_nudged(trail) for change in self._take(trail)]

    @property
    def _largest(self) -> float:
        return _LARGEST * self._scale

    def _reach(self, time: float) -> float:
        """How far from its place it may turn up. In flight it can be lost for a frame, over text."""
        is_in_flight = any(t.is_known and 0 < time - t.frames[-1][0].time < 0.1 for t in self._trails)
        return self._largest if is_in_flight else 0

    def _with_arrival(self, leaving: list[Change], free: list[Change]) -> list[Change]:
        """If it jumped, it arrived as another change of about the same size. Both are taken from `free`."""
        free[:] = [change for change in free if change not in leaving]
        left = merged(leaving).box

        def unlikeness(change: Change) -> float:
            return abs(change.box.width - left.width) + abs(change.box.height - left.height)

        arrival = min(free, key=unlikeness, default=None)
        if arrival is None or unlikeness(arrival) > 0.6 * left.height:
            return leaving
        free.remove(arrival)
        return [*leaving, arrival]

    def _has_travelled(self, trail: _Trail) -> bool:
        """Whether it has left behind it a place that looks as it did. Typing and progress bars do not."""
        first, last = trail.frames[0], trail.frames[-1]
        ends = [end.box for end in (first[0], *last)] + (self._places if trail.is_known else [first[-1].box])
        passed = next((c for c in trail.changes if not any(map(c.box.overlaps, ends))), None)
        if passed is None or not self._could_be_it(trail, far=_FAR * self._scale):
            return False
        times = just_before(first[0].time), last[0].time
        before, after = (self._history.gray(time, passed.box) for time in times)
        return bool(np.count_nonzero(cv2.absdiff(before, after) >= SMUDGE) <= 0.02 * passed.box.area)

    def _was_nudged(self, trail: _Trail) -> bool:
        """Whether a short move took away more than a caret, which is all that typing takes away."""
        changes = trail.changes
        box = merged(changes).box
        if trail.is_known and any(holds(place, box, 4) for place in self._places):
            return True
        if not (trail.is_known or (len(trail.frames) >= 3 and self._could_be_it(trail, far=0))):
            return False
        box = merged(trail.frames[0]).box.grown(2)
        before = steps(self._history.gray(just_before(changes[0].time), box))
        after = steps(self._history.gray(changes[-1].time, box))
        lost = extent((before >= 2 * INK) & (after < before // 2))
        return lost.width > 4 and lost.height > 4

    def _could_be_it(self, trail: _Trail, far: float) -> bool:
        """The segment of a progress bar travels too, but it is thinner, and keeps quite level."""
        changes = trail.changes
        path, tallest = merged(changes).box, max(change.box.height for change in changes)
        least_height = _SHORTEST if path.height > tallest else _THICKEST_BAR * self._scale
        has_moved = max(path.width, path.height) >= far and path.area > max(c.box.area for c in changes)
        return trail.is_known or (has_moved and tallest >= least_height)

    def _take(self, trail: _Trail) -> list[Change]:
        changes, last = trail.changes, trail.frames[-1]
        places = [change.box for change in last]
        is_partial = trail.is_known and max(box.height for box in places) < _SHORTEST
        self._places = [*places, *self._places[:1]] if is_partial else places
        trail.frames, trail.is_known = deque([last], maxlen=_MOST_FRAMES), True
        return changes
