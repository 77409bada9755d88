"""Detecting events in a screen's frames. Everything is recorded first, and labelled afterwards."""

from __future__ import annotations

import copy
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.core.layout import holds
from screenlore.watching.artifacts import is_codec_artifact
from screenlore.watching.caret import is_caret
from screenlore.watching.clock import is_blink, is_clock_tick
from screenlore.watching.diff import CELL, Change
from screenlore.watching.event import LONGEST_TRANSIENT, Event
from screenlore.watching.grouping import joined, merged
from screenlore.watching.history import History, just_before
from screenlore.watching.indicators import is_indicator, is_opening_of, is_part_of, is_shimmer_on
from screenlore.watching.outcomes import Outcomes
from screenlore.watching.overlays import Overlays
from screenlore.watching.pointer import Pointer
from screenlore.watching.pointer_marks import is_pointer_move
from screenlore.watching.readiness import is_covered
from screenlore.watching.scroll import find_scroll
from screenlore.watching.strokes import scale_of
from screenlore.watching.toasts import Toast, toast_in
from screenlore.watching.tracks import QUIET, Track

_NEAR = 24  # points; things this close that begin together are one event
_TOGETHER = 0.25  # seconds
_MOST_TRACKS = 32


class ScreenDetector:
    """Feed it frames in order, and tick it when time passes with none. Each call returns what it decided.

    Nothing is held back: a toast that stays a while is a `change` at once, and when it goes a `transient`
    that supersedes that change.
    """

    def __init__(self, first: Frame, *, region: Box | None = None, ignore: Sequence[Box] = ()) -> None:
        self.history = History(first, [*ignore, *(_outside(region) if region else ())])
        self._open: list[Track] = []
        self._closed: deque[Track] = deque(maxlen=64)
        self._begin()

    def _begin(self) -> None:
        self._scale = scale_of(self.history.latest.size)
        self._pointer = Pointer(self.history, self._scale)
        self._outcomes = Outcomes(self.history)
        self._toasts: list[Toast] = []

    @property
    def tracks(self) -> list[Track]:
        """The recent tracks. Carets, clocks and the pointer are not tracked."""
        return [*self._closed, *self._open]

    @property
    def undecided_since(self) -> float:
        return min((track.start for track in self._open if not track.onset), default=math.inf)

    def feed(self, frame: Frame) -> list[Event]:
        previous = self.history.latest
        is_resized = frame.planes[0].shape != previous.planes[0].shape
        events = self.flush() if is_resized else self.tick(frame.time)
        changes = self.history.record(frame)
        time, whole = frame.time, frame.size.box
        if frame.after_gap:
            events.append(Event("gap", frame.gap_since or previous.time, time, frame.gap_box or whole))
        if is_resized:
            self._begin()
            self._closed.append(Track(changes[0], self.history, self._scale))
            resize = Event("change", time, time, whole, crop=frame.picture, crop_box=whole)
            return [*events, replace(resize, before=previous.picture)]
        if not changes:
            return events
        self._outcomes.recent += changes
        real = [change for change in changes if not is_codec_artifact(self.history, change)]
        carets = [change for change in real if self._is_caret(change)]
        steps = joined([change for change in real if change not in carets], self._scale)
        # A live screen's frames have no pointer in them, and an indicator there must not be taken for one.
        pointing = self._pointer.follow(steps, carets) if frame.lossy else []
        self._drop(pointing)
        steps = [step for step in steps if step not in pointing]
        self._toasts = [toast for toast in self._toasts if not toast.has_expired(time)]
        for toast in self._toasts:
            if leaving := toast.follow(steps):
                steps = [step for step in steps if step not in leaving]
                events += self._end_toast(toast, leaving)
        for step in steps:
            if not any(toast.box.overlaps(step.box) and not toast.has_gone for toast in self._toasts):
                self._toasts += filter(None, [toast_in(step, self._open)])
        for track in self._place(steps):
            if track in self._open:
                events += self._review(track, previous)
        return events

    def tick(self, time: float) -> list[Event]:
        """The screen has not changed since the last frame, up to `time`."""
        if math.isfinite(time):
            self.history.seen_until = max(self.history.seen_until, time)
        events: list[Event] = []
        for track in sorted(self._open, key=lambda track: track.last):
            if track in self._open and self._has_ended(track, time):
                events += self._close(track, time)
        return events

    def flush(self) -> list[Event]:
        """There will be no more frames."""
        return self.tick(math.inf)

    def _is_caret(self, change: Change) -> bool:
        def looks(box: Box) -> tuple[Pixels, Pixels]:
            return self.history.gray(just_before(change.time), box), self.history.gray(change.time, box)

        return is_caret(change.box, looks, lossy=self.history.latest.lossy)

    def _drop(self, pointing: Sequence[Change]) -> None:
        if pointing:
            self._open = [track for track in self._open if track.onset or track.drop(pointing)]

    def _end_toast(self, toast: Toast, leaving: Sequence[Change]) -> list[Event]:
        """The transient of a toast over an indicator, if these are the first steps that take it away."""
        # Readiness must see that the screen is not at rest yet.
        self._closed.append(Track(merged([*toast.run, *leaving]), self.history, self._scale))
        if toast.run[-1].time != leaving[0].time:
            return []
        events = self._outcomes.of_toast(toast.run)
        during = (step for track in self._open for step in track.steps if step.time >= toast.run[0].time)
        self._drop([step for step in during if holds(toast.box, step.box, CELL)])
        return events

    def _place(self, steps: Sequence[Change]) -> list[Track]:
        """Assign each step, except a clock's, to an old or new track. Returns the tracks that moved."""
        moved = []
        free = [step for step in steps if not any(t.onset and holds(t.box, step.box) for t in self._open)]
        is_scrolling = any(track.shifts for track in self._open)
        if free and (scroll := find_scroll(self.history, merged(free), is_under_way=is_scrolling)):
            parts = [step for step in free if scroll.explains(step.box, self._scale)] or free
            steps, step = [step for step in steps if step not in parts], merged(parts)
            near = (track for track in self._open if track.box.overlaps(step.box) and not track.onset)
            moved.append(self._extend(next((t for t in near if t.shifts or t.takes(step)), None), step))
            moved[-1].shifts[step.time] = scroll.shift
        for step in steps:
            candidates = sorted(
                (t for t in self._open if t.takes(step)),
                key=lambda t: (t.lead.box.iou(step.box) < 0.5, not t.onset, t.box.area),
            )
            is_under_way = bool(candidates) and len(candidates[0].steps) > 1
            if is_blink(self.history, step) or (not is_under_way and is_clock_tick(self.history, step)):
                continue
            if not candidates and len(self._open) >= _MOST_TRACKS:
                candidates = [min(self._open, key=lambda t: Box.around([t.box, step.box]).area - t.box.area)]
            moved.append(self._extend(candidates[0] if candidates else None, step))
        return list(dict.fromkeys(moved))

    def _extend(self, track: Track | None, step: Change) -> Track:
        if track:
            track.extend(step)
        else:
            self._open.append(track := Track(step, self.history, self._scale))
        return track

    def _review(self, track: Track, previous: Frame) -> list[Event]:
        """Check a track that has just moved for overlays, and for being a busy indicator."""
        events = []
        if not track.is_slight and len(track.steps) > 1:
            track.overlays = track.overlays or Overlays(self.history, track.start, previous)
            for overlay in track.overlays.observe(track.box):
                events += self._outcomes.of_overlay(overlay)
        if not track.onset and (
            any(toast.has_uncovered(track) for toast in self._toasts)
            or (len(track.steps) == 2 and any(is_shimmer_on(track, each) for each in self._closed))
        ):
            events += self._turn_busy(track)
        if not track.onset and is_indicator(track, under_pointer=self._pointer.is_at(track.box)):
            events += [] if is_pointer_move(self.history, track.steps) else self._turn_busy(track)
        return events

    def _turn_busy(self, track: Track) -> list[Event]:
        parts = [other for other in self._open if other is not track and is_part_of(other, track)]
        known = next((part.onset for part in parts if part.onset), None)
        for part in parts:
            track.absorb(part)
            self._open.remove(part)
        for part in [] if known else [each for each in self._closed if is_opening_of(each, track)]:
            track.absorb(part)
        track.onset = known or self._outcomes.onset_of(track)
        return [] if known else [track.onset]

    def _has_ended(self, track: Track, time: float) -> bool:
        rest = time - track.last
        if rest < QUIET:  # the history is bounded, so endless motion is reported in parts
            return not track.onset and track.last - track.start > LONGEST_TRANSIENT
        if rest < track.may_rest and not (track.onset and is_covered(track, self._open)):
            return False
        is_overdue = rest > track.may_rest + 2 * _TOGETHER
        return is_overdue or all(time - other.last >= QUIET for other in self._related_tracks(track))

    def _related_tracks(self, track: Track) -> list[Track]:
        """The nearby tracks that began at about the same time, or are fragments of this one's last frames."""
        near = track.box.grown(_NEAR * self._scale)
        plain = [
            t for t in self._open if near.overlaps(t.box) and not (t.onset or self._outcomes.scroll_of(t))
        ]
        return [
            other
            for other in (plain if track in plain else ())
            if other is not track
            if abs(other.start - track.start) <= _TOGETHER
            or (track.start < other.start < track.last + QUIET and not other.brings_lettering(other.steps))
        ]

    def _close(self, track: Track, time: float) -> list[Event]:
        moves = [] if track.onset else [run for run in track.runs() if is_pointer_move(self.history, run)]
        if moves and not track.drop([step for run in moves for step in run]):
            self._open.remove(track)
            return []
        events = []
        if not track.onset and is_indicator(
            track, has_ended=True, under_pointer=self._pointer.is_at(track.box)
        ):
            events += self._turn_busy(track)
        parts = [track, *(other for other in self._related_tracks(track) if time - other.last >= QUIET)]
        self._open = [other for other in self._open if other not in parts]
        self._closed += parts
        for part in parts:
            overlays = [*part.overlays.leaving, *part.overlays.showing] if part.overlays else []
            part.overlays = None
            # Whatever comes to rest with the track is its own content. A codec may go on repairing a scroll.
            rests = (part.last, max(part.shifts, default=part.last))
            for overlay in overlays:
                if overlay.end or all(abs(overlay.start - rest) > _TOGETHER for rest in rests):
                    events += self._outcomes.of_overlay(overlay)
        if track.onset:
            is_cut_off = math.isinf(time) and self.history.latest.time - track.last <= 1.5 * track.pause
            is_replaced = any(t.start == track.last and t.box.overlaps(track.box) for t in self.tracks)
            has_remains = not (is_cut_off or is_replaced or is_covered(track, self.tracks))
            events.append(replace(track.onset, end=track.last))
            return events + (self._outcomes.of_indicator(track) if has_remains else [])
        whole = copy.copy(track)  # readiness still judges the parts separately
        for part in parts[1:]:
            whole.absorb(part)
        return events + self._outcomes.of_track(whole)


def _outside(region: Box) -> list[Box]:
    far = 2**20
    above, below = Box(0, 0, far, region.y1), Box(0, region.y2, far, far)
    return [above, below, Box(0, 0, region.x1, far), Box(region.x2, 0, far, far)]
