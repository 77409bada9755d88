"""Screencast messages as frames: in order, without repeats, and with a gap wherever some were lost."""

from __future__ import annotations

import asyncio
import base64
import math
import time
from collections import deque
from contextlib import suppress
from typing import Any

import cv2
import numpy as np

from screenlore.core.errors import ScreenError
from screenlore.core.frames import GAP_SECONDS, Frame
from screenlore.core.images import Picture
from screenlore.screens.feed import FrameFeed

# A stream that has been silent for this long has no frame still in flight.
_SILENCE_SECONDS = 1.5
_JITTER_SECONDS = 0.002


def decode(encoded: str) -> Picture:
    png = base64.b64decode(encoded)
    pixels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)
    if pixels is None:
        raise ScreenError("The browser sent a frame that is not an image. Update the browser.")
    picture = Picture(np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), np.uint8))
    picture.derived("png", lambda: png)
    return picture


class Screencast:
    """Lives on the browser's loop, and puts the frames of the relay's messages into `feed`."""

    def __init__(self, feed: FrameFeed) -> None:
        self._feed = feed
        self._times: deque[float] = deque([0.0], maxlen=64)  # when the latest messages were painted
        self._time = 0.0  # of the newest frame
        self._received = ""  # the data of the last message
        self._shown = ""  # the data of the newest frame
        self._frame: Frame | None = None
        self._arrived = asyncio.Event()

    def receive(self, message: dict[str, Any]) -> Frame:
        """Take a message of the relay, and return the newest frame."""
        data = self._received = message["data"] or self._received
        # A thread switch between reading the two clocks shrinks their difference, so take the largest.
        offset = max(time.monotonic() - time.time() for _ in range(3))
        painted, freed = (min(message[key] + offset, time.monotonic()) for key in ("painted", "freed"))
        last = self._times[-1]
        if painted < last - _JITTER_SECONDS and not message["isFirst"]:
            # This frame came too late for the relay to sort. Passing it on would make it seem the newest.
            replaced = next(each for each in self._times if each > painted)
            self._show(self._shown, last, gap_since=painted if replaced - painted > GAP_SECONDS else None)
        else:
            # Chromium's queue was full until `freed`, so frames may have been dropped. If Chromium keeps the
            # last dropped frame, then a frame painted well after `freed` proves that none was dropped.
            was_full = round(min(painted, freed) - last, 2) > GAP_SECONDS
            is_lost = was_full and not (message["keepsLast"] and painted > freed + GAP_SECONDS)
            self._times.append(max(painted, last))
            self._show(data, painted, gap_since=last if is_lost or message["lost"] else None)
        self._arrived.set()
        assert self._frame
        return self._frame

    def frame_of(self, data: str, at: float) -> Frame:
        """A frame captured outside the stream. It shares the stream's pixels where they are equal."""
        if (frame := self._frame) and data == self._shown:
            return Frame(at, lambda: frame.picture)
        return Frame(at, lambda: decode(data))

    async def catch_up(self, data: str, at: float, *, repeat: bool) -> None:
        """Wait for the stream to reach a frame captured outside it at `at`, or else insert that frame.

        With `repeat`, the feed gets a frame of that time or later, even if nothing has changed.
        """
        while data != self._shown and self._time < at:
            self._arrived.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), _SILENCE_SECONDS)
            if not self._arrived.is_set() and self._time < at:
                self._show(data, at, gap_since=self._time if self._frame else None)
        if repeat:
            self._show(self._shown, at, repeat=True)

    def _show(self, data: str, at: float, *, gap_since: float | None = None, repeat: bool = False) -> None:
        self._time = max(math.nextafter(self._time, math.inf), at)
        if data != self._shown or gap_since is not None or repeat:
            frame = self.frame_of(data, self._time)
            if gap_since is not None:
                frame.note_gap(gap_since)
            self._feed.put(frame, len(data))
            if data != self._shown:
                self._shown, self._frame = data, frame
