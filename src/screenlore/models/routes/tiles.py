"""Cutting a screen into overlapping tiles that each fit a model's pixel limit."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

from screenlore.core.geometry import Box, Point, Size

_OVERLAP = 160  # anything up to this size is whole in the tile that owns its centre
_THINNEST_BAND = 3 * _OVERLAP


@dataclass(frozen=True)
class Tile:
    """The `core`s of all tiles cover the screen with no overlap."""

    region: Box
    core: Box

    def owns(self, point: Point) -> bool:
        return self.core.x1 <= point.x < self.core.x2 and self.core.y1 <= point.y < self.core.y2


def tiles(size: Size, max_pixels: int, *, whole_lines: bool = False) -> list[Tile]:
    """With `whole_lines`, bands of the full width where they fit, so that no line of text is cut in two."""
    side = math.isqrt(max_pixels)
    if size.width <= side or (whole_lines and size.width * _THINNEST_BAND <= max_pixels):
        widest = size.width
    else:
        widest = max_pixels // min(size.height, side)
    columns = _spans(size.width, widest)
    rows = _spans(size.height, max_pixels // max(end - start for start, end, _, _ in columns))
    return [
        Tile(Box(x1, y1, x2, y2), Box(left, top, right, bottom))
        for y1, y2, top, bottom in rows
        for x1, x2, left, right in columns
    ]


def _spans(side: int, longest: int) -> list[tuple[int, int, float, float]]:
    """The fewest equal spans that cover `side`: each one's start and end, and those of its core."""
    overlap = min(_OVERLAP, longest // 3)
    count = 1 if side <= longest else math.ceil((side - overlap) / (longest - overlap))
    length = math.ceil((side + (count - 1) * overlap) / count)
    starts = [round(place * (side - length) / max(count - 1, 1)) for place in range(count)]
    borders = [0, *((start + length + following) / 2 for start, following in pairwise(starts)), side + 1]
    return [(start, start + length, *core) for start, core in zip(starts, pairwise(borders), strict=True)]
