"""The things in motion on a screen: which patch of change belongs to which, and when they have stopped."""

from __future__ import annotations

from itertools import chain

from screenlore.core.geometry import Box
from screenlore.events.blobs import SMUDGE, Blob, clusters, holds, merged, mostly_in
from screenlore.events.glimpses import Moment
from screenlore.events.pointer import Trail
from screenlore.events.scrolling import Scroll, find_scroll
from screenlore.events.tracks import Track

_MOST_TRACKS = 32
_NEAR = 24  # points: motion this close together is one affair
_POINTER_WAKE = 10
_PARTS_OF_A_REDRAW = 3


def _is_part_of(track: Track, indicator: Track) -> bool:
    """The two ends of an arc, the bars of a skeleton, or its first frame may have been followed apart."""
    if track.shape == indicator.shape:
        return indicator.takes(Blob(track.box, 0, 0))
    if (
        track.placeholder
        and track.box.overlaps(indicator.box)
        and track.box.height <= 2 * indicator.box.height
    ):
        return not track.holds_text
    room = indicator.box.grown(max(indicator.box.width, indicator.box.height) / 2)
    is_small = not track.scrolled and track.box.height <= 2 * indicator.box.height and holds(room, track.box)
    return is_small and indicator.shape in ("spinner", "bar") and not track.holds_text


class Tracker:
    def __init__(self, scale: float, quiet: float) -> None:
        self.tracks: list[Track] = []
        self._scale, self._quiet = scale, quiet

    def place(self, blobs: list[Blob], before: Moment, now: Moment) -> list[tuple[Blob, Track]]:
        """Give each blob to a track, old or new."""
        time = now.frame.time
        busy = [track for track in self.tracks if track.busy]
        free = [blob for blob in blobs if not any(track.takes(blob) for track in busy)]
        scrolling = next((track for track in self.tracks if track.scrolled), None)
        last_shift = scrolling.scrolled.last if scrolling and scrolling.scrolled else None
        placed = []
        if scroll := find_scroll(free, before.frame, now.frame, last_shift):
            moved = [blob for blob in free if self._goes_with(blob.box, scroll)]
            blobs, whole = [blob for blob in blobs if blob not in moved], merged(moved)
            if scrolling is None or not scrolling.box.overlaps(whole.box):
                scrolling = self._start(whole, before, time)
            scrolling.extend(whole, time)
            scrolling.scroll_by(scroll.shift, now)
            placed.append((whole, scrolling))
        for blob in blobs:
            track = self._taker(blob) or self._start(blob, before, time)
            track.extend(blob, time)
            placed.append((blob, track))
        for track in dict.fromkeys(track for _, track in placed):
            track.review(now)
        return placed

    def turned_busy(self, now: Moment) -> list[Track]:
        onsets = []
        for track in list(self.tracks):
            if track in self.tracks and track.last == now.frame.time and track.turns_busy(now):
                parts = [t for t in self.tracks if t is track or _is_part_of(t, track)]
                known = next((other for other in parts if other.busy and other is not track), None)
                onsets += [] if known else [track]
                whole = known or track
                for part in (part for part in parts if part is track or not part.busy):
                    whole.absorb(part)
                    if part is not whole:
                        self.tracks.remove(part)
        return onsets

    def forget(self, trail: Trail) -> list[Track]:
        """Drop what the pointer did before it was seen for sure to be moving."""
        wake = trail.swept.grown(_POINTER_WAKE * self._scale)

        def is_its_own(track: Track) -> bool:
            is_small = max(track.step.width, track.step.height) <= 10 * _POINTER_WAKE * self._scale
            led_here = trail.was_lost and is_small and track.step.overlaps(wake)
            return led_here or mostly_in(track.box, wake, 0.9)

        recent = (
            track for track in self.tracks if not track.busy and track.start >= trail.start - 2 * self._quiet
        )
        own = list(filter(is_its_own, recent))
        self.tracks = [track for track in self.tracks if track not in own]
        return own

    def forget_echoes(self, pointer: Box) -> None:
        """B-frames are drawn partly from later ones, so a smudge can show where the pointer will be."""
        room = pointer.grown(_POINTER_WAKE * self._scale)
        self.tracks = [
            t for t in self.tracks if t.steps > 2 or t.strength >= SMUDGE or not holds(room, t.box)
        ]

    def take_stopped_indicators(self, time: float) -> list[Track]:
        stopped = [track for track in self.tracks if track.busy and self._has_stopped(track, time)]
        self.tracks = [track for track in self.tracks if track not in stopped]
        return stopped

    def is_disturbed(self, track: Track) -> bool:
        """Whether something else is in motion on it or beside it."""
        return any(other.box.overlaps(track.box.grown(_NEAR * self._scale)) for other in self.tracks)

    def take_stopped_groups(self, time: float) -> list[list[Track]]:
        gap = _NEAR * self._scale
        groups = clusters([track for track in self.tracks if not track.busy], lambda t: t.box, gap, gap)
        stopped = [group for group in groups if all(self._has_stopped(track, time) for track in group)]
        self.tracks = [track for track in self.tracks if not any(track in group for group in stopped)]
        if len(stopped) >= _PARTS_OF_A_REDRAW:
            return [list(chain(*stopped))]
        pairs = clusters(stopped, lambda group: Box.around(t.box for t in group), 3 * gap, 3 * gap)
        return [list(chain(*pair)) for pair in pairs]

    def _has_stopped(self, track: Track, time: float) -> bool:
        rest = time - track.last
        return rest >= self._quiet and rest >= track.patience(self._quiet, covered=self._is_covered(track))

    def _is_covered(self, track: Track) -> bool:
        """Whether something else has been drawn over it since it last moved."""
        return any(
            other is not track
            and other.last >= track.last
            and other.box.contains(track.step.center)
            and (other.box.area >= track.box.area / 2 or track.shape == "shimmer")
            and other.last > track.start
            and not other.shape
            for other in self.tracks
        )

    def _taker(self, blob: Blob) -> Track | None:
        if takers := [track for track in self.tracks if track.takes(blob)]:
            return min(takers, key=lambda track: (not track.busy, track.box.area))
        if len(self.tracks) < _MOST_TRACKS:
            return None
        return min(self.tracks, key=lambda track: Box.around([track.box, blob.box]).area - track.box.area)

    def _start(self, blob: Blob, before: Moment, time: float) -> Track:
        is_detail = blob.faint or max(blob.box.width, blob.box.height) <= 48 * self._scale
        in_placeholder = is_detail and any(
            t.placeholder and t.box.grown(_NEAR).overlaps(blob.box) for t in self.tracks
        )
        self.tracks.append(Track(blob.box, time, before, self._scale, placeholder=in_placeholder))
        return self.tracks[-1]

    def _goes_with(self, box: Box, scroll: Scroll) -> bool:
        """Content enters at the ends of what was matched, and a scroll bar moves beside it."""
        x1, y1, x2, y2 = scroll.box
        dx, dy = abs(scroll.shift.x), abs(scroll.shift.y)
        thickness = box.width if dy else box.height
        return thickness <= 20 * self._scale or Box(x1 - dx, y1 - dy, x2 + dx, y2 + dy).overlaps(box)
