"""Three ways to get a page: launch a browser, attach to one, or observe a page that a test drives."""

from __future__ import annotations

from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, cast

from playwright.async_api import Browser, BrowserType, Page, async_playwright
from playwright.async_api import Error as PlaywrightError

from screenlore.core.errors import ScreenError
from screenlore.screens.base import NotListening
from screenlore.screens.browser.fence import check_files
from screenlore.screens.browser.loop import cause_of
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.browser.relay import Relay
from screenlore.screens.browser.selects import OPEN_IN_PAGE
from screenlore.screens.browser.tabs import Tabs
from screenlore.screens.browser.urls import debugging_url
from screenlore.screens.chromium import QUIET_SWITCHES, find_chromium
from screenlore.screens.feed import FrameFeed

_CONNECT_MILLISECONDS = 20_000


async def go_to(page: Page, url: str) -> None:
    """Return once there is a document: the watcher, not the network, says when it is ready."""
    try:
        await page.goto(url, wait_until="domcontentloaded")
    except PlaywrightError as error:
        if "interrupted by another navigation" in str(error):  # the page redirected
            return
        cause = cause_of(error).partition(" at ")[0]
        raise (NotListening if "REFUSED" in cause else ScreenError)(
            f"Cannot open {url}: {cause}.\nCheck the address, and that its server is running."
        ) from error


class Connection:
    """Owns Playwright and the browser. Closing ends a browser that we launched, and detaches from others."""

    def __init__(self, feed: FrameFeed) -> None:
        self._feed = feed
        self._relay = Relay(feed)
        self._resources = AsyncExitStack()

    async def close(self) -> None:
        self._feed.end("The browser screen is closed. Open a new one.")
        await self._resources.aclose()

    async def launch(self, url: str, options: BrowserOptions) -> Tabs:
        saved_login, executable = options.saved_login(), find_chromium()
        chromium = await self._start_playwright()
        executable = executable or chromium.executable_path
        if not Path(executable).exists():
            raise ScreenError(
                "No browser was found. Install Chromium or Chrome, or run: playwright install chromium\n"
                "To use one that is not on PATH, set SCREENLORE_BROWSER to its path."
            )
        try:
            browser = await chromium.launch(
                executable_path=executable,
                headless=not options.headed,
                # Without the forced scale, frames stay at scale 1 whatever the page is drawn at.
                args=[
                    *QUIET_SWITCHES,
                    f"--force-device-scale-factor={options.scale}",
                    *options.network_switches(),
                ],
                # A scroll bar is the only sign that a blank stretch of page has moved.
                ignore_default_args=["--hide-scrollbars"],
                handle_sigint=False,
            )
        except PlaywrightError as error:
            remedy = "A headed browser needs a display." if options.headed else "Check that it runs by hand."
            raise ScreenError(
                f"The browser {executable} did not start: {cause_of(error)}.\n{remedy}"
            ) from error
        self._resources.push_async_callback(browser.close)
        await self._share(browser)
        if options.check_file:
            await check_files(browser, options.check_file, self._feed)
        width, height = options.viewport
        context = await browser.new_context(
            viewport={"width": width, "height": height},
            device_scale_factor=options.scale,
            storage_state=cast(Any, saved_login),
        )
        page = await context.new_page()
        tabs = Tabs(browser, context, self._feed, self._relay)
        await tabs.start_managing(options.dialogs)
        await tabs.unless_frozen(page, go_to(page, url))
        await tabs.bring_forward(page)
        return tabs

    async def attach(self, address: str, options: BrowserOptions) -> Tabs:
        chromium = await self._start_playwright()
        try:
            browser = await chromium.connect_over_cdp(
                debugging_url(address), no_defaults=True, timeout=_CONNECT_MILLISECONDS
            )
        except PlaywrightError as error:
            raise NotListening(
                f"No browser answers at {address}: {cause_of(error)}.\n"
                "Start one with --remote-debugging-port=PORT and a --user-data-dir of its own."
            ) from error
        self._resources.push_async_callback(browser.close)
        await self._share(browser)
        pages = [page for context in browser.contexts for page in context.pages]
        page = await _in_front(pages) if pages else await browser.contexts[0].new_page()
        tabs = Tabs(browser, page.context, self._feed, self._relay)
        await tabs.start_managing(options.dialogs)
        for frame in page.frames:
            with suppress(PlaywrightError):  # the frame has just gone
                await frame.evaluate(OPEN_IN_PAGE)
        await tabs.bring_forward(page)
        return tabs

    async def observe(self, endpoint: str, target_id: str) -> Tabs:
        """Join the Playwright that drives a page. Its dialogs, new tabs and lifetime stay its owner's."""
        browser = await (await self._start_playwright()).connect(endpoint, timeout=_CONNECT_MILLISECONDS)
        self._relay.connect(endpoint)
        for page in (page for context in browser.contexts for page in context.pages):
            cdp = await page.context.new_cdp_session(page)
            target = await cdp.send("Target.getTargetInfo")
            await cdp.detach()
            if target["targetInfo"]["targetId"] == target_id:
                tabs = Tabs(browser, page.context, self._feed, self._relay)
                tab = await tabs.bring_forward(page)
                self._resources.push_async_callback(tab.leave)
                await tabs.note_undrawn_texts(page)
                return tabs
        raise ScreenError("The page to watch has been closed. Start watching while it is open.")

    async def _start_playwright(self) -> BrowserType:
        await self._resources.enter_async_context(self._relay)  # the relay loads while the browser starts
        return (await self._resources.enter_async_context(async_playwright())).chromium

    async def _share(self, browser: Browser) -> None:
        """Connect the relay by a socket file. A debugging port would be open to every local user."""
        try:
            self._relay.connect((await browser.bind("screenlore"))["endpoint"])
        except PlaywrightError as error:
            raise ScreenError(
                f"The browser's frames cannot be taken: {cause_of(error)}.\n"
                "Playwright must be able to write to the user's cache folder. On Linux, set XDG_CACHE_HOME."
            ) from error
        self._resources.push_async_callback(_unbind, browser)


async def _unbind(browser: Browser) -> None:
    with suppress(PlaywrightError):  # the browser has died
        await browser.unbind()


async def _in_front(pages: list[Page]) -> Page:
    """The visible tab, preferring one with content to an empty one."""
    ranks = [
        (await page.evaluate("!document.hidden"), not page.url.startswith(("about:", "chrome:", "devtools:")))
        for page in pages
    ]
    return max(zip(ranks, range(len(pages)), pages, strict=True))[2]
