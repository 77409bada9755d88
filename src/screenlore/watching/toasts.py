"""Toasts that come and go over a running indicator, whose steps are tangled with their own."""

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
_RESUMES_WITHIN = 1.0  # seconds in which an indicator that goes on has taken three steps


class _Lettering(NamedTuple):
    """The `strokes` in `area`, and their median `contrast`."""

    area: Box
    strokes: Mask
    contrast: float

    @property
    def box(self) -> Box:
        return extent(self.strokes).shifted(self.area.x1, self.area.y1)

    def share_shown(self, history: History, time: float) -> float:
        return float(np.median(steps(history.gray(time, self.area))[self.strokes])) / self.contrast


def _new_lettering(history: History, area: Box, since: float, time: float) -> _Lettering | None:
    now = history.gray(time, area)
    strokes = new_strokes(now, history.gray(since, area))
    return _Lettering(area, strokes, float(np.median(steps(now)[strokes]))) if is_lettering(strokes) else None


def _is_toast_sized(history: History, box: Box) -> bool:
    return box.area <= LARGEST_TOAST * history.latest.size.box.area


class Toast:
    """Follows the lettering, and not the motion. `run` holds the steps in which that changed.

    Until it has gone, it may be content that is there to stay, so the tracks get its steps as usual.
    """

    def __init__(self, step: Change, under: Track, since: float, words: _Lettering) -> None:
        self.box, self.has_gone = step.box, False
        self._history = history = under.history
        self._since, self._words = since, words
        self._under = merged([each for each in under.steps if each.time < step.time - QUIET]).box
        least = words.share_shown(history, since) + _TRACE
        earlier = {each.time: each for each in history.changes(since, just_before(step.time), step.box)}
        self.run = [
            each
            for time, each in earlier.items()
            if words.share_shown(history, time) >= least or _new_lettering(history, step.box, since, time)
        ]
        self.run.append(step)

    def follow(self, changes: Sequence[Change]) -> list[Change]:
        """Those of one frame's changes that take the toast away, or its last trace."""
        if not (own := self._own(changes)):
            return []
        history, step = self._history, merged(own)
        self.box = Box.around([self.box, step.box])
        shown = self._words.share_shown(history, step.time)
        if not _is_toast_sized(history, self.box) or (not self.has_gone and 0.9 <= shown <= 1.1):
            return []
        words = _new_lettering(history, self.box, self._since, step.time)
        if not self.has_gone:
            self.run.append(step)
            self._words, self.has_gone = words or self._words, not words and shown < 1
        return own if self.has_gone and not words else []

    def has_expired(self, time: float) -> bool:
        if self.has_gone:
            return time - self.run[-1].time > _RESUMES_WITHIN
        return time - self.run[0].time > LONGEST_TRANSIENT or not _is_toast_sized(self._history, self.box)

    def has_uncovered(self, track: Track) -> bool:
        """Whether `track` is the indicator again, which goes on as the toast has gone."""
        room = Box.around([self._under, self.box]).grown(4 * CELL)
        is_there = holds(room, track.box) and self._under.grown(4 * CELL).overlaps(track.box)
        goes_on = self.has_gone and len(track.steps) > 2 and track.start - self.run[-1].time <= 2 * QUIET
        return goes_on and is_there and not track.brings_lettering(track.steps)

    def _own(self, changes: Sequence[Change]) -> list[Change]:
        words = self._words.box
        wide = [each for each in changes if each.box.width >= SHORTEST_WORD]
        if self.has_gone:
            wide = [each for each in wide if each.time - self.run[-1].time < QUIET]
        if not any(each.box.overlaps(self.box if self.has_gone else words) for each in wide):
            return []

        def is_in_its_way(box: Box) -> bool:
            """A toast that slides changes two places in one frame."""
            return words.grown(FLIGHT).overlaps(box) and 2 * shared_width(box, words) > words.width

        return [each for each in wide if each.box.overlaps(words) or is_in_its_way(each.box)]


def toast_in(step: Change, tracks: Sequence[Track]) -> Toast | None:
    """The toast that `step` brings, if it puts lettering on something else that was moving and had none."""
    box = step.box
    if box.width < SHORTEST_WORD:
        return None
    for track in tracks:
        if track.shifts or not track.box.overlaps(box):
            continue
        history, since = track.history, max(step.time - LONGEST_FADE, track.start)
        earlier = [each.box for each in track.steps if each.time < step.time - QUIET]
        # A toast that fades or slides keeps its sides from its first step on.
        unlike = sum(shared_width(each, box) < 0.7 * max(each.width, box.width) for each in earlier)
        if unlike < 2 or not _is_toast_sized(history, Box.around([track.box, box])):
            continue
        words = _new_lettering(history, box, since, step.time)
        if words and not _new_lettering(history, box, just_before(track.start), since):
            toast = Toast(step, track, since, words)
            return toast if toast.run[0].time - track.start > QUIET else None
    return None
