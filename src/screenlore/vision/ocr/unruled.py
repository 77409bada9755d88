"""The lines of text in a small window, once its rules and frames are painted out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import (
    above,
    as_pixels,
    runs,
    stretches,
)
from screenlore.vision.colours import middle_colour
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.ocr.lines import propose_lines
from screenlore.vision.ocr.marks import find_marks
from screenlore.vision.ocr.regions import TextRegion, distance_from, lift
from screenlore.vision.ocr.script_id import like_text
from screenlore.vision.ocr.split_numbers import has_figure, with_numbers_whole

SHORTEST_RULE, THICKEST_RULE = 31, 4


def _lines_in(pixels: Pixels) -> list[TextRegion]:
    paper = middle_colour(pixels)
    distance = distance_from(paper, pixels)
    inked = above(distance, 20)
    text_height = len(pixels) // 3
    frames = _frames(inked, text_height)
    inked -= inked & frames
    # A rule may start under the text and run on out of the window.
    widened = np.pad(inked, ((0, 0), (text_height, text_height)), "edge")
    flat = runs(widened, max(SHORTEST_RULE, 3 * text_height), 1)[:, text_height:-text_height]
    upright = runs(inked, 1, round(1.6 * text_height) + 2)
    letters = inked & (1 - (flat | upright))
    cleaned = pixels.copy()
    cleaned[frames > 0] = paper
    cleaned[(flat | upright) > _crossed(flat, letters) | _crossed(upright.T, letters.T).T] = paper
    # An upright border parts two cells, unless a letter runs right across it.
    crossed = _crossed(upright.T, (letters & above(distance, int(distance.max()) // 2)).T)
    walls = [(start, end) for start, end in stretches(upright.any(axis=0)) if not crossed[start:end].any()]
    ends = [0, *(x for wall in walls for x in wall), pixels.shape[1]]
    lines = []
    for start, end in zip(ends[::2], ends[1::2], strict=True):
        if end - start > text_height:
            cell = Picture(
                as_pixels(
                    cv2.copyMakeBorder(cleaned[:, start:end], 0, 0, 3, 3, cv2.BORDER_CONSTANT, value=paper)
                )
            )
            lines += [
                replace(region, box=region.box.shifted(start - 3, 0))
                for region in with_numbers_whole(cell, lift(cell, propose_lines(find_marks(cell))))
            ]
    # A short number is too little to tell from an icon by its looks.
    texts = like_text(lines)
    return [line for line in lines if line in texts or has_figure(line)]


def _frames(inked: Pixels, text_height: int) -> Pixels:
    """The outlines of boxes that fit so closely that their sides pass for an I or a parenthesis."""
    frames, filled = np.zeros_like(inked), np.zeros_like(inked)
    cv2.drawContours(filled, _contours(inked), -1, 1, cv2.FILLED)
    side = text_height // 3 | 1  # so that a tail which pokes out does not count
    for contour in _contours(runs(filled, side, side)):
        _, _, width, height = cv2.boundingRect(contour)
        is_large = 0.8 * text_height <= height <= width / 1.2
        if is_large and cv2.contourArea(contour) >= 0.97 * cv2.contourArea(cv2.convexHull(contour)):
            inside = cv2.drawContours(np.zeros_like(inked), [contour], 0, 1, cv2.FILLED)
            depths = cv2.distanceTransform(inside, cv2.DIST_L2, 3).round()
            # It is peeled from the outside, for as long as each ring is mostly ink.
            for ring in (depths == depth for depth in range(1, THICKEST_RULE + 2)):
                if inked[ring].sum() <= 0.6 * ring.sum():
                    break
                frames[ring] = 1
    return frames


def _contours(mask: Pixels) -> Sequence[cv2.typing.MatLike]:
    return cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def _crossed(rules: Pixels, letters: Pixels) -> Pixels:
    """The pixels of level rules that have a letter's stroke right above them and right below."""
    over, under = letters.copy(), letters.copy()
    for _ in range(THICKEST_RULE):
        over[1:] |= over[:-1] & rules[1:]
        under[:-1] |= under[1:] & rules[:-1]
    return over & under & rules


unruled_lines = PixelMemo(each(_lines_in), capacity=1024)
