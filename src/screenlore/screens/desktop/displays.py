"""Monitors and their pixels, through mss."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import cv2
import mss
import numpy as np

from screenlore.core.errors import ScreenError
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels

_RELIST_SECONDS = 2.0


class Monitor(NamedTuple):
    box: Box
    name: str
    primary: bool


class Displays:
    """Follows monitors as they are plugged in, unplugged and resized. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._grabber: mss.MSS | None = None
        self._listed: list[Monitor] = []
        self._listed_at = -_RELIST_SECONDS
        self._needs_xlib = False

    @property
    def extent(self) -> Box:
        return self._list()[0].box

    @property
    def monitors(self) -> list[Monitor]:
        everything, *each = self._list()
        return each or [everything]

    def grab(self, area: Box) -> Pixels | None:
        """The pixels of `area` at whatever scale they come, or None if the monitors have just changed."""
        with self._lock, _translated(), ExitStack() as afterwards:
            self._grabber = self._grabber or self._open()
            if self._needs_xlib:  # whose connection serves only the thread that made it
                afterwards.callback(self.close)
            x1, y1, x2, y2 = map(round, area)
            try:
                shot = self._grabber.grab((x1, y1, x2, y2))
            except mss.ScreenShotError:
                if self._relist():
                    return None
                raise
        blue_first = np.frombuffer(shot.raw, np.uint8).reshape(shot.height, shot.width, 4)
        return np.asarray(cv2.cvtColor(blue_first, cv2.COLOR_BGRA2RGB))

    def close(self) -> None:
        with self._lock:
            grabber, self._grabber = self._grabber, None
            if grabber:
                try:
                    grabber.close()
                except mss.ScreenShotError:
                    return  # mss reports a connection that was already lost

    def _open(self) -> mss.MSS:
        """Inside a TigerVNC session, mss's default backend does not find the screen's visual."""
        if not self._needs_xlib:
            try:
                return mss.MSS()
            except mss.ScreenShotError as error:
                if "visual not found" not in str(error):
                    raise
                self._needs_xlib = True
        return mss.MSS(backend="xlib")

    def _list(self) -> list[Monitor]:
        with self._lock, _translated():
            if time.monotonic() - self._listed_at >= _RELIST_SECONDS:
                self._relist()
            return self._listed

    def _relist(self) -> bool:
        """Whether the monitors changed. An mss object lists them, and sizes its buffer, only once."""
        with self._open() as fresh:
            listed = [
                Monitor(
                    Box.from_xywh(each["left"], each["top"], each["width"], each["height"]),
                    each.get("output") or each.get("name", ""),
                    each.get("is_primary", False),
                )
                for each in fresh.monitors
            ]
        changed = listed != self._listed
        self._listed, self._listed_at = listed, time.monotonic()
        if changed:
            self.close()
        return changed


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (mss.ScreenShotError, AssertionError) as error:  # mss asserts that the X server replied
        cause = str(error).partition("\n")[0] or "it has gone."
        raise ScreenError(
            f"Cannot capture the desktop: {cause}\nCheck that it is running, unlocked and in 24-bit colour."
        ) from error
