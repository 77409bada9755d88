"""Pointer and keyboard through the XTEST extension."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from xcffib import xproto, xtest

from screenlore.core.actions import Button
from screenlore.screens.desktop.system import Spot
from screenlore.screens.desktop.x11.connection import XConnection, translated
from screenlore.screens.desktop.x11.keyboard import Keyboard
from screenlore.screens.held import Held

_BUTTON_PRESS, _BUTTON_RELEASE, _MOTION = 4, 5, 6
_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_WHEEL_UP, _WHEEL_DOWN, _WHEEL_LEFT, _WHEEL_RIGHT = 4, 5, 6, 7
_DELIVERY_SECONDS = 5.0
_WHEEL_PIXELS = 120  # Chromium's step at 96 dpi; GTK's and Qt's are shorter


class XInput:
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self._test = x.extension(xtest.key)
        self._keyboard = Keyboard(x)
        self._held = Held()
        dpi = re.search(rb"^Xft\.dpi:\s*(\d+)", x.data(x.root, "RESOURCE_MANAGER"), re.MULTILINE)
        self.wheel_step = _WHEEL_PIXELS * max(int(dpi[1]) / 96 if dpi else 1, 1)

    @translated()
    def position(self) -> Spot:
        pointer = self._x.core.QueryPointer(self._x.root).reply()
        return pointer.root_x, pointer.root_y

    @translated()
    def move(self, spot: Spot) -> None:
        self._test.FakeInput(_MOTION, 0, 0, self._x.root, *spot, 0)
        self._x.sync()

    @translated()
    def button(self, button: Button, down: bool) -> None:
        self._send(_BUTTONS[button], _BUTTON_PRESS if down else _BUTTON_RELEASE)
        self._x.sync()
        if not down:
            self._wait_until_delivered(_BUTTONS[button])

    @translated()
    def click(self, spot: Spot, button: Button, count: int) -> None:
        self.move(spot)
        self._tap(_BUTTONS[button], count)
        self._wait_until_delivered(_BUTTONS[button])

    @translated()
    def scroll(self, spot: Spot, right: int, down: int) -> None:
        self.move(spot)
        self._tap(_WHEEL_DOWN if down > 0 else _WHEEL_UP, abs(down))
        self._tap(_WHEEL_RIGHT if right > 0 else _WHEEL_LEFT, abs(right))

    @contextmanager
    def pressed(self, key: str) -> Iterator[None]:
        with translated(), self._keyboard.pressed(key):
            yield

    @translated()
    def write(self, text: str) -> None:
        self._keyboard.write(text)

    @translated()
    def close(self) -> None:
        self._held.release_all()
        self._keyboard.close()

    def _wait_until_delivered(self, button: int) -> None:
        """A window manager freezes the pointer while it handles a click. Wait, or keys would overtake it."""
        bit = xproto.KeyButMask.Button1 << (button - 1)
        deadline = time.monotonic() + _DELIVERY_SECONDS
        while self._x.core.QueryPointer(self._x.root).reply().mask & bit and time.monotonic() < deadline:
            time.sleep(0.002)

    def _tap(self, button: int, count: int) -> None:
        send = partial(self._send, button)
        try:
            for _ in range(count):
                with self._held.holding(button, partial(send, _BUTTON_PRESS), partial(send, _BUTTON_RELEASE)):
                    pass
        finally:
            self._x.sync()

    def _send(self, button: int, event: int) -> None:
        self._test.FakeInput(event, button, 0, 0, 0, 0, 0)
