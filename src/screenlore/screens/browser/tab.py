"""One page, over the DevTools protocol."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import Any

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError

from screenlore.core.frames import Frame
from screenlore.screens.browser.screencast import Screencast

_NUDGE_SECONDS = 1.0


class Tab:
    """`target_id` is the protocol's name for this tab, and for its main frame."""

    def __init__(self, page: Page, cdp: CDPSession, target_id: str, screencast: Screencast) -> None:
        self.page = page
        self.cdp = cdp
        self.target_id = target_id
        self.last_frame: Frame | None = None
        self.is_loading = False
        self.window_size = (1280.0, 800.0)  # in the window's own points, as of the last frame
        self._screencast = screencast
        self._follows_loading = False
        self._shots: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self._shooting = asyncio.Lock()
        self._catching_up: set[asyncio.Future[None]] = set()
        self._last_shot: object = None
        cdp.on("Page.screencastFrame", self._receive)

    @classmethod
    async def open(cls, page: Page, screencast: Screencast) -> Tab:
        cdp = await page.context.new_cdp_session(page)
        return cls(page, cdp, (await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"], screencast)

    async def _follow_loading(self) -> None:
        """Track navigation, since the old page stays on the screen and looks ready while the next loads."""
        await self.cdp.send("Page.enable")

        def note(is_loading: bool, message: dict[str, Any]) -> None:
            if message.get("frameId", self.target_id) == self.target_id:
                self.is_loading = is_loading

        self.cdp.on("Page.frameStartedLoading", partial(note, True))
        for arrival in ("domContentEventFired", "navigatedWithinDocument", "frameStoppedLoading"):
            self.cdp.on(f"Page.{arrival}", partial(note, False))

    async def show(self, *, raise_window: bool) -> None:
        if raise_window:
            await self.page.bring_to_front()
        if not self._follows_loading:
            self._follows_loading = True
            await self._follow_loading()

    async def fresh_frame(self, *, repeat: bool = False) -> Frame:
        """What shows now. With `repeat`, the stream gives a frame of this moment too."""
        async with self._shooting:
            asked_at, shot = time.monotonic(), await self._shoot()
        self.window_size = shot["metadata"]["deviceWidth"], shot["metadata"]["deviceHeight"]
        self.last_frame = self._screencast.frame_of(shot["data"], asked_at)
        task = asyncio.ensure_future(self._screencast.catch_up(shot["data"], asked_at, repeat=repeat))
        self._catching_up.add(task)
        task.add_done_callback(self._catching_up.discard)
        return self.last_frame

    async def _shoot(self) -> dict[str, Any]:
        """The first frame of a second screencast, which leaves the relay's undisturbed.

        A screenshot would be simpler, but under an emulated scale its size is not the stream's.
        """
        while True:
            self._shots = asyncio.Queue()
            await self.cdp.send("Page.startScreencast", {"format": "png", "maxFramesInFlight": 1})
            try:
                with suppress(TimeoutError):  # a navigation can swallow the request
                    return await asyncio.wait_for(self._shots.get(), _NUDGE_SECONDS)
            finally:
                await self.cdp.send("Page.stopScreencast")

    def _receive(self, message: dict[str, Any]) -> None:
        if message["sessionId"] != self._last_shot:  # an old Chromium sends several, and some come late
            self._last_shot = message["sessionId"]
            self._shots.put_nowait(message)

    async def leave(self) -> None:
        """Detach from a page that stays open."""
        with suppress(PlaywrightError):  # the page has closed
            await self.cdp.detach()

    async def pixels_per_css_pixel(self) -> float:
        """Measured from the frame, since the scale that a page reports can differ from its frames'."""
        frame = self.last_frame or await self.fresh_frame()
        view = (await self.cdp.send("Page.getLayoutMetrics"))["cssVisualViewport"]
        per_window_point = frame.picture.size.width / self.window_size[0]
        return float(per_window_point * view.get("zoom", 1) * view["scale"])
