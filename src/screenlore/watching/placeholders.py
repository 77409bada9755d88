"""Placeholders that barely move, so that only their appearance or their words say that more is coming."""

from __future__ import annotations

import re
from collections.abc import Iterator

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.ocr.reader import read_regions, regions_of
from screenlore.watching.diff import window
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import INK, Mask, extent, scale_of

_PALEST, _PALE = 5, 2.5 * INK
_LARGEST = 500_000  # square points
_MOST_ROWS = 12
_TALLEST = 28  # points, for a line of text
_NEAR = np.ones((3, 3), np.uint8)
_AT_WORK = re.compile(
    r"\W*(?:(?:re|up|down)?loading|saving|searching|processing|sending|submitting|fetching|refreshing|updating"
    r"|deleting|(?:re)?connecting|working|preparing|(?:signing|logging) in|please wait"
    r"|lädt|laden|wird geladen|chargement|cargando|carregando|caricamento|加载中|正在加载)\b",
    re.IGNORECASE,
)
_MOST_WORDS = 5
_DOTS_WIDTH = 0.6  # of a capital's height: wider than a full stop, and narrower than three


def loading_texts(picture: Picture, region: Box | None = None) -> set[str]:
    """Texts such as "Loading…". Without its dots, "Processing" may be the status of an order."""
    # The dots are told by their shape, so that the rest of the screen need not be read.
    lines = [
        line
        for line in regions_of(picture)
        if line.is_line and (not region or region.overlaps(line.box))
        if _ends_in_dots(line.coverage >= 64, line.capital_height, _DOTS_WIDTH * line.capital_height)
    ]
    texts = (text.span.text.strip(".·… ") for text in read_regions(lines))
    return {text for text in texts if _AT_WORK.match(text) and len(text.split()) <= _MOST_WORDS}


def is_skeleton(history: History, time: float, box: Box, *, drawn_at: float | None = None) -> bool:
    """Whether `box` holds pale, blank bars at `time`. With `drawn_at`, they must have come since then."""
    scale, area = scale_of(history.latest.size), box.grown(4)
    if box.width < 60 * scale or box.height < 8:
        return False
    pixels = history.gray(time, area)
    is_new = np.ones_like(pixels, np.bool_) if drawn_at is None else _newness(history, drawn_at, pixels, area)

    def is_part_filled(bar: Box) -> bool:
        """A meter or a slider has a strong colour where its pale part begins."""
        return bool(np.ptp(pixels[int(bar.center.y), max(int(bar.x1) - 2, 0) : int(bar.x1) + 3]) >= _PALE)

    heights = [bar.height for bar in _pale_bars(pixels, is_new, scale) if not is_part_filled(bar)]
    return len(heights) >= 2 and min(heights) <= _TALLEST * scale


def looks_unfinished(history: History, start: float, end: float, box: Box) -> bool:
    """Whether what appeared in `box` holds a progress bar, a row of dots, or words that end in a dot."""
    scale = scale_of(history.latest.size)
    if box.width < 20 or box.height < 4 or box.area > _LARGEST * scale**2:
        return False
    # A large box may have a border, or what came may start at its very edge.
    for area in map(box.grown, (-8, 3) if min(box.width, box.height) > 100 else (3,)):
        pixels = history.gray(end, area)
        rows = _rows(pixels, is_new := _newness(history, start, pixels, area))
        marks = (row for row in rows if 4 <= len(row) <= _TALLEST * scale and len(rows) <= _MOST_ROWS)
        if any(_is_dots(row) or _trails_off(row, alone=len(rows) == 1) for row in marks):
            return True
        if any(bar.height <= 12 * scale for bar in _pale_bars(pixels, is_new, scale)):
            return True
    return False


def _newness(history: History, start: float, pixels: Pixels, area: Box) -> Mask:
    """Which `pixels` came at `start` or later. Closing keeps a new stroke that falls on an old one."""
    before = history.gray(just_before(start), area)
    if before.shape != pixels.shape:
        return np.zeros_like(pixels, np.bool_)
    return cv2.morphologyEx(cv2.absdiff(pixels, before), cv2.MORPH_CLOSE, _NEAR) >= _PALEST


def _pale_bars(pixels: Pixels, is_new: Mask, scale: float) -> Iterator[Box]:
    """The new, blank strips that are a little lighter or darker than what is just above and below them."""
    edges = (cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _NEAR) >= _PALEST).view(np.uint8)
    # A shimmer's highlight may match the ground, and leave a gap in the bar's outline.
    outlines = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, round(48 * scale))))
    stats = cv2.connectedComponentsWithStats(1 - outlines, connectivity=4)[2][1:]
    for x, y, width, height, area in stats[stats[:, 2] >= 58 * scale].tolist():
        if area < 0.9 * width * height or y < 3 or y + height + 3 > len(pixels):
            continue
        rows, columns = [y - 3, y + height // 2, y + height + 2], np.s_[x : x + width]
        above, inside, below = np.median(pixels[rows, columns], axis=1)
        is_pale = _PALEST <= abs(inside - above) < _PALE and abs(above - below) < _PALEST
        if is_pale and height >= 2 and is_new[rows, columns].any(axis=0).mean() >= 0.5:
            yield Box.from_xywh(x, y, width, height).grown(1)


def _rows(pixels: Pixels, is_new: Mask) -> list[Mask]:
    """The new ink, cut into rows."""
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    contrast = cv2.absdiff(pixels, np.full_like(pixels, np.median(rim)))
    contrast[~is_new] = 0
    rows = (contrast[top:bottom] for top, bottom in _runs(contrast.max(axis=1) >= _PALEST))
    return [drawn[window(extent(drawn))] for row in rows for drawn in [row >= row.max() / 3]]


def _runs(flags: Mask) -> list[list[int]]:
    """The start and end of each stretch that is true."""
    runs: list[list[int]] = (
        np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    )
    return runs


def _is_dots(drawn: Mask) -> bool:
    height, width = drawn.shape
    dots = [drawn[:, left:right] for left, right in _runs(np.any(drawn, axis=0))]
    are_round = all(
        dot.sum() >= 0.7 * dot.shape[1] * dot.any(axis=1).sum()
        and 2 * dot.shape[1] >= dot.any(axis=1).sum() >= 2
        for dot in dots
    )
    return 3 <= len(dots) <= 5 and width <= 9 * height and are_round


def _trails_off(drawn: Mask, *, alone: bool) -> bool:
    height, width = drawn.shape
    is_short = height >= 8 and 2 * height <= width <= (16 if alone else 9) * height
    is_dot = np.count_nonzero(drawn[:, -2:].any(axis=1)) <= height / 4 + 0.5
    return is_short and bool(is_dot) and _ends_in_dots(drawn, 0.8 * height, 2)


def _ends_in_dots(drawn: Mask, capital_height: float, width: float) -> bool:
    """Whether nothing in the last `width` pixels of a line rises as high as a letter does."""
    return not drawn[: max(round(0.6 * capital_height), 1), -max(round(width), 1) :].any()
