"""What came of some motion, once it has stopped: a change, a transient, a scroll, several, or nothing."""

from __future__ import annotations

import statistics
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from screenlore.core.geometry import Box, Point
from screenlore.core.images import Pixels
from screenlore.core.layout import holds
from screenlore.watching.diff import EXACT, RECODED, SMUDGE, Change, compare
from screenlore.watching.event import LARGEST_TOAST, LONGEST_TRANSIENT, Event, EventKind
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.overlays import Overlay
from screenlore.watching.pointer import is_smudge, may_be_pointer
from screenlore.watching.strokes import (
    Mask,
    extent,
    has_moved_from,
    is_lettering,
    new_strokes,
    scale_of,
    steps,
    with_whole_lines,
)
from screenlore.watching.tracks import QUIET, Track

_SHORTEST_LOOK = 0.07  # seconds; what holds for less is on its way somewhere
_SAME_MOMENT, _LONGEST_TRANSITION = 0.2, 0.5
_MOST_LOOKS = 48
_MOST_IN_SERIES = 4  # messages that replace each other in one place
_TALLEST_BANNER = 96  # points
_SCROLL_MEMORY = 60.0


class Outcomes:
    """`elsewhere` holds the recent steps of everything, so that a spinner inside a box can be left out."""

    def __init__(self, history: History) -> None:
        self.elsewhere: deque[Change] = deque(maxlen=1024)
        self._history = history
        self._standing: deque[Event] = deque(maxlen=32)  # changes that may yet be undone
        self._scrolled_at = -_SCROLL_MEMORY

    def pictured(self, kind: EventKind, start: float, end: float | None, box: Box, seen: float) -> Event:
        """An event with pictures from just before `start`, and from `seen`."""
        history = self._history
        crop_box = with_whole_lines(history, seen, box)
        crop, before = (history.picture(time, crop_box) for time in (seen, just_before(start)))
        return Event(kind, start, end, box, crop=crop, crop_box=crop_box, before=before)

    def of_track(self, track: Track) -> list[Event]:
        if shift := self.scroll_of(track):
            self._scrolled_at = track.last
            return [
                replace(self.pictured("scroll", track.start, track.last, track.box, track.last), shift=shift)
            ]
        is_typing = len(track.steps) > 1 and track.is_typing
        return [event for run in track.runs() for event in self._of_run(run, is_typing=is_typing)]

    def of_indicator(self, track: Track) -> list[Event]:
        """What it left in its place, such as a full bar or a last figure."""
        box, last = track.box, track.last
        shown = self._history.gray(last, box)
        was = self._history.gray(just_before(track.start), box)
        if np.ptp(shown) < 24 or not self._differences(box, was, shown):
            return []
        event = self.pictured("change", last, last, box, last)
        assert event.crop_box
        return [replace(event, before=self._history.picture(just_before(track.start), event.crop_box))]

    def of_overlay(self, overlay: Overlay) -> list[Event]:
        if overlay.end is None:
            self._standing.append(
                self.pictured("change", overlay.start, overlay.start, overlay.box, overlay.seen)
            )
            return [self._standing[-1]]
        if overlay.end - overlay.start < _SHORTEST_LOOK:
            return []
        event = self.pictured("transient", overlay.start, overlay.end, overlay.box, overlay.seen)
        return [replace(event, after=self._history.picture(overlay.end, event.crop_box))]

    def scroll_of(self, track: Track) -> Point | None:
        """A banner pushes a page down in just the way that a short scroll up would."""
        shift, scale = track.shift, scale_of(self._history.latest.size)
        is_push = shift and 0 < max(shift) < _TALLEST_BANNER * scale
        return None if is_push and track.start - self._scrolled_at > _SCROLL_MEMORY else shift

    def _of_run(self, run: Sequence[Change], *, is_typing: bool) -> list[Event]:
        whole, start = merged(run), run[0].time
        if all(is_smudge(self._history, step) for step in run):
            return []
        if len(run) == 1 and (whole.strength >= SMUDGE or not self._history.latest.lossy):
            return self._of_change(start, start, whole.box)
        was, now = (self._history.gray(time, whole.box) for time in (just_before(start), whole.time))
        changed = self._not_elsewhere(self._differences(whole.box, was, now), run, whole.box)
        events = [] if is_typing else list(self._flashes(run, was, now, came_back=not changed))
        if not changed:
            return events
        if whole.time - start > _LONGEST_TRANSITION and not is_typing:
            start = self._arrival(run, was, now)
        return events + self._of_change(run[0].time, whole.time, merged(changed).box, start)

    def _arrival(self, run: Sequence[Change], was: Pixels, now: Pixels) -> float:
        """When the strokes that show in the end came, in a run so long that this is not its start."""
        box, came = merged(run).box, new_strokes(now, was)
        if not is_lettering(came):
            return run[0].time
        least = steps(now)[came] // 3

        def has_come(step: Change) -> bool:
            return bool(np.mean(steps(self._history.gray(step.time, box))[came] >= least) >= 0.8)

        time = run[bisect_left(run, True, hi=len(run) - 1, key=has_come)].time
        return time if time - run[0].time > _SAME_MOMENT else run[0].time

    def _flashes(
        self, run: Sequence[Change], was: Pixels, now: Pixels, *, came_back: bool
    ) -> Iterator[Event]:
        """The looks in a run that hold something which neither its first nor its last look does."""
        box = merged(run).box
        spans = [(step.time, following.time) for step, following in pairwise(run)]
        if not spans:
            return
        # Among many steps at a steady pace, a look stands out by being held for longer.
        pace = statistics.median(end - start for start, end in spans) if len(spans) > 2 else 0
        held = [(start, end) for start, end in spans if end - start >= max(_SHORTEST_LOOK, 1.5 * pace)]
        candidates = held or (spans[:: len(spans) // _MOST_LOOKS + 1] if came_back else [])
        looks = {span: self._history.gray(span[0], box) for span in candidates[:_MOST_LOOKS]}
        clearest = sorted(looks, key=lambda span: -cv2.norm(looks[span], was, cv2.NORM_L1))
        known = [was, now]
        flashes = []
        for span in clearest[: 6 if held else 1]:
            look, is_first = looks[span], len(known) == 2
            strokes = new_strokes(look, was, now)
            if is_first and came_back:
                is_flash = not _is_restyled(was, look) and bool(self._differences(box, was, look))
                drawn = extent(strokes) if strokes.any() else box
                is_flash = is_flash and (
                    is_lettering(strokes) or not may_be_pointer(self._history, drawn, span[1] - span[0])
                )
            else:
                is_flash = is_lettering(strokes) and (is_first or self._is_more(new_strokes(look, *known)))
                is_flash = is_flash and not any(has_moved_from(look, strokes, other) for other in known)
            if is_flash:
                known.append(look)
                own = [extent(cv2.absdiff(look, other) >= 8).shifted(box.x1, box.y1) for other in (was, now)]
                flashes.append((span, own[0].intersection(own[1]) or box))
        for (seen, until), own_box in sorted(flashes):
            start, end = (run[0].time, run[-1].time) if came_back and len(flashes) == 1 else (seen, until)
            event = self.pictured("transient", run[0].time, end, own_box, seen)
            after = None if came_back else self._history.picture(run[-1].time, event.crop_box)
            yield replace(event, start=start, after=after)

    def _is_more(self, strokes: Mask) -> bool:
        return bool(np.count_nonzero(strokes) >= (8 if self._history.latest.lossy else 4))

    def _of_change(self, start: float, end: float, box: Box, arrived: float | None = None) -> list[Event]:
        """A change, unless it only takes away what an earlier one brought, which makes that a transient."""
        events: list[Event] = []
        while self._standing and self._standing[0].start < end - LONGEST_TRANSIENT:
            self._standing.popleft()
        here = [each for each in self._standing if each.start < start and _mostly_shared(each.box, box)]
        for earlier in here[: -_MOST_IN_SERIES - 1 : -1]:
            if shared := self._undone_part(earlier, start, end, box):
                events = self._as_transients(earlier, shared, start, end)
                if box.area > 2 * shared.area or self._uncovers(earlier, box, start, end):
                    break
                return events
        change = replace(self.pictured("change", start, end, box, end), start=arrived or start)
        self._standing.append(change)
        return [*events, change]

    def _undone_part(self, earlier: Event, start: float, end: float, box: Box) -> Box | None:
        shared = earlier.box.intersection(box.grown(2)) or box
        times = just_before(earlier.start), just_before(start), end
        was, shown, now = (self._history.gray(time, shared) for time in times)
        came = cv2.absdiff(shown, was)
        drawn = came >= 8
        is_back = drawn & (cv2.absdiff(now, was) <= came // 3)
        is_part = shared.area < 0.7 * earlier.box.area
        is_toast = shared.area <= LARGEST_TOAST * self._history.latest.size.box.area
        # A panel takes its own ground away with it, whatever has changed under it meanwhile.
        is_panel = is_toast and np.count_nonzero(drawn) >= 0.6 * drawn.size
        if (is_part and not is_panel) or np.count_nonzero(is_back) <= 0.75 * np.count_nonzero(drawn):
            return None
        if not is_panel and shared.width < 3 * shared.height and not holds(shared, box, 2):
            return None  # a 6 has become an 8, and then a 9
        if not is_panel and self._differences(shared, was, now, least=0.15 * shared.area):
            return None
        has_gone = self._is_more(new_strokes(shown, was, now)) or not self._is_more(new_strokes(shown))
        return None if _is_restyled(was, shown) or not has_gone else shared if is_part else earlier.box

    def _as_transients(self, earlier: Event, box: Box, start: float, end: float) -> list[Event]:
        if box != earlier.box:
            return [self.pictured("transient", earlier.start, end, box, just_before(start))]
        # What took its place meanwhile, as "Saved" does that of "Saving", has gone as well.
        series = [
            e for e in self._standing if e is earlier or (e.start > earlier.start and holds(box, e.box, 4))
        ]
        for event in series:
            self._standing.remove(event)
        series = [event for event in series if event is earlier or box.height <= 4 * event.box.height]
        ends = [event.start for event in series[1:]] + [end]
        return [
            replace(event, kind="transient", end=until) for event, until in zip(series, ends, strict=True)
        ]

    def _uncovers(self, earlier: Event, box: Box, start: float, end: float) -> bool:
        """Whether there are strokes now that neither showed before `earlier`, nor came with it."""
        times = end, just_before(earlier.start), just_before(start)
        return is_lettering(new_strokes(*(self._history.gray(time, box) for time in times)))

    def _differences(self, box: Box, was: Pixels, now: Pixels, least: float = 0) -> list[Change]:
        """If the two looks of `box` are alike, what happened between them came to nothing, or was noise."""
        if was.shape != now.shape:
            return [Change(0, box, 255)]
        pieces = compare([was], [now], RECODED if self._history.latest.lossy else EXACT)
        if sum(piece.box.area for piece in pieces) <= least:
            return []
        return [piece._replace(box=piece.box.shifted(box.x1, box.y1)) for piece in pieces]

    def _not_elsewhere(self, pieces: Sequence[Change], run: Sequence[Change], box: Box) -> list[Change]:
        """Less the pieces that belong to something smaller which moved at about the same time."""
        since, until, own = run[0].time - QUIET, run[-1].time + QUIET, {s.time: s.box for s in run}
        others = [
            step.box
            for step in self.elsewhere
            if since <= step.time <= until
            and 4 * step.box.area <= box.area
            and step.box.overlaps(box)
            and not (step.time in own and holds(own[step.time], step.box))
        ]
        return [
            piece
            for piece in pieces
            if not any(
                o.overlaps(piece.box) and piece.box.area <= min(16 * o.area, box.area / 4) for o in others
            )
        ]


def _mostly_shared(one: Box, other: Box) -> bool:
    shared = one.intersection(other.grown(2))
    return shared is not None and shared.area >= 0.7 * min(one.area, other.area)


def _is_restyled(was: Pixels, shown: Pixels) -> bool:
    """Whether `shown` only lights up, or takes away, strokes that were there."""
    return bool(np.count_nonzero(new_strokes(shown, was)) < 0.15 * np.count_nonzero(new_strokes(was)))
