"""What a part of a frame looks like: how much is drawn there, whether it is text, whether it is new."""

from __future__ import annotations

from typing import cast

import cv2
import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Size
from screenlore.core.images import Pixels
from screenlore.events.gate import window

INK = 24  # the least step between neighbouring pixels that is a drawn edge
_STROKES_IN_A_WORD = 8  # edges met on one row through about three letters
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def scale_of(size: Size) -> float:
    """A guess at how many pixels the screen draws for each point, to size pointers and spinners by."""
    return max(1.0, max(size) / 1400, size.height / 1000)


def gray(frame: Frame, box: Box) -> Pixels:
    part = frame.planes[0][window(box)]
    return cast(Pixels, cv2.cvtColor(part, cv2.COLOR_RGB2GRAY)) if part.ndim == 3 and part.size else part


def edges(pixels: Pixels) -> Pixels:
    """The contrast around each pixel."""
    return cast(Pixels, cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _NEIGHBOURS))


def is_blank(frame: Frame, box: Box) -> bool:
    lowest, highest, _, _ = cv2.minMaxLoc(gray(frame, box))
    return highest - lowest < (10 if frame.lossy else 4)


def is_text(frame: Frame, box: Box) -> bool:
    """Whether `box` holds a word or more: a row of many strokes, mostly on a plain ground."""
    if box.width < 18 or box.height < 6:
        return False
    pixels = gray(frame, box)
    steps = cv2.absdiff(pixels[:, 1:], pixels[:, :-1])
    strong = steps >= max(INK, int(steps.max()) // 4)
    strokes = np.count_nonzero(strong[:, 1:] & ~strong[:, :-1], axis=1)
    # A spinner's spokes are as many, but its box is square and small.
    needed = _STROKES_IN_A_WORD * (1 if box.width >= 1.7 * box.height else 2)
    return np.count_nonzero(strokes >= needed) >= 3 and np.count_nonzero(steps <= 4) >= 0.3 * steps.size


def clarity(frame: Frame, before: Frame, box: Box) -> float:
    """How strongly things are drawn in `box` that were not there before."""
    now, then = gray(frame, box), gray(before, box)
    return float(cv2.norm(cv2.subtract(edges(now), edges(then)), cv2.NORM_L2SQR)) + float(
        cv2.norm(now, then, cv2.NORM_L1)
    )


def shows_the_same(look: Frame, other: Frame, box: Box) -> bool:
    """Whether all that `look` draws in `box` is also drawn in `other`, in whatever colour."""
    return _missing_edges(gray(look, box), gray(other, box)) < (8 if look.lossy else 4)


def shows_it_moved(look: Frame, box: Box, other: Frame, around: Box) -> bool:
    """Whether `other` draws, somewhere else in `around`, what `look` draws in `box`."""
    searched = Box(*Box.around([box, around]).on_grid(other.size))
    wanted, scene = gray(look, box), gray(other, searched)
    _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(scene, wanted, cv2.TM_CCOEFF_NORMED))
    if score < 0.6 or (searched.x1 + x, searched.y1 + y) == (box.x1, box.y1):
        return False
    found = scene[y : y + wanted.shape[0], x : x + wanted.shape[1]]
    # Things in flight are drawn between pixels, so an edge may be one pixel off.
    return _missing_edges(wanted, found, slack=1) < (8 if look.lossy else 4)


def is_between(look: Frame, first: Frame, last: Frame, box: Box) -> bool:
    """Whether `look` is a cross-fade from `first` to `last`."""
    middle, one, other = (gray(frame, box) for frame in (look, first, last))
    above = cv2.subtract(middle, cv2.max(one, other))
    below = cv2.subtract(cv2.min(one, other), middle)
    return np.count_nonzero(cv2.max(above, below) >= (2 * INK if look.lossy else INK)) < 3


def _missing_edges(pixels: Pixels, other: Pixels, slack: int = 0) -> int:
    missing = 0
    for here, there in ((pixels, other), (pixels.T, other.T)):
        own = np.abs(np.diff(here.astype(np.int16)))
        if own.size:
            theirs = np.abs(np.diff(there.astype(np.int16)))
            if slack:
                theirs = cv2.dilate(theirs, np.ones((1, 1 + 2 * slack), np.uint8))
            missing += np.count_nonzero((own >= max(INK, int(own.max()) // 3)) & (theirs * 4 < own))
    return int(missing)


def with_whole_lines(frame: Frame, box: Box) -> Box:
    """`box` with a margin, and widened to the ends of the lines of text that it cuts."""
    size = frame.size
    scale = scale_of(size)
    margin = round(10 * scale)
    band = Box(*Box(0, box.y1 - 2, size.width, box.y2 + 2).on_grid(size))
    pixels = gray(frame, band)
    left, right = box.x1, box.x2
    if size.width > 1:
        inked = np.flatnonzero(cv2.absdiff(pixels[:, 1:], pixels[:, :-1]).max(axis=0) >= INK)
        word_gap = max(18 * scale, min(box.height, 40 * scale))
        left = -_run_end(-inked[inked < box.x1][::-1], -box.x1, word_gap)
        right = _run_end(inked[inked >= box.x2], box.x2, word_gap)
    # Part of a letter may be all that changed.
    rise = max(margin, round(min(box.height, 24 * scale)))
    return Box(*Box(left - margin, box.y1 - rise, right + margin, box.y2 + rise).on_grid(size))


def _run_end(positions: np.ndarray[tuple[int, ...], np.dtype[np.intp]], start: float, gap: float) -> float:
    """The last of the rising `positions` that is reached from `start` with no step longer than `gap`."""
    path = np.concatenate([[start], positions])
    breaks = np.flatnonzero(np.diff(path) > gap)
    return float(path[breaks[0] if breaks.size else -1])
