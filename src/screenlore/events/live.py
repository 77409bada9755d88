"""Watching a live screen: a thread runs the detectors, and others ask what they have seen."""

from __future__ import annotations

import math
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame, FrameSource
from screenlore.core.geometry import Box
from screenlore.events.backlog import Backlog
from screenlore.events.detector import ScreenDetector
from screenlore.events.event import Event

_REACTION = 0.22  # seconds that a screen is given to show any effect of an action
_TICK = 0.025
_LEAST_LAG, _MOST_LAG = 0.04, 1.5
_LAG_HALF_LIFE = 1.0


@dataclass(frozen=True)
class Readiness:
    """How a wait ended, the frame at that moment, and where things were still moving."""

    status: Literal["settled", "unchanged", "busy"]
    frame: Frame
    moving: tuple[Box, ...] = ()


class Watcher:
    """Watches `source` from now until it is closed; it does not close the source. Times are monotonic.

    Once the source has died, every method raises its error.
    """

    def __init__(self, source: FrameSource, *, region: Box | None = None, ignore: Sequence[Box] = ()) -> None:
        self._source, self._region, self._ignore = source, region, ignore
        self._changed = threading.Condition()
        self._detector: ScreenDetector | None = None
        self._frame: Frame | None = None
        self._seen_until = -math.inf  # every frame up to this time has been through the detector
        self._lag, self._lag_measured = _LEAST_LAG, time.monotonic()
        self._history = Backlog()
        self._followers: weakref.WeakSet[Backlog] = weakref.WeakSet()
        self._error: Exception | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._pump, name="screenlore-watcher", daemon=True)
        self._thread.start()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join(timeout=5)

    def latest(self) -> Frame:
        """The newest frame; the first call may wait for one."""
        with self._changed:
            self._wait(lambda: self._frame is not None, None)
            assert self._frame
            return self._frame

    def newer_frame(self, than: Frame, timeout: float) -> Frame | None:
        """The newest frame, as soon as that is not `than`."""
        with self._changed:
            arrived = self._wait(lambda: self._frame is not None and self._frame is not than, timeout)
            return self._frame if arrived else None

    def settle(
        self,
        since: float,
        timeout: float,
        *,
        region: Box | None = None,
        ignore_busy_before: float | None = None,
    ) -> Readiness:
        """Wait until the screen, or `region`, is ready after an action at `since`.

        Busy indicators that began before `ignore_busy_before` are background, and are not waited for.
        """
        background = -math.inf if ignore_busy_before is None else ignore_busy_before
        self.latest()
        with self._changed:
            detector = self._detector
            assert detector

            def is_ready() -> bool:
                return self._seen_until >= since + _REACTION and not detector.moving(region, background)

            self._wait(is_ready, timeout)
            if moving := detector.moving(region, background):
                return Readiness("busy", self.latest(), tuple(moving))
            moved = detector.moved_since(since, region, background)
            return Readiness("settled" if moved else "unchanged", self.latest())

    def events(self, since: float) -> list[Event]:
        """The recent events that started at or after `since`, by start.

        A toast that still shows is a change here; once it has gone, a transient takes its place.
        """
        with self._changed:
            self._raise_if_dead()
            return sorted((e for e in self._history if e.start >= since), key=lambda event: event.start)

    def follow(self) -> Iterator[Event]:
        """Events from now on, as they are decided. What a slow reader has no room for becomes a gap."""
        return (event for events, _ in self.follow_in_batches() for event in events)

    def follow_in_batches(self) -> Iterator[tuple[list[Event], float]]:
        """As `follow`, several times a second, with the time up to which the screen has been seen."""
        backlog = Backlog()
        with self._changed:
            self._raise_if_dead()
            self._followers.add(backlog)
        return self._drain(backlog)

    def _drain(self, backlog: Backlog) -> Iterator[tuple[list[Event], float]]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: backlog or self._error, 4 * _TICK)
                events, seen_until = backlog.take(), self._seen_until
                if not events and self._error:
                    if self._closed:
                        return
                    raise self._error
            yield events, seen_until

    def _wait(self, condition: Callable[[], bool], timeout: float | None) -> bool:
        met = self._changed.wait_for(lambda: self._error is not None or condition(), timeout)
        self._raise_if_dead()
        return met

    def _raise_if_dead(self) -> None:
        if self._error:
            raise self._error

    def _pump(self) -> None:
        error: Exception = ScreenError("The screen is no longer being watched: it was closed.")
        try:
            while not self._closed:
                frame = self._source.next_frame(_TICK)
                if frame is None:
                    self._tick()
                else:
                    self._feed(frame)
        except Exception as failure:  # handed to whoever asks next, on their own thread
            error = failure
        with self._changed:
            self._error = error
            if self._detector:
                self._publish(self._detector.flush())
            self._changed.notify_all()

    def _feed(self, frame: Frame) -> None:
        now = time.monotonic()
        _ = frame.planes  # decode it before taking the lock
        with self._changed:
            if self._detector is None:
                self._detector = ScreenDetector(frame, region=self._region, ignore=self._ignore)
            else:
                self._lag = min(max(self._expected_lag(now), now - frame.time), _MOST_LAG)
                self._lag_measured = now
                self._publish(self._detector.feed(frame))
            self._frame = frame
            self._seen_until = max(self._seen_until, frame.time)
            self._changed.notify_all()

    def _tick(self) -> None:
        now = time.monotonic()
        with self._changed:
            if self._detector:
                self._seen_until = max(self._seen_until, now - self._expected_lag(now))
                self._publish(self._detector.tick(self._seen_until))
                self._changed.notify_all()

    def _expected_lag(self, now: float) -> float:
        """A frame may be on its way for as long as the slowest of late took."""
        fading = math.pow(0.5, (now - self._lag_measured) / _LAG_HALF_LIFE)
        return max(_LEAST_LAG, self._lag * fading)

    def _publish(self, events: list[Event]) -> None:
        for event in events:
            self._history.discard_superseded(event)
            for backlog in (self._history, *self._followers):
                backlog.add(event)
