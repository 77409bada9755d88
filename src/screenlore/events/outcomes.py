"""What came of some motion, once it has stopped: a change, a transient, several of them, or nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.events import ink
from screenlore.events.event import Event, EventKind
from screenlore.events.gate import Blob
from screenlore.events.glimpses import Glimpse, distinct
from screenlore.events.tracks import Track

LONGEST_TRANSIENT = 8.0  # seconds; toasts and snackbars are commonly set to between 2 and 7
_MOST_STANDING = 12
_TALLEST_BANNER = 96
_SCROLL_MEMORY = 60.0


def pictured(kind: EventKind, start: float, end: float | None, box: Box, look: Frame, before: Frame) -> Event:
    crop_box = ink.with_whole_lines(look, box)
    return Event(
        kind, start, end, box, crop=look.crop(crop_box), crop_box=crop_box, before=before.crop(crop_box)
    )


@dataclass(frozen=True)
class Moment:
    """A frame, and where the pointer was in it."""

    frame: Frame
    pointer: Box | None


@dataclass(frozen=True, eq=False)
class _Standing:
    """A change that may yet be undone."""

    event: Event
    before: Moment


class Outcomes:
    def __init__(self, differences: Callable[[Moment, Moment, Box], list[Blob]]) -> None:
        self._differences = differences
        self._standing: list[_Standing] = []
        self._scrolled_at = -math.inf

    def expire(self, time: float) -> None:
        self._standing = [s for s in self._standing if time - s.event.start <= LONGEST_TRANSIENT]

    def of(
        self,
        tracks: Sequence[Track],
        glimpses: Sequence[Glimpse],
        now: Moment,
        overlays: Sequence[Glimpse] = (),
    ) -> list[Event]:
        """`overlays` are what came during a scroll, did not move with it, and still shows."""
        first = min(tracks, key=lambda track: track.start)
        before = Moment(first.before, first.pointer_before)
        box, end = Box.around(track.box for track in tracks), max(track.last for track in tracks)
        shift = self._scroll_in(tracks, now)
        if shift is not None:
            glimpses = [glimpse for glimpse in glimpses if glimpse.amid_motion]
        seen = distinct(glimpses, before.frame, now.frame, box)
        flashes = [pictured("transient", g.start, g.end, g.box, g.frame, before.frame) for g in seen]
        left = self._differences(before, now, box)
        if not left and shift is None:
            return flashes if len(flashes) > 1 else self._flash(tracks, seen, before, now)
        undone = self._undone(box, end, now)
        left = [blob for blob in left if not any(_mostly_in(blob.box, event.box) for event in undone)]
        if undone and not left:
            return undone + flashes
        if shift is not None:
            self._scrolled_at = end
            scroll = replace(pictured("scroll", first.start, end, box, now.frame, before.frame), shift=shift)
            fixed = [pictured("change", g.start, g.start, g.box, g.frame, before.frame) for g in overlays]
            return [scroll, *flashes, *fixed]
        changed = Box.around(blob.box for blob in left)
        change = pictured("change", first.start, end, changed, now.frame, before.frame)
        self._standing = [*self._standing[-_MOST_STANDING + 1 :], _Standing(change, before)]
        return [*undone, *flashes, change]

    def _scroll_in(self, tracks: Sequence[Track], now: Moment) -> Point | None:
        scrolls = [track for track in tracks if track.shift is not None]
        if not scrolls:
            return None
        scroll = max(scrolls, key=lambda track: track.scrolled_steps)
        assert scroll.shift
        if scroll.box.area < max(track.box.area for track in tracks) / 2:
            return None  # something slid as part of a larger change
        # A banner that pushes the page down moves it just as a short scroll up does, but needs no scroll down first.
        pushed = scroll.shift.x == 0 <= scroll.shift.y and scroll.furthest <= _TALLEST_BANNER * ink.scale_of(
            now.frame.size
        )
        return None if pushed and scroll.start - self._scrolled_at > _SCROLL_MEMORY else scroll.shift

    def _flash(
        self, tracks: Sequence[Track], seen: Sequence[Glimpse], before: Moment, now: Moment
    ) -> list[Event]:
        """All is as it was, so the whole of the motion was one thing coming and going."""
        box = Box.around(track.box for track in tracks)
        looks = [track.clearest for track in tracks if track.clearest] + [glimpse.frame for glimpse in seen]
        if not looks:
            return []
        look = max(looks, key=lambda frame: ink.clarity(frame, before.frame, box))
        shown = self._differences(before, Moment(look, now.pointer), box)
        if not shown:
            return []
        start, end = min(track.start for track in tracks), max(track.last for track in tracks)
        return [pictured("transient", start, end, Box.around(b.box for b in shown), look, before.frame)]

    def _undone(self, box: Box, end: float, now: Moment) -> list[Event]:
        """The standing changes in `box` that have gone without a trace, as the transients that they were."""
        here = [standing for standing in self._standing if standing.event.box.overlaps(box)]
        for index, standing in enumerate(here):
            if not self._differences(standing.before, now, standing.event.box):
                # Whatever replaced it in the meantime has gone too, and each ended as the next began.
                gone = [s for s in here[index:] if _mostly_in(s.event.box, standing.event.box, 0.3)]
                self._standing = [s for s in self._standing if s not in gone]
                return [replace(s.event, kind="transient", end=_replaced_at(s, gone, end)) for s in gone]
        return []


def _replaced_at(standing: _Standing, series: Sequence[_Standing], end: float) -> float:
    later = (s.event for s in series[series.index(standing) + 1 :])
    return next((event.start for event in later if _mostly_in(standing.event.box, event.box)), end)


def _mostly_in(inner: Box, outer: Box, share: float = 0.7) -> bool:
    shared = inner.intersection(outer.grown(4))
    return shared is not None and shared.area >= share * inner.area
