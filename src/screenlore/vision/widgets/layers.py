"""Dialogs, and what a backdrop, a scrim or a translucent bar covers.

Close up, a page under a backdrop looks like a grey theme, and a dialog like a card. So these come from a
network of their own, which sees the whole screen at once.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import components
from screenlore.vision.edges import edges_of
from screenlore.vision.networks import Network
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.widgets.encoding import COMPRESSED
from screenlore.vision.widgets.maps import decided, sigmoid
from screenlore.vision.widgets.overview import GRID, cells_at, overview_of

_NETWORK = Network("screenlore", "vision/weights/layers.onnx")
SMALLEST_DIALOG = 0.005  # of the screen
_IN_A_DIALOG = 0.2


class Dialog(NamedTuple):
    box: Box
    chance: float

    @property
    def is_sure(self) -> bool:
        return bool(decided(self.chance))


def layers_of(picture: Picture) -> Layers:
    return picture.derived("layers", lambda: Layers(picture))


class Layers:
    """The chances are calibrated on kits that the network was not trained on."""

    def __init__(self, picture: Picture) -> None:
        self._size, self._edges = picture.size, edges_of(picture)
        self._covered, dialog = _NETWORK.run(overview_of(picture)[None].astype(np.float32))[0]
        self._in_dialog = sigmoid(dialog)
        regions = regions_of(picture) if self._in_dialog.max() > _IN_A_DIALOG else []
        self._lines = [region.box.center for region in regions if region.is_line]

    @property
    def sure_dialogs(self) -> list[Box]:
        return [each.box for each in self.dialogs if each.is_sure]

    def chance_covered(self, box: Box) -> float:
        return float(sigmoid(self._covered[cells_at(box, self._size)].mean()))

    def cover_of(self, box: Box) -> str | None:
        """What covers the middle of `box`. It is empty where nothing does, and None where that is unsure."""
        if not (is_covered := decided(self.chance_covered(box))):
            return None if is_covered is None else ""
        return "a backdrop" if self.sure_dialogs else "a translucent layer"

    @cached_property
    def dialogs(self) -> list[Dialog]:
        """With those that are in doubt. A patch with no text or no outline is none."""
        labels, _, _ = components((self._in_dialog > _IN_A_DIALOG).view(np.uint8))
        found = []
        for index in np.flatnonzero(np.bincount(labels.ravel())[1:] >= SMALLEST_DIALOG * labels.size) + 1:
            own = self._in_dialog * (labels == index)
            x1, x2 = _extent(own.sum(axis=0))
            y1, y2 = _extent(own.sum(axis=1))
            rough = self._in_pixels(Box(x1, y1, x2, y2))
            box, chance = self._outline_near(rough), float(np.median(own[y1:y2, x1:x2]))
            if box and decided(chance) is not False and any(map(box.contains, self._lines)):
                found.append(Dialog(box, chance))
        return found

    def _in_pixels(self, cells: Box) -> Box:
        return cells.scaled(self._size.width / GRID.width, self._size.height / GRID.height)

    def _outline_near(self, rough: Box) -> Box | None:
        """Each side moves to the clearest straight edge within a cell or so, if any side has one."""
        x1, y1, x2, y2 = sides = rough.on_grid(self._size)
        across, down = self._edges.across[y1:y2].T, self._edges.down[:, x1:x2]
        reaches = [math.ceil(1.5 * side / cells) for side, cells in zip(self._size, GRID, strict=True)]
        edges = list(map(_edge_near, sides, [across, down] * 2, reaches * 2))
        return Box(*(edge or side for edge, side in zip(edges, sides, strict=True))) if any(edges) else None


def _extent(sums: NDArray[np.float32]) -> tuple[int, int]:
    """Where a profile is over half its height, so that a wisp at a side does not widen the box."""
    first, last = np.flatnonzero(sums > sums.max() / 2)[[0, -1]].tolist()
    return first, last + 1


def _edge_near(place: int, lines: Pixels, reach: int) -> int | None:
    start = max(place - reach, 0)
    strengths = np.median(COMPRESSED[lines[start : place + reach + 1]], axis=1)
    return start + int(strengths.argmax()) if strengths.any() else None
