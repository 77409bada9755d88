"""Frames of a screen in, events out."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.events.blobs import Blob, clusters, holds, joined
from screenlore.events.caret import Carets, is_caret
from screenlore.events.event import Event
from screenlore.events.gate import Gate
from screenlore.events.glimpses import Glimpses, Moment
from screenlore.events.ink import is_blank, is_repainted, scale_of
from screenlore.events.outcomes import Outcomes, pictured
from screenlore.events.pointer import Pointer
from screenlore.events.rhythm import Rhythms
from screenlore.events.sifting import distinct
from screenlore.events.tracker import Tracker
from screenlore.events.tracks import Track

QUIET = 0.16  # seconds without change after which ordinary motion has stopped
_LONGEST_SILENCE = 0.8  # for which text that has gone may wait on motion around it


class _Stopped(NamedTuple):
    last: float
    box: Box
    busy_since: float = math.inf


class ScreenDetector:
    """Feed it frames in order, and tick it when time passes with none. Each call returns what it decided.

    Nothing is held back: a toast that stays a while is a `change` at once, and when it goes a `transient`
    that supersedes that change.
    """

    def __init__(
        self, first: Frame, *, quiet: float = QUIET, region: Box | None = None, ignore: Sequence[Box] = ()
    ) -> None:
        self._quiet, self._region, self._ignore = quiet, region, ignore
        self._stopped: deque[_Stopped] = deque(maxlen=256)
        self._begin(first)

    def _begin(self, frame: Frame) -> None:
        self._frame = frame
        self._scale = scale_of(frame.size)
        self._gate = Gate(frame, self._region, self._ignore)
        self._pointer = Pointer(frame.size)
        self._carets = Carets()
        self._rhythms = Rhythms(self._scale)
        self._tracker = Tracker(self._scale, self._quiet)
        self._glimpses = Glimpses(frame.size)
        self._outcomes = Outcomes(self._differences)

    @property
    def undecided_since(self) -> float:
        return min((track.start for track in self._tracker.tracks if not track.busy), default=math.inf)

    def feed(self, frame: Frame) -> list[Event]:
        events, before = self.tick(frame.time), self._now
        previous = before.frame
        if frame.after_gap:
            events.append(Event("gap", previous.time, frame.time, frame.size.box))
        if [plane.shape for plane in frame.planes] != [plane.shape for plane in previous.planes]:
            return events + self._resize(frame)
        cells, blobs = self._gate.advance(previous, frame)
        self._frame = frame
        self._glimpses.remember(previous, frame.time)
        if not blobs:
            return events
        blobs = self._pointer.without(blobs, previous, frame)
        if trail := self._pointer.take_trail():
            before = Moment(previous, trail.first)
            for track in self._tracker.forget(trail):
                self._glimpses.take(track.box)
                self._glimpses.pictured(track.box)
        blobs = joined(self._carets.without(blobs, previous, frame), self._scale)
        blobs = [blob for blob in blobs if not self._is_clock_tick(blob.box, previous, frame)]
        now = self._now
        if frame.lossy and now.pointing and now.pointer:
            self._tracker.forget_echoes(now.pointer)
        before = replace(before, noisy=self._gate.is_recovering, pointing=now.pointing)
        placed = self._tracker.place(blobs, before, now)
        for track in dict.fromkeys(track for _, track in placed if track.is_restless):
            self._glimpses.observe_motion(cells, track.box, track.before.frame, frame)
        self._glimpses.observe(cells, [blob for blob, t in placed if not t.is_restless], before, frame)
        onsets = self._tracker.turned_busy(now)
        return events + [pictured("busy", t.start, None, t.box, frame, t.before.frame) for t in onsets]

    def tick(self, time: float) -> list[Event]:
        """The screen has not changed since the last frame, up to `time`."""
        if not self._tracker.tracks:
            return []
        events: list[Event] = []
        for track in self._tracker.take_stopped_indicators(time):
            events += self._end_busy(track, is_cut_off=time == math.inf and track.may_go_on(self._frame.time))
        for group in self._tracker.take_stopped_groups(time):
            events += self._close(group)
        return events + self._overdue(time)

    def flush(self) -> list[Event]:
        """There will be no more frames."""
        return self.tick(math.inf)

    def moving(self, region: Box | None = None, ignore_busy_before: float = -math.inf) -> list[Box]:
        """Where things have not come to rest."""
        return [
            track.box
            for track in self._tracker.tracks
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

    @property
    def _now(self) -> Moment:
        return Moment(self._frame, self._pointer.box, pointing=self._pointer.is_moving(self._frame.time))

    def _is_clock_tick(self, box: Box, old: Frame, new: Frame) -> bool:
        """Toasts may come on a beat as well, but they bring a ground of their own."""
        if not self._rhythms.is_clock_tick(box, new.time):
            return False
        return box.width <= 2 * box.height or not is_repainted(old, new, box)

    def _resize(self, frame: Frame) -> list[Event]:
        events, before, whole = self.flush(), self._frame.picture, frame.size.box
        self._begin(frame)
        self._stopped.append(_Stopped(frame.time, whole))
        time = frame.time
        return [
            *events,
            Event("change", time, time, whole, crop=frame.picture, crop_box=whole, before=before),
        ]

    def _overdue(self, time: float) -> list[Event]:
        events = []
        for box in self._glimpses.overdue(time - self._quiet):
            around = [track for track in self._tracker.tracks if track.box.overlaps(box)]
            if all(track.busy for track in around) or box in self._glimpses.overdue(time - _LONGEST_SILENCE):
                events += self._flashes(box, around)
        return events

    def _flashes(self, box: Box, around: Sequence[Track]) -> list[Event]:
        """The text that came and went in `box`, while the tracks `around` it moved."""
        glimpses = [glimpse for glimpse in self._glimpses.take(box) if glimpse.is_text]
        earlier = [track for track in around if all(track.start <= glimpse.start for glimpse in glimpses)]
        before = min(earlier, key=lambda track: track.start).before.frame if earlier else self._frame
        seen = distinct(glimpses, before, self._frame, box, around)
        return [pictured("transient", g.start, g.end, g.box, g.frame, before) for g in seen]

    def _end_busy(self, track: Track, *, is_cut_off: bool) -> list[Event]:
        self._stopped.append(_Stopped(track.last, track.box, track.start))
        look = (track.clearest or self._now).frame
        events = [pictured("busy", track.start, track.last, track.box, look, track.before.frame)]
        if self._tracker.is_disturbed(track):
            return events  # whatever took its place will tell of it
        events += self._flashes(track.box, [track])
        self._glimpses.still_in(track.box, track.last)
        self._glimpses.pictured(track.box)
        was_replaced = self._outcomes.has_pictured(track.box, since=track.last)
        if not (is_cut_off or was_replaced or is_blank(self._frame, track.box)):  # a full bar, or a tick
            remains = Track(track.box, track.last, track.before, self._scale)
            events += self._outcomes.of([remains], [], self._now)
        return events

    def _close(self, group: Sequence[Track]) -> list[Event]:
        box = Box.around(track.box for track in group)
        start, last = min(track.start for track in group), max(track.last for track in group)
        self._stopped += [_Stopped(track.last, track.box) for track in group]
        indicators = [track.box for track in self._tracker.tracks if track.busy]
        own = [
            g
            for part in clusters(group, lambda t: t.box, 0, 0)
            for g in self._glimpses.take(Box.around(t.box for t in part))
        ]
        whirling = indicators + [track.box for track in group if track.shape and track.steps > 3]
        glimpses = [g for g in own if g.is_text or not any(map(g.box.overlaps, whirling))]
        unseen = [
            track
            for track in group
            if not any(
                g.is_text and 2 * g.box.width >= track.box.width and g.box.overlaps(track.box)
                for g in glimpses
            )
        ]
        glimpses += filter(None, (track.passing_text(self._now) for track in unseen))
        overlays = self._glimpses.still_in(box, last)
        for track in group:
            self._glimpses.pictured(track.box)
        ended = [old.box for old in self._stopped if old.busy_since <= last and old.last >= start]
        on_indicator = any(busy.grown(2 * max(busy.height, 8)).overlaps(box) for busy in indicators + ended)
        events = self._outcomes.of(group, glimpses, self._now, overlays, on_indicator=on_indicator)
        if last - start < self._quiet:
            self._rhythms.note(box, start, undid=any(event.kind == "transient" for event in events))
        return events

    def _differences(self, old: Moment, new: Moment, box: Box) -> list[Blob]:
        """How two moments differ in `box`, but for the pointer, carets and what is still in motion."""
        excused = [track.box.grown(4) for track in self._tracker.tracks if track.box.area < box.area / 2]
        excused += [moment.pointer.grown(6) for moment in (old, new) if moment.pointer]
        return [
            blob
            for blob in self._gate.compare(old.frame, new.frame, box)
            if blob.box.overlaps(box)
            and not any(holds(other, blob.box) for other in excused)
            and not is_caret(blob.box, old.frame, new.frame)
        ]
