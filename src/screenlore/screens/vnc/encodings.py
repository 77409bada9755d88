"""The pixels of a rectangle, from each encoding that we accept. All are decoded by compiled code."""

from __future__ import annotations

import io
import zlib

import numpy as np
from PIL import Image, UnidentifiedImageError

from screenlore.core.images import Pixels
from screenlore.screens.vnc.wire import Wire

RAW, COPY, ZLIB, TIGHT = 0, 1, 6, 7
_FILL, _JPEG, _HAS_FILTER = 8, 9, 4  # in the upper half of Tight's first byte
_PALETTE, _GRADIENT = 1, 2
_FEWEST_COMPRESSED = 12  # bytes


class Decoder:
    """A pixel comes as red, green, blue and a spare byte. Tight leaves out the spare one."""

    def __init__(self, wire: Wire) -> None:
        self.has_lost = False
        self._wire = wire
        self._streams = [zlib.decompressobj() for _ in range(5)]  # Tight's four, and then Zlib's

    def decode(self, encoding: int, width: int, height: int) -> Pixels:
        try:
            if encoding == TIGHT:
                return self._tight(width, height)
            if encoding not in (RAW, ZLIB):
                raise self._wire.garbled(f"it uses encoding {encoding}, which was not offered")
            size = width * height * 4
            data = self._wire.take(size) if encoding == RAW else self._inflated(4, self._wire.sized(), size)
            return _array(data, height, width, 4)[:, :, :3]
        except (zlib.error, ValueError, IndexError, UnidentifiedImageError) as error:
            raise self._wire.garbled(f"a picture is damaged ({error})") from error

    def _tight(self, width: int, height: int) -> Pixels:
        wire = self._wire
        kind, resets = divmod(wire.take(1)[0], 16)
        for stream in (stream for stream in range(4) if resets >> stream & 1):
            self._streams[stream] = zlib.decompressobj()
        if kind == _FILL:
            return np.broadcast_to(_array(wire.take(3), 3), (height, width, 3))
        if kind == _JPEG:
            self.has_lost, picture = True, Image.open(io.BytesIO(self._piece()), formats=["JPEG"])
            if picture.size != (width, height):
                raise ValueError("its size is wrong")
            return np.asarray(picture.convert("RGB"))
        stream, prediction = kind & 3, wire.take(1)[0] if kind & _HAS_FILTER else 0
        if prediction == _PALETTE:
            palette = _array(wire.take(3 * (wire.take(1)[0] + 1)), -1, 3)
            row = -(-width // 8) if len(palette) == 2 else width
            indices = _array(self._data(stream, row * height), height, row)
            return palette.take(
                np.unpackbits(indices, axis=1)[:, :width] if len(palette) == 2 else indices, 0
            )
        pixels = _array(self._data(stream, width * height * 3), height, width, 3)
        return _without_gradient(pixels) if prediction == _GRADIENT else pixels

    def _data(self, stream: int, size: int) -> bytes:
        if size < _FEWEST_COMPRESSED:
            return self._wire.take(size)
        return self._inflated(stream, self._piece(), size)

    def _inflated(self, stream: int, data: bytes, size: int) -> bytes:
        return self._streams[stream].decompress(data, size + 1)

    def _piece(self) -> bytes:
        """Its length is in up to three bytes. The top bit of the first two says that more follow."""
        length = 0
        for shift in (0, 7):
            byte = self._wire.take(1)[0]
            length |= (byte & 0x7F) << shift
            if byte < 0x80:
                return self._wire.take(length)
        return self._wire.take(length | self._wire.take(1)[0] << 14)


def _array(data: bytes, *shape: int) -> Pixels:
    return np.frombuffer(data, np.uint8).reshape(shape)


def _without_gradient(residues: Pixels) -> Pixels:
    """Each pixel was predicted from those left of and above it, so a whole diagonal is undone at a time."""
    height, width, _ = residues.shape
    known = np.zeros((height + 1, width + 1, 3), np.int16)
    for diagonal in range(height + width - 1):
        ys = np.arange(max(diagonal - width + 1, 0), min(diagonal + 1, height))
        xs = diagonal - ys
        predicted = (known[ys + 1, xs] + known[ys, xs + 1] - known[ys, xs]).clip(0, 255)
        known[ys + 1, xs + 1] = (predicted + residues[ys, xs]) & 0xFF
    return known[1:, 1:].astype(np.uint8)
