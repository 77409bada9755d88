"""Keeping tabs from requesting pages that are not allowed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, CDPSession
from playwright.async_api import Error as PlaywrightError

from screenlore.core.errors import InputError
from screenlore.screens.browser.tabs import Tabs
from screenlore.screens.feed import FrameFeed


class Fence:
    """Pauses requests at the level of the browser.

    Playwright's routes miss redirects, and a session on a new tab would come after its first request.
    """

    def __init__(self, tabs: Tabs, cdp: CDPSession, allows: Callable[[str], bool], others: set[str]) -> None:
        self._tabs = tabs
        self._cdp = cdp
        self._allows = allows
        self._others = others  # tabs that a person had open beside ours
        cdp.on("Fetch.requestPaused", self._judge)

    @classmethod
    async def install(cls, tabs: Tabs, allows: Callable[[str], bool]) -> Fence:
        cdp = await tabs.browser.new_browser_cdp_session()
        fence = cls(tabs, cdp, allows, await _open_tabs(cdp) - tabs.target_ids)
        await cdp.send("Fetch.enable", {"patterns": [{"urlPattern": "*", "resourceType": "Document"}]})
        return fence

    async def remove(self) -> None:
        await self._cdp.detach()

    async def _judge(self, paused: dict[str, Any]) -> None:
        request, frame = {"requestId": paused["requestId"]}, paused["frameId"]
        with suppress(PlaywrightError):  # the tab has closed, and its request with it
            is_tab = frame in await _open_tabs(self._cdp)
            # An iframe's first load is allowed, as an image is. A later load may come from a click.
            is_held = frame not in self._others if is_tab else frame in await self._tabs.loaded_frames()
            if not is_held or self._allows(paused["request"]["url"]):
                await self._cdp.send("Fetch.continueRequest", request)
                return
            # "Aborted" leaves the old page in place, where any other reason shows an error page.
            await self._cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
            if is_tab and not self._tabs.has_page_in(frame):
                await self._cdp.send("Target.closeTarget", {"targetId": frame})
                self._tabs.expect_tab(seconds=0)


async def check_files(browser: Browser, check: Callable[[str], None], feed: FrameFeed) -> None:
    """Pass every local file through `check`, since a local page can embed or open any other file."""
    cdp = await browser.new_browser_cdp_session()

    async def judge(paused: dict[str, Any]) -> None:
        request = {"requestId": paused["requestId"]}
        with suppress(PlaywrightError):
            try:
                check(paused["request"]["url"])
            except InputError as refusal:
                feed.end(str(refusal))
                await cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
            else:
                await cdp.send("Fetch.continueRequest", request)

    cdp.on("Fetch.requestPaused", judge)
    patterns = [{"urlPattern": "file:*", "resourceType": kind} for kind in ("Document", "Image", "Media")]
    await cdp.send("Fetch.enable", {"patterns": patterns})


async def _open_tabs(cdp: CDPSession) -> set[str]:
    targets = (await cdp.send("Target.getTargets"))["targetInfos"]
    return {target["targetId"] for target in targets if target["type"] == "page"}
