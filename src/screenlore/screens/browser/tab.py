"""One page, and its frames over the DevTools protocol."""

from __future__ import annotations

import asyncio
import base64
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import cv2
import numpy as np
from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame
from screenlore.core.images import Picture

# Chromium drops a frame that is painted while three are unacknowledged, by default even the last one.
# Allowing more in flight catches no more on a busy machine, and doubles the lag.
_SCREENCAST = {"format": "png", "sendLastFrame": True}
_MAX_CREDIBLE_LAG_SECONDS = 5
_NUDGE_SECONDS = 1.0


def _decode(encoded: str) -> Picture:
    png = base64.b64decode(encoded)
    pixels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)
    if pixels is None:
        raise ScreenError("The browser sent a frame that is not an image. Update the browser.")
    picture = Picture(np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), np.uint8))
    picture.derived("png", lambda: png)
    return picture


def _frame_of(message: dict[str, Any]) -> Frame:
    lag = time.time() - message["metadata"].get("timestamp", 0)
    # A remote browser's clock may be set differently from ours.
    painted_at = time.monotonic() - (lag if 0 <= lag < _MAX_CREDIBLE_LAG_SECONDS else 0)
    encoded = message["data"]
    return Frame(painted_at, lambda: _decode(encoded))


class Tab:
    def __init__(self, page: Page, cdp: CDPSession, on_frame: Callable[[Tab, Frame], None]) -> None:
        self.page = page
        self.cdp = cdp
        self.target_id = ""  # the protocol's name for this tab, and for its main frame
        self.last_frame: Frame | None = None
        self.is_loading = False
        self.window_size = (1280.0, 800.0)  # in the window's own points, as of the last frame
        self._on_frame = on_frame
        self._last_data: str | None = None
        self._last_painted_at = 0.0
        self._follows_loading = False
        self._arrived = asyncio.Event()
        self._restarting = asyncio.Lock()
        cdp.on("Page.screencastFrame", self._receive)

    @classmethod
    async def open(cls, page: Page, on_frame: Callable[[Tab, Frame], None]) -> Tab:
        return cls(page, await page.context.new_cdp_session(page), on_frame)

    async def _follow_loading(self) -> None:
        """A page that is on its way shows in no frame: the old one stays, and looks ready."""
        await self.cdp.send("Page.enable")
        self.target_id = (await self.cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

        def note(is_loading: bool, message: dict[str, Any]) -> None:
            if message.get("frameId", self.target_id) == self.target_id:
                self.is_loading = is_loading

        self.cdp.on("Page.frameStartedLoading", partial(note, True))
        for arrival in ("domContentEventFired", "navigatedWithinDocument", "frameStoppedLoading"):
            self.cdp.on(f"Page.{arrival}", partial(note, False))

    async def show(self, *, raise_window: bool) -> None:
        """Start the stream anew, which makes even a still page send a frame."""
        if raise_window:
            await self.page.bring_to_front()
        self._last_data, self._last_painted_at = None, 0.0
        await self._restart()
        if not self._follows_loading:
            self._follows_loading = True
            await self._follow_loading()

    async def fresh_frame(self) -> Frame:
        """A screenshot would be simpler, but under an emulated scale its size is not the stream's."""
        while True:
            await self._restart()
            with suppress(TimeoutError):  # a navigation can swallow the request
                await asyncio.wait_for(self._arrived.wait(), _NUDGE_SECONDS)
            if self._arrived.is_set() and self.last_frame:
                return self.last_frame

    async def leave(self) -> None:
        """Stop the stream of a page that stays open."""
        with suppress(PlaywrightError):  # it has closed after all
            await self.cdp.detach()

    async def _restart(self) -> None:
        async with self._restarting:
            await self.cdp.send("Page.stopScreencast")
            self._arrived.clear()
            await self.cdp.send("Page.startScreencast", _SCREENCAST)

    async def pixels_per_css_pixel(self) -> float:
        """Measured from the frame: the scale that a page reports is not always the one that it is sent at."""
        frame = self.last_frame or await self.fresh_frame()
        view = (await self.cdp.send("Page.getLayoutMetrics"))["cssVisualViewport"]
        per_window_point = frame.picture.size.width / self.window_size[0]
        return float(per_window_point * view.get("zoom", 1) * view["scale"])

    def _is_overtaken(self, message: dict[str, Any]) -> bool:
        """Chromium encodes frames side by side, so an older one can arrive after a newer one.

        Passed on, it would wipe out a toast that had just come, or stand as the page's last look.
        """
        painted_at = message["metadata"].get("timestamp", self._last_painted_at)
        if 0 < self._last_painted_at - painted_at < _MAX_CREDIBLE_LAG_SECONDS:
            return True
        self._last_painted_at = painted_at
        return False

    async def _receive(self, message: dict[str, Any]) -> None:
        self.window_size = message["metadata"]["deviceWidth"], message["metadata"]["deviceHeight"]
        if not self._is_overtaken(message) and message["data"] != self._last_data:
            self._last_data = message["data"]
            self.last_frame = _frame_of(message)
            self._on_frame(self, self.last_frame)
        self._arrived.set()
        with suppress(PlaywrightError):  # the tab has just closed
            await self.cdp.send("Page.screencastFrameAck", {"sessionId": message["sessionId"]})
