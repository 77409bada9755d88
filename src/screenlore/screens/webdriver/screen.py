"""A WebDriver session as a Screen."""

from __future__ import annotations

import atexit
import base64
import json
import struct
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from typing import Any, TypeVar, cast

from screenlore.core import actions
from screenlore.core.actions import Action, Platform
from screenlore.core.errors import ExpectationUnmet, ScreenError, Unsupported
from screenlore.core.files import Record
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point, Size
from screenlore.core.images import load_image
from screenlore.core.tree import Covered, Node, Tree
from screenlore.screens.base import NotListening, Pane
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.browser.records import LIST_PANES, READ_TREE, SCROLL_PANE, TREE_LIMITS, Projection
from screenlore.screens.browser.scripts import script
from screenlore.screens.desktop.controls import DesktopInput
from screenlore.screens.desktop.layout import Layout, Placement
from screenlore.screens.polling import Poller
from screenlore.screens.webdriver import commands
from screenlore.screens.webdriver.commands import Command, Declined, Driver
from screenlore.screens.webdriver.dialog import Dialog
from screenlore.screens.webdriver.input import WebDriverInput

T = TypeVar("T")

_GAP_SECONDS, _PHONE_GAP_SECONDS = 0.5, 1.5
_ATTEMPTS, _RETRY_SECONDS = 20, 0.05
_PICKERS = script("pickers")
_STATE = "() => [location.href, document.readyState, innerWidth, innerHeight]"
_FILE_INPUT = "() => [window.__screenlorePickers?.file, delete window.__screenlorePickers?.file][0]"
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # the key under which WebDriver gives an element's id


class WebDriverScreen:
    """A phone's own app has no page, and is seen in pixels alone. A page's iframes are too."""

    def __init__(self, driver: Driver, options: BrowserOptions, url: str | None = None) -> None:
        self._driver, self._options, self._lock = driver, options, threading.RLock()
        system = str(driver.capabilities.get("platformName")).lower()
        is_phone, self.is_mac = system in ("ios", "android"), system.startswith("mac")
        self.platform: Platform = "mobile" if is_phone else "browser"
        self.is_loading = self._is_closed = False
        self._url = ""
        self._tabs: list[str] = []
        self._dialog: Dialog | None = None
        self._png, self._placement = b"", Placement(Box(0, 0, 1, 1), Size(1, 1))
        gap = _PHONE_GAP_SECONDS if is_phone else _GAP_SECONDS
        self._poller = Poller(self._screenshot, load_image, self._require_open, gap)
        self.next_frame, self.request_frame = self._poller.next_frame, self._poller.request_frame
        self._controls = DesktopInput(
            WebDriverInput(self._act, lambda: self._placement.area, is_touch=is_phone)
        )
        atexit.register(self.close)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            if driver.is_ours and not is_phone:
                self._fit_window()
            self._screenshot()
            if url:
                self.perform(actions.Navigate(url))
            on_failure.pop_all()

    @property
    def url(self) -> str:
        """As of the last frame, while a dialog has frozen the page."""
        return (self.platform == "browser" and self.evaluate("() => location.href")) or self._url

    def capture(self) -> Frame:
        return Frame(time.monotonic(), load_image(self._screenshot()))

    def tree(self) -> Tree:
        if self.platform == "mobile":
            return Tree(())
        found = self.evaluate(READ_TREE, {"frames": [], **TREE_LIMITS})
        if found is None:
            return self._dialog.tree() if self._dialog else Tree(())
        page = json.loads(found)
        covered = (
            Covered(node, record["by"]) for record in page["covered"] for node in self._nodes([record])
        )
        return Tree(tuple(self._nodes(page["roots"])), page["title"], covered=tuple(covered))

    def panes(self, texts: Collection[str] = ()) -> list[Pane]:
        if self.platform == "mobile":
            return [Pane(self._placement.size.box)]
        found = self.evaluate(LIST_PANES, [[], list(texts)])
        return self._projection.panes(found["panes"], None) if found else []

    def scroll_pane(self, pane: Pane, to: Point) -> None:
        _, number, scale = cast("tuple[None, int, float]", pane.key)
        self.evaluate(SCROLL_PANE, [number, to.x / scale, to.y / scale])

    def evaluate(self, function: str, argument: object = None) -> Any:
        """Run a script of ours in the tab in front. None if a dialog has frozen it."""
        return self._unless_frozen(lambda: self._run(function, argument))

    def perform(self, action: Action) -> None:
        with self._controls.held.released_on_failure():
            if self._driver.is_ours and self.platform == "browser":
                self.evaluate(_PICKERS)
            if (dialog := self._dialog) and not isinstance(action, actions.KeyUp | actions.MouseUp):
                self._answer(dialog, dialog.answer_to(action))
            elif isinstance(action, actions.PointerAction):
                self._controls.use_pointer(action, Layout(self._placement.area), self._placement)
            elif isinstance(action, actions.KeyboardAction):
                self._controls.use_keyboard(action)
            else:
                self._use_browser(action)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._controls.held.release_all()
        with self._lock:
            if not self._is_closed:
                self._is_closed = True
                self._driver.close()

    @property
    def _projection(self) -> Projection:
        return Projection(Point(0, 0), self._placement.scale[0], self._placement.size.box)

    def _nodes(self, records: list[Record]) -> Iterator[Node]:
        for record in records:
            children = tuple(self._nodes(record.get("children", [])))
            if not (box := self._projection.box(record["box"])):
                yield from children
            elif "frame" in record:
                yield Node("img", box, record["name"], is_canvas=True)
            else:
                yield self._projection.node(record, box, children)

    def _use_browser(self, action: Action) -> None:
        match action:
            case actions.Navigate(url):
                try:
                    self._send(commands.NAVIGATE, url=url)
                except Declined as error:
                    is_refused = any(sign in str(error) for sign in ("connectionFailure", "REFUSED"))
                    raise (NotListening if is_refused else ScreenError)(
                        f"Cannot open {url[:200]}: {error.code}.\n"
                        "Check the address, and that its server is running."
                    ) from error
            case actions.SystemButton("back"):
                is_first_page = len(self._tabs) > 1 and self.evaluate("() => history.length") == 1
                self._send(commands.CLOSE_WINDOW if is_first_page else commands.BACK)
            case actions.Upload(point, paths) if self._driver.is_ours:
                self.perform(actions.Click(point))
                if not (chooser := self.evaluate(_FILE_INPUT)):
                    raise ExpectationUnmet(
                        "The click opened no file chooser. Name the button that opens one."
                    )
                self._send(commands.SEND_KEYS, id=chooser[_ELEMENT], text="\n".join(paths))
            case _:
                raise Unsupported(f"WebDriver has no means for {action.name!r} here.")

    def _screenshot(self) -> bytes:
        png = self._unless_frozen(self._shoot)
        return png or (self._dialog.png if self._dialog else self._png)

    def _shoot(self) -> bytes:
        if self.platform == "mobile":
            rect = self._send(commands.WINDOW_RECT)
            width, height = rect["width"], rect["height"]
        else:
            if (page := self._run(_STATE)) is None:  # Firefox's answer when the page is left meanwhile
                raise Declined("javascript error", "The page was unloaded.")
            self._url, state, width, height = page
            self.is_loading = state == "loading"
            if self._options.check_file:
                self._options.check_file(self._url)
        self._png = base64.b64decode(self._send(commands.SCREENSHOT))
        self._placement = Placement(Box(0, 0, width, height), Size(*struct.unpack_from(">II", self._png, 16)))
        return self._png

    def _unless_frozen(self, read: Callable[[], T]) -> T | None:
        """A read is declined while a page navigates, a tab closes or a dialog opens."""
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                with self._lock:
                    self._follow_tabs()
                    return None if self._has_dialog() else read()
            except Declined:
                if not attempts_left:
                    raise
                time.sleep(_RETRY_SECONDS)
        return None

    def _follow_tabs(self) -> None:
        if self._driver.is_ours and self.platform == "browser":
            now, front = self._send(commands.WINDOWS), self._tabs[-1:]
            tabs = [
                *(tab for tab in self._tabs if tab in now),
                *(tab for tab in now if tab not in self._tabs),
            ]
            if not tabs:
                raise ScreenError("The browser's last tab was closed. Open it again.")
            if tabs[-1:] != front:
                self._send(commands.SWITCH, handle=tabs[-1])
            self._tabs = tabs

    def _has_dialog(self) -> bool:
        """It is asked first, since another's driver dismisses a dialog at any other command."""
        if self.platform == "mobile":
            return False
        try:
            message = self._send(commands.DIALOG_TEXT) or ""
        except Declined as error:
            if error.code != "no such alert":
                raise
            self._dialog = None
            return False
        if not self._png:
            raise ScreenError("The page has a dialog open. Answer it, and connect again.")
        if not (self._dialog and self._dialog.message == message):
            self._dialog = Dialog(message, self._png, self._placement.scale[0])
        if self._driver.is_ours and self._options.dialogs != "show":
            self._answer(self._dialog, self._options.dialogs == "accept")
        return True

    def _answer(self, dialog: Dialog, accepts: bool | None) -> None:
        with self._lock:
            if accepts and dialog.typed:
                self._send(commands.DIALOG_INPUT, text=dialog.typed)
            if accepts is not None:
                self._send(commands.ACCEPT if accepts else commands.DISMISS)
                self._dialog = None

    def _fit_window(self) -> None:
        (width, height), rect = self._options.viewport, self._send(commands.WINDOW_RECT)
        _, _, inner_width, inner_height = self._run(_STATE)
        outer = {
            "width": width + rect["width"] - inner_width,
            "height": height + rect["height"] - inner_height,
        }
        self._send(commands.RESIZE, **outer)

    def _act(self, source: Record) -> None:
        # An input that opens a dialog or closes its tab has arrived, though the rest is declined.
        try:
            self._send(commands.ACTIONS, actions=[source])
        except Declined as error:
            if not error.code.startswith(("unexpected alert", "no such window")):
                raise

    def _run(self, function: str, argument: object = None) -> Any:
        return self._send(commands.SCRIPT, script=f"return ({function})(arguments[0])", args=[argument])

    def _send(self, command: Command, **parameters: Any) -> Any:
        with self._lock:
            self._require_open()
            return self._driver.send(command, **parameters)

    def _require_open(self) -> None:
        if self._is_closed:
            raise ScreenError("This browser screen is closed. Open a new one.")
