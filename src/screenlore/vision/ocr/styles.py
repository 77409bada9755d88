"""Whether two pieces of text are set alike, as two labels are, and a label and its value seldom are."""

from __future__ import annotations

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.vision.colours import difference
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.ocr.regions import TextRegion, lift

_OTHER_INK, _OTHER_PAPER = 48, 24  # of 255
_BOLDER = 1.22


def same_style(picture: Picture, first: Box, second: Box) -> bool:
    """True where either has no text to tell by."""
    one, other = _region_at(picture, first), _region_at(picture, second)
    if not (one and other):
        return True
    thin, thick = sorted((_stroke_width(one), _stroke_width(other)))
    return (
        difference(one.colour, other.colour) < _OTHER_INK
        and thick < _BOLDER * thin
        and (_share_paper(one, other) or _stripes_on(picture, one, other) or _stripes_on(picture, other, one))
    )


def _share_paper(one: TextRegion, other: TextRegion) -> bool:
    return difference(one.paper, other.paper) < _OTHER_PAPER


def _stripes_on(picture: Picture, first: TextRegion, second: TextRegion) -> bool:
    """Whether the next text in their column has the first one's paper again, as in a striped table."""
    box, step = second.box, second.box.center.y - first.box.center.y
    return abs(step) > box.height and any(
        0.5 < (third.box.center.y - box.center.y) / step < 2  # a row whose text wraps is taller
        and min(map(abs, (third.box.x1 - box.x1, third.box.center.x - box.center.x, third.box.x2 - box.x2)))
        < 0.25 * box.height
        and _share_paper(third, first)
        for third in regions_of(picture)
    )


def _region_at(picture: Picture, box: Box) -> TextRegion | None:
    """Only what lies in `box`, since a label and its value may be in one region."""
    regions = lift(picture, [box.grown(1).on_grid(picture.size)])
    return regions[0] if regions else None


def _stroke_width(region: TextRegion) -> float:
    """Twice the area over the outline, which grows with both size and weight."""
    coverage = np.pad(region.coverage, 1).astype(np.float32)
    outline = sum(np.abs(np.diff(coverage, axis=axis)).sum() for axis in (0, 1))
    return float(2 * coverage.sum() / max(outline, 1))
