"""Decoded frames, compared in the codec's own format and converted to RGB only on demand."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, cast

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame, Planes
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
_FULL_RANGE = 2
_RED_AND_BLUE_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}  # BT.709 and BT.2020, by FFmpeg's numbers
_BT601 = (0.299, 0.114)


class VideoFrame(Frame):
    """Upright, whatever the display matrix says."""

    lossy = True

    def __init__(self, decoded: av.VideoFrame, time: float, *, after_gap: bool = False) -> None:
        self.time, self.after_gap = time, after_gap
        self.keyframe = bool(decoded.key_frame)
        self._turn = round(decoded.rotation / 90) * 90 % 360
        self._original = decoded
        self._is_rgb = decoded.format.is_rgb or decoded.format.has_palette
        wanted = "bgra" if self._is_rgb else "yuv420p"  # a GIF is decoded to BGRA
        self._decoded = (
            decoded if decoded.format.name in (wanted, "yuvj420p") else decoded.reformat(format=wanted)
        )

    def replayed_at(self, time: float) -> VideoFrame:
        _ = self.planes  # computed once, and shared with the copy
        replay = copy.copy(self)
        replay.time, replay.replayed, replay.after_gap = time, True, False
        return replay

    def equals(self, other: VideoFrame) -> bool:
        """Bit for bit, as the decoder holds them."""
        pairs = zip(_stored(self._original), _stored(other._original), strict=True)
        return all(np.array_equal(one, another) for one, another in pairs)

    @cached_property
    def picture(self) -> Picture:
        return self.crop(self.size.box)

    @cached_property
    def planes(self) -> Planes:
        planes = [cast(Pixels, self._decoded.to_ndarray())] if self._is_rgb else _stored(self._decoded)
        if self._turn:
            return tuple(cast(Pixels, cv2.rotate(plane, _TURNS[self._turn])) for plane in planes)
        return tuple(planes)

    @property
    def to_rgb(self) -> Callable[[Planes, Box], Pixels]:
        return _from_bgra if self._is_rgb else partial(_from_yuv, self._colour_matrix())

    def crop(self, box: Box) -> Picture:
        return Picture(self.to_rgb(self.planes, Box(*box.on_grid(self.size))))

    def _colour_matrix(self) -> NDArray[np.float64]:
        decoded = self._decoded
        red, blue = _RED_AND_BLUE_WEIGHTS.get(decoded.colorspace, _BT601)
        green = 1 - red - blue
        from_blue, from_red = 2 * (1 - blue), 2 * (1 - red)
        matrix = np.array(
            [[1, 0, from_red], [1, -from_blue * blue / green, -from_red * red / green], [1, from_blue, 0]]
        )
        full = decoded.color_range == _FULL_RANGE or decoded.format.name == "yuvj420p"
        if not full:
            matrix *= [255 / 219, 255 / 224, 255 / 224]
        return np.column_stack([matrix, -matrix @ [0 if full else 16, 128, 128]])


def _from_bgra(planes: Planes, box: Box) -> Pixels:
    x1, y1, x2, y2 = map(int, box)
    return cast(Pixels, cv2.cvtColor(planes[0][y1:y2, x1:x2], cv2.COLOR_BGRA2RGB))


def _from_yuv(matrix: NDArray[np.float64], planes: Planes, box: Box) -> Pixels:
    x1, y1, x2, y2 = map(int, box)
    luma, *chroma = planes
    halves = (plane[y1 // 2 : (y2 + 1) // 2, x1 // 2 : (x2 + 1) // 2] for plane in chroma)
    own = slice(y1 % 2, y1 % 2 + y2 - y1), slice(x1 % 2, x1 % 2 + x2 - x1)
    blue, red = (cv2.resize(half, None, fx=2, fy=2)[own] for half in halves)
    return cast(Pixels, cv2.transform(cv2.merge([luma[y1:y2, x1:x2], blue, red]), matrix))


def _stored(decoded: av.VideoFrame) -> list[Pixels]:
    """The bytes of each plane of a planar frame, less the padding of its rows."""
    depth = (decoded.format.components[0].bits + 7) // 8
    return [
        np.frombuffer(plane, np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width * depth]
        for plane in cast(Any, decoded.planes)
    ]
