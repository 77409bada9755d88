"""Proving that a screen works, on a page of our own that says what reached it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np

from screenlore.core.actions import Click, Scroll, Type
from screenlore.core.errors import ScreenError, Unsupported
from screenlore.core.geometry import Box, Point
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserName, BrowserOptions
from screenlore.screens.specs import driver_of, open_screen

T = TypeVar("T")

_PAGE = Path(__file__).with_name("proof.html")
_CORNER, _FIELD, _LIST = (255, 0, 255), (0, 255, 255), (255, 255, 0)
_SIDE = 16  # of a corner's square, in CSS pixels
_TOLERANCE = 70  # a monitor's colour profile shifts what is captured
_FARTHEST = 3.0
_SECONDS = 10.0
_TEXTS = "Proof 1!", " é 你"
_WRITE = "html => { document.open(); document.write(html); document.close() }"
_INPUT = "document.querySelector('input')"


@contextmanager
def showing_proof(spec: str, browser: BrowserName = "chromium") -> Iterator[Proof]:
    """A desktop gets a browser's window. A browser gets a page, whatever `spec` names."""
    driver = driver_of(spec)
    if driver not in ("browser", "desktop", "webdriver"):
        raise Unsupported(
            f"No test window can be shown on {driver}. To check capture, use screenlore elements."
        )
    with ExitStack() as stack:
        options = BrowserOptions(driver == "desktop", (640, 420), browser=browser)
        page: Any = stack.enter_context(
            closing(open_screen(spec if driver == "webdriver" else _PAGE, options))
        )
        if driver == "webdriver":
            page.evaluate(_WRITE, _PAGE.read_text("utf-8"))
        yield Proof(
            stack.enter_context(closing(open_screen(spec))) if driver == "desktop" else page, page.evaluate
        )


class Proof:
    """Each check describes what it found, or raises. None sends input unless our own page is seen."""

    def __init__(self, screen: Screen, evaluate: Callable[[str], Any]) -> None:
        self._screen, self._evaluate = screen, evaluate

    def capture(self) -> str:
        self._corners()
        return "{}x{}, with the test window in it".format(*self._screen.capture().picture.size)

    def scale(self) -> str:
        return f"{self._corners()[0].width / _SIDE:.2g} pixels of a frame to one of the page"

    def clicks(self) -> str:
        for count, corner in enumerate(self._corners(), 1):
            self._screen.perform(Click(corner.center))
            where = "The click at ({:.0f}, {:.0f}) missed its square.".format(*corner.center)
            _await(partial(self._ask, f"proof.misses.length >= {count}"), where)
        if (farthest := max(self._ask("proof.misses"))) > _FARTHEST:
            raise ScreenError(f"A click landed {farthest:.0f} pixels from where it was aimed.")
        return f"each corner was hit, within {farthest:.1f} pixels"

    def scrolling(self) -> str:
        self._screen.perform(Scroll(0, 240, self._middle(_LIST)))
        _await(lambda: self._ask("list.scrollTop"), "The wheel did not scroll the list down.")
        return "the list moved down"

    def typing(self) -> str:
        self._screen.perform(Click(self._middle(_FIELD)))
        has_focus = f"document.hasFocus() && document.activeElement === {_INPUT}"
        _await(lambda: self._ask(has_focus), "The field did not take the focus, so nothing was typed.")
        for count, text in enumerate(_TEXTS, 1):
            self._screen.perform(Type(text))
            wanted = "".join(_TEXTS[:count])
            _await(partial(self._ask, f"{_INPUT}.value === {wanted!r}"), f"{text!r} did not arrive.")
        return f"{wanted!r} arrived"

    def tree(self) -> str:
        middle = self._middle(_FIELD)
        nodes = _await(
            lambda: [node for node in self._screen.tree().walk() if node.name == "Proof"],
            "The test window is in no tree, so steps will work from pixels.",
        )
        if not any(node.box.contains(middle) for node in nodes):
            raise ScreenError("The tree has the field in another place than the pixels do.")
        return "it has the field where the pixels do"

    def _ask(self, expression: str) -> Any:
        return self._evaluate(f"() => {expression}")

    def _corners(self) -> list[Box]:
        def squares() -> list[Box]:
            found = [box for box in self._patches(_CORNER) if abs(box.width - box.height) <= 2]
            return found if len(found) == 4 else []

        return _await(squares, "The test window's four corners are not in the frames. Uncover it.")

    def _middle(self, colour: tuple[int, int, int]) -> Point:
        window = Box.around(self._corners())
        inside = _await(
            lambda: [box for box in self._patches(colour) if window.contains(box.center)],
            "A part of the test window is covered.",
        )
        return max(inside, key=lambda box: box.area).center

    def _patches(self, colour: tuple[int, int, int]) -> list[Box]:
        middle = np.array(colour)
        mask = cv2.inRange(self._screen.capture().picture.pixels, middle - _TOLERANCE, middle + _TOLERANCE)
        boxes = (Box.from_xywh(*each[:4]) for each in cv2.connectedComponentsWithStats(mask)[2][1:].tolist())
        return [box for box in boxes if min(box.width, box.height) >= _SIDE / 2]


def _await(probe: Callable[[], T], failure: str) -> T:
    deadline = time.monotonic() + _SECONDS
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise ScreenError(failure)
        time.sleep(0.1)
    return result
