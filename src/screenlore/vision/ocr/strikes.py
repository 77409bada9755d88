"""Text with a line through it."""

from __future__ import annotations

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.vision.edges import edges_of

_MIDDLE = (0.3, 0.72)  # of the height; an underline and the bar of a 4 lie lower
_FAINTEST_LINE = 45  # a paler one leaves the letters as they were
_HALF_LINE = 0.4  # a line that falls between two rows of pixels gives each half of its ink


def is_struck(picture: Picture, text: Box) -> bool:
    """Whether an unbroken line runs through the middle. Letters alone leave gaps in every row."""
    x1, y1, x2, y2 = text.on_grid(picture.size)
    if x2 - x1 < 1.3 * (y2 - y1) or y2 - y1 < 7:
        return False
    pixels = picture.pixels[max(y1 - 1, 0) : y2 + 1, x1 + 1 : x2 - 1].astype(np.int16)
    ink = np.abs(pixels - np.median(pixels[0], axis=0).astype(np.int16)).max(axis=2)
    top, bottom = (round(share * len(ink)) for share in _MIDDLE)
    faintest = ink.min(axis=1)
    is_line = faintest > _HALF_LINE * ink.max()
    # On a gradient or a picture, many rows differ from the first all the way along.
    return bool(is_line[top:bottom].any() and is_line.mean() <= 0.25)


def is_crossed(picture: Picture, text: Box) -> bool:
    """Whether an upright line runs through it, and on further than a caret does."""
    x1, y1, x2, y2 = (
        text.grown(0.75 * text.height)._replace(x1=text.x1 + 2, x2=text.x2 - 1).on_grid(picture.size)
    )
    return x2 > x1 and bool(
        (edges_of(picture).across[y1:y2, x1:x2] > _FAINTEST_LINE).mean(axis=0).max() > 0.85
    )
