"""Frames on their way from a screen's own thread to the watcher's."""

from __future__ import annotations

import threading
from collections import deque

from screenlore.core.errors import ScreenError
from screenlore.core.frames import GAP_SECONDS, Frame

_MOST_BYTES = 64 * 2**20
# A reader that is this far behind skips frames, as far as that leaves no gap.
_BEHIND_SECONDS = 0.5


class FrameFeed:
    """A bounded queue that never blocks the sender: when it is full, the oldest frame is lost."""

    def __init__(self) -> None:
        self._frames: deque[tuple[Frame, int]] = deque()
        self._bytes = 0
        self._failure: str | None = None
        self._is_expected = False
        self._changed = threading.Condition()

    def put(self, frame: Frame, size: int) -> None:
        with self._changed:
            self._frames.append((frame, size))
            self._bytes += size
            while self._bytes > _MOST_BYTES and len(self._frames) > 1:
                lost, oldest = self._take(), self._frames[0][0]
                starts = (lost.time, lost.gap_since, oldest.gap_since)
                oldest.note_gap(min(each for each in starts if each is not None))
            self._changed.notify_all()

    def expect(self, is_expected: bool) -> None:
        """Say whether a frame is on its way. If so the page has changed, and `get` waits for it."""
        with self._changed:
            self._is_expected = is_expected
            self._changed.notify_all()

    def end(self, reason: str) -> None:
        """End the feed. Only the first reason is kept."""
        with self._changed:
            self._failure = self._failure or reason
            self._changed.notify_all()

    @property
    def has_ended(self) -> bool:
        return self._failure is not None

    def raise_if_ended(self) -> None:
        if self._failure:
            raise ScreenError(self._failure)

    def get(self, timeout: float) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self._failure, timeout)
            self._changed.wait_for(lambda: self._frames or self._failure or not self._is_expected)
            if not self._frames:
                self.raise_if_ended()
                return None
            frame = self._take()
            if self._frames and self._frames[-1][0].time - frame.time > _BEHIND_SECONDS:
                self._skip_until(frame.time + 0.9 * GAP_SECONDS)
            return frame

    def _skip_until(self, time: float) -> None:
        """Make the last frame before `time` the next one."""
        while len(self._frames) > 1 and self._frames[1][0].time < time and not self._frames[0][0].after_gap:
            self._take()

    def _take(self) -> Frame:
        frame, size = self._frames.popleft()
        self._bytes -= size
        return frame
