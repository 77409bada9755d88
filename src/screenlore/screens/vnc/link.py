"""One connection to a VNC server: its updates in, and our input out."""

from __future__ import annotations

from contextlib import ExitStack

import numpy as np

from screenlore.core.actions import Button
from screenlore.core.geometry import Size
from screenlore.core.images import Pixels
from screenlore.core.limits import MAX_IMAGE_PIXELS
from screenlore.screens.base import NotListening
from screenlore.screens.desktop.system import Spot
from screenlore.screens.keysyms import keysym
from screenlore.screens.streamed import Update
from screenlore.screens.vnc import Address
from screenlore.screens.vnc.encodings import COPY, RAW, TIGHT, ZLIB, Decoder
from screenlore.screens.vnc.wire import Wire, log_in

_SET_FORMAT, _SET_ENCODINGS, _REQUEST, _KEY, _POINTER = 0, 2, 3, 4, 5
_UPDATE, _COLOUR_MAP, _BELL, _CLIPBOARD = 0, 1, 2, 3
# Offered as encodings. A client that takes the pointer's picture gets frames without it.
_LOWEST_QUALITY, _NEW_SIZE, _LAST, _POINTER_PICTURE, _FAST_COMPRESSION = -32, -223, -224, -239, -255
_APPLES_VERSION = (3, 889)
_BUTTONS = {"left": 1, "middle": 2, "right": 4}
_WHEEL = {(0, -1): 8, (0, 1): 16, (-1, 0): 32, (1, 0): 64}


class VncLink:
    def __init__(self, address: Address) -> None:
        self.name = f"The VNC server at {address.host}:{address.port}"
        self._spot, self._buttons, self._has_typed = (0, 0), 0, False
        with ExitStack() as on_failure:
            try:
                self._wire = wire = Wire(address, self.name)
                on_failure.callback(wire.close)
                self.is_mac = log_in(wire, address.password) == _APPLES_VERSION
                self._set_up(address.quality)
            except OSError as error:
                raise NotListening(f"{self.name} does not answer ({error}). Start it.") from error
            on_failure.pop_all()
        self._decoder = Decoder(wire)

    def wait(self, timeout: float) -> bool:
        return self._wire.wait(timeout)

    def read(self) -> Update | None:
        wire = self._wire
        if (kind := wire.take(1)[0]) == _UPDATE:
            return self._read_update()
        if kind == _COLOUR_MAP:
            wire.take(6 * wire.unpack("3xH")[0])
        elif kind == _CLIPBOARD:
            wire.take(*wire.unpack("3xI"))
        elif kind != _BELL:
            raise wire.garbled(f"it sent a message of type {kind}")
        return None

    def refresh(self) -> None:
        """The corner pixel is asked for outright. All that has changed comes with it."""
        self._wire.send("B?4H", _REQUEST, False, 0, 0, 1, 1)

    def move(self, spot: Spot, size: Size) -> None:
        self._spot = spot
        self._point(0)

    def button(self, button: Button, down: bool) -> None:
        self._buttons = self._buttons & ~_BUTTONS[button] | _BUTTONS[button] * down
        self._point(0)

    def wheel(self, right: int, down: int) -> None:
        self._point(_WHEEL[right, down])
        self._point(0)

    def key(self, key: str, down: bool) -> None:
        # X11 changes its layout at the first key from a keyboard, which drops a symbol that was added for it.
        first = [] if self._has_typed or key.isascii() else [("Shift", True), ("Shift", False)]
        self._has_typed = True
        for each, is_down in (*first, (key, down)):
            self._wire.send("B?2xI", _KEY, is_down, keysym(each))

    def close(self) -> None:
        self._wire.close()

    def _set_up(self, quality: int | None) -> None:
        wire = self._wire
        wire.send("?", True)  # other viewers may stay
        width, height = wire.unpack("2H16x")
        wire.sized()  # the desktop's name
        wire.send("B3x4B3H3B3x", _SET_FORMAT, 32, 24, 0, 1, 255, 255, 255, 0, 8, 16)
        encodings = [TIGHT, ZLIB, COPY, RAW, _NEW_SIZE, _LAST, _POINTER_PICTURE, _FAST_COMPRESSION]
        encodings += [] if quality is None else [_LOWEST_QUALITY + quality]
        wire.send(f"BxH{len(encodings)}i", _SET_ENCODINGS, len(encodings), *encodings)
        self._resize(width, height)

    def _resize(self, width: int, height: int) -> None:
        if not 0 < width * height <= MAX_IMAGE_PIXELS:
            raise self._wire.garbled(f"its screen is {width}x{height}")
        self._pixels: Pixels = np.zeros((height, width, 3), np.uint8)
        self._unpainted = width * height
        self._request(only_changes=False)

    def _request(self, *, only_changes: bool) -> None:
        self._wire.send("B?4H", _REQUEST, only_changes, 0, 0, *self._pixels.shape[1::-1])

    def _read_update(self) -> Update | None:
        wire, is_fresh = self._wire, self._unpainted > 0
        self._request(only_changes=True)
        self._pixels = self._pixels.copy()  # the last update keeps its own
        for _ in range(*wire.unpack("xH")):
            x, y, width, height, encoding = wire.unpack("4Hi")
            if encoding == _LAST:
                break
            if encoding == _NEW_SIZE:
                self._resize(width, height)
            elif encoding == _POINTER_PICTURE:
                wire.take((4 * width + -(-width // 8)) * height)
            else:
                self._paint(self._part(x, y, width, height), encoding)
                self._unpainted -= width * height
                is_fresh |= x == y == 0
        return None if self._unpainted > 0 else Update(self._pixels, is_fresh, self._decoder.has_lost)

    def _paint(self, part: Pixels, encoding: int) -> None:
        height, width, _ = part.shape
        if encoding == COPY:
            x, y = self._wire.unpack("2H")
            part[:] = self._part(x, y, width, height)
        else:
            part[:] = self._decoder.decode(encoding, width, height)

    def _part(self, x: int, y: int, width: int, height: int) -> Pixels:
        if (part := self._pixels[y : y + height, x : x + width]).shape[:2] != (height, width):
            raise self._wire.garbled("it drew outside its screen")
        return part

    def _point(self, wheel: int) -> None:
        self._wire.send("2B2H", _POINTER, self._buttons | wheel, *self._spot)
