"""Frames of a screen in, events out."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.events.caret import is_caret
from screenlore.events.event import Event
from screenlore.events.gate import Blob, Gate
from screenlore.events.glimpses import Glimpses, distinct
from screenlore.events.ink import is_blank, scale_of
from screenlore.events.outcomes import Moment, Outcomes, pictured
from screenlore.events.pointer import Pointer
from screenlore.events.rhythm import Rhythms
from screenlore.events.scrolling import Scroll, find_scroll
from screenlore.events.tracks import Track, clusters, joined, merged

QUIET = 0.16  # seconds without change after which ordinary motion has stopped
_MOST_TRACKS = 32


class ScreenDetector:
    """Feed it frames in order, and tick it when time passes with none. Each call returns what it decided.

    Nothing is held back: a toast that stays a while is a `change` at once, and when it goes a `transient`
    that supersedes that change.
    """

    def __init__(
        self, first: Frame, *, quiet: float = QUIET, region: Box | None = None, ignore: Sequence[Box] = ()
    ) -> None:
        self._quiet, self._region, self._ignore = quiet, region, ignore
        self._stopped: deque[tuple[float, Box, float]] = deque(maxlen=256)
        self._begin(first)

    def _begin(self, frame: Frame) -> None:
        self._frame = frame
        self._scale = scale_of(frame.size)
        self._gate = Gate(frame, self._region, self._ignore)
        self._tracks: list[Track] = []
        self._glimpses = Glimpses(frame.size)
        self._pointer = Pointer(frame.size)
        self._rhythms = Rhythms(self._scale)
        self._outcomes = Outcomes(self._differences)

    @property
    def undecided_since(self) -> float:
        return min((track.start for track in self._tracks if not track.busy), default=math.inf)

    def feed(self, frame: Frame) -> list[Event]:
        previous = self._frame
        events = self.tick(frame.time)
        if frame.after_gap:
            events.append(Event("gap", previous.time, frame.time, frame.size.box))
        if [plane.shape for plane in frame.planes] != [plane.shape for plane in previous.planes]:
            return events + self._resize(frame)
        cells, blobs = self._gate.advance(frame)
        self._frame = frame
        if not blobs:
            return events
        pointer_before = self._pointer.box
        blobs = [blob for blob in blobs if not is_caret(blob.box, previous, frame)]
        blobs = self._pointer.without(blobs, previous, frame)
        if trail := self._pointer.take_recognised():
            pointer_before = self._forget_trail(*trail)
        blobs = [b for b in joined(blobs, self._scale) if not self._rhythms.is_clock_tick(b.box, frame.time)]
        placed = self._place_all(blobs, Moment(previous, pointer_before), frame)
        restless = [
            (blob, track.busy or (track.shift is not None and track.steps > 2)) for blob, track in placed
        ]
        self._glimpses.observe(cells, restless, previous, frame)
        for track in dict.fromkeys(track for _, track in placed):
            track.review(frame)
            if track.has_become_busy(frame):
                track.busy = True
                events.append(pictured("busy", track.start, None, track.box, frame, track.before))
        return events

    def tick(self, time: float) -> list[Event]:
        """The screen has not changed since the last frame, up to `time`."""
        events: list[Event] = []
        for track in [track for track in self._tracks if track.busy]:
            events += self._tend_busy(track, time)
        ordinary = [track for track in self._tracks if not track.busy]
        gap = 24 * self._scale
        for group in clusters(ordinary, lambda track: track.box, gap, gap):
            if all(time - track.last >= self._patience(track) for track in group):
                events += self._close(group)
        self._outcomes.expire(time)
        return events

    def flush(self) -> list[Event]:
        """There will be no more frames."""
        return self.tick(math.inf)

    def moving(self, region: Box | None = None, ignore_busy_before: float = -math.inf) -> list[Box]:
        """Where things have not come to rest."""
        return [
            track.box
            for track in self._tracks
            if (region is None or track.box.overlaps(region))
            and not (track.busy and track.start < ignore_busy_before)
        ]

    def moved_since(
        self, time: float, region: Box | None = None, ignore_busy_before: float = -math.inf
    ) -> bool:
        """Whether anything that has now stopped was moving at or after `time`."""
        return any(
            last >= time and busy_since >= ignore_busy_before and (region is None or box.overlaps(region))
            for last, box, busy_since in self._stopped
        )

    def _resize(self, frame: Frame) -> list[Event]:
        events, previous = self.flush(), self._frame
        self._begin(frame)
        whole = frame.size.box
        self._stopped.append((frame.time, whole, math.inf))
        change = Event("change", frame.time, frame.time, whole, crop=frame.picture, crop_box=whole)
        return [*events, replace(change, before=previous.picture)]

    def _forget_trail(self, since: float, swept: Box, origin: Box) -> Box:
        """Take back what the pointer did before it was known to be the pointer."""
        swept = swept.grown(24 * self._scale)
        for track in list(self._tracks):
            is_its_own = track.small_steps == track.steps and track.box.overlaps(swept) and not track.busy
            if is_its_own and track.start >= since - 2 * self._quiet:
                self._tracks.remove(track)
                self._glimpses.take(track.box)
                self._glimpses.pictured(track.box)
        return origin

    def _place_all(self, blobs: list[Blob], before: Moment, frame: Frame) -> list[tuple[Blob, Track]]:
        busy = [track for track in self._tracks if track.busy]
        free = [blob for blob in blobs if not any(track.takes(blob, self._scale) for track in busy)]
        scrolling = next((track for track in self._tracks if track.shift is not None), None)
        scroll = find_scroll(free, before.frame, frame, scrolling and scrolling.last_shift)
        if scroll is None:
            return [(blob, self._place(blob, before, frame)) for blob in blobs]
        moved = [blob for blob in free if _goes_with(blob.box, scroll, self._scale)]
        whole = merged(moved)
        if scrolling is None or not scrolling.box.overlaps(whole.box):
            scrolling = Track(whole.box, frame.time, before.frame, frame.time, whole.box, shift=Point(0, 0))
            scrolling.pointer_before = before.pointer
            self._tracks.append(scrolling)
        scrolling.extend(whole, frame, self._scale)
        scrolling.scroll_by(scroll.shift)
        return [(whole, scrolling), *((b, self._place(b, before, frame)) for b in blobs if b not in moved)]

    def _place(self, blob: Blob, before: Moment, frame: Frame) -> Track:
        takers = [track for track in self._tracks if track.takes(blob, self._scale)]
        if not takers and len(self._tracks) >= _MOST_TRACKS:
            takers = [min(self._tracks, key=lambda t: Box.around([t.box, blob.box]).area - t.box.area)]
        if takers:
            track = min(takers, key=lambda track: (not track.busy, track.box.area))
        else:
            track = Track(
                blob.box, frame.time, before.frame, frame.time, blob.box, pointer_before=before.pointer
            )
            if beat := self._rhythms.indicator_beat(blob.box, frame.time):
                track.start, track.longest_pause = beat
                track.steps = track.small_steps = 2
            self._tracks.append(track)
        track.extend(blob, frame, self._scale)
        return track

    def _patience(self, track: Track) -> float:
        if track.lingers and self._covered(track):
            return max(self._quiet, min(2 * track.longest_pause, track.patience(self._quiet)))
        return track.patience(self._quiet)

    def _covered(self, track: Track) -> bool:
        """Whether something else has been drawn over it since it last moved."""
        return any(
            other is not track and other.last >= track.last and other.step.contains(track.step.center)
            for other in self._tracks
        )

    def _tend_busy(self, track: Track, time: float) -> list[Event]:
        ended = time - track.last >= self._patience(track)
        events = []
        if ended or self._glimpses.waiting_since(track.box) <= time - self._quiet:
            others = [other.box for other in self._tracks if not other.busy]
            if not any(other.overlaps(track.box) for other in others):
                glimpses = [glimpse for glimpse in self._glimpses.take(track.box) if glimpse.is_text]
                for seen in distinct(glimpses, track.before, self._frame, track.box):
                    events.append(
                        pictured("transient", seen.start, seen.end, seen.box, seen.frame, track.before)
                    )
        if not ended:
            return events
        covered = self._covered(track)
        self._tracks.remove(track)
        self._stopped.append((track.last, track.box, track.start))
        look = track.clearest or self._frame
        events.append(pictured("busy", track.start, track.last, track.box, look, track.before))
        if not covered and time < math.inf:
            self._glimpses.pictured(track.box)
            left_behind = self._outcomes.of(
                [replace(track, start=track.last, clearest=None)], [], self._now()
            )
            events += [e for e in left_behind if e.kind != "change" or not is_blank(self._frame, e.box)]
        return events

    def _close(self, group: Sequence[Track]) -> list[Event]:
        box = Box.around(track.box for track in group)
        start, last = min(track.start for track in group), max(track.last for track in group)
        self._tracks = [track for track in self._tracks if track not in group]
        self._stopped.append((last, box, math.inf))
        if last - start < self._quiet:
            self._rhythms.note(box, start)
        indicators = [track.box for track in self._tracks if track.busy]
        glimpses = [
            glimpse
            for glimpse in self._glimpses.take(box)
            if glimpse.is_text or not any(glimpse.box.overlaps(busy) for busy in indicators)
        ]
        is_scroll = any(track.shift is not None for track in group)
        overlays = self._glimpses.still_in(box, last, self._frame) if is_scroll else []
        self._glimpses.pictured(box)
        return self._outcomes.of(group, glimpses, self._now(), overlays)

    def _now(self) -> Moment:
        return Moment(self._frame, self._pointer.box)

    def _differences(self, old: Moment, new: Moment, box: Box) -> list[Blob]:
        """How two moments differ in `box`, but for the pointer, carets and indicators that are running."""
        excused = [t.box for t in self._tracks if t.busy and t.box.area < box.area / 2]
        excused += [moment.pointer for moment in (old, new) if moment.pointer]
        return [
            blob
            for blob in self._gate.compare(old.frame, new.frame, box)
            if blob.box.overlaps(box)
            and not any(Box.around([blob.box, other.grown(4)]) == other.grown(4) for other in excused)
            and not is_caret(blob.box, old.frame, new.frame)
        ]


def _goes_with(box: Box, scroll: Scroll, scale: float) -> bool:
    """Content enters at the ends of what was matched, and a scroll bar moves beside it."""
    x1, y1, x2, y2 = scroll.box
    dx, dy = abs(scroll.shift.x), abs(scroll.shift.y)
    thickness = box.width if dy else box.height
    return thickness <= 20 * scale or Box(x1 - dx, y1 - dy, x2 + dx, y2 + dy).overlaps(box)
