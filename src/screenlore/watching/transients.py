"""What came and went: A to B to A, within one run of steps or in two changes some seconds apart."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.core.layout import holds
from screenlore.watching.diff import Change, differences, window
from screenlore.watching.event import LARGEST_TOAST, LONGEST_TRANSIENT, Event, pictured
from screenlore.watching.grouping import merged
from screenlore.watching.history import History, just_before
from screenlore.watching.pointer_marks import may_be_pointer
from screenlore.watching.strokes import SHORTEST_WORD, Mask, extent, has_moved_from, is_lettering, new_strokes

SHORTEST_LOOK = 0.07  # seconds; anything briefer is a frame of a transition
_MOST_LOOKS, _MOST_IN_SERIES, _MOST_RECENT = 48, 4, 32


def within(history: History, run: Sequence[Change], *, came_back: bool) -> Iterator[Event]:
    """The transients inside a run: frames that show something that its first and last frames do not."""
    box, start, end = merged(run).box, run[0].time, run[-1].time
    spans = [(step.time, following.time) for step, following in pairwise(run)]
    # Among many steps at a steady pace, a look stands out by being held for longer.
    pace = statistics.median(until - since for since, until in spans) if len(spans) > 2 else 0
    held = [(since, until) for since, until in spans if until - since >= max(SHORTEST_LOOK, 1.5 * pace)]
    candidates = held or (spans[:: len(spans) // _MOST_LOOKS + 1] if came_back else [])
    if not candidates:
        return
    was, now = known = [history.gray(time, box) for time in (just_before(start), end)]
    looks = {span: history.gray(span[0], box) for span in candidates[:_MOST_LOOKS]}
    clearest = sorted(looks, key=lambda span: -cv2.norm(looks[span], was, cv2.NORM_L1))
    found: dict[tuple[float, float], Box] = {}
    for since, until in clearest[: _MOST_IN_SERIES if held else 1]:
        look = looks[since, until]
        strokes = new_strokes(look, was, now)
        if came_back and not found:
            is_new = not _is_restyled(was, look) and bool(differences(was, look, lossy=history.latest.lossy))
            is_pointer = may_be_pointer(history, extent(strokes) if strokes.any() else box, until - since)
            is_new = is_new and (is_lettering(strokes) or not is_pointer)
        else:
            is_new = is_lettering(strokes) and _has_strokes(history, new_strokes(look, *known))
            is_new = is_new and not any(has_moved_from(look, strokes, other) for other in known)
        if is_new:
            known.append(look)
            found[since, until] = _panel(look, strokes, was, now).shifted(box.x1, box.y1)
    for (since, until), own in sorted(found.items()):
        event = replace(
            pictured(history, "transient", start, until, own, seen=since), seen=just_before(until)
        )
        if came_back and len(found) == 1:
            yield with_after(history, replace(event, end=end), end)
        else:
            yield with_after(history, replace(event, start=since), until, end)


def _panel(look: Pixels, strokes: Mask, was: Pixels, now: Pixels) -> Box:
    """What `look` alone shows. A shimmer beside it differs too, but by less than the ground of `strokes`."""
    came, went = (cv2.absdiff(look, other) for other in (was, now))
    ground = np.median(came[window(extent(strokes))]) if is_lettering(strokes) else 0
    first, last = (extent(each >= max(8, ground / 2)) for each in (came, went))
    return first.intersection(last) or first


def with_after(history: History, event: Event, since: float, until: float | None = None) -> Event:
    """Add a picture of all that changed as `event` ended, unless that only uncovered what lay under it."""
    changes = [each for each in history.changes(since, until or since) if each.box.width >= SHORTEST_WORD]
    if not changes or (until is None and event.crop_box and holds(event.crop_box, merged(changes).box)):
        return event
    return replace(event, after=history.picture(until or since, merged(changes).box.grown(SHORTEST_WORD)))


class RecentChanges:
    """The recent changes, any of which may yet be undone and so turn out to be a transient."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._changes: dict[Event, float] = {}  # each with the last moment before it showed

    def add(self, change: Event, *, began: float) -> Event:
        self._changes[change] = just_before(began)
        if len(self._changes) > _MOST_RECENT:
            del self._changes[next(iter(self._changes))]
        return change

    def discard_superseded(self, by: Event) -> None:
        self._changes = {change: time for change, time in self._changes.items() if not by.supersedes(change)}

    def undone_by(self, start: float, end: float, box: Box) -> tuple[list[Event], bool]:
        """The transients that a change to `box` ends, and whether it does more than end them."""
        here = [
            earlier
            for earlier in self._changes
            if end - LONGEST_TRANSIENT <= earlier.start < start and _is_mostly_shared(earlier.box, box)
        ]
        # What has the shape of this change goes first, and not the spinner that it had covered.
        for earlier in sorted(here, key=lambda each: each.box.iou(box) >= 0.5)[::-1][:_MOST_IN_SERIES]:
            times = self._changes[earlier], just_before(start), end
            shared = earlier.box.intersection(box.grown(2)) or box
            is_part = shared.area < 0.7 * earlier.box.area
            if self._has_gone(shared, box, times, is_part=is_part) and not self._has_moved(
                shared, box, times
            ):
                if is_part:
                    events = [pictured(self._history, "transient", earlier.start, end, shared, seen=times[1])]
                else:
                    events = self._series_from(earlier, end)
                was, shown, now = (self._history.gray(time, box) for time in times)
                does_more = box.area > 2 * shared.area or is_lettering(new_strokes(now, was, shown))
                return [with_after(self._history, event, end) for event in events], does_more
        return [], True

    def _has_gone(self, shared: Box, box: Box, times: Sequence[float], *, is_part: bool) -> bool:
        history = self._history
        is_toast = shared.area <= LARGEST_TOAST * history.latest.size.box.area
        if is_part and not (is_toast and shared.width >= SHORTEST_WORD):
            return False
        was, shown, now = (history.gray(time, shared) for time in times)
        came = cv2.absdiff(shown, was)
        drawn = came >= 8
        if np.count_nonzero(drawn & (cv2.absdiff(now, was) <= came // 3)) <= 0.75 * np.count_nonzero(drawn):
            return False
        # A panel has gone once its own background has, whatever changed under it meanwhile.
        if not (is_toast and np.count_nonzero(drawn) >= 0.6 * drawn.size):
            # A 6 that becomes an 8 and then a 9 gains a stroke and loses it, but is no transient.
            if is_part or (shared.width < 3 * shared.height and not holds(shared, box, 2)):
                return False
            left = differences(was, now, lossy=history.latest.lossy)
            if sum(piece.box.area for piece in left) > 0.15 * shared.area:
                return False
        is_plain = not _has_strokes(history, new_strokes(shown))
        return (is_plain or _has_strokes(history, new_strokes(shown, was, now))) and not _is_restyled(
            was, shown
        )

    def _has_moved(self, shared: Box, box: Box, times: Sequence[float]) -> bool:
        """Whether what showed in `shared` has come to another place in `box`, as a dragged thing does."""
        if box.area < 1.5 * shared.area:
            return False
        was, thing = (self._history.gray(time, shared) for time in times[:2])
        before, now = (self._history.gray(time, box.grown(4)) for time in times[1:])
        errors = cv2.matchTemplate(now, thing, cv2.TM_SQDIFF)
        error, _, (x, y), _ = cv2.minMaxLoc(errors)
        there = before[y : y + thing.shape[0], x : x + thing.shape[1]]
        return error < min(cv2.norm(thing, other, cv2.NORM_L2SQR) for other in (was, there)) / 4

    def _series_from(self, first: Event, end: float) -> list[Event]:
        """End `first`, and each message that replaced it meanwhile, as "Saved" replaces "Saving"."""
        inside = [
            each for each in self._changes if each.start > first.start and holds(first.box, each.box, 4)
        ]
        history, box = self._history, first.box
        was = history.gray(self._changes[first], box)
        for event in (first, *inside):
            del self._changes[event]
        series: list[tuple[float, Event, Pixels]] = []  # each message's start, and its clearest look
        for event in (first, *(event for event in inside if box.height <= 4 * event.box.height)):
            start, look = event.start, history.gray(event.end or event.start, box)
            if series and not _are_different(history, look, series[-1][2], was):  # a slow fade
                if cv2.norm(look, was, cv2.NORM_L1) <= cv2.norm(series[-1][2], was, cv2.NORM_L1):
                    continue
                start = series.pop()[0]
                event = pictured(history, "change", start, event.end, box)
            series.append((start, event, look))
        ends = [*(start for start, _, _ in series[1:]), end]
        return [
            replace(event, kind="transient", end=at) for (_, event, _), at in zip(series, ends, strict=True)
        ]


def _are_different(history: History, one: Pixels, other: Pixels, was: Pixels) -> bool:
    """Whether each image has strokes of its own, apart from those of `was`, which may show through."""
    return _has_strokes(history, new_strokes(one, other, was)) and _has_strokes(
        history, new_strokes(other, one, was)
    )


def _has_strokes(history: History, strokes: Mask) -> bool:
    return bool(np.count_nonzero(strokes) >= (8 if history.latest.lossy else 4))


def _is_mostly_shared(one: Box, other: Box) -> bool:
    shared = one.intersection(other.grown(2))
    return shared is not None and shared.area >= 0.7 * min(one.area, other.area)


def _is_restyled(was: Pixels, shown: Pixels) -> bool:
    """Whether `shown` only lights up, or takes away, strokes that were there."""
    return bool(np.count_nonzero(new_strokes(shown, was)) < 0.15 * np.count_nonzero(new_strokes(was)))
