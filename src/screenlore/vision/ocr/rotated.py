"""Text that is set at an angle: axis titles, column headers, side tabs and stamps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import above, as_pixels, components, grown
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.ocr.lines import propose_lines
from screenlore.vision.ocr.marks import find_marks
from screenlore.vision.ocr.regions import Rotation, TextRegion, distance_from, lift
from screenlore.vision.ocr.script_id import NOT_TEXT, like_text, script_chances

_Corners = NDArray[np.float32]
_REACHES = (9, 5, 3)  # half the gaps that are bridged: a space in large type, and in small
# In degrees. The recogniser reads a smaller slope as it is.
_LEAST_ANGLE = 4
_LEAST_LEAN = 0.12  # rise over run; the ascenders at one end of a level word give it less
_THINNEST, _THICKEST = 6, 140
_LOWEST_FRAME = 28
_MARGIN = 6


def rotated_lines(picture: Picture, regions: Sequence[TextRegion]) -> list[TextRegion]:
    """Lines that look like text once turned level, among the `regions` that are not level lines.

    A line may come more than once, whole and in parts. Reading decides between them.
    """
    turns = [_turned_level(picture, corners) for corners in _strips(picture, regions)]
    return [
        _placed(picture, line, matrix)
        for (_, matrix), lines in zip(turns, _LINES.map([pixels for pixels, _ in turns]), strict=True)
        for line in lines
    ]


def _leans(region: TextRegion) -> bool:
    """Whether the long axis of its ink slopes."""
    moments = cv2.moments(region.coverage)
    return abs(moments["mu11"]) > _LEAST_LEAN * moments["mu20"]


def _without_frame(picture: Picture, region: TextRegion) -> TextRegion:
    """The frame of a sloping line cuts across the corners of its box, and would make it seem level."""
    if not region.is_line or region.box.height < _LOWEST_FRAME:
        return region
    x1, y1, x2, y2 = region.box.grown(3).on_grid(picture.size)
    labels = components(
        above(distance_from(region.paper, picture.pixels[y1:y2, x1:x2]), region.contrast // 7)
    )[0]
    passing = np.setdiff1d(np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]), [0])
    left, top, right, bottom = map(int, region.box.shifted(-x1, -y1))
    own = as_pixels(region.coverage * ~np.isin(labels[top:bottom, left:right], passing))
    # Letters that touch the frame go with it, and then nothing is gained.
    return replace(region, coverage=own) if own.sum() > region.coverage.sum() / 2 else region


def _is_level_line(region: TextRegion) -> bool:
    # A short word on a slope, or a tall letter on its side, is nearly twice as wide as it is tall.
    if not region.is_line or region.box.width < 2 * region.box.height:
        return False
    # The ink of a level line reaches its middle row at both ends.
    third = region.coverage[len(region.coverage) * 2 // 5 : len(region.coverage) * 3 // 5 + 1]
    # So does that of a sloping line in a frame, which is taller than most text.
    may_be_framed = region.box.height >= _LOWEST_FRAME and region.box.width < 6 * region.box.height
    reached = cv2.countNonZero(above(third.max(axis=0), 60))
    if not may_be_framed and reached >= 0.62 * region.box.width and not _leans(region):
        return True
    _, (width, height), _ = cv2.minAreaRect(cv2.findNonZero(above(region.coverage, 40)))
    return bool((width + 1) * (height + 1) >= 0.8 * region.box.area)


def _strips(picture: Picture, regions: Sequence[TextRegion]) -> Iterator[_Corners]:
    """Long, well filled rectangles of loose ink that do not lie level."""
    loose = np.zeros(picture.pixels.shape[:2], np.uint8)
    for region in (_without_frame(picture, one) for one in regions):
        if not _is_level_line(region):
            x1, y1, x2, y2 = map(int, region.box)
            loose[y1:y2, x1:x2] |= above(region.coverage, 70)
    seen = set()
    # Grouping needs no detail, and at half the size it takes a quarter of the time.
    halved = grown(loose, 2, 2)[1::2, 1::2].copy()
    for reach in _REACHES if halved.size else ():
        for outline in cv2.findContours(
            grown(halved, reach, reach), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )[0]:
            x, y, width, height = cv2.boundingRect(whole := 2 * outline)
            if height - 2 * reach < 12 or max(width, height) - 2 * reach < 16:
                continue
            window = loose[y : y + height, x : x + width]
            inside = np.zeros_like(window)
            cv2.drawContours(inside, [whole], 0, (1,), cv2.FILLED, offset=(-x, -y))
            points = np.add(cv2.findNonZero(inside & window), (x, y), dtype=np.int32)
            if (key := (cv2.boundingRect(points), len(points))) not in seen:
                seen.add(key)
                yield from _as_strip(points)


def _as_strip(points: NDArray[np.int32]) -> Iterator[_Corners]:
    """Its top left, top right and bottom left corners, for text that runs rightwards or straight up."""
    centre, (length, thickness), angle = cv2.minAreaRect(points)
    if length < thickness:
        length, thickness, angle = thickness, length, angle + 90
    angle = (angle + 90) % 180 - 90
    if abs(angle) > 90 - _LEAST_ANGLE:  # tall letters at one end tilt the tightest rectangle
        x, y, thickness, length = cv2.boundingRect(points)
        centre, angle = (x + (thickness - 1) / 2, y + (length - 1) / 2), -90
    is_strip = _THINNEST <= thickness <= _THICKEST and length >= 1.7 * thickness
    if is_strip and abs(angle) >= _LEAST_ANGLE and len(points) >= 0.08 * length * thickness:
        along = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        across = np.array([-along[1], along[0]])
        length, thickness = round(length) + 2 * _MARGIN - 1, round(thickness) + 2 * _MARGIN - 1
        corner = np.array(centre) - along * length / 2 - across * thickness / 2
        yield np.array([corner, corner + along * length, corner + across * thickness], np.float32)


def _turned_level(picture: Picture, corners: _Corners) -> tuple[Pixels, NDArray[np.float64]]:
    """The strip's pixels, and the matrix that takes a place among them to its place in the picture."""
    sides = (corners[1:] - corners[0]).astype(np.float64)
    lengths = np.hypot(*sides.T).round()
    matrix = np.column_stack([*(sides / lengths[:, None]), corners[0]])
    size = int(lengths[0]) + 1, int(lengths[1]) + 1
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    level = cv2.warpAffine(picture.pixels, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return as_pixels(level), matrix


def _lines_in(pixels: Pixels) -> list[TextRegion]:
    """The lines in a strip, without any frame or icon. A strip that does not look like text has none."""
    strip = Picture(pixels)
    inside = (_MARGIN - 1, _MARGIN - 1, strip.size.width - _MARGIN + 2, strip.size.height - _MARGIN + 2)
    whole = lift(strip, [inside], is_text=False)
    if not whole or script_chances.map([whole[0].coverage])[0][NOT_TEXT] > 0.97:
        return []
    return like_text(lift(strip, propose_lines(find_marks(strip))))


_LINES = PixelMemo(each(_lines_in), capacity=1024)


def _placed(picture: Picture, line: TextRegion, matrix: NDArray[np.float64]) -> TextRegion:
    rotation = Rotation(line, matrix)
    x1, y1, x2, y2 = rotation.place(line.box).on_grid(picture.size)
    back = matrix.copy()
    back[:, 2] += matrix[:, :2] @ line.box[:2] - np.array([x1, y1])
    coverage = as_pixels(cv2.warpAffine(line.coverage, back, (x2 - x1, y2 - y1)))
    return TextRegion(Box(x1, y1, x2, y2), coverage, line.colour, line.paper, rotation=rotation)
