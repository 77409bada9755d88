"""Marks that could be icons: small, squarish, and clear of what is around them.

Lines of text will not do for this. They join a tight toolbar's icons, and take outlines for borders.
"""

from __future__ import annotations

import cv2
import numpy as np

from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import Rect, above, as_pixels, outlines, runs
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.photos import erase_photos
from screenlore.vision.ocr.regions import TextRegion, lift

_FAINTEST = 14
_MOST_GLYPHS = 3000  # on a screen; a longer page may have one for each row of pixels


def glyphs_of(picture: Picture, text_height: float) -> list[TextRegion]:
    """An icon's strokes may lie as far apart as two icons do, so guesses may nest."""
    scale = min(max(text_height / 14, 1), 3)
    largest = 66 * scale
    mask = _marks(picture, round(largest))
    rects: dict[Rect, None] = {}
    for across, down in ((1, 1), (2, 3), (3, 5), (5, 6), (7, 7)):
        reach = np.ones((round(down * scale), round(across * scale)), np.uint8)
        found = outlines(as_pixels(cv2.dilate(mask, reach, anchor=(0, 0))))[0]
        found[:, :2] += np.where(found[:, :2] > 0, np.array(reach.shape[::-1], np.int32) - 1, 0)
        widths, heights = (found[:, 2:] - found[:, :2]).T
        longer, shorter = np.maximum(widths, heights), np.minimum(widths, heights)
        is_slim = longer <= 26 * scale  # a minus, three dots or a chevron
        fits = (
            (longer >= 7 * scale)
            & (longer <= largest)
            & (shorter >= 2)
            & (is_slim | (longer <= 1.7 * shorter))
        )
        rects.update(dict.fromkeys(map(tuple, found[fits].tolist())))
    clear = [rect for rect in rects if _is_clear(rect, mask)][: max(_MOST_GLYPHS, picture.size.height)]
    return list({region.box: region for region in lift(picture, clear, is_text=False)}.values())


def _marks(picture: Picture, longest: int) -> Pixels:
    """Edges, less long borders and photographs."""
    across, down = edges_of(picture)
    strength = edges_of(picture).strength()
    # Compression rings around strong edges.
    floor = cv2.max(
        cv2.convertScaleAbs(cv2.dilate(strength, np.ones((7, 7), np.uint8)), alpha=0.13), _FAINTEST
    )
    mask = as_pixels(np.greater(strength, floor).view(np.uint8))
    mask &= 1 - (runs(above(down, 6), longest, 1) | runs(above(across, 6), 1, longest))
    erase_photos(mask, picture)
    return mask


def _is_clear(rect: Rect, mask: Pixels) -> bool:
    """A letter has neighbours hard by."""
    x1, y1, x2, y2 = rect
    margin = max(2, round(0.1 * max(x2 - x1, y2 - y1)))
    around = mask[max(y1 - margin, 0) : y2 + margin, max(x1 - margin, 0) : x2 + margin]
    return cv2.countNonZero(around) - cv2.countNonZero(mask[y1:y2, x1:x2]) <= 0.5 * (y2 - y1)
