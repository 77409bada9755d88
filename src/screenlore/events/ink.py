"""What a part of a frame looks like: how much is drawn there, whether it is text, whether it is new."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Size
from screenlore.core.images import Pixels
from screenlore.events.cells import window

INK = 24  # the least step between neighbouring pixels that is a drawn edge
_STROKES_IN_A_WORD = 8  # edges met on one row through about three letters
_LONGEST_STROKE = 13
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def scale_of(size: Size) -> float:
    """A guess at how many pixels the screen draws for each point, to size pointers and spinners by."""
    return max(1.0, max(size) / 1400, size.height / 1000)


def gray(frame: Frame, box: Box, row_step: int = 1) -> Pixels:
    part = frame.planes[0][window(box)][::row_step]
    return cast(Pixels, cv2.cvtColor(part, cv2.COLOR_RGB2GRAY)) if part.ndim == 3 and part.size else part


def edges(pixels: Pixels) -> Pixels:
    """The contrast around each pixel."""
    return cast(Pixels, cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _NEIGHBOURS))


def slopes(frame: Frame, box: Box) -> NDArray[np.float32]:
    """The steps from left to right, which are the strokes of letters and owe nothing to their ground."""
    return cast(NDArray[np.float32], cv2.Sobel(gray(frame, box), cv2.CV_32F, 1, 0))


def is_blank(frame: Frame, box: Box) -> bool:
    lowest, highest, _, _ = cv2.minMaxLoc(gray(frame, box))
    return highest - lowest < (10 if frame.lossy else 4)


def is_repainted(old: Frame, new: Frame, box: Box) -> bool:
    """Whether nearly all of `box` changed, and not only its letters."""
    difference = cv2.absdiff(gray(old, box), gray(new, box))
    return bool(np.count_nonzero(difference >= 6) >= 0.75 * difference.size)


def _strokes(pixels: Pixels) -> tuple[NDArray[np.intp], Pixels]:
    """How many edges each row crosses, and the steps from pixel to pixel."""
    steps = cast(Pixels, cv2.absdiff(pixels[:, 1:], pixels[:, :-1]))
    strong = steps >= max(INK, int(steps.max()) // 4)
    return np.count_nonzero(strong[:, 1:] & ~strong[:, :-1], axis=1), steps


def most_strokes(frame: Frame, box: Box) -> int:
    return int(_strokes(gray(frame, box))[0].max()) if box.width >= 3 else 0


def is_text(frame: Frame, box: Box) -> bool:
    """Whether `box` holds a word or more: a row of many strokes, mostly on a plain ground."""
    if box.width < 18 or box.height < 6:
        return False
    skipped = 1 + int(box.height // 300)
    strokes, steps = _strokes(gray(frame, box, skipped))
    # A spinner's spokes are as many, but its box is square and small.
    needed = _STROKES_IN_A_WORD * (1 if box.width >= 1.7 * box.height else 2)
    return bool(
        np.count_nonzero(strokes >= needed) >= 3 and np.count_nonzero(steps <= 6) >= 0.25 * steps.size
    )


def clarity(frame: Frame, before: Frame, box: Box) -> float:
    """How strongly things are drawn in `box` that were not there before."""
    now, then = gray(frame, box), gray(before, box)
    return float(cv2.norm(cv2.subtract(edges(now), edges(then)), cv2.NORM_L2SQR)) + float(
        cv2.norm(now, then, cv2.NORM_L1)
    )


def shows_the_same(look: Frame, other: Frame, box: Box, *but_for: Box | None) -> bool:
    """Whether all the lettering that `look` has in `box` is also in `other`, in whatever colour."""
    pixels, others = gray(look, box), gray(other, box)
    for part in but_for:
        if part and part.overlaps(box):
            pixels, hidden = pixels.copy(), window(part.grown(3).shifted(-box.x1, -box.y1))
            pixels[hidden] = others[hidden]
    return _missing_edges(pixels, others) < (8 if look.lossy else 4)


def shows_it_moved(look: Frame, box: Box, other: Frame, around: Box) -> bool:
    """Whether `other` draws, somewhere else in `around`, what `look` draws in `box`."""
    searched = Box(*Box.around([box, around]).on_grid(other.size))
    inside = box.grown(-min(4, box.height // 4))  # a panel's rim and corners show what is behind it
    wanted, scene = gray(look, inside), gray(other, searched)
    _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(scene, wanted, cv2.TM_CCOEFF_NORMED))
    if score < 0.6 or (searched.x1 + x, searched.y1 + y) == (inside.x1, inside.y1):
        return False
    found = scene[y : y + wanted.shape[0], x : x + wanted.shape[1]]
    # Things in flight are drawn between pixels, so an edge may be one pixel off.
    return _missing_edges(wanted, found, slack=1) < (16 if look.lossy else 4)


def is_on_its_way(look: Frame, box: Box, other: Frame) -> bool:
    """Whether `look` shows the text that `other` has near `box`, but fainter or not quite in its place."""
    searched = Box(*box.grown(24 * scale_of(look.size)).on_grid(look.size))
    own, scene = slopes(look, box), slopes(other, searched)
    _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(scene, own, cv2.TM_CCORR_NORMED))
    found = scene[y : y + own.shape[0], x : x + own.shape[1]]
    has_moved = (searched.x1 + x, searched.y1 + y) != (box.x1, box.y1)
    return likeness >= 0.5 and (has_moved or bool((own * found).sum() < 0.85 * (found * found).sum()))


def held_still(old: Frame, new: Frame, box: Box) -> bool:
    """Whether most of what `new` draws in `box` was just so in `old`."""
    if old is new:
        return True
    pixels = gray(new, box)
    contrast = edges(pixels)
    drawn = contrast >= INK
    moved = cv2.absdiff(pixels, gray(old, box)) >= np.maximum(contrast // 12, 7 if new.lossy else 3)
    return bool(np.count_nonzero(drawn & moved) <= 0.2 * np.count_nonzero(drawn))


def own_part(look: Frame, others: Sequence[Frame], box: Box) -> Box | None:
    """The part of `box` in which `look` differs from each of `others`."""
    pixels, part = gray(look, box), box
    for other in others:
        difference = cv2.absdiff(pixels, gray(other, box))
        x, y, width, height = cv2.boundingRect(
            (difference >= max(INK, int(difference.max()) // 4)).view(np.uint8)
        )
        if not (shared := part.intersection(Box.from_xywh(box.x1 + x, box.y1 + y, width, height))):
            return None
        part = shared
    return part


def is_fainter(look: Frame, other: Frame, before: Frame, box: Box) -> bool:
    """Whether `look` has moved clearly less far from `before` than `other` has."""
    then = gray(before, box)
    return cv2.norm(gray(look, box), then, cv2.NORM_L1) < 0.9 * cv2.norm(gray(other, box), then, cv2.NORM_L1)


def is_between(look: Frame, first: Frame, last: Frame, box: Box) -> bool:
    """Whether `look` is a cross-fade from `first` to `last`."""
    middle, one, other = (gray(frame, box) for frame in (look, first, last))
    above = cv2.subtract(middle, cv2.max(one, other))
    below = cv2.subtract(cv2.min(one, other), middle)
    return int(np.count_nonzero(cv2.max(above, below) >= (2 * INK if look.lossy else INK))) < 3


def _missing_edges(pixels: Pixels, other: Pixels, slack: int = 0) -> int:
    missing = 0
    for here, there in ((pixels, other), (pixels.T, other.T)):
        own = np.abs(np.diff(here.astype(np.int16)))
        if own.size:
            theirs = np.abs(np.diff(there.astype(np.int16)))
            if slack:
                theirs = cv2.dilate(theirs, np.ones((1, 1 + 2 * slack), np.uint8))
            new = ((own >= max(INK, int(own.max()) // 3)) & (theirs * 4 < own)).view(np.uint8)
            # The sides of a highlight or a panel are longer than any stroke of a letter.
            sides = cv2.morphologyEx(
                new, cv2.MORPH_OPEN, np.ones((_LONGEST_STROKE, 1), np.uint8), borderValue=0
            )
            missing += cv2.countNonZero(new) - cv2.countNonZero(sides)
    return missing


def line_through(frame: Frame, box: Box) -> Box:
    """`box`, widened to the ends of the lines of text that it cuts."""
    size = frame.size
    scale = scale_of(size)
    if size.width < 2:
        return box
    pixels = gray(frame, Box(*Box(0, box.y1 - 2, size.width, box.y2 + 2).on_grid(size)))
    inked = np.flatnonzero(cv2.absdiff(pixels[:, 1:], pixels[:, :-1]).max(axis=0) >= INK)
    word_gap = max(18 * scale, min(box.height, 40 * scale))
    left = -_run_end(-inked[inked < box.x1][::-1], -box.x1, word_gap)
    return Box(left, box.y1, _run_end(inked[inked >= box.x2], box.x2, word_gap), box.y2)


def with_whole_lines(frame: Frame, box: Box) -> Box:
    """`box` with all the room that reading it needs."""
    scale = scale_of(frame.size)
    line, margin = line_through(frame, box), round(10 * scale)
    rise = max(margin, round(min(box.height, 24 * scale)))  # part of a letter may be all that changed
    return Box(*Box(line.x1 - margin, box.y1 - rise, line.x2 + margin, box.y2 + rise).on_grid(frame.size))


def _run_end(positions: NDArray[np.intp], start: float, gap: float) -> float:
    """The last of the rising `positions` that is reached from `start` with no step longer than `gap`."""
    path = np.concatenate([[start], positions])
    breaks = np.flatnonzero(np.diff(path) > gap)
    return float(path[breaks[0] if breaks.size else -1])
