"""Text whose top or foot the edge of a pane hides. What is left reads as other digits, and has no points."""

from __future__ import annotations

from collections.abc import Sequence

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, shared_width
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.recogniser import chance_of_cut
from screenlore.vision.ocr.regions import TextRegion

_LOWEST = 3  # pixels; anything lower is a dash or a point
_FAINTEST_LETTER = 45
_WIDEST_GAP = 2.5  # in heights of what is left
# A lone character must look more surely cut than a line, since a whole 1 is much like a cut one.
_LIKELY, _POSSIBLE, _RULED_OUT = 0.45, 0.1, 0.01


def cut_among(regions: Sequence[TextRegion]) -> set[TextRegion]:
    """A cut line falls into pieces, and some look whole: a 1, or a minus. Their neighbours tell of those."""
    chances = {
        region: chance_of_cut(region.level.coverage)
        for region in regions
        if region.photo is None and region.box.height >= _LOWEST
    }
    cut = {
        region for region, chance in chances.items() if chance > (_POSSIBLE if region.is_line else _LIKELY)
    }
    index = HeightIndex(regions, lambda region: region.box)
    for box in [region.box for region in cut]:
        cut.update(
            piece
            for piece in index.beside(box)
            if box.y1 - 0.3 * box.height <= piece.box.y1
            and piece.box.y2 <= box.y2 + 1
            and -shared_width(piece.box, box) <= _WIDEST_GAP * box.height
            and not (piece.is_line and chances.get(piece, 0) < _RULED_OUT)
        )
    return cut


def may_be_a_minus(picture: Picture, dash: Box) -> bool:
    """Whether ink follows a lone dash closely. It may be all that could be read of a number."""
    x1, y1, x2, y2 = Box(dash.x2 + 2, dash.y1 - 2, dash.x2 + 2 * dash.width, dash.y2 + 3).on_grid(
        picture.size
    )
    return bool(edges_of(picture).across[y1:y2, x1:x2].max(initial=0) > _FAINTEST_LETTER)
