"""What came of some motion, once it has stopped: a change, a transient, several of them, or nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.events import ink
from screenlore.events.blobs import Blob, joined, mostly_in
from screenlore.events.cells import CELL
from screenlore.events.event import Event, EventKind
from screenlore.events.glimpses import Glimpse, Moment
from screenlore.events.overlays import SHORTEST_LOOK
from screenlore.events.panels import has_other_ground, with_its_panel
from screenlore.events.sifting import distinct
from screenlore.events.tracks import Track

LONGEST_TRANSIENT = 8.0  # seconds; toasts and snackbars are commonly set to between 2 and 7
_MOST_STANDING = 12
_CELLS_OF_NOISE = 24
_TALLEST_BANNER = 96
_SCROLL_MEMORY = 60.0


def pictured(kind: EventKind, start: float, end: float | None, box: Box, look: Frame, before: Frame) -> Event:
    crop_box = ink.with_whole_lines(look, box)
    return Event(
        kind, start, end, box, crop=look.crop(crop_box), crop_box=crop_box, before=before.crop(crop_box)
    )


@dataclass(frozen=True, eq=False)
class _Standing:
    """A change that may yet be undone."""

    event: Event
    before: Moment
    is_toast: bool  # by its look
    has_ground: bool = False  # a note on a ground of its own, which may be too pale for the gate
    part_of: _Standing | None = None


class Outcomes:
    def __init__(self, differences: Callable[[Moment, Moment, Box], list[Blob]]) -> None:
        self._differences = differences
        self._standing: list[_Standing] = []
        self._scrolled_at = -math.inf

    def of(
        self,
        tracks: Sequence[Track],
        glimpses: Sequence[Glimpse],
        now: Moment,
        overlays: Sequence[Glimpse] = (),
        *,
        on_indicator: bool = False,
    ) -> list[Event]:
        """`overlays` are what came during a scroll, did not move with it, and still shows."""
        first = min(tracks, key=lambda track: track.start)
        before = first.before
        box, end = Box.around(track.box for track in tracks), max(track.last for track in tracks)
        shift = self._scroll_in(tracks, now)
        if shift is not None:
            glimpses = [glimpse for glimpse in glimpses if glimpse.amid_motion]
        seen = distinct(glimpses, before.frame, now.frame, box, tracks)
        flashes = [pictured("transient", g.start, g.end, g.box, g.frame, before.frame) for g in seen]
        left = self._news(before, now, box)
        if not left and shift is None:
            is_alone = (
                len(seen) == 1 and 2 * seen[0].box.width >= box.width and not any(t.shape for t in tracks)
            )
            if flashes and not is_alone:
                return flashes
            return self._flash(tracks, seen, before, now, needs_text=on_indicator) or flashes
        undone = self._undone(box, end, now)
        if undone:
            left = [blob for blob in left if not mostly_in(blob.box, Box.around(e.box for e in undone))]
        if shift is None and (lifted := self._lifted(left, end, now.frame)):
            undone += lifted
            left = [blob for blob in left if not ink.is_blank(now.frame, blob.box)]
        if undone and not left:
            return undone + flashes
        if shift is not None:
            self._scrolled_at = end
            scroll = replace(pictured("scroll", first.start, end, box, now.frame, before.frame), shift=shift)
            fixed = [_stayed(overlay, before.frame) for overlay in overlays]
            return [scroll, *flashes, *fixed]
        changed = Box.around(blob.box for blob in left)
        if changed.width > 6 * CELL:  # a pale toast may have been seen only by its text
            changed = Box.around([changed, with_its_panel(now.frame, before.frame, changed)])
        change = pictured("change", first.start, end, changed, now.frame, before.frame)
        self._let_stand(change, left, before, now.frame)
        return [*undone, *flashes, change]

    def has_pictured(self, box: Box, since: float) -> bool:
        """Whether a change that lasted until `since` or later took in `box`."""
        changes = (standing.event for standing in self._standing)
        return any((change.end or 0) >= since and mostly_in(box, change.box) for change in changes)

    def _news(self, old: Moment, new: Moment, box: Box) -> list[Blob]:
        """The differences, less what only lit up or went dim as the pointer came or left."""
        blobs, pointers = self._differences(old, new, box), (old.pointer, new.pointer)
        if not (
            old.pointing and any(pointer and pointer.grown(4 * CELL).overlaps(box) for pointer in pointers)
        ):
            return blobs
        return [
            blob
            for blob in blobs
            if not ink.shows_the_same(old.frame, new.frame, blob.box, *pointers)
            or not ink.shows_the_same(new.frame, old.frame, blob.box, *pointers)
        ]

    def _let_stand(self, change: Event, blobs: Sequence[Blob], before: Moment, frame: Frame) -> None:
        box = change.box
        is_note = _is_a_note(box, frame)
        has_ground = is_note and has_other_ground(frame, before.frame, box)
        whole = _Standing(change, before, is_note and _is_panel(blobs, box), has_ground)
        self._standing.append(whole)
        # A toast that comes with other changes may go without them.
        for piece in joined(blobs, ink.scale_of(frame.size)):
            if piece.box != box and _is_panel(blobs, piece.box) and _is_a_note(piece.box, frame):
                part = pictured("change", change.start, change.end, piece.box, frame, before.frame)
                self._standing.append(_Standing(part, before, is_toast=True, part_of=whole))
        del self._standing[:-_MOST_STANDING]

    def _scroll_in(self, tracks: Sequence[Track], now: Moment) -> Point | None:
        scroll = max(tracks, key=lambda track: track.steps * bool(track.scrolled))
        if not scroll.scrolled:
            return None
        shift = scroll.scrolled.total
        if scroll.box.area < max(track.box.area for track in tracks) / 2:
            return None  # something slid as part of a larger change
        if 4 * scroll.scrolled.steps < sum(t.steps for t in tracks if t.box.area >= scroll.box.area / 4):
            return None  # or as one of many
        # A banner that pushes the page down looks like a short scroll up, but follows no scroll down.
        pushed = shift.x == 0 <= shift.y and scroll.scrolled.furthest <= _TALLEST_BANNER * scroll.scale
        return None if pushed and scroll.start - self._scrolled_at > _SCROLL_MEMORY else shift

    def _flash(
        self,
        tracks: Sequence[Track],
        seen: Sequence[Glimpse],
        before: Moment,
        now: Moment,
        *,
        needs_text: bool,
    ) -> list[Event]:
        """All is as it was, so the whole of the motion was one thing coming and going."""
        box = Box.around(track.box for track in tracks)
        looks = [t.clearest for t in tracks if t.clearest] + [Moment(g.frame, g.pointer) for g in seen]
        start, end = min(track.start for track in tracks), max(track.last for track in tracks)
        if not looks or start == end:  # what came and never went, and yet is not there, was noise
            return []
        look = max(looks, key=lambda moment: ink.clarity(moment.frame, before.frame, box))
        shown = self._news(before, look, box)
        if not shown:
            return []
        box = Box.around(blob.box for blob in shown)
        may_be_noise = before.noisy or (look.frame.lossy and end - start < SHORTEST_LOOK)
        needs_text = needs_text or (may_be_noise and sum(blob.cells for blob in shown) < _CELLS_OF_NOISE)
        if needs_text and not ink.is_text(look.frame, box):
            return []
        box = Box.around([box, with_its_panel(look.frame, before.frame, box)])
        return [pictured("transient", start, end, box, look.frame, before.frame)]

    def _lifted(self, blobs: Sequence[Blob], end: float, now: Frame) -> list[Event]:
        """Toasts that have gone, and uncovered something other than what they first covered."""
        gone = [standing for standing in self._standing if _was_lifted(standing, blobs, now)]
        self._standing = [standing for standing in self._standing if standing not in gone]
        return [replace(standing.event, kind="transient", end=end) for standing in gone]

    def _undone(self, box: Box, end: float, now: Moment) -> list[Event]:
        """The standing changes in `box` that have gone without a trace, as the transients that they were."""
        self._standing = [s for s in self._standing if end - s.event.start <= LONGEST_TRANSIENT]
        here = [standing for standing in self._standing if standing.event.box.overlaps(box)]
        # What it replaced may have gone with it, and then the screen is as it was before that.
        gone = [
            standing
            for index, standing in enumerate(here)
            if any(
                not self._differences(s.before, now, standing.event.box)
                for s in here[max(index - 3, 0) : index + 1]
            )
        ]
        self._standing = [standing for standing in self._standing if standing not in gone]
        wholes = [standing for standing in gone if standing.part_of not in gone]
        return [replace(s.event, kind="transient", end=_replaced_at(s, wholes, end)) for s in wholes]


def _stayed(overlay: Glimpse, before: Frame) -> Event:
    panel = with_its_panel(overlay.frame, before, overlay.box)
    return pictured("change", overlay.start, overlay.start, panel, overlay.frame, before)


def _is_panel(blobs: Sequence[Blob], box: Box) -> bool:
    """Whether `box` changed all over, and not only where there are letters."""
    shared = ((blob, blob.box.intersection(box)) for blob in blobs)
    cells = sum(blob.cells * part.area / blob.box.area for blob, part in shared if part)
    return box.height >= 3 * CELL and cells * CELL**2 >= 0.8 * box.area


def _is_a_note(box: Box, frame: Frame) -> bool:
    return box.area < frame.size.box.area / 8 and ink.is_text(frame, box)


def _was_lifted(standing: _Standing, blobs: Sequence[Blob], now: Frame) -> bool:
    """A toast was redrawn all over, as when the next takes its place; or a note's ground has gone."""
    box = standing.event.box
    if standing.is_toast and any(b.box.iou(box) >= 0.7 and _is_panel([b], b.box) for b in blobs):
        return True
    is_touched = standing.has_ground and any(blob.box.overlaps(box) for blob in blobs)
    return is_touched and not has_other_ground(now, standing.before.frame, box)


def _replaced_at(standing: _Standing, series: Sequence[_Standing], end: float) -> float:
    later = (s.event for s in series[series.index(standing) + 1 :])
    return next((event.start for event in later if mostly_in(standing.event.box, event.box)), end)
