"""A mark lifted off its background, so that dark themes and greyed text read as black on white does."""

from __future__ import annotations

from dataclasses import dataclass, field

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.colours import Colour, difference, middle_colour
from screenlore.vision.edges import as_pixels
from screenlore.vision.lines import Rect


@dataclass(frozen=True, eq=False)
class Ink:
    """`coverage` is 0 on paper and 255 where the ink is strongest, and fills `box`."""

    box: Box
    coverage: Pixels = field(repr=False)
    colour: Colour
    paper: Colour

    @property
    def contrast(self) -> int:
        return difference(self.colour, self.paper)


def lift(picture: Picture, rect: Rect) -> Ink | None:
    """The ink whose edges fill `rect`, if there is any."""
    x1, y1, x2, y2 = rect
    x1, y1 = max(x1 - 1, 0), max(y1 - 1, 0)
    crop = picture.pixels[y1:y2, x1:x2]
    rim = np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])
    paper = middle_colour(rim)
    distance = as_pixels(cv2.cvtColor(cv2.absdiff(crop, (*paper, 0)), cv2.COLOR_RGB2GRAY))
    _, strongest, _, (x, y) = cv2.minMaxLoc(distance)
    if strongest < 10:
        return None
    coverage = as_pixels(cv2.convertScaleAbs(distance, alpha=255 / strongest))
    left, top, width, height = cv2.boundingRect(cv2.threshold(coverage, 40, 1, cv2.THRESH_BINARY)[1])
    ink_red, ink_green, ink_blue = crop[y, x].tolist()
    return Ink(
        Box.from_xywh(x1 + left, y1 + top, width, height),
        coverage[top : top + height, left : left + width],
        (ink_red, ink_green, ink_blue),
        paper,
    )
