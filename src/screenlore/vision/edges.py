"""Where the colour changes. Text, borders and controls are all found from this."""

from __future__ import annotations

from typing import NamedTuple

import cv2

from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import as_pixels


class Edges(NamedTuple):
    """How much each pixel differs from the one to its left, and from the one above.

    So the edges of a shape cover its own pixels, and one more column and row to the right and below.
    """

    across: Pixels
    down: Pixels

    def strength(self) -> Pixels:
        """The greater of the two."""
        return as_pixels(cv2.max(self.across, self.down))


def edges_of(picture: Picture) -> Edges:
    def compute() -> Edges:
        padded = cv2.copyMakeBorder(picture.pixels, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
        across, down = (
            as_pixels(cv2.cvtColor(cv2.absdiff(padded[1:, 1:], before), cv2.COLOR_RGB2GRAY))
            for before in (padded[1:, :-1], padded[:-1, 1:])
        )
        return Edges(across, down)

    return picture.derived("edges", compute)
