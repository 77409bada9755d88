"""Pointer, finger and keyboard input, as WebDriver's actions. Spots are in CSS pixels or points."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from screenlore.core.actions import Button
from screenlore.core.errors import Unsupported
from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.screens.desktop.system import Spot
from screenlore.screens.held import Held

_BUTTONS = {"left": 0, "middle": 1, "right": 2}
_NAMES = {
    0xE003: "Backspace Tab - - Enter Shift Control Alt - Escape Space PageUp PageDown End Home",
    0xE012: "ArrowLeft ArrowUp ArrowRight ArrowDown Insert Delete",
    0xE031: "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 Meta",
}
_KEYS = {name: chr(code) for first, row in _NAMES.items() for code, name in enumerate(row.split(), first)}
_KEYS["Enter"] = "\ue006"  # U+E007 is the one on the keypad
_SWIPE_MILLISECONDS, _REST_MILLISECONDS = 400, 200  # a finger that rests before it lifts leaves no momentum


class WebDriverInput:
    wheel_step = 1.0

    def __init__(self, perform: Callable[[Record], None], area: Callable[[], Box], *, is_touch: bool) -> None:
        self._perform, self._area, self._is_touch = perform, area, is_touch
        self._spot: Spot = (-1, -1)
        self._held = Held()

    def position(self) -> Spot:
        return self._spot

    def move(self, spot: Spot) -> None:
        self._point(self._to(spot))

    def button(self, button: Button, down: bool) -> None:
        self._point({"type": "pointerDown" if down else "pointerUp", "button": _BUTTONS[button]})

    def click(self, spot: Spot, button: Button, count: int) -> None:
        strokes = [{"type": kind, "button": _BUTTONS[button]} for kind in ("pointerDown", "pointerUp")]
        self._point(self._to(spot), *strokes * count)

    def scroll(self, spot: Spot, right: int, down: int) -> None:
        x, y = spot
        if not self._is_touch:
            self.move(spot)
            turn = {"type": "scroll", "x": x, "y": y, "deltaX": right, "deltaY": down}
            self._perform({"type": "wheel", "id": "screenlore wheel", "actions": [turn]})
            return
        area = self._area()
        end = round(min(max(x - right, 1), area.x2 - 1)), round(min(max(y - down, 1), area.y2 - 1))
        self._point(
            self._to(spot),
            {"type": "pointerDown", "button": 0},
            self._to(end) | {"duration": _SWIPE_MILLISECONDS},
            {"type": "pause", "duration": _REST_MILLISECONDS},
            {"type": "pointerUp", "button": 0},
        )

    @contextmanager
    def pressed(self, key: str) -> Iterator[None]:
        if len(key) > 1 and key not in _KEYS:
            raise Unsupported(f"WebDriver has no {key} key.")
        value = key if len(key) == 1 else _KEYS[key]
        with self._held.holding(
            key, *(partial(self._keys, [(kind, value)]) for kind in ("keyDown", "keyUp"))
        ):
            yield

    def write(self, text: str) -> None:
        self._keys([(kind, character) for character in text for kind in ("keyDown", "keyUp")])

    def _to(self, spot: Spot) -> Record:
        self._spot = spot
        return {"type": "pointerMove", "x": spot[0], "y": spot[1], "duration": 0}

    def _point(self, *strokes: Record) -> None:
        kind = {"pointerType": "touch" if self._is_touch else "mouse"}
        self._perform({"type": "pointer", "id": "screenlore pointer", "parameters": kind, "actions": strokes})

    def _keys(self, strokes: list[tuple[str, str]]) -> None:
        keys = [{"type": kind, "value": value} for kind, value in strokes]
        self._perform({"type": "key", "id": "screenlore keys", "actions": keys})
