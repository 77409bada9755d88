"""A Chromium tab as a Screen."""

from __future__ import annotations

import atexit
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from screenlore.core.actions import Action, Platform
from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame
from screenlore.core.geometry import Point
from screenlore.core.tree import Tree
from screenlore.screens.base import Download, PageRequest, Pane
from screenlore.screens.browser.connection import Connection
from screenlore.screens.browser.controls import BrowserInput
from screenlore.screens.browser.fence import Fence
from screenlore.screens.browser.loop import CALL_TIMEOUT_SECONDS, LoopThread
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.browser.panes import list_panes, scroll_pane
from screenlore.screens.browser.tab import Tab
from screenlore.screens.browser.tabs import Tabs
from screenlore.screens.browser.tree import read_tree
from screenlore.screens.feed import FrameFeed

T = TypeVar("T")

_READ_ATTEMPTS = 3
# Whether the mouse has travelled since this last ran. A knock on the desk moves it by less.
_MOUSE_MOVED = """() => {
  if (window.__screenloreTravel === undefined) addEventListener("pointermove", event => {
    if (event.isTrusted) window.__screenloreTravel += Math.hypot(event.movementX, event.movementY);
  }, true);
  const moved = window.__screenloreTravel > 8;
  window.__screenloreTravel = 0;
  return moved;
}"""


class BrowserScreen:
    platform: Platform = "browser"

    def __init__(
        self,
        reach_page: Callable[[Connection], Coroutine[Any, Any, Tabs]],
        *,
        has_window: bool = True,
        keeps_downloads: bool = False,
    ) -> None:
        self.keeps_downloads = keeps_downloads
        self._has_window = has_window
        self._feed = FrameFeed()
        self._loop = LoopThread()
        connection = Connection(self._feed)
        with ExitStack() as opened:
            opened.callback(self._loop.close)
            opened.callback(self._disconnect, connection)
            self._tabs = self._loop.call(reach_page(connection))
            self._controls = BrowserInput(self._loop, self._tabs)
            opened.callback(self._controls.held.release_all)
            self.capture()
            self.undrawn_texts(time.monotonic())
            self._opened = opened.pop_all()
        atexit.register(self.close)

    @classmethod
    def launch(cls, url: str, options: BrowserOptions) -> BrowserScreen:
        return cls(
            lambda connection: connection.launch(url, options),
            has_window=options.headed,
            keeps_downloads=True,
        )

    @classmethod
    def attach(cls, address: str, options: BrowserOptions) -> BrowserScreen:
        return cls(lambda connection: connection.attach(address, options))

    @classmethod
    def observe(cls, endpoint: str, target_id: str) -> BrowserScreen:
        return cls(lambda connection: connection.observe(endpoint, target_id))

    @property
    def is_loading(self) -> bool:
        return self._tabs.is_loading

    @property
    def url(self) -> str:
        return self._loop.call(self._tabs.url())

    def next_frame(self, timeout: float) -> Frame | None:
        return self._feed.get(timeout)

    def capture(self) -> Frame:
        shown = self._loop.call(self._tabs.capture())
        return Frame(time.monotonic(), shown.picture)

    def request_frame(self) -> None:
        self._loop.call(self._tabs.capture(repeat=True))

    def responds(self, timeout: float) -> bool:
        return self._loop.call(self._tabs.responds(min(timeout, CALL_TIMEOUT_SECONDS - 1)))

    def requests(self, since: float) -> list[PageRequest]:
        return self._loop.call(self._tabs.requests(since))

    def undrawn_texts(self, since: float) -> list[str]:
        return self._loop.call(self._tabs.undrawn_texts(since))

    def downloads(self) -> list[Download]:
        return list(self._tabs.downloads)

    def tree(self) -> Tree:
        return self._read(read_tree)

    def panes(self, texts: Collection[str] = ()) -> list[Pane]:
        return self._read(lambda tab: list_panes(tab, list(texts)))

    def scroll_pane(self, pane: Pane, to: Point) -> None:
        page = self._loop.call(self._tabs.front()).page
        self._loop.call(self._tabs.unless_frozen(page, scroll_pane(pane, to)))

    def perform(self, action: Action) -> None:
        with self._controls.held.released_on_failure():
            self._controls.perform(action)

    def evaluate(self, script: str, argument: object = None) -> Any:
        """Run a script of ours in the tab in front. None if a dialog freezes it first."""
        page = self._loop.call(self._tabs.front()).page
        return self._loop.call(self._tabs.unless_frozen(page, page.evaluate(script, argument)))

    @contextmanager
    def fenced(self, allows: Callable[[str], bool]) -> Iterator[None]:
        fence = self._loop.call(Fence.install(self._tabs, allows))
        try:
            yield
        finally:
            with suppress(ScreenError):  # the browser has gone, and the fence with it
                self._loop.call(fence.remove())

    def mouse_was_taken(self) -> bool:
        """A page cannot tell our moves from a person's, so only a period with none of ours counts."""
        we_moved, self._controls.has_moved = self._controls.has_moved, False
        if self._has_window and not self.is_loading:
            with suppress(ScreenError):  # a navigation has replaced the document
                return bool(self.evaluate(_MOUSE_MOVED)) and not we_moved
        return False

    def close(self) -> None:
        atexit.unregister(self.close)
        self._opened.close()

    def _read(self, reader: Callable[[Tab], Awaitable[T]]) -> T:
        async def read() -> T:
            while True:
                tab = await self._tabs.front()
                if (found := await self._tabs.unless_frozen(tab.page, reader(tab))) is not None:
                    return found

        for _ in range(_READ_ATTEMPTS - 1):
            with suppress(ScreenError):  # a navigation replaced a document while it was being read
                return self._loop.call(read())
        return self._loop.call(read())

    def _disconnect(self, connection: Connection) -> None:
        with suppress(ScreenError):  # the browser has died already
            self._loop.call(connection.close())
