"""Text that holds still while all around it moves: a toast over a scroll, or a caption on a video."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.watching.diff import CELL, cell_maxima, cell_peaks, gray, window
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import INK, Mask, is_lettering, new_strokes, steps

_INTERVAL = 0.03  # seconds between checks
LEAVING = 0.5  # seconds that a toast may take to fade or slide away
_SPREAD = 0.15  # seconds between the first and the last letters of a line that fades in
_MOVED = 20  # levels
_LEAST_MOTION = 40  # cells
_ROW_STEP = 2
_WORD = np.ones((1, 3), np.uint8)  # cells
_WORD_GAP = np.ones((3, 5), np.uint8)


@dataclass(eq=False)
class Overlay:
    """Text that came after `began`, held still from `start`, and was last seen at `seen`.

    It has an `end` once it has gone.
    """

    box: Box
    began: float
    start: float
    seen: float
    look: Pixels
    end: float | None = None


class Overlays:
    """Finds overlays in the frames of one large moving track, which began at `start`."""

    def __init__(self, history: History, start: float, previous: Frame) -> None:
        self.showing: list[Overlay] = []
        self.leaving: list[Overlay] = []
        self._history, self._start, self._frame = history, start, previous
        self._is_moving = False
        # When each cell last moved or was blank. Text that fades in slowly never moves by much.
        self._unheld_at = np.full([-(-side // CELL) for side in previous.size[::-1]], -np.inf)

    def observe(self, box: Box) -> list[Overlay]:
        """Check the latest frame. Returns the overlays that have just gone."""
        previous, frame = self._frame, self._history.latest
        if frame.time - previous.time < _INTERVAL and self._is_moving:
            return []
        rows, columns = cells = window(box, CELL)
        area = Box(columns.start, rows.start, columns.stop, rows.stop).scaled(CELL, CELL)
        old, new = (_some_rows(each, area) for each in (previous, frame))
        moved = cell_peaks(old, new, CELL, _ROW_STEP) >= _MOVED
        unheld_at = self._unheld_at[cells]
        unheld_at[moved | ~_inked(new, moved.shape)] = frame.time
        self._frame, self._is_moving = frame, bool(moved.any())
        for overlay in self.showing:
            strokes = steps(overlay.look)
            now = steps(self._history.gray(frame.time, overlay.box))
            drawn = strokes >= strokes.max() // 2
            if np.mean(now[drawn] >= strokes[drawn] // 2) < 0.7:
                overlay.end = frame.time
            elif now[drawn].sum() >= 0.95 * strokes[drawn].sum():  # it has not begun to fade
                overlay.seen = frame.time
        gone = [each for each in self.leaving if each.end and frame.time - each.end >= LEAVING]
        self.leaving = [each for each in (*self.leaving, *self.showing) if each.end and each not in gone]
        self.showing = [overlay for overlay in self.showing if not overlay.end]
        if np.count_nonzero(moved) >= _LEAST_MOTION:
            for found in _words((unheld_at < frame.time) & (unheld_at >= previous.time - _SPREAD)):
                if previous.time in unheld_at[window(found, CELL)]:
                    self._add(found.shifted(area.x1, area.y1), previous.time, frame.time)
        return gone

    def _add(self, box: Box, start: float, time: float) -> None:
        for other in self.showing:
            if other.box.grown(3 * CELL).overlaps(box):  # text that fades in stops changing bit by bit
                other.box = Box.around([other.box, box])
                other.look = self._history.gray(time, other.box)
                return
        look, was = (self._history.gray(each, box) for each in (time, just_before(self._start)))
        if is_lettering(new_strokes(look, was)):
            self.showing.append(Overlay(box, self._start, start, time, look))


def _some_rows(frame: Frame, area: Box) -> Pixels:
    return gray(frame.planes[0][window(area)][::_ROW_STEP])


def _inked(pixels: Pixels, cells: tuple[int, ...]) -> Mask:
    inked = np.zeros(cells, np.bool_)
    strokes = cell_maxima(steps(pixels), CELL, _ROW_STEP) >= 2 * INK
    inked[:, : strokes.shape[1]] = strokes
    return inked


def _words(cells: Mask) -> list[Box]:
    words = cv2.morphologyEx(cells.view(np.uint8), cv2.MORPH_OPEN, _WORD, borderValue=0)
    if not words.any():
        return []
    stats = cv2.connectedComponentsWithStats(cv2.morphologyEx(words, cv2.MORPH_CLOSE, _WORD_GAP))[2]
    return [Box.from_xywh(*row[:4]).scaled(CELL, CELL) for row in stats.tolist()[1:]]
