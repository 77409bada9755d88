"""The thread that takes a live source's frames through a detector."""

from __future__ import annotations

import math
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Generic, Protocol, TypeVar

from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame, FrameSource
from screenlore.watching.backlog import Backlog
from screenlore.watching.event import Event
from screenlore.watching.history import History
from screenlore.watching.lag import Lag
from screenlore.watching.ordering import Batch

_TICK, _IDLE_TICK = 0.025, 0.1


class EventDetector(Protocol):
    @property
    def history(self) -> History | None: ...

    @property
    def undecided_since(self) -> float:
        """The start of the oldest motion that is not an event yet, or infinity if there is none."""

    def feed(self, frame: Frame) -> list[Event]: ...

    def tick(self, time: float) -> list[Event]:
        """Nothing has changed since the last frame, up to `time`."""

    def flush(self) -> list[Event]:
        """There will be no more frames."""


DetectorT = TypeVar("DetectorT", bound=EventDetector)


class Pump(Generic[DetectorT]):
    """Runs from now until it is closed; it does not close the source. Frames are timed by `clock`.

    Once the source has died, every method raises its error.
    """

    def __init__(
        self,
        source: FrameSource,
        start_detector: Callable[[Frame], DetectorT],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._source, self._start_detector, self._clock = source, start_detector, clock
        self._changed = threading.Condition()
        self._detector: DetectorT | None = None
        self._frame: Frame | None = None
        self._first: Frame | None = None
        self._seen_until = -math.inf  # every frame up to this time has been through the detector
        self._lag = Lag()
        self._events = Backlog()
        self._followers: weakref.WeakSet[Backlog] = weakref.WeakSet()
        self._error: Exception | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="screenlore-watcher", daemon=True)
        self._thread.start()

    @property
    def detector(self) -> DetectorT:
        """The detector, which is created with the first frame. This may wait for that frame."""
        self.first()
        assert self._detector
        return self._detector

    def close(self) -> None:
        self._closed = True
        self._thread.join(timeout=5)

    def first(self, timeout: float | None = None) -> Frame | None:
        """The frame with which watching began, even if the source has ended since."""
        with self._changed:
            self._changed.wait_for(lambda: self._first or self._error, timeout)
            if self._first is None:
                self._raise_if_dead()
            return self._first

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

    def catch_up(self, time: float, timeout: float) -> None:
        """Wait until every frame up to `time` has been seen. Frames come a little late."""
        with self._changed:
            self._wait(lambda: self._seen_until >= time, timeout)

    def events(self, since: float) -> list[Event]:
        """The recent events that started at or after `since`, by start.

        A toast that still shows is a change here; once it has gone, a transient takes its place.
        """
        with self._changed:
            self._raise_if_dead()
            return sorted((e for e in self._events if e.start >= since), key=lambda event: event.start)

    def batches(self, *, from_start: bool = False) -> Iterator[Batch]:
        """Events as they are decided, several times a second, with the time up to which frames are seen.

        Events that a slow reader has no room for become a gap.
        """
        backlog = Backlog()
        with self._changed:
            if from_start:
                for event in self._events:
                    backlog.add(event)
            else:
                self._raise_if_dead()
            self._followers.add(backlog)
        return self._drain(backlog)

    def _drain(self, backlog: Backlog) -> Iterator[Batch]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: backlog or self._error, _IDLE_TICK)
                events, seen_until = backlog.take(), self._seen_until
                if not events and self._error:
                    if self._closed or isinstance(self._error, EOFError):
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

    def _run(self) -> None:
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
            self._changed.notify_all()
            if self._detector:
                self._publish(self._detector.flush())

    def _feed(self, frame: Frame) -> None:
        now = self._clock()
        _ = frame.planes  # decode it before taking the lock
        with self._changed:
            if self._detector is None:
                self._detector, self._first = self._start_detector(frame), frame
            else:
                self._lag.note(frame.time, now)
                self._publish(self._detector.feed(frame))
            self._frame = frame
            self._seen_until = max(self._seen_until, frame.time)
            self._changed.notify_all()

    def _tick(self) -> None:
        now = self._clock()
        with self._changed:
            if self._detector:
                self._seen_until = max(self._seen_until, now - self._lag.at(now))
                self._publish(self._detector.tick(self._seen_until))
                self._changed.notify_all()

    def _publish(self, events: list[Event]) -> None:
        for event in events:
            self._events.discard_superseded(event)
            for backlog in (self._events, *self._followers):
                backlog.add(event)
