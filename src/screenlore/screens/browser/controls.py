"""Actions as mouse and keyboard input to the tab in front."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import Any, TypeVar

from playwright.async_api import Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from screenlore.core import actions
from screenlore.core.actions import Action, Button
from screenlore.core.errors import ExpectationUnmet, TargetAbsent, Unsupported
from screenlore.core.geometry import Point
from screenlore.screens.browser.connection import go_to
from screenlore.screens.browser.loop import LoopThread
from screenlore.screens.browser.selects import CHOOSE_BY_INDEX
from screenlore.screens.browser.tab import Tab
from screenlore.screens.browser.tabs import Tabs
from screenlore.screens.held import Held
from screenlore.screens.text import runs_and_keys

T = TypeVar("T")

# Chromium takes a sideways scroll past the page's edge for a swipe to the previous or the next page.
_NO_SWIPE_NAVIGATION = """() => {
  const style = document.documentElement.style;
  if (style.overscrollBehaviorX === "none") return;
  style.overscrollBehaviorX = "none";
  return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
_DRAG_STEPS = 12
_DRAG_HOLD_SECONDS = 0.6  # some lists pick an item up only once the button has been held on it
_CHOOSER_MILLISECONDS = 10_000


class BrowserInput:
    """Runs on the caller's thread, one input at a time, so an interrupt falls between two inputs."""

    def __init__(self, loop: LoopThread, tabs: Tabs) -> None:
        self.held = Held()
        self.has_moved = False
        self._loop = loop
        self._tabs = tabs
        self._tab: Tab = loop.call(tabs.front())
        self._pointer: Point | None = None

    def perform(self, action: Action) -> None:
        # The whole action goes to one tab, even if its first input opens another.
        self._tab = self._loop.call(self._tabs.front())
        if isinstance(action, actions.PointerAction):
            self._use_pointer(action)
        elif isinstance(action, actions.KeyboardAction):
            self._use_keyboard(action)
        else:
            self._use_browser(action)

    def _use_pointer(self, action: actions.PointerAction) -> None:
        match action:
            case actions.Click(point, button, count):
                self._click(point, button, count)
            case actions.Hover(point):
                self._move(point)
            case actions.LongPress(point, seconds):
                self._move(point)
                with self._button_down("left"):
                    time.sleep(seconds)
            case actions.MouseDown(point, button):
                self._move(point)
                self.held.press(button, *self._button_strokes(button))
            case actions.MouseUp(point, button):
                self._move(point)
                self.held.release(button)
            case actions.Drag(start, end):
                self._move(start)
                with self._button_down("left"):
                    time.sleep(_DRAG_HOLD_SECONDS)
                    self._move(end, _DRAG_STEPS)
                    self._move(end)  # a drop target must see a second move before it accepts
            case actions.Swipe(start, end):
                self._scroll(start, start.x - end.x, start.y - end.y)
            case actions.Scroll(dx, dy, point):
                self._scroll(point, dx, dy)

    def _use_keyboard(self, action: actions.KeyboardAction) -> None:
        match action:
            case actions.Type(text):
                for run, key in runs_and_keys(text):
                    for each in filter(None, (*run, key)):
                        self._press((each,))
            case actions.Press(keys, repeat):
                for _ in range(repeat):
                    self._press(keys)
            case actions.KeyDown(keys):
                for key in keys:
                    self.held.press(key, *self._key_strokes(key))
            case actions.KeyUp(keys):
                for key in reversed(keys):
                    self.held.release(key)

    def _use_browser(self, action: Action) -> None:
        page = self._tab.page
        match action:
            case actions.Navigate(url, new_tab):
                if new_tab:
                    page = self._loop.call(page.context.new_page())
                    self._tab = self._loop.call(self._tabs.bring_forward(page))
                self._send(go_to, page, url)
            case actions.SystemButton("back"):
                self._send(self._tabs.go_back, self._tab)
            case actions.SystemButton("home"):
                self._press(("Home",))
            case actions.SelectOption(index):
                self._choose(index)
            case actions.Upload(point, paths):
                self._move(point)
                self._send(_upload, page, paths)
            case _:
                raise Unsupported(f"A browser has no means for {action.name!r}. Use a desktop or a phone.")

    def _send(self, work: Callable[..., Awaitable[T]], *arguments: Any, **keywords: Any) -> T | None:
        return self._send_to(self._tab.page, work, *arguments, **keywords)

    def _send_to(
        self, page: Page, work: Callable[..., Awaitable[T]], *arguments: Any, **keywords: Any
    ) -> T | None:
        return self._loop.call(self._tabs.unless_frozen(page, work(*arguments, **keywords)))

    def _scale(self) -> float:
        return self._send(self._tab.pixels_per_css_pixel) or 1.0

    def _move(self, point: Point | None, steps: int = 1) -> None:
        if point is not None:
            scale = self._scale()
            self._send(self._tab.page.mouse.move, point.x / scale, point.y / scale, steps=steps)
            self._pointer, self.has_moved = point, True

    def _click(self, point: Point | None, button: Button, count: int) -> None:
        self._move(point)
        for number in range(1, count + 1):
            with self._button_down(button, number):
                pass

    def _scroll(self, point: Point | None, dx: float, dy: float) -> None:
        self._move(point or self._pointer or self._loop.call(self._tabs.capture()).picture.size.box.center)
        scale = self._scale()
        if dx:
            self._send(self._tab.page.evaluate, _NO_SWIPE_NAVIGATION)
        self._send(self._tab.page.mouse.wheel, dx / scale, dy / scale)

    def _button_down(self, button: Button, click_count: int = 1) -> AbstractContextManager[None]:
        return self.held.holding(button, *self._button_strokes(button, click_count))

    def _button_strokes(
        self, button: Button, click_count: int = 1
    ) -> tuple[Callable[[], object], Callable[[], object]]:
        page = self._tab.page
        send = partial(self._send_to, page, button=button, click_count=click_count)
        return partial(send, page.mouse.down), partial(send, page.mouse.up)

    def _press(self, keys: tuple[str, ...]) -> None:
        with ExitStack() as stack:
            for key in keys:
                stack.enter_context(self.held.holding(key, *self._key_strokes(key)))

    def _key_strokes(self, key: str) -> tuple[Callable[[], object], Callable[[], object]]:
        page, cdp = self._tab.page, self._tab.cdp
        send = partial(self._send_to, page)
        if "Shift" in self.held and len(key) == 1 and key.isascii():
            key = key.upper()
        if len(key) > 1 or (key.isascii() and key.isprintable()):
            return partial(send, page.keyboard.down, key), partial(send, page.keyboard.up, key)
        # Playwright inserts a character that is on no US key without a key event, so a canvas misses it.
        dispatch = partial(send, cdp.send, "Input.dispatchKeyEvent")
        return (
            partial(dispatch, {"type": "keyDown", "key": key, "text": key}),
            partial(dispatch, {"type": "keyUp", "key": key}),
        )

    def _choose(self, index: int) -> None:
        for frame in self._tab.page.frames:
            if found := self._send(frame.evaluate, CHOOSE_BY_INDEX, index):
                if not 0 <= index < found["count"]:
                    raise TargetAbsent(f"The list has {found['count']} options, so none is number {index}.")
                if found["open"]:
                    self._press(("Escape",))
                return
        raise TargetAbsent("No select list has the focus. Click one first.")


async def _upload(page: Page, paths: tuple[str, ...]) -> None:
    try:
        async with page.expect_file_chooser(timeout=_CHOOSER_MILLISECONDS) as opening:
            # Playwright does not wait until the page intercepts choosers, and a click can overtake that.
            await page.evaluate("0")
            await page.mouse.down()
            await page.mouse.up()
        chooser = await opening.value
    except PlaywrightTimeout as error:
        raise ExpectationUnmet("The click opened no file chooser. Name the button that opens one.") from error
    if len(paths) > 1 and not chooser.is_multiple():
        raise ExpectationUnmet(f"This file chooser takes one file, and {len(paths)} were given.")
    await chooser.set_files(list(paths))
