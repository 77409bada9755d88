"""Text with a line through it."""

from __future__ import annotations

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture

_MIDDLE = (0.3, 0.72)  # of the height; an underline and the bar of a 4 lie lower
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
