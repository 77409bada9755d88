"""Telling the mouse pointer, which recorders draw into their frames, from a change."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.layout import holds
from screenlore.watching.diff import ARTIFACT_LEVEL, CELL, Change
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import INK, extent, scale_of, steps

_LARGEST = 80  # points: a pointer, and the same again beside it
_SHORTEST, _THICKEST_BAR = 10, 16
_FAR = 80  # more than the orbit of a spinner's dot
_REPAIR_SECONDS = 0.5  # seconds in which a codec repairs its artifacts
_MOST_FRAMES = 45


def is_codec_artifact(history: History, change: Change) -> bool:
    """Whether `change` is a smear that a codec briefly leaves beside a pointer or a caret."""
    largest = _LARGEST * scale_of(history.latest.size)
    if not history.latest.lossy or change.strength >= ARTIFACT_LEVEL or change.box.width > largest / 2:
        return False
    near = history.changes(
        change.time - _REPAIR_SECONDS, change.time + _REPAIR_SECONDS, change.box.grown(CELL)
    )
    return any(
        other.strength >= ARTIFACT_LEVEL and max(other.box.width, other.box.height) <= largest
        for other in near
    )


def may_be_pointer(history: History, box: Box, seconds: float) -> bool:
    """Whether what showed in `box` was small and brief enough to be a pointer that was not tracked."""
    is_small = max(box.width, box.height) <= _LARGEST / 2 * scale_of(history.latest.size)
    return history.latest.lossy and is_small and seconds <= _REPAIR_SECONDS


@dataclass
class _Trajectory:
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
        self._trajectories: list[_Trajectory] = []
        self._places: list[Box] = []  # the pointer's place, or two candidates after a jump

    def is_at(self, box: Box) -> bool:
        return any(place.grown(2).overlaps(box) for place in self._places)

    def follow(self, changes: Sequence[Change]) -> list[Change]:
        free = [change for change in changes if max(change.box.width, change.box.height) <= self._largest]
        own = []
        for trajectory in self._trajectories:
            if near := [
                c for c in free if any(last.box.grown(2).overlaps(c.box) for last in trajectory.frames[-1])
            ]:
                trajectory.frames.append(self._with_arrival(near, free))
                own += self._take(trajectory) if self._has_travelled(trajectory) else []
        for change in sorted(free, key=lambda change: not self.is_at(change.box)):
            if change in free:
                frames = deque([self._with_arrival([change], free)], maxlen=_MOST_FRAMES)
                self._trajectories.append(
                    _Trajectory(frames, self.is_at(change.box.grown(self._reach(change.time))))
                )
        return own

    def rest(self, since: float) -> list[Change]:
        """End the trajectories that have not moved after `since`."""
        ended = [trajectory for trajectory in self._trajectories if trajectory.frames[-1][0].time <= since]
        if not ended:
            return []
        self._trajectories = [
            trajectory for trajectory in self._trajectories if trajectory.frames[-1][0].time > since
        ]
        return [
            change
            for trajectory in ended
            if self._was_nudged(trajectory)
            for change in self._take(trajectory)
        ]

    @property
    def _largest(self) -> float:
        return _LARGEST * self._scale

    def _reach(self, time: float) -> float:
        """How far from its place the pointer may appear. Over text, it can be lost for a frame."""
        is_in_flight = any(t.is_known and 0 < time - t.frames[-1][0].time < 0.1 for t in self._trajectories)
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

    def _has_travelled(self, trajectory: _Trajectory) -> bool:
        """Whether a place on the path looks as it did before. Typing and progress bars leave a trace."""
        first, last = trajectory.frames[0], trajectory.frames[-1]
        ends = [end.box for end in (first[0], *last)] + (
            self._places if trajectory.is_known else [first[-1].box]
        )
        passed = next((c for c in trajectory.changes if not any(map(c.box.overlaps, ends))), None)
        if passed is None or not self._could_be_pointer(trajectory, far=_FAR * self._scale):
            return False
        times = just_before(first[0].time), last[0].time
        before, after = (self._history.gray(time, passed.box) for time in times)
        return bool(np.count_nonzero(cv2.absdiff(before, after) >= ARTIFACT_LEVEL) <= 0.02 * passed.box.area)

    def _was_nudged(self, trajectory: _Trajectory) -> bool:
        """Whether a short move erased more than a caret, which is all that typing erases."""
        changes = trajectory.changes
        box = merged(changes).box
        if trajectory.is_known and any(holds(place, box, 4) for place in self._places):
            return True
        if not (
            trajectory.is_known or (len(trajectory.frames) >= 3 and self._could_be_pointer(trajectory, far=0))
        ):
            return False
        box = merged(trajectory.frames[0]).box.grown(2)
        before = steps(self._history.gray(just_before(changes[0].time), box))
        after = steps(self._history.gray(changes[-1].time, box))
        lost = extent((before >= 2 * INK) & (after < before // 2))
        return lost.width > 4 and lost.height > 4

    def _could_be_pointer(self, trajectory: _Trajectory, far: float) -> bool:
        """Whether this could be the pointer. A progress bar's segment travels too, but is thin and level."""
        changes = trajectory.changes
        path, tallest = merged(changes).box, max(change.box.height for change in changes)
        least_height = _SHORTEST if path.height > tallest else _THICKEST_BAR * self._scale
        has_moved = max(path.width, path.height) >= far and path.area > max(c.box.area for c in changes)
        return trajectory.is_known or (has_moved and tallest >= least_height)

    def _take(self, trajectory: _Trajectory) -> list[Change]:
        changes, last = trajectory.changes, trajectory.frames[-1]
        places = [change.box for change in last]
        is_partial = trajectory.is_known and max(box.height for box in places) < _SHORTEST
        self._places = [*places, *self._places[:1]] if is_partial else places
        trajectory.frames, trajectory.is_known = deque([last], maxlen=_MOST_FRAMES), True
        return changes
