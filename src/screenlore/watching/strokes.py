"""Detecting text from its strokes, without reading it."""

from __future__ import annotations

from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box, Size
from screenlore.core.images import Pixels
from screenlore.watching.diff import window
from screenlore.watching.history import History

Mask: TypeAlias = NDArray[np.bool_]

INK = 24  # the least step between neighbouring pixels that is a drawn edge
SHORTEST_WORD = 24  # pixels
LONGEST_FADE = 0.6  # seconds
_STROKES_IN_A_WORD = 6  # edges met on one row through two or three letters
_LONGEST_STROKE = 13
FLIGHT = 100  # pixels that a thing may move between two frames


def scale_of(size: Size) -> float:
    """A guess at how many pixels the screen draws for each point, to size pointers and spinners by."""
    return max(1.0, max(size) / 1400, size.height / 1000)


def steps(gray: Pixels) -> Pixels:
    """The horizontal gradient. It marks the strokes of letters, whatever their background."""
    return cast(Pixels, cv2.absdiff(gray[:, 1:], gray[:, :-1])) if gray.shape[1] > 1 else np.zeros_like(gray)


def new_strokes(look: Pixels, *others: Pixels) -> Mask:
    """The strokes of `look` that none of `others` has, in whatever colour and however faint."""
    own = steps(look)
    theirs = np.maximum.reduce([steps(other) for other in others]) if others else np.zeros_like(own)
    new = (own >= max(INK, int(own.max()) // 4)) & (theirs < own // 4)
    # The sides of a highlight or a panel are longer than any stroke of a letter.
    sides = cv2.morphologyEx(new.view(np.uint8), cv2.MORPH_OPEN, np.ones((_LONGEST_STROKE, 1)), borderValue=0)
    return cast(Mask, new & (sides == 0))


def is_lettering(strokes: Mask) -> bool:
    """Whether `strokes` form a word or more, which takes some rows that cross many strokes."""
    crossings = np.count_nonzero(strokes[:, 1:] & ~strokes[:, :-1], axis=1)
    # A spinner's spokes are as many, but its box is square.
    height, width = strokes.shape
    needed = _STROKES_IN_A_WORD * (1 if width >= 1.5 * min(height, 60) else 3)
    return bool(np.count_nonzero(crossings >= needed) >= 3)


def has_moved_from(look: Pixels, strokes: Mask, other: Pixels) -> bool:
    """Whether `other` draws these `strokes` of `look` too, in whatever strength, a little way off."""
    ys, xs = np.nonzero(strokes)
    x, y = int(xs[xs.size // 2]), int(ys[ys.size // 2])
    sample = Box(x - 80, y - 16, x + 80, y + 16).intersection(extent(strokes)) or extent(strokes)
    searched = sample.grown(FLIGHT)
    own, scene = (
        cv2.Sobel(one[window(box)], cv2.CV_32F, 1, 0) for one, box in ((look, sample), (other, searched))
    )
    _, similarity, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(scene, own, cv2.TM_CCORR_NORMED))
    return similarity >= 0.6 and (x, y) != (min(sample.x1, FLIGHT), min(sample.y1, FLIGHT))


def extent(mask: Mask) -> Box:
    return Box.from_xywh(*cv2.boundingRect(mask.view(np.uint8)))


def with_whole_lines(history: History, time: float, box: Box) -> Box:
    """`box`, widened to the ends of the lines of text that it cuts, and with the room that reading needs."""
    size = history.latest.size
    scale = scale_of(size)
    strip = history.gray(time, Box(0, box.y1 - 2, size.width, box.y2 + 2))
    inked = np.flatnonzero(steps(strip).max(axis=0) >= INK)
    word_gap, margin = max(18 * scale, min(box.height, 40 * scale)), 10 * scale
    left = -_run_end(-inked[inked < box.x1][::-1], -box.x1, word_gap)
    right = _run_end(inked[inked >= box.x2], box.x2, word_gap)
    rise = max(margin, min(box.height, 24 * scale))  # part of a letter may be all that changed
    return Box(*Box(left - margin, box.y1 - rise, right + margin, box.y2 + rise).on_grid(size))


def _run_end(positions: NDArray[np.intp], start: float, gap: float) -> float:
    """The last of the rising `positions` that is reached from `start` with no step longer than `gap`."""
    path = np.concatenate([[start], positions])
    breaks = np.flatnonzero(np.diff(path) > gap)
    return float(path[breaks[0] if breaks.size else -1])
