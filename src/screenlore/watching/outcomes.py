"""Turning motion that has stopped into events: a change, a transient, a scroll, several or none."""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from screenlore.core.geometry import Box, Point
from screenlore.core.layout import holds
from screenlore.watching import transients
from screenlore.watching.artifacts import is_codec_artifact, is_keyframe_repair
from screenlore.watching.diff import ARTIFACT, CELL, Change, differences
from screenlore.watching.event import Event, pictured
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.overlays import LEAVING, Overlay
from screenlore.watching.strokes import INK, is_lettering, new_strokes, steps
from screenlore.watching.tracks import QUIET, Track

_TALLEST_BANNER = 96  # points
_SCROLL_MEMORY = 60.0


class Outcomes:
    """`recent` holds the latest changes anywhere, so that a spinner inside a box can be left out."""

    def __init__(self, history: History) -> None:
        self.recent: deque[Change] = deque(maxlen=1024)
        self._history = history
        self._recent_changes = transients.RecentChanges(history)
        self._scrolled_at = -_SCROLL_MEMORY

    def scroll_of(self, track: Track) -> Point | None:
        """The track's shift, or None if it may be a banner that pushed the page down like a short scroll."""
        shift = track.shift
        is_push = shift and 0 < max(shift) < _TALLEST_BANNER * track.scale
        return None if is_push and track.start - self._scrolled_at > _SCROLL_MEMORY else shift

    def of_track(self, track: Track) -> list[Event]:
        if shift := self.scroll_of(track):
            self._scrolled_at = track.last
            return [
                replace(pictured(self._history, "scroll", track.start, track.last, track.box), shift=shift)
            ]
        is_typing = track.is_typing
        runs = [track.steps] if is_typing else track.runs()
        return [event for run in runs for event in self._of_run(run, is_typing=is_typing)]

    def onset_of(self, track: Track) -> Event:
        onset = pictured(self._history, "busy", track.start, None, track.box, seen=track.last)
        self._recent_changes.discard_superseded(onset)
        return onset

    def of_indicator(self, track: Track) -> list[Event]:
        """A change for whatever the indicator left in its place, such as a full bar or a final number."""
        if any(np.ptp(self._history.gray(track.last + later, track.box)) < INK for later in (0, QUIET)):
            return []
        if not self._differences(track.box, track.start, track.last):
            return []
        return [
            replace(pictured(self._history, "change", track.start, track.last, track.box), start=track.last)
        ]

    def of_overlay(self, overlay: Overlay) -> list[Event]:
        began, start, end, history = overlay.began, overlay.start, overlay.end, self._history
        if end is None:
            change = pictured(history, "change", began, start, overlay.box, seen=overlay.seen)
            return [self._recent_changes.add(replace(change, start=start), began=began)]
        if end - start < transients.SHORTEST_LOOK:
            return []
        event = pictured(history, "transient", began, end, overlay.box, seen=overlay.seen)
        return [transients.with_after(history, replace(event, start=start), end, end + LEAVING)]

    def of_toast(self, run: Sequence[Change]) -> list[Event]:
        return list(transients.within(self._history, run, came_back=True))

    def _of_run(self, run: Sequence[Change], *, is_typing: bool) -> list[Event]:
        start, (end, box, strength) = run[0].time, merged(run)
        if all(is_codec_artifact(self._history, step) for step in run):
            return []
        changed = list(run)
        if len(run) > 1 or (self._history.latest.lossy and strength < ARTIFACT):
            changed = self._own(self._differences(box, start, end), run)
        events = [] if is_typing else list(transients.within(self._history, run, came_back=not changed))
        if not changed or is_keyframe_repair(self._history, merged(changed).box, start, end):
            return events
        box = merged(changed).box
        ended, does_more = self._recent_changes.undone_by(start, end, box)
        if does_more:
            change = pictured(self._history, "change", start, end, box)
            arrival = start if is_typing or len(run) == 1 else self._arrival(run, box)
            ended.append(self._recent_changes.add(replace(change, start=arrival), began=start))
        return events + ended

    def _arrival(self, run: Sequence[Change], box: Box) -> float:
        """When the final text appeared. A window may open, or a menu close, before that."""
        start = run[0].time
        was, now = (self._history.gray(time, box) for time in (just_before(start), run[-1].time))
        if not is_lettering(came := new_strokes(now, was)):
            return start
        least = steps(now)[came] // 3

        def has_come(step: Change) -> bool:
            return bool(np.mean(steps(self._history.gray(step.time, box))[came] >= least) >= 0.8)

        return run[bisect_left(run, True, hi=len(run) - 1, key=has_come)].time

    def _differences(self, box: Box, start: float, end: float) -> list[Change]:
        """The net changes in `box`. If there are none, the motion was undone or was codec noise."""
        was, now = (self._history.gray(time, box) for time in (just_before(start), end))
        pieces = differences(was, now, lossy=self._history.latest.lossy)
        return [piece._replace(box=piece.box.shifted(box.x1, box.y1)) for piece in pieces]

    def _own(self, pieces: Sequence[Change], run: Sequence[Change]) -> list[Change]:
        """Drop the pieces that belong to something smaller that moved at about the same time."""
        largest, own = max(step.box.area for step in run), {step.time: step.box for step in run}
        since, until = run[0].time - QUIET, run[-1].time + QUIET
        others = [
            change.box
            for change in self.recent
            if since <= change.time <= until and 4 * change.box.area <= largest
            if not (change.time in own and holds(own[change.time], change.box))
        ]

        def is_theirs(piece: Box) -> bool:
            near = [other for other in others if piece.overlaps(other)]
            return bool(near) and holds(Box.around(near), piece, CELL / 2)

        return [piece for piece in pieces if 4 * piece.box.area > largest or not is_theirs(piece.box)]
