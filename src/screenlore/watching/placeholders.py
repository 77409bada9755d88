"""Placeholders that barely move, so that only their appearance or their words say that more is coming."""

from __future__ import annotations

import re

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.ocr.reader import read_regions, regions_of
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import INK, scale_of

_PALEST, _PALE = 5, 2.5 * INK
_LARGEST = 500_000  # square points
_MOST_ROWS = 12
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


def looks_unfinished(history: History, start: float, end: float, box: Box) -> bool:
    """Whether what appeared in `box` is pale bars, a row of dots, or a few words that end in a dot."""
    scale = scale_of(history.latest.size)
    if box.width < 20 or box.height < 4 or box.area > _LARGEST * scale**2:
        return False
    # A large box may have a border, or what came may start at its very edge.
    margins = (-8, 3) if min(box.width, box.height) > 100 else (3,)
    return any(
        _is_placeholder(history.gray(end, area), history.gray(just_before(start), area), scale)
        for area in map(box.grown, margins)
    )


def _is_placeholder(pixels: Pixels, before: Pixels, scale: float) -> bool:
    if pixels.shape != before.shape:
        return False
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    contrast = cv2.absdiff(pixels, np.full_like(pixels, np.median(rim)))
    # Ignore what was there before. Closing keeps a new stroke that happens to fall on an old one.
    is_new = cv2.morphologyEx(cv2.absdiff(pixels, before), cv2.MORPH_CLOSE, _NEAR) >= _PALEST
    contrast[~is_new] = 0
    rows = _runs(contrast.max(axis=1) >= _PALEST)
    if len(rows) > _MOST_ROWS:
        return False
    bars = 0
    for top, bottom in rows:
        strongest = int(contrast[top:bottom].max())
        drawn = contrast[top:bottom] >= strongest / 3
        x, y, width, height = cv2.boundingRect(drawn.view(np.uint8))
        drawn = drawn[y : y + height, x : x + width]
        if 4 <= height <= 28 * scale and (_is_dots(drawn) or _trails_off(drawn, alone=len(rows) == 1)):
            return True
        if strongest < _PALE and height >= 4 and width >= 60 * scale and drawn.mean() >= 0.6:
            bars += 2 if height <= 12 * scale and len(rows) <= 3 else 1  # a thin one is an empty progress bar
    return bars >= 2


def _runs(flags: NDArray[np.bool_]) -> list[list[int]]:
    """The start and end of each stretch that is true."""
    runs: list[list[int]] = (
        np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    )
    return runs


def _is_dots(drawn: NDArray[np.bool_]) -> bool:
    height, width = drawn.shape
    dots = [drawn[:, left:right] for left, right in _runs(np.any(drawn, axis=0))]
    are_round = all(
        dot.sum() >= 0.7 * dot.shape[1] * dot.any(axis=1).sum()
        and 2 * dot.shape[1] >= dot.any(axis=1).sum() >= 2
        for dot in dots
    )
    return 3 <= len(dots) <= 5 and width <= 9 * height and are_round


def _trails_off(drawn: NDArray[np.bool_], *, alone: bool) -> bool:
    height, width = drawn.shape
    is_short = height >= 8 and 2 * height <= width <= (16 if alone else 9) * height
    is_dot = np.count_nonzero(drawn[:, -2:].any(axis=1)) <= height / 4 + 0.5
    return is_short and bool(is_dot) and _ends_in_dots(drawn, 0.8 * height, 2)


def _ends_in_dots(drawn: NDArray[np.bool_], capital_height: float, width: float) -> bool:
    """Whether nothing in the last `width` pixels of a line rises as high as a letter does."""
    return not drawn[: max(round(0.6 * capital_height), 1), -max(round(width), 1) :].any()
