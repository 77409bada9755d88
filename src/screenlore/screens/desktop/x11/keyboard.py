"""Typing any character under any layout.

X sends keys, not characters. A character that the layout has is typed on its own key, as a remote
desktop or a virtual machine needs. Any other is typed on a spare key that is lent to it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import takewhile

from xcffib import xkb, xtest

from screenlore.screens.desktop.x11.connection import XConnection
from screenlore.screens.desktop.x11.keymap import CAPS_LOCK, CORE_KEYBOARD, Keymap
from screenlore.screens.desktop.x11.spare_keys import SpareKeys
from screenlore.screens.held import Held
from screenlore.screens.keysyms import keysym

_KEY_PRESS, _KEY_RELEASE = 2, 3


class Keyboard:
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self._held = Held()
        self._test = x.extension(xtest.key)
        self._xkb = x.extension(xkb.key)
        self._xkb.UseExtension(1, 0).reply()
        self._spare_keys = SpareKeys(x, self._xkb)

    def write(self, text: str) -> None:
        symbols, keymap = [keysym(character) for character in text], self._keymap()
        with self._caps_off(keymap):
            while symbols:
                keymap = self._spare_keys.lend(keymap, symbols)
                strokes = list(takewhile(bool, map(keymap.strokes.get, symbols)))
                try:
                    for stroke in strokes:
                        with self._holding(stroke or ()):
                            pass
                finally:
                    self._spare_keys.sent()
                del symbols[: len(strokes)]

    @contextmanager
    def pressed(self, key: str) -> Iterator[None]:
        symbol = keysym(key)
        keymap = self._spare_keys.lend(self._keymap(), [symbol], unshifted=True)
        with ExitStack() as stack:
            stack.callback(self._spare_keys.sent)
            if len(key) == 1:
                stack.enter_context(self._caps_off(keymap))
            stack.enter_context(self._holding(keymap.strokes[symbol]))
            self._x.sync()
            yield

    def close(self) -> None:
        self._held.release_all()
        self._x.sync()
        if self._spare_keys.in_use:
            self._spare_keys.give_back(self._keymap())

    def _keymap(self) -> Keymap:
        # Each keyboard has its own layout, and programs see that of the keyboard last used. Releasing a key
        # that is not down makes ours the last used, and has no other effect.
        self._send(self._x.setup.max_keycode, _KEY_RELEASE)
        self._x.events()
        return Keymap(self._xkb)

    def _send(self, keycode: int, event: int) -> None:
        self._test.FakeInput(event, keycode, 0, 0, 0, 0, 0)

    @contextmanager
    def _holding(self, keycodes: Sequence[int]) -> Iterator[None]:
        with ExitStack() as stack:
            for keycode in keycodes:
                send = partial(self._send, keycode)
                stack.enter_context(
                    self._held.holding(keycode, partial(send, _KEY_PRESS), partial(send, _KEY_RELEASE))
                )
            yield

    @contextmanager
    def _caps_off(self, keymap: Keymap) -> Iterator[None]:
        def lock(bits: int) -> None:
            if keymap.caps_locked:
                self._xkb.LatchLockState(CORE_KEYBOARD, CAPS_LOCK, bits, False, 0, 0, False, 0)
                self._x.sync()

        try:
            lock(0)
            yield
        finally:
            lock(CAPS_LOCK)
