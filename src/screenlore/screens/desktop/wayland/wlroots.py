"""Frames and input on sway and its kin, which have protocols for both and ask no one."""

from __future__ import annotations

import mmap
import os
import struct
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import cv2
import numpy as np

from screenlore.core.actions import Button
from screenlore.core.errors import InputError, ScreenError
from screenlore.core.geometry import Size
from screenlore.core.images import Pixels
from screenlore.screens.desktop.system import Spot
from screenlore.screens.desktop.wayland import evdev
from screenlore.screens.desktop.wayland.wire import Display, text_of, words
from screenlore.screens.keysyms import UNSHIFTED, keysym
from screenlore.screens.streamed import Update

PROTOCOLS = _COPIER, _POINTERS, _KEYBOARDS = (
    "zwlr_screencopy_manager_v1",
    "zwlr_virtual_pointer_manager_v1",
    "zwp_virtual_keyboard_manager_v1",
)
# The numbers of requests and events, from each protocol's definition.
_GEOMETRY, _OUTPUT_NAME = 0, 4
_COPY, _DESTROY_FRAME, _COPY_WITH_DAMAGE = 0, 1, 2
_BUFFER, _FLAGS, _READY, _FAILED = 0, 1, 2, 3
_MOVE, _BUTTON, _END_OF_EVENT, _NOTCH = 1, 2, 4, 7
_KEYMAP, _KEY, _MODIFIERS = 0, 1, 2
_TO_RGB = dict.fromkeys((0, 1), cv2.COLOR_BGRA2RGB) | dict.fromkeys(
    struct.unpack("<2I", b"XB24AB24"), cv2.COLOR_RGBA2RGB
)
_MASKS = {"Shift": 1, "Control": 4, "Alt": 8, "Meta": 64}
_NOTCH_DISTANCE = 15 * 256  # as libinput gives it, in fixed point
_ARRIVAL_SECONDS = 0.1  # for apps to learn of new input devices, on a seat that had none
_ENTRY_SECONDS = 0.015  # for a window to take the focus, where that follows the pointer
# A character that is on no US key is put on the one key that a US keyboard lacks.
_SPARE_KEY = 86
_LAYOUT = """xkb_keymap {{
  xkb_keycodes {{ include "evdev" }}; xkb_types {{ include "complete" }}; xkb_compat {{ include "complete" }};
  xkb_symbols {{ include "pc+us+inet(evdev)" replace key <LSGT> {{ type = "ONE_LEVEL", [ {:#x} ] }}; }};
}};\0"""


class WlrootsLink:
    """`monitor` is a name, or a number from 1."""

    name, is_mac = "Wayland (wlroots)", False

    def __init__(self, monitor: str) -> None:
        self._display = display = Display()
        self._update: Update | None = None
        self._spare, self._modifiers = "", 0
        with ExitStack() as on_failure:
            on_failure.callback(display.close)
            output, seat = _output(display, monitor), display.bind("wl_seat", 1)
            self._pointer = display.create(display.bind(_POINTERS, 2), 2, words(seat, output))
            self._keyboard = display.create(display.bind(_KEYBOARDS, 1), 0, words(seat))
            self._bind_spare("<")
            display.round_trip()
            time.sleep(_ARRIVAL_SECONDS)
            copier = partial(_Copier, display, display.bind(_COPIER, 2), display.bind("wl_shm", 1), output)
            self._changes = copier(_COPY_WITH_DAMAGE, partial(self._take, is_fresh=False))
            self._fresh = copier(_COPY, partial(self._take, is_fresh=True))
            self._changes.ask()
            on_failure.pop_all()

    def wait(self, timeout: float) -> bool:
        return self._display.wait(timeout)

    def read(self) -> Update | None:
        self._display.dispatch()
        update, self._update = self._update, None
        return update

    def refresh(self) -> None:
        self._fresh.ask()

    def move(self, spot: Spot, size: Size) -> None:
        # The first event in a window only enters it, and a menu picks its item on a motion.
        for x in (abs(spot[0] - 1), spot[0]):
            self._point(_MOVE, 2 * x + 1, 2 * spot[1] + 1, 2 * size.width, 2 * size.height)
            time.sleep(_ENTRY_SECONDS)

    def button(self, button: Button, down: bool) -> None:
        self._point(_BUTTON, evdev.BUTTONS[button], down)

    def wheel(self, right: int, down: int) -> None:
        self._point(_NOTCH, bool(right), (right + down) * _NOTCH_DISTANCE, right + down)

    def key(self, key: str, down: bool) -> None:
        code = evdev.KEYS.get(UNSHIFTED.get(key, key), _SPARE_KEY)
        if code == _SPARE_KEY and key != self._spare:
            self._bind_spare(key)
        self._display.send(self._keyboard, _KEY, words(_now(), code, down))
        if mask := _MASKS.get(key):
            self._modifiers = self._modifiers & ~mask | mask * down
            self._display.send(self._keyboard, _MODIFIERS, words(self._modifiers, 0, 0, 0))

    def close(self) -> None:
        self._display.close()

    def _take(self, pixels: Pixels, *, is_fresh: bool) -> None:
        self._update = Update(pixels, is_fresh)
        if not is_fresh:
            self._changes.ask()

    def _point(self, request: int, *arguments: int) -> None:
        self._display.send(self._pointer, request, words(_now(), *arguments))
        self._display.send(self._pointer, _END_OF_EVENT)

    def _bind_spare(self, key: str) -> None:
        with os.fdopen(os.memfd_create("keymap"), "wb", buffering=0) as file:
            size = file.write(_LAYOUT.format(keysym(key)).encode())
            self._display.send(self._keyboard, _KEYMAP, words(1, size), [file.fileno()])
        self._spare = key


class _Copier:
    """Has the compositor copy a monitor into memory that we share with it."""

    def __init__(
        self, display: Display, manager: int, shm: int, output: int, how: int, take: Callable[[Pixels], None]
    ) -> None:
        self._display, self._manager, self._shm, self._output = display, manager, shm, output
        self._how, self._take = how, take
        self._shape, self._buffer, self._is_flipped = (0, 0, 0, 0), 0, False

    def ask(self) -> None:
        frame: list[int] = []
        with self._display.lock:  # the listener needs the id
            listener = partial(self._on_event, frame)
            frame.append(
                self._display.create(self._manager, 0, after=words(0, self._output), listener=listener)
            )

    def _on_event(self, frame: list[int], event: int, arguments: bytes) -> None:
        with self._display.lock:
            [own] = frame
        if event == _BUFFER:
            self._fit(*struct.unpack("=4I", arguments))
            self._display.send(own, self._how, words(self._buffer))
        elif event == _FLAGS:
            self._is_flipped = bool(struct.unpack("=I", arguments)[0] & 1)
        elif event == _READY:
            self._display.send(own, _DESTROY_FRAME)
            layout, width, height, stride = self._shape
            rows = np.frombuffer(self._memory, np.uint8).reshape(height, stride // 4, 4)[:, :width]
            self._take(np.asarray(cv2.cvtColor(rows[:: -1 if self._is_flipped else 1], _TO_RGB[layout])))
        elif event == _FAILED:  # as it does when the monitor changes its size
            self._display.send(own, _DESTROY_FRAME)
            time.sleep(_ARRIVAL_SECONDS)
            self.ask()

    def _fit(self, layout: int, width: int, height: int, stride: int) -> None:
        if (layout, width, height, stride) == self._shape:
            return
        if layout not in _TO_RGB:
            raise ScreenError("The monitor's pixels are not of 8 bits a colour. Turn its HDR off.")
        display = self._display
        with os.fdopen(os.memfd_create("frame"), "wb") as file:
            file.truncate(stride * height)
            self._memory = mmap.mmap(file.fileno(), stride * height)
            pool = display.create(self._shm, 0, after=words(stride * height), files=[file.fileno()])
        if self._buffer:
            display.send(self._buffer, 0)
        self._buffer = display.create(pool, 0, after=words(0, width, height, stride, layout))
        display.send(pool, 1)
        self._shape = layout, width, height, stride


def _output(display: Display, monitor: str) -> int:
    names = [""] * display.offers("wl_output")
    is_turned = [False] * len(names)

    def note(index: int, event: int, arguments: bytes) -> None:
        if event == _OUTPUT_NAME:
            names[index] = text_of(arguments)
        elif event == _GEOMETRY:
            is_turned[index] = any(arguments[-4:])

    outputs = [display.bind("wl_output", 4, index, partial(note, index)) for index in range(len(names))]
    display.round_trip()
    wanted = "1" if monitor in ("", "primary") else monitor.casefold()
    for index, name in enumerate(names):
        if wanted in (str(index + 1), name.casefold()):
            if is_turned[index]:
                raise ScreenError(f"Monitor {name} is rotated, which is not supported. Use another.")
            return outputs[index]
    raise InputError(f"There is no monitor {wanted!r}. Use one of: {', '.join(names) or 'none is on'}.")


def _now() -> int:
    return time.monotonic_ns() // 10**6
