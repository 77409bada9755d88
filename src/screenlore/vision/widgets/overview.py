"""A whole screen in a few thousand cells, for the network of layers. Training shares this file."""

from __future__ import annotations

import math

import cv2
import numpy as np

from screenlore.core.geometry import Box, Size
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import as_pixels
from screenlore.vision.edges import edges_of
from screenlore.vision.widgets.encoding import COMPRESSED

GRID = Size(192, 128)  # whatever the screen's size and shape


def overview_of(picture: Picture) -> Pixels:
    """A layer narrows the range of the tones under it, so a cell keeps its extremes as well as its mean."""
    lightness = cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY)
    cell = np.ones((math.ceil(picture.size.height / GRID.height), math.ceil(picture.size.width / GRID.width)))

    def sampled(plane: cv2.typing.MatLike) -> Pixels:
        return as_pixels(cv2.resize(plane, GRID, interpolation=cv2.INTER_NEAREST_EXACT))

    lightest, darkest = (sampled(extreme(lightness, cell)) for extreme in (cv2.dilate, cv2.erode))
    mean, colour = sampled(cv2.blur(lightness, cell.shape[::-1])), sampled(picture.pixels)
    edges = [COMPRESSED[sampled(cv2.dilate(each, cell))] for each in edges_of(picture)]
    # The compressed tones tell apart the near blacks of a dark theme, and the near whites of a light one.
    tones = [lightest, darkest, mean, COMPRESSED[darkest], COMPRESSED[255 - lightest]]
    return as_pixels(np.stack([*tones, np.ptp(colour, axis=2), *edges]))


def cells_at(box: Box, size: Size) -> tuple[slice, slice]:
    """The rows and columns of the cells round the middle of `box`, where a click would land."""
    middle = Box(*box.center, *box.center).grown(min(box.width, box.height) / 4)
    x1, y1, x2, y2 = (
        int(min(max(side / whole, 0) * cells, cells - 1))
        for side, whole, cells in zip(middle, size * 2, GRID * 2, strict=True)
    )
    return np.s_[y1 : y2 + 1, x1 : x2 + 1]
