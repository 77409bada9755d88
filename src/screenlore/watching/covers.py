"""Messages that come and go over a running indicator, whose steps are tangled with their own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.layout import holds, shared_width
from screenlore.watching.diff import CELL, Change
from screenlore.watching.event import LARGEST_TOAST, LONGEST_TRANSIENT
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import (
    FLIGHT,
    LONGEST_FADE,
    SHORTEST_WORD,
    Mask,
    extent,
    is_lettering,
    new_strokes,
    steps,
)
from screenlore.watching.tracks import QUIET, Track

_TRACE = 0.15  # of its contrast; text that has only begun to fade in
_RESUMES_WITHIN = 1.0  # seconds


class _Lettering(NamedTuple):
    """The `strokes` in `area` that are new at `time`."""

    time: float
    area: Box
    strokes: Mask

    @property
    def box(self) -> Box:
        return extent(self.strokes).shifted(self.area.x1, self.area.y1)

    def contrast(self, history: History, time: float) -> float:
        return float(np.median(steps(history.gray(time, self.area))[self.strokes]))


def _lettering(history: History, area: Box, since: float, time: float) -> _Lettering | None:
    strokes = new_strokes(history.gray(time, area), history.gray(since, area))
    return _Lettering(time, area, strokes) if is_lettering(strokes) else None


def _is_toast_sized(history: History, box: Box) -> bool:
    return box.area <= LARGEST_TOAST * history.latest.size.box.area


class Cover:
    """Follows the message's lettering, and not the motion. `run` holds the steps in which that changed.

    Until it has gone, it may be content that is there to stay, so the tracks get its steps as usual.
    """

    def __init__(self, under: Track, since: float, words: _Lettering) -> None:
        self.box, self.has_gone = words.area, False
        self._history = history = under.history
        self._since, self._words = since, words
        self._under = merged([step for step in under.steps if step.time <= since + QUIET]).box
        self._under = under.onset.box if under.onset else self._under
        none, full = (words.contrast(history, time) for time in (since, words.time))
        least = none + _TRACE * (full - none)
        drawn = {change.time: change for change in history.changes(since, words.time, words.area)}
        self.run = [
            step
            for time, step in drawn.items()
            if words.contrast(history, time) >= least or _lettering(history, words.area, since, time)
        ]

    def follow(self, changes: Sequence[Change]) -> list[Change]:
        """Those of one frame's changes that take the message away, or its last trace."""
        history, box = self._history, self._words.box
        wide = [change for change in changes if change.box.width >= SHORTEST_WORD]
        if self.has_gone:
            wide = [each for each in wide if each.time - self.run[-1].time < QUIET]
        if not any(each.box.overlaps(self.box if self.has_gone else box) for each in wide):
            return []
        # A toast that slides is at two places in one frame.
        reach = box.grown(FLIGHT)
        own = [
            c
            for c in wide
            if c.box.overlaps(box) or (reach.overlaps(c.box) and 2 * shared_width(c.box, box) > box.width)
        ]
        if not own:
            return []
        step = merged(own)
        self.box = Box.around([self.box, step.box])
        if not _is_toast_sized(history, self.box):
            return []
        kept = self._words.contrast(history, step.time) / self._words.contrast(history, self._words.time)
        if not self.has_gone and 0.9 <= kept <= 1.1:
            return []
        words = _lettering(history, self.box, self._since, step.time)
        if self.has_gone:
            return [] if words else own
        self.run.append(step)
        self._words, self.has_gone = words or self._words, not words and kept < 1
        return own if self.has_gone else []

    def has_expired(self, time: float) -> bool:
        if self.has_gone:
            return time - self.run[-1].time > _RESUMES_WITHIN
        return time - self.run[0].time > LONGEST_TRANSIENT or not _is_toast_sized(self._history, self.box)

    def uncovered(self, track: Track) -> bool:
        """Whether `track` is the indicator again, which goes on as the message has gone."""
        room = Box.around([self._under, self.box]).grown(4 * CELL)
        is_there = holds(room, track.box) and self._under.grown(4 * CELL).overlaps(track.box)
        goes_on = self.has_gone and len(track.steps) > 2 and track.start - self.run[-1].time <= 2 * QUIET
        return goes_on and is_there and not track.brings_lettering(track.steps)


def cover_begun(step: Change, tracks: Sequence[Track]) -> Cover | None:
    """The cover that `step` shows, if it puts lettering on something else that was moving and had none."""
    if step.box.width < SHORTEST_WORD:
        return None
    for track in tracks:
        if track.shifts or not track.box.overlaps(step.box):
            continue
        history, since = track.history, max(step.time - LONGEST_FADE, track.start)
        earlier = [each for each in track.steps if each.time < step.time - QUIET]
        # A toast that fades or slides keeps its sides from its first step on.
        unlike = sum(
            shared_width(each.box, step.box) < 0.7 * max(each.box.width, step.box.width) for each in earlier
        )
        if unlike < 2 or not _is_toast_sized(history, Box.around([track.box, step.box])):
            continue
        words = _lettering(history, step.box, since, step.time)
        if words and not _lettering(history, step.box, just_before(track.start), since):
            cover = Cover(track, since, words)
            return cover if cover.run[0].time - track.start > QUIET else None
    return None
