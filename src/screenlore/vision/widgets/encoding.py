"""What the network takes and gives. Training shares this file, so the two cannot drift apart."""

from __future__ import annotations

import math

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import as_pixels
from screenlore.vision.edges import edges_of

CONTROLS = ("button", "field", "select", "checkbox", "radio", "switch", "slider")
ICONS = ("icon", "expander")
KINDS = (*CONTROLS, *ICONS, "tab", "item", "link", "cell", "text", "graphic")
STATES = ("checked", "mixed", "selected", "disabled", "placeholder", "expanded", "covered")

# There are two fine maps, one of controls and one of icons, since an icon may lie in a button. Each of their
# cells says whether it is in the core of a thing, and how far that thing's sides are, up to REACH pixels.
# Each cell of the coarse map votes on kind and states, with a weight.
FINE, COARSE, REACH = 4, 8, 32
MULTIPLE = 32  # of which an input's sides must be one

# A border that is three levels off its paper counts as much as a person sees it, and not as a hundredth.
COMPRESSED = (255 * np.log1p(np.arange(256) / 3) / np.log1p(85)).round().astype(np.uint8)


def planes_of(picture: Picture) -> Pixels:
    """Lightness, chroma and the two kinds of edge. Hue is left out, since any widget may have any."""
    red, green, blue = cv2.split(picture.pixels)
    chroma = cv2.subtract(cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue))
    lightness = cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY)
    return as_pixels(
        np.stack([lightness, chroma, *(cv2.LUT(each, COMPRESSED) for each in edges_of(picture))])
    )


def core_of(box: Box) -> Box:
    """The middle of a box. The cores of two controls that touch are more than a cell apart."""
    inset = min(0.27 * min(box.width, box.height), 7)
    return box.grown(-inset)


def voters_of(box: Box) -> tuple[slice, slice]:
    """The rows and columns of the coarse cells that decide what is in a box."""
    x1, y1, x2, y2 = (max(side / COARSE, 0) for side in core_of(box))
    return np.s_[int(y1) : math.ceil(y2), int(x1) : math.ceil(x2)]
