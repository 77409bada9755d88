"""Waiting for a screen: until it is ready, until it changes, or until something holds of it."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from screenlore.automation.deadline import Deadline
from screenlore.automation.input import Input
from screenlore.automation.observer import Observer
from screenlore.automation.trace.evidence import Evidence
from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.screens.base import Screen, is_loading, request_frame
from screenlore.watching.caret import changed_regions
from screenlore.watching.clock import tickers
from screenlore.watching.placeholders import loading_texts
from screenlore.watching.readiness import Readiness
from screenlore.watching.watcher import Watcher

# Long enough for the watcher to see that the screen is still, even when a step's time is spent.
_SHORTEST_SETTLE = 1.0
# How often to look again while only a spinner that we have given up on is moving.
_RECHECK_SECONDS = 1.0
# How long an input is given to show an effect, even when a step's time is spent.
_RESPONSE_SECONDS = 1.5
_CATCH_UP_SECONDS = 30.0
_BLINK_SECONDS = 0.35
_SPINNER_MARGIN = 4
_TICKER_MEMORY = 60.0  # seconds
_TWO_TICKS = 2.3  # seconds
_HEADING_REACH = 3  # heights of a control, within which the title of its card stands


def is_stale(
    target: Box, seen: Picture, now: Picture, spinners: Sequence[Box], tickers: Sequence[Box] = ()
) -> bool:
    """Whether a target, its row or the heading above it has changed. `tickers` count only on the target.

    The target's own pixels are not enough: when rows are reordered, every "Pay" looks as it did.
    """
    row = Box(0, target.y1, now.size.width, target.y2)
    card = target._replace(y1=target.y1 - _HEADING_REACH * target.height)
    if any(map(target.overlaps, changed_regions(seen, now, ignoring=spinners))):
        return True
    changes = changed_regions(seen, now, ignoring=[*spinners, *tickers])
    return any(change.overlaps(row) or change.overlaps(card) for change in changes)


class Waiter:
    """`last_seen` is the frame with which the last wait ended."""

    def __init__(
        self,
        screen: Screen,
        watcher: Watcher,
        input: Input,
        observer: Observer,
        evidence: Callable[[], Evidence],
    ) -> None:
        self._screen, self._watcher, self._input = screen, watcher, input
        self._observer, self._evidence = observer, evidence
        self.last_seen = watcher.latest()
        self._recheck = Deadline(0)
        self._background_since: float | None = None
        self._background_notices: set[str] = set()

    @property
    def background(self) -> tuple[Box, ...]:
        """The boxes of spinners that outlasted an earlier wait and are still spinning."""
        if self._background_since is None:
            return ()
        every, recent = (
            self._watcher.settle(0, 0, ignore_busy_before=since) for since in (None, self._background_since)
        )
        old = (box for box in every.moving if not any(map(box.overlaps, recent.moving)))
        return tuple(box.grown(_SPINNER_MARGIN) for box in old)

    @property
    def tickers(self) -> list[Box]:
        """Where clocks and counters are: small things that have lately changed by themselves."""
        oldest = time.monotonic() - _TICKER_MEMORY
        return tickers(
            self._watcher.history, [(max(since, oldest), until) for since, until in self._input.idle]
        )

    def changes(self, before: Picture, after: Picture) -> list[Box]:
        """The changed regions, except for clocks, counters and background spinners."""
        return changed_regions(before, after, ignoring=(*self.background, *self.tickers))

    def learn_tickers(self) -> None:
        """Stay idle for two ticks, so that a clock can be recognised."""
        pause = Deadline(_TWO_TICKS)
        while not pause.passed and self.await_change(pause.left):
            self.still_frame(pause.left)

    def settle(
        self, timeout: float, *, region: Box | None = None, ignore_busy_before: float | None = None
    ) -> Readiness:
        """Wait for stillness, counting every "Loading…", and every spinner that is not to be ignored."""
        deadline = Deadline(timeout)
        while True:
            readiness = self._settle(deadline.left, region, ignore_busy_before, confirm=True)
            if readiness.status == "busy" or not self._notices(readiness.frame, region):
                return readiness
            if deadline.passed or not self.await_change(deadline.left):
                return replace(readiness, status="busy")

    def ready(self, deadline: Deadline, *, confirm: bool = True) -> Readiness:
        """Wait until the screen is still. A spinner that outlasts the wait is ignored from then on.

        `confirm` costs a fresh frame, which a caller that takes its own can save.
        """
        timeout = max(deadline.busy_wait_left, _SHORTEST_SETTLE)
        readiness = self._settle(timeout, None, self._background_since, confirm=confirm)
        if readiness.status == "busy":
            self._background_since = time.monotonic()
        return readiness

    def ready_to_read(self, deadline: Deadline, *, confirm: bool = True) -> Readiness:
        """Like `ready`, but also waits out a "Loading…". For callers that will read the screen anyway."""
        while True:
            readiness = self.ready(deadline, confirm=confirm)
            self._observer.prefetch_tree(readiness.frame.picture)
            shown = self._notices(readiness.frame)
            self._background_notices &= shown
            if shown == self._background_notices:
                return readiness
            if not (deadline.busy_wait_left and self.await_change(deadline.busy_wait_left)):
                self._background_notices = shown
                return replace(readiness, status="busy")

    def still_frame(self, timeout: float) -> Frame:
        """The screen once it is still, or as it is after `timeout`."""
        return self._settle(timeout, None, self._background_since, confirm=False).frame

    def catch_up(self) -> Frame:
        """The screen at this moment, once the history holds all that led up to it."""
        now, deadline, history = time.monotonic(), Deadline(_CATCH_UP_SECONDS), self._watcher.history
        with self._evidence().timing("waiting"):
            is_coming = request_frame(self._screen)
            while ((frame := self._watcher.latest()).time if is_coming else history.seen_until) < now:
                if deadline.passed:
                    raise ScreenError(
                        f"Frames are over {deadline.timeout:g} s late. Give the machine less to do."
                    )
                self._watcher.newer_frame(frame, _BLINK_SECONDS)
        self.last_seen = self._watcher.latest()
        return self.last_seen

    def await_change(self, timeout: float) -> bool:
        """Whether the screen comes to differ from the one last seen within `timeout`."""
        deadline, frame = Deadline(timeout), self.last_seen
        with self._evidence().timing("waiting"):
            while True:
                frame = self._watcher.newer_frame(frame, min(deadline.left, _RECHECK_SECONDS)) or frame
                ignored = () if self._recheck.passed else self.background
                if changed_regions(self.last_seen.picture, frame.picture, ignoring=ignored):
                    return True
                if deadline.passed:
                    return False

    def await_update(self, deadline: Deadline) -> bool:
        """Wait for the screen, or only its tree, to change. Returns whether to try again."""
        if deadline.passed:
            return False
        if not self._observer.reader.uses_tree:
            return self.await_change(deadline.left)
        self.await_change(min(deadline.left, _RECHECK_SECONDS))
        return True

    def until(self, holds: Callable[[Frame], bool], deadline: Deadline) -> bool:
        """Whether `holds` becomes true in time. A short wait is allowed even after the deadline."""
        deadline = Deadline(max(deadline.left, _RESPONSE_SECONDS))
        while not holds(self.still_frame(min(deadline.left, _RESPONSE_SECONDS))):
            if deadline.passed:
                return holds(self._screen.capture())  # on a starved machine, frames come late
            # A caret may have been in the way of a reading, and its blinking counts as no change.
            self.await_change(min(deadline.left, _BLINK_SECONDS))
        return True

    def fresh_frame(self, after: Frame) -> Frame:
        """The screen at this moment. A screen that has sent nothing since `after` may only be starved."""
        is_known = self._observer.has_current_tree and self._watcher.latest() is after
        return after if is_known else self._screen.capture()

    def _settle(
        self, timeout: float, region: Box | None, background_since: float | None, *, confirm: bool
    ) -> Readiness:
        deadline = Deadline(timeout)
        settle = partial(self._watcher.settle, region=region, ignore_busy_before=background_since)
        with self._evidence().timing("waiting"):
            readiness = settle(self._input.last_input_at, deadline.left)
            while readiness.status != "busy":
                was_loading = is_loading(self._screen)
                ignored = self.background if background_since else ()
                if not (was_loading or (confirm and self._is_outdated(readiness.frame, region, ignored))):
                    break
                if deadline.passed:
                    readiness = replace(readiness, status="busy")
                    break
                settle(time.monotonic(), deadline.left)
                if was_loading and not is_loading(self._screen):  # let the loaded page paint
                    settle(time.monotonic(), deadline.left)
                readiness = settle(self._input.last_input_at, deadline.left)
        self._input.note_settled()
        self.last_seen, self._recheck = readiness.frame, Deadline(_RECHECK_SECONDS)
        return readiness

    def _notices(self, frame: Frame, region: Box | None = None) -> set[str]:
        with self._evidence().timing("looking"):
            return loading_texts(frame.picture, region)

    def _is_outdated(self, frame: Frame, region: Box | None, ignored: Sequence[Box]) -> bool:
        """On a starved machine a pause in the frames looks like stillness. A fresh frame tells them apart."""
        changes = changed_regions(frame.picture, self._screen.capture().picture, ignoring=ignored)
        return any(region is None or change.overlaps(region) for change in changes)
