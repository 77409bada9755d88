"""Text that keeps its place while all around it moves: a toast over a scroll or a video."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.events import ink
from screenlore.events.cells import CELL, Cells, inked_cells

SHORTEST_LOOK = 0.055  # 100 ms, less what frame timing may take off it
_UNSEEN_FADE = 0.15  # seconds
_MOST_FOLLOWED = 6
_ROW_STEP = 4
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


def _has_a_line(cells: Cells) -> bool:
    return cv2.countNonZero(cv2.erode(cells, _LINE, borderValue=0)) > 0


class Overlays:
    def __init__(self) -> None:
        self.showing: list[Overlay] = []

    def search(self, born: NDArray[np.float64], area: Box, frames: tuple[Frame, Frame, Frame]) -> None:
        """`born` is when each cell of `area` last changed; one that faded in slowly may never have.

        `frames` are the one before the motion began, the previous one, and the newest.
        """
        before, previous, frame = frames
        if len(self.showing) >= _MOST_FOLLOWED:
            return
        area = Box(*area.scaled(1 / CELL, 1 / CELL).on_grid(frame.size)).scaled(CELL, CELL)
        pixels = ink.gray(frame, area, _ROW_STEP)
        rested = (born <= frame.time - SHORTEST_LOOK) | np.isinf(born)
        still = rested & inked_cells(pixels, 2 * ink.INK, _ROW_STEP)
        if not _has_a_line(still):
            return
        news = cast(Pixels, cv2.absdiff(pixels, ink.gray(before, area, _ROW_STEP)))
        still &= inked_cells(news, 2 * ink.INK, _ROW_STEP)
        if not _has_a_line(still):
            return
        lines = cast(Cells, cv2.morphologyEx(still, cv2.MORPH_CLOSE, _WORD_GAP))
        lines = cast(Cells, cv2.morphologyEx(lines, cv2.MORPH_OPEN, _LINE))
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(lines)[2][1:].tolist():
            box = Box.from_xywh(x, y, width, height).scaled(CELL, CELL).shifted(area.x1, area.y1)
            times = born[y : y + height, x : x + width]
            start = float(times.max(initial=frame.time - _UNSEEN_FADE, where=times < previous.time))
            self._follow(Box(*box.on_grid(frame.size)), start, previous, frame)

    def _follow(self, box: Box, start: float, previous: Frame, frame: Frame) -> None:
        parts = [overlay for overlay in self.showing if overlay.box.overlaps(box)]
        if any(box.area <= 1.3 * part.box.area for part in parts) or not ink.is_text(frame, box):
            return
        pixels = ink.gray(frame, box)
        if cv2.norm(pixels, ink.gray(previous, box), cv2.NORM_L2SQR) > 0.3 * pixels.var() * pixels.size:
            return  # it moves with the rest, and was only too pale for the gate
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
