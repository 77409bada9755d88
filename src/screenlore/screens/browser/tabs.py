"""Which tab is the screen: the newest one that is open, or the stand-in for its dialog."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import Browser, BrowserContext, Dialog, Page
from playwright.async_api import Download as PlaywrightDownload
from playwright.async_api import Error as PlaywrightError

from screenlore.core.frames import Frame
from screenlore.screens.base import Download, PageRequest
from screenlore.screens.browser import dialogs
from screenlore.screens.browser.options import DialogPolicy
from screenlore.screens.browser.relay import Relay
from screenlore.screens.browser.requests import Requests
from screenlore.screens.browser.screencast import Screencast
from screenlore.screens.browser.scripts import script
from screenlore.screens.browser.selects import OPEN_IN_PAGE
from screenlore.screens.browser.tab import Tab
from screenlore.screens.feed import FrameFeed

T = TypeVar("T")

# A new tab is announced only once its server has answered, and never if the answer has no page.
_NEW_TAB_SECONDS = 10
_ANSWER_SECONDS = 5
_UNDRAWN = script("undrawn")


class Tabs:
    """Lives on the browser's loop. Sends the frames of the tab in front to `feed`."""

    def __init__(self, browser: Browser, context: BrowserContext, feed: FrameFeed, relay: Relay) -> None:
        self.browser = browser
        self._context = context
        self._feed = feed
        self._relay = relay
        self._screencast = Screencast(feed)
        self._requests = Requests(context)
        self._stack: list[Tab] = []
        self._frozen: set[Page] = set()
        self._stand_ins: dict[Dialog, Page] = {}
        self.downloads: list[Download] = []
        self._follows_tabs = False
        self._tab_due_until = 0.0
        self._switching = asyncio.Lock()
        self._switched = asyncio.Event()
        relay.on_frame = self._receive
        browser.on("disconnected", lambda _: feed.end("The browser closed or crashed. Start it again."))

    async def start_managing(self, policy: DialogPolicy) -> None:
        """Follow new tabs, handle dialogs, and make select lists open inside the page."""
        context = self._context
        await context.add_init_script(OPEN_IN_PAGE)
        await self.note_undrawn_texts(context)
        self._follows_tabs = True
        context.on("page", self._follow)
        context.on("download", self._note_download)
        context.on("dialog", lambda dialog: self._handle_dialog(dialog, policy))
        context.on("dialogclosed", self._unfreeze)

    async def note_undrawn_texts(self, pages: BrowserContext | Page) -> None:
        """Install the script for later documents. In an open document, the first query installs it."""
        await pages.add_init_script(f"({_UNDRAWN})()")

    @property
    def is_loading(self) -> bool:
        """Whether another page is on its way, in the tab in front or in a new one."""
        return time.monotonic() < self._tab_due_until or any(tab.is_loading for tab in self._stack[-1:])

    async def bring_forward(self, page: Page) -> Tab:
        async with self._switching:
            return await self._push(page)

    async def front(self) -> Tab:
        async with self._switching:
            self._feed.raise_if_ended()
            return self._stack[-1]

    async def url(self) -> str:
        """The URL of the page in front, or of the page whose dialog is in front."""
        await self.front()
        return next(tab.page.url for tab in reversed(self._stack) if tab.page not in self._stand_ins.values())

    @property
    def target_ids(self) -> set[str]:
        return {tab.target_id for tab in self._stack}

    async def loaded_frames(self) -> set[str]:
        """The ids of the front tab's iframes that show a page. Cross-site iframes are not listed."""
        tab = self._stack[-1]
        found = await self.unless_frozen(tab.page, tab.cdp.send("Page.getFrameTree"))
        branches = list(found["frameTree"].get("childFrames", ())) if found else []
        for branch in branches:
            branches += branch.get("childFrames", ())
        return {
            each["frame"]["id"] for each in branches if each["frame"]["url"].startswith(("http", "file:"))
        }

    def has_page_in(self, target_id: str) -> bool:
        """False for a new tab that is still empty. The first tab always counts as having a page."""
        return any(
            tab.target_id == target_id and (tab is self._stack[0] or tab.page.url != "about:blank")
            for tab in self._stack
        )

    async def go_back(self, tab: Tab) -> None:
        history = await tab.cdp.send("Page.getNavigationHistory")
        earlier = history["entries"][: history["currentIndex"]]
        if len(self._stack) > 1 and all(entry["url"] == "about:blank" for entry in earlier):
            await tab.page.close()
        else:
            await tab.page.go_back(wait_until="commit")

    async def requests(self, since: float) -> list[PageRequest]:
        return self._requests.since(since, [tab.page for tab in self._stack])

    async def responds(self, timeout: float) -> bool:
        """If a dialog has frozen the page, its stand-in is asked instead."""
        tab = await self.front()
        asking = self.unless_frozen(tab.page, tab.cdp.send("Runtime.evaluate", {"expression": "0"}))
        try:
            with suppress(PlaywrightError):  # a navigation replaced the document, so it is not stuck
                await asyncio.wait_for(asking, timeout)
        except TimeoutError:
            return False
        return True

    async def undrawn_texts(self, since: float) -> list[str]:
        page = (await self.front()).page
        with suppress(PlaywrightError, TimeoutError):  # the document has gone, or is stuck
            asking = self.unless_frozen(page, page.evaluate(_UNDRAWN))
            noted = await asyncio.wait_for(asking, _ANSWER_SECONDS) or ()
            return [text for text, age in noted if time.monotonic() - age >= since]
        return []

    async def capture(self, *, repeat: bool = False) -> Frame:
        while True:
            tab = await self.front()
            if frame := await self.unless_frozen(tab.page, tab.fresh_frame(repeat=repeat)):
                return frame

    async def unless_frozen(self, page: Page, work: Awaitable[T]) -> T | None:
        """Wait for `work` in `page`. None if the page closes or a dialog freezes it first.

        A click that opens a dialog does not return until that is answered, so it is left to finish later.
        """
        task = asyncio.ensure_future(work)
        if await self._finishes(page, task):
            return task.result()
        await asyncio.sleep(0)  # lets the handler of the closing or the dialog take the lock first
        await self.front()
        return None

    async def _finishes(self, page: Page, task: asyncio.Future[T]) -> bool:
        while not (task.done() or page in self._frozen or page.is_closed()):
            if self._feed.has_ended:
                return False
            switched = asyncio.ensure_future(self._switched.wait())
            try:
                await asyncio.wait((task, switched), timeout=1, return_when=asyncio.FIRST_COMPLETED)
            finally:
                switched.cancel()
        return task.done() and not (task.exception() and page.is_closed())

    async def _follow(self, page: Page) -> None:
        with suppress(PlaywrightError):  # the tab closed at once, as it does for a download
            await self.bring_forward(page)
        self.expect_tab(seconds=0)

    async def _note_download(self, download: PlaywrightDownload) -> None:
        self.expect_tab(seconds=0)
        index, begun = len(self.downloads), Download(download.suggested_filename, time.monotonic())
        self.downloads.append(begun)
        try:
            self.downloads[index] = begun._replace(path=await download.path())
        except PlaywrightError as error:
            self.downloads[index] = begun._replace(failure=str(error).rpartition(": ")[2])

    def expect_tab(self, seconds: float) -> None:
        if self._follows_tabs:
            self._tab_due_until = time.monotonic() + seconds

    async def _push(self, page: Page) -> Tab:
        if known := next((tab for tab in self._stack if tab.page is page), None):
            return known
        tab = await Tab.open(page, self._screencast)
        page.on("close", lambda _: self._drop(tab))
        page.on("crash", lambda _: self._feed.end("The page crashed. It may have run out of memory."))
        tab.cdp.on("Page.windowOpen", lambda _: self.expect_tab(_NEW_TAB_SECONDS))
        self._stack.append(tab)
        await self._show_front()
        return tab

    async def _drop(self, tab: Tab) -> None:
        self._announce_switch()
        async with self._switching:
            was_in_front = self._stack[-1] is tab
            self._stack.remove(tab)
            if not self._stack:
                self._feed.end("The page was closed, or its browser crashed. Open it again.")
            elif was_in_front:
                await self._show_front()

    async def _show_front(self) -> None:
        tab = self._stack[-1]
        is_switch = len(self._stack) > 1 or tab.last_frame is not None
        self._relay.stream(tab.target_id)
        # An error here means that the tab has closed already, and `_drop` is next.
        await self._finishes(tab.page, asyncio.ensure_future(tab.show(raise_window=is_switch)))

    def _receive(self, message: dict[str, Any]) -> None:
        frame = self._screencast.receive(message)
        for tab in self._stack:
            if tab.target_id == message["target"]:
                tab.last_frame, tab.window_size = frame, tuple(message["size"])

    def _announce_switch(self) -> None:
        self._switched.set()
        self._switched = asyncio.Event()

    async def _handle_dialog(self, dialog: Dialog, policy: DialogPolicy) -> None:
        with suppress(PlaywrightError):  # the page has closed, or a person has answered in the real window
            if policy == "accept" or dialog.type == "beforeunload":
                await dialog.accept(dialog.default_value)
            elif policy == "dismiss" or dialog.page is None:
                await dialog.dismiss()
            else:
                await self._show_dialog(dialog, dialog.page)

    async def _show_dialog(self, dialog: Dialog, page: Page) -> None:
        self._frozen.add(page)
        self._announce_switch()
        async with self._switching:
            blocked = await self._push(page)
            stand_in = self._stand_ins[dialog] = await dialogs.open_stand_in(self.browser, dialog, blocked)
            await self._push(stand_in)
        answer = await dialogs.answer_given(stand_in)
        await (dialog.dismiss() if answer is None else dialog.accept(answer))

    async def _unfreeze(self, dialog: Dialog) -> None:
        """Unfreeze the page, whether its dialog was answered in the stand-in or in the real window."""
        self._frozen.discard(dialog.page)
        async with self._switching:
            if stand_in := self._stand_ins.pop(dialog, None):
                await stand_in.context.close()
