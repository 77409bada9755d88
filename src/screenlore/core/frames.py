"""Frames: pictures with the time at which they showed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from screenlore.core.images import Picture


class Frame:
    """One look at a screen. Its pixels may be decoded late, on the thread that first asks for them.

    `time` is in seconds: `time.monotonic()` on a live screen, from the start in a recording.
    `after_gap` says that frames were lost just before this one.
    """

    def __init__(
        self, time: float, picture: Picture | Callable[[], Picture], *, after_gap: bool = False
    ) -> None:
        self.time = time
        self.after_gap = after_gap
        self._picture = picture

    @property
    def picture(self) -> Picture:
        picture = self._picture
        if not isinstance(picture, Picture):
            picture = self._picture = picture()
        return picture


class FrameSource(Protocol):
    """Something live, read by one thread."""

    def next_frame(self, timeout: float) -> Frame | None:
        """The next frame, in order, or None if nothing new showed within `timeout` seconds.

        The first call gives what shows now. Raises ScreenError once the source is gone.
        """
