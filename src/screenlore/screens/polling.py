"""Frames of a screen that can only be asked for screenshots."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from screenlore.core.frames import Frame
from screenlore.core.images import Picture

_POLL_SECONDS = 0.1


class Poller:
    """More than `gap_seconds` between two screenshots is a gap. `check_open` raises after the last."""

    def __init__(
        self,
        shoot: Callable[[], bytes],
        decode: Callable[[bytes], Picture],
        check_open: Callable[[], None],
        gap_seconds: float,
    ) -> None:
        self._shoot, self._decode, self._check_open = shoot, decode, check_open
        self._gap_seconds = gap_seconds
        self._streamed, self._polled_at, self._is_requested = b"", 0.0, False

    def request_frame(self) -> None:
        self._is_requested = True

    def next_frame(self, timeout: float) -> Frame | None:
        """A screenshot under way is waited for, even past `timeout`: None must mean that nothing changed."""
        deadline = time.monotonic() + timeout
        while True:
            due = self._polled_at + _POLL_SECONDS
            time.sleep(max(min(due, deadline) - time.monotonic(), 0))
            if deadline < due:
                self._check_open()
                return None
            if is_requested := self._is_requested:
                self._is_requested = False
            last_poll, self._polled_at = self._polled_at, time.monotonic()
            png = self._shoot()
            is_late = bool(self._streamed) and self._polled_at - last_poll > self._gap_seconds
            if png != self._streamed or is_late or is_requested:
                self._streamed, frame = png, Frame(self._polled_at, partial(self._decode, png))
                if is_late:
                    frame.note_gap(last_poll)
                return frame
            if time.monotonic() >= deadline:
                return None
