"""Frames on their way from the browser's thread to the watcher's."""

from __future__ import annotations

import threading
from collections import deque

from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame

# Frames wait as PNG, so this is a few seconds of animation in some tens of megabytes.
_CAPACITY = 128


class FrameFeed:
    """A bounded queue that never blocks the sender: when it is full, the oldest frame is lost."""

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque()
        self._failure: str | None = None
        self._changed = threading.Condition()

    def put(self, frame: Frame) -> None:
        with self._changed:
            self._frames.append(frame)
            if len(self._frames) > _CAPACITY:
                self._frames.popleft()
                self._frames[0].after_gap = True
            self._changed.notify_all()

    def end(self, reason: str) -> None:
        """No more will come. The first reason given stands."""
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
            if self._frames:
                return self._frames.popleft()
            self.raise_if_ended()
            return None
