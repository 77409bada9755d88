"""Lending keys that have no symbol to characters that the layout lacks.

Every program reloads the layout when it changes, and a window manager may take 0.1 s over that. So a
change binds many symbols in one request, and they stay until their keys are needed or the screen closes.
"""

from __future__ import annotations

import secrets
import struct
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from xcffib import xkb, xproto

from screenlore.core.errors import ScreenError
from screenlore.screens.desktop.x11.connection import WindowGone, XConnection
from screenlore.screens.desktop.x11.keymap import CORE_KEYBOARD, Keymap

PING_SECONDS = 10.0
_GRACE_SECONDS = 0.5  # for a program that answers no pings
# Each lent keycode and its first symbol. The server keeps it, so a killed run's keys can be reused.
_LENT = "_SCREENLORE_LENT_KEYS"
_XTEST_KEYBOARD = 5  # X.Org makes it at start-up, as the last of its four virtual devices


class _Key(NamedTuple):
    """XKB's KeySymMap: a key type for each of four groups, and `width` symbols for each group in use."""

    types: tuple[int, ...] = (0, 0, 0, 0)
    groups: int = 0
    width: int = 0
    symbols: tuple[int, ...] = ()

    def pack(self) -> bytes:
        count = len(self.symbols)
        return struct.pack(f"=4BBBH{count}I", *self.types, self.groups, self.width, count, *self.symbols)


class SpareKeys:
    def __init__(self, x: XConnection, extension: Any) -> None:
        self._x = x
        self._xkb = extension
        self._readers: set[int | None] = set()
        self._used_at: float | None = None

    def lend(self, keymap: Keymap, symbols: Sequence[int], *, unshifted: bool = False) -> Keymap:
        """A keymap that has the first of `symbols`, and as many of the rest as there is room for.

        The caller sends its keys next, and then calls `sent`.
        """
        spare = self._spare(keymap)
        strokes = keymap.strokes
        foreign = [
            each for each in dict.fromkeys(symbols) if each not in strokes or strokes[each][-1] in spare
        ]
        if not foreign:
            return keymap
        self._used_at = self._used_at or time.monotonic()
        if not all(each in strokes and not (unshifted and len(strokes[each]) > 1) for each in foreign):
            keymap = self._make_room(keymap, spare, foreign, unshifted)
        self._readers.add(self._reader())
        return keymap

    def sent(self) -> None:
        self._x.sync()
        if self.in_use:
            self._used_at = time.monotonic()

    def give_back(self, keymap: Keymap) -> None:
        self._wait_until_read()
        if spare := self._spare(keymap):
            self._bind(keymap, spare, [])
        self._used_at = None

    @property
    def in_use(self) -> bool:
        return self._used_at is not None

    def _spare(self, keymap: Keymap) -> list[int]:
        noted = self._x.numbers(self._x.root, _LENT)
        lent = set(zip(noted[::2], noted[1::2], strict=False))
        return [
            keycode
            for keycode, key in keymap.keys.items()
            if keycode not in keymap.modifier_bits and (not any(key.syms) or (keycode, key.syms[0]) in lent)
        ]

    def _make_room(self, keymap: Keymap, spare: list[int], foreign: list[int], unshifted: bool) -> Keymap:
        if not spare:
            raise ScreenError(
                "A character is not in the keyboard layout, and no key is free to stand in for it.\n"
                "Load the layout again, as with setxkbmap, to clear keys that other programs have bound."
            )
        levels = keymap.largest_type()[1]
        room = len(spare) * (1 if unshifted else levels)
        bound = (
            each for n in range(levels) for keycode in spare for each in keymap.keys[keycode].syms[n : n + 1]
        )
        symbols = list(dict.fromkeys((*filter(None, bound), *foreign)))
        if len(symbols) > room:
            self._wait_until_read()
            symbols = foreign[:room]
        return self._bind(keymap, spare, symbols)

    def _bind(self, keymap: Keymap, spare: list[int], symbols: Sequence[int]) -> Keymap:
        """Deal `symbols` out over the spare keys: unshifted first, then with Shift, then with AltGr."""
        key_type, levels = keymap.largest_type()
        dealt = {keycode: list(symbols[n :: len(spare)]) for n, keycode in enumerate(spare)}
        keys = []
        # One request takes one range of keys, so those in between are sent back as they are.
        for keycode in range(spare[0], spare[-1] + 1):
            key = keymap.keys[keycode]
            if keycode not in dealt:
                keys.append(_Key(tuple(key.kt_index), key.groupInfo, key.width, tuple(key.syms)))
            elif hand := dealt[keycode]:
                keys.append(_Key((key_type, 0, 0, 0), 1, levels, (*hand, *hand[:1] * (levels - len(hand)))))
            else:
                keys.append(_Key())
        noted = [word for keycode, hand in dealt.items() if hand for word in (keycode, hand[0])]
        self._x.set_numbers(self._x.root, _LENT, noted)
        # Change only the XTEST keyboard if the server allows, so that the real one is left as it is.
        for device in (_XTEST_KEYBOARD, CORE_KEYBOARD):
            self._set_keys(device, spare[0], keys)
            keymap = Keymap(self._xkb)
            if all(
                list(keymap.keys[keycode].syms[: len(hand) or 1]) == hand for keycode, hand in dealt.items()
            ):
                return keymap
        raise ScreenError("The X server would not bind a key, so text outside the layout cannot be typed.")

    def _set_keys(self, device: int, first: int, keys: Sequence[_Key]) -> None:
        packed = [key.pack() for key in keys]
        total = sum(len(key.symbols) for key in keys)
        keycodes = self._x.setup.min_keycode, self._x.setup.max_keycode
        self._xkb.SetMap(
            device, xkb.MapPart.KeySyms, 0, *keycodes, 0, 0, first, len(keys), total, *[0] * 16, [packed]
        )

    def _reader(self) -> int | None:
        """The window that has the focus, if it answers pings."""
        with suppress(WindowGone):
            for window in self._x.focus_lineage():
                if self._x.atom("_NET_WM_PING") in self._x.numbers(window, "WM_PROTOCOLS"):
                    return window
        return None

    def _wait_until_read(self) -> None:
        """A program looks a key up only when it handles the event, so the symbol must stay until then."""
        for window in self._readers:
            if window is not None:
                _ping(self._x, window)
            elif self._used_at:
                time.sleep(max(self._used_at + _GRACE_SECONDS - time.monotonic(), 0))
        self._readers.clear()


def _ping(x: XConnection, window: int) -> None:
    """A program handles events in order: once it answers, it has read every key sent before."""
    ping, token = x.atom("_NET_WM_PING"), secrets.randbits(31)
    deadline = time.monotonic() + PING_SECONDS
    try:
        x.listen_on_root(xproto.EventMask.SubstructureNotify)
        x.send_message(window, 0, window, "WM_PROTOCOLS", ping, token, window)
        while not any(_words(event)[:2] == [ping, token] for event in x.events(0.02)):
            x.core.GetWindowAttributes(window).reply()  # raises once the window is gone
            if time.monotonic() > deadline:
                raise ScreenError(
                    f"The app has read no keys for {PING_SECONDS:g} s, so the rest was not typed. "
                    "Wait until it responds."
                )
    except WindowGone:
        return
    finally:
        x.listen_on_root(0)


def _words(event: object) -> list[int]:
    return list(event.data.data32) if isinstance(event, xproto.ClientMessageEvent) else []
