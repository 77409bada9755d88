"""Text that keeps its place while all around it moves: a toast over a scroll or a video."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.events import ink
from screenlore.events.cells import CELL, Cells, inked_cells, window

_MOST_FOLLOWED = 6
_WORD_GAP = np.ones((1, 5), np.uint8)
_LINE = np.ones((1, 3), np.uint8)


@dataclass(eq=False)
class Overlay:
    """`look` is the frame in which its strokes were strongest. It has gone when they are half that."""

    box: Box
    start: float
    look: Frame

    def __post_init__(self) -> None:
        self._strokes = self._latest = ink.slopes(self.look, self.box)
        self._strongest = float(np.vdot(self._strokes, self._strokes)) / 2

    def shows_in(self, frame: Frame) -> bool:
        strokes, previous = ink.slopes(frame, self.box), self._latest
        if 2 * np.vdot(strokes, self._strokes) < self._strongest:
            return False
        # What shows through it is moving, so only its own strokes are alike in two frames.
        self._latest, strength = strokes, float(np.vdot(strokes, previous))
        if strength > self._strongest:
            self.look, self._strokes, self._strongest = frame, strokes, strength
        return True


class Overlays:
    def __init__(self) -> None:
        self.showing: list[Overlay] = []

    def search(self, born: NDArray[np.float64], rested: NDArray[np.bool_], area: Box, frame: Frame) -> None:
        """`born` is when each cell of `area` took on its look, and `rested` says which have kept it since."""
        rows, columns = window(area, CELL)
        _, top, width, height = cv2.boundingRect(cv2.erode(rested.view(np.uint8), _LINE))
        if not width or len(self.showing) >= _MOST_FOLLOWED:
            return
        rested, born = rested[top : top + height], born[top : top + height]
        origin = columns.start * CELL, (rows.start + top) * CELL
        pixels = ink.gray(frame, Box.from_xywh(*origin, rested.shape[1] * CELL, height * CELL))
        still = rested & inked_cells(pixels, 2 * ink.INK, row_step=4)
        if not cv2.countNonZero(cv2.erode(still, _LINE, borderValue=0)):
            return
        lines = cast(Cells, cv2.morphologyEx(still, cv2.MORPH_CLOSE, _WORD_GAP))
        lines = cast(Cells, cv2.morphologyEx(lines, cv2.MORPH_OPEN, _LINE))
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(lines)[2][1:].tolist():
            box = Box.from_xywh(x, y, width, height).scaled(CELL, CELL).shifted(*origin)
            own = slice(y, y + height), slice(x, x + width)
            if still[own].any():
                self._follow(box, float(np.median(born[own][still[own] > 0])), frame)

    def _follow(self, box: Box, start: float, frame: Frame) -> None:
        box = Box(*box.on_grid(frame.size))
        parts = [overlay for overlay in self.showing if overlay.box.overlaps(box)]
        if any(box.area <= 1.3 * part.box.area for part in parts) or not ink.is_text(frame, box):
            return
        start = min([start, *(part.start for part in parts)])
        self.showing = [overlay for overlay in self.showing if overlay not in parts]
        self.showing.append(Overlay(box, start, frame))

    def take_gone(self, frame: Frame) -> list[Overlay]:
        gone = [overlay for overlay in self.showing if not overlay.shows_in(frame)]
        self.showing = [overlay for overlay in self.showing if overlay not in gone]
        return gone

    def take_in(self, box: Box) -> list[Overlay]:
        taken = [overlay for overlay in self.showing if overlay.box.overlaps(box)]
        self.showing = [overlay for overlay in self.showing if overlay not in taken]
        return taken
