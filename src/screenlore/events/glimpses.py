"""Catching what shows for a moment in the midst of other change.

Each cell of the screen remembers when it took on its look. When cells that no event has pictured yet change
again after holding still, the frame before is kept as a glimpse.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Size
from screenlore.events import ink
from screenlore.events.blobs import Blob, clusters
from screenlore.events.cells import CELL, Cells, grid_shape, inked_cells, window
from screenlore.events.overlays import SHORTEST_LOOK, Overlay, Overlays

_LOOK_BACK = 0.17  # a fade is noticed some frames after it has begun
_MOST_HELD = 24
_LEAST_BACKDROP = 96  # pixels; a toast's line may lie right along a progress bar
_LONGEST_RUN = 2.0  # seconds for which a glimpse waits for those that follow it in the same place


@dataclass(frozen=True)
class Moment:
    """A frame, and where the pointer was in it. Just then a keyframe came, or the pointer was moving."""

    frame: Frame
    pointer: Box | None
    noisy: bool = False
    pointing: bool = False


@dataclass(frozen=True, eq=False)
class Glimpse:
    """`frame` shows what was in `box` from `start` to `end`."""

    box: Box
    start: float
    end: float
    frame: Frame
    pointer: Box | None
    is_text: bool
    amid_motion: bool


def _glimpse_of(overlay: Overlay, end: float) -> Glimpse:
    return Glimpse(overlay.box, overlay.start, end, overlay.look, None, is_text=True, amid_motion=True)


class Glimpses:
    def __init__(self, size: Size) -> None:
        self._size = size
        self._born = np.full(grid_shape(size), np.inf)  # infinite once an event has pictured the cell
        self._held: list[Glimpse] = []
        self._overlays = Overlays()
        self._recent: deque[tuple[Frame, float]] = deque()

    def remember(self, frame: Frame, until: float) -> None:
        """Call it for each frame, as the next one arrives."""
        self._recent.append((frame, until))
        while self._recent[0][1] <= until - _LOOK_BACK:
            self._recent.popleft()

    def observe(self, cells: Cells, blobs: Sequence[Blob], previous: Moment, frame: Frame) -> None:
        for blob in (blob for blob in blobs if not blob.faint):
            part = window(blob.box, CELL)
            born, changed = self._born[part], cells[part] > 0
            rested = changed & (born <= frame.time - SHORTEST_LOOK)
            if rested.any() and (glimpse := self._glimpse(rested.view(np.uint8), part, previous, frame.time)):
                self._held.append(glimpse)
            born[changed] = frame.time
        if self._overlays.showing:
            self._held += (_glimpse_of(overlay, frame.time) for overlay in self._overlays.take_gone(frame))
        while len(self._held) > _MOST_HELD:
            self._held.remove(min(self._held, key=lambda glimpse: (glimpse.is_text, glimpse.end)))

    def observe_motion(self, cells: Cells, area: Box, before: Frame, frame: Frame) -> None:
        """In a scroll or an animation no frame is news, but something that keeps still there is."""
        part = window(area, CELL)
        born = self._born[part]
        born[cells[part] > 0] = frame.time
        if max(area.width, area.height) >= _LEAST_BACKDROP:
            self._overlays.search(born, area, (before, self._recent[-1][0], frame))

    def still_in(self, box: Box, until: float) -> list[Glimpse]:
        """Text that came while all around it moved, and then kept still until that stopped."""
        return [_glimpse_of(overlay, until) for overlay in self._overlays.take_in(box)]

    def _glimpse(
        self, rested: Cells, part: tuple[slice, slice], previous: Moment, end: float
    ) -> Glimpse | None:
        x, y, width, height = cv2.boundingRect(rested)
        piece = slice(y, y + height), slice(x, x + width)
        area = Box.from_xywh(part[1].start + x, part[0].start + y, width, height).scaled(CELL, CELL)
        # A plain panel that slides leaves most of its cells as they were, and says nothing by that.
        inked = rested[piece] & inked_cells(ink.gray(previous.frame, area), ink.INK)
        x, y, width, height = cv2.boundingRect(inked)
        if not width:
            return None
        start = float(self._born[part][piece][inked > 0].max())
        drawn = Box.from_xywh(x, y, width, height).scaled(CELL, CELL).shifted(area.x1, area.y1)
        box = Box(*drawn.on_grid(self._size))
        is_text = ink.is_text(previous.frame, box)
        look = self._still_look(box if is_text else box.grown(2 * CELL), start)
        if look is None:
            return None
        return Glimpse(box, start, end, look, previous.pointer, is_text, amid_motion=False)

    def _still_look(self, box: Box, start: float) -> Frame | None:
        """The latest frame since `start` in which `box` had been holding still.

        In a transition some cells only seem to rest, because they change too slowly or slide along an edge.
        """
        for frame, until in reversed(self._recent):
            if until <= start:
                break
            earlier = next((old for old, gone in self._recent if gone > until - SHORTEST_LOOK), frame)
            is_known = until - SHORTEST_LOOK >= self._recent[-1][1] - _LOOK_BACK
            if is_known and ink.held_still(earlier, frame, box):
                return frame
        return None

    def pictured(self, box: Box) -> None:
        self._born[window(box, CELL)] = np.inf

    def take(self, box: Box) -> list[Glimpse]:
        """Hand over the glimpses in `box`."""
        taken = [g for g in self._held if box.grown(CELL).contains(g.box.center)]
        self._held = [glimpse for glimpse in self._held if glimpse not in taken]
        return taken

    def overdue(self, ended_by: float) -> list[Box]:
        """Where text went a while ago, and has not been handed over because something there still moves."""
        texts = [glimpse for glimpse in self._held if glimpse.is_text]
        if not any(glimpse.end <= ended_by for glimpse in texts):
            return []
        return [
            Box.around(glimpse.box for glimpse in run)
            for run in clusters(texts, lambda glimpse: glimpse.box, 0, 0)
            if all(g.end <= ended_by for g in run) or any(g.end <= ended_by - _LONGEST_RUN for g in run)
        ]
