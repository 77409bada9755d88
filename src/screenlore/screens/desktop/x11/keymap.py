"""Which key, with which modifiers, gives which symbol under the layout that is active now."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xcffib import keysymdef, xkb, xproto

CORE_KEYBOARD = xkb.ID.UseCoreKbd
CAPS_LOCK = xproto.ModMask.Lock

_SPACE_BAR = 65  # the last key of the main block; most keyboards lack the later ones that give characters


class Keymap:
    """`strokes` gives the keycodes to hold for a symbol, modifiers first, with Caps Lock off."""

    def __init__(self, extension: Any) -> None:
        self._state = extension.GetState(CORE_KEYBOARD).reply()
        parts = xkb.MapPart.KeyTypes | xkb.MapPart.KeySyms | xkb.MapPart.ModifierMap
        reply = extension.GetMap(CORE_KEYBOARD, parts, *[0] * 16).reply()
        self._types = list(reply.types_rtrn)
        self.keys: dict[int, Any] = dict(enumerate(reply.syms_rtrn, reply.firstKeySym))
        self.modifier_bits: dict[int, int] = {entry.keycode: entry.mods for entry in reply.modmap_rtrn}
        self.caps_locked = bool(self._state.lockedMods & CAPS_LOCK)
        self._shifts = self._find_shifts()
        ways = [
            (keycode, held, symbol)
            for held, bits in self._shifts
            for keycode, symbol in self._symbols(bits)
            if not (held and keycode in self.modifier_bits)
        ]
        self.strokes: dict[int, tuple[int, ...]] = {}
        for keycode, held, symbol in sorted(ways, key=lambda way: (len(way[1]) > 1, way[0] > _SPACE_BAR)):
            self.strokes.setdefault(symbol, (*held, keycode))

    def largest_type(self) -> tuple[int, int]:
        """The number of the key type on which Shift and AltGr reach the most symbols, and how many."""
        for count in range(len(self._shifts), 1, -1):
            masks = [bits for _, bits in self._shifts[:count]]
            for number, key_type in enumerate(self._types):
                is_plain = (key_type.mods_mask, key_type.numLevels) == (masks[-1], count)
                if is_plain and [_level(key_type, mask) for mask in masks] == list(range(count)):
                    return number, count
        return 0, 1

    def _symbols(self, modifiers: int) -> Iterator[tuple[int, int]]:
        locks = self._state.lockedMods & ~CAPS_LOCK
        for keycode, key in self.keys.items():
            if groups := key.groupInfo & 0xF:
                group = self._state.group % groups
                level = _level(self._types[key.kt_index[group]], modifiers | locks)
                yield keycode, key.syms[group * key.width + level]

    def _find_shifts(self) -> list[tuple[tuple[int, ...], int]]:
        """None, Shift, AltGr and both: the keycodes to hold, and the modifier bits that they set."""
        shifts: list[tuple[tuple[int, ...], int]] = [((), 0)]
        for symbol in (keysymdef.XK_Shift_L, keysymdef.XK_ISO_Level3_Shift):
            keycodes = [keycode for keycode, each in self._symbols(0) if each == symbol]
            if mask := next(filter(None, map(self.modifier_bits.get, keycodes)), 0):
                shifts += [((*held, keycodes[-1]), bits | mask) for held, bits in shifts]
        return shifts


def _level(key_type: Any, modifiers: int) -> int:
    heeded = modifiers & key_type.mods_mask
    return next((entry.level for entry in key_type.map if entry.active and entry.mods_mask == heeded), 0)
