"""Catching what shows for a moment in the midst of other change.

Each cell of the screen remembers when it took on its look. When cells that no event has pictured yet change
again after holding still, the frame before is kept as a glimpse.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Size
from screenlore.events import ink
from screenlore.events.blobs import Blob, mostly_in
from screenlore.events.gate import CELL, Cells, grid_shape, inked_cells, window

_SHORTEST_LOOK = 0.055  # 100 ms, less what frame timing may take off it
_LOOK_BACK = 0.17  # a fade is noticed some frames after it has begun
_MOST_HELD = 24
_MOST_PIXELS_TO_SEARCH = 400_000


@dataclass(frozen=True)
class Moment:
    """A frame, and where the pointer was in it. `noisy` says that a keyframe came just then."""

    frame: Frame
    pointer: Box | None
    noisy: bool = False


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


class Glimpses:
    def __init__(self, size: Size) -> None:
        self._size = size
        self._born = np.full(grid_shape(size), np.inf)  # infinite once an event has pictured the cell
        self._held: list[Glimpse] = []
        self._recent: deque[tuple[Frame, float]] = deque()

    def remember(self, frame: Frame, until: float) -> None:
        """Call it for each frame, as the next one arrives."""
        self._recent.append((frame, until))
        while self._recent[0][1] <= until - _LOOK_BACK:
            self._recent.popleft()

    def observe(
        self, cells: Cells, blobs: Sequence[tuple[Blob, bool]], previous: Moment, frame: Frame
    ) -> None:
        """Each blob comes with whether it is part of a scroll or an animation, where no frame is news."""
        for blob, restless in blobs:
            part = window(blob.box, CELL)
            born, changed = self._born[part], cells[part] > 0
            latest = frame.time - _SHORTEST_LOOK
            if restless:
                latest = min(latest, float(born.max(initial=-np.inf, where=born < np.inf)) - 1e-6)
            if not blob.faint:
                rested = changed & (born <= latest)
                resting = np.count_nonzero(rested)
                # When all of a scroll or an animation moves on after a pause, nothing was in front of it.
                if resting and not (
                    restless and resting > 0.8 * np.count_nonzero(changed) and blob.box.height > 150
                ):
                    self._held += self._pieces(rested.view(np.uint8), part, restless, previous, frame.time)
                born[changed] = frame.time
        while len(self._held) > _MOST_HELD:
            self._held.remove(min(self._held, key=lambda glimpse: (glimpse.is_text, glimpse.end)))

    def still_in(self, box: Box, until: float, now: Moment) -> list[Glimpse]:
        """Text that came while all around it moved, and then kept still until that stopped."""
        part = window(box, CELL)
        rested = self._born[part] <= until - 2 * _SHORTEST_LOOK
        return self._pieces(rested.view(np.uint8), part, True, now, until)

    def _pieces(
        self, rested: Cells, part: tuple[slice, slice], restless: bool, previous: Moment, end: float
    ) -> list[Glimpse]:
        glimpses = []
        left, top = part[1].start * CELL, part[0].start * CELL
        if restless:
            _, _, stats, _ = cv2.connectedComponentsWithStats(rested, connectivity=8)
            solid = stats[1:][(stats[1:, 2] >= 4) & (stats[1:, 4] >= 0.6 * stats[1:, 2] * stats[1:, 3])]
            pieces = solid[np.argsort(-solid[:, 4])[:3], :4].tolist()
        else:
            pieces = [cv2.boundingRect(rested)]
        for x, y, width, height in pieces:
            piece = slice(y, y + height), slice(x, x + width)
            area = Box.from_xywh(x, y, width, height).scaled(CELL, CELL).shifted(left, top)
            # A plain panel that slides leaves most of its cells as they were, and says nothing by that.
            inked = rested[piece] & inked_cells(ink.gray(previous.frame, area), ink.INK)
            dx, dy, width, height = cv2.boundingRect(inked)
            if not width:
                continue
            start = float(self._born[part][piece][inked > 0].max())
            drawn = Box.from_xywh(dx, dy, width, height).scaled(CELL, CELL).shifted(area.x1, area.y1)
            box = Box(*drawn.on_grid(self._size))
            is_text = ink.is_text(previous.frame, box)
            if restless and not is_text:
                continue
            if look := self._still_look(box if is_text else box.grown(2 * CELL), start):
                glimpses.append(Glimpse(box, start, end, look, previous.pointer, is_text, restless))
        return glimpses

    def _still_look(self, box: Box, start: float) -> Frame | None:
        """The latest frame since `start` in which `box` had been holding still.

        In a transition some cells only seem to rest, because they change too slowly or slide along an edge.
        """
        for frame, until in reversed(self._recent):
            if until <= start:
                break
            earlier = next((old for old, gone in self._recent if gone > until - _SHORTEST_LOOK), frame)
            is_known = until - _SHORTEST_LOOK >= self._recent[-1][1] - _LOOK_BACK
            if is_known and ink.held_still(earlier, frame, box):
                return frame
        return None

    def pictured(self, box: Box) -> None:
        self._born[window(box, CELL)] = np.inf

    def take(
        self,
        box: Box,
    ) -> list[Glimpse]:
        """Hand over the glimpses in `box`."""
        taken = [g for g in self._held if box.grown(CELL).contains(g.box.center)]
        self._held = [glimpse for glimpse in self._held if glimpse not in taken]
        return taken

    def overdue(self, ended_by: float) -> list[Box]:
        """Where text went a while ago, and has not been handed over because something there still moves."""
        return [glimpse.box for glimpse in self._held if glimpse.is_text and glimpse.end <= ended_by]


def distinct(glimpses: Sequence[Glimpse], before: Frame, after: Frame, around: Box) -> list[Glimpse]:
    """One glimpse for each thing that is in neither `before` nor `after`: the clearest, with all its time."""
    kept: list[Glimpse] = []
    # One changed digit is news, but a frame of a short-lived spinner is not.
    glimpses = [g for g in glimpses if g.is_text or ink.is_text(g.frame, ink.line_through(g.frame, g.box))]
    glimpses = [
        replace(g, box=box) for g in glimpses if (box := ink.own_part(g.frame, (before, after), g.box))
    ]
    for glimpse in sorted(glimpses, key=lambda g: -ink.clarity(g.frame, before, g.box)):
        if glimpse.pointer and mostly_in(glimpse.box, glimpse.pointer.grown(CELL)):
            continue
        if ink.is_between(glimpse.frame, before, after, glimpse.box):
            continue
        for fuller in (other.frame for other in glimpses):  # a fade may have rested before its peak
            look, box = glimpse.frame, glimpse.box
            if ink.is_fainter(look, fuller, before, box) and ink.is_between(look, before, fuller, box):
                glimpse = replace(glimpse, frame=fuller)
        if any(_repeats(glimpse, frame, around) for frame in (after, before)):
            continue
        for index, other in enumerate(kept):
            if _repeats(glimpse, other.frame, around):
                start, end = min(other.start, glimpse.start), max(other.end, glimpse.end)
                kept[index] = replace(other, start=start, end=end)
                break
        else:
            kept.append(glimpse)
    by_frame: dict[Frame, Glimpse] = {}
    for glimpse in kept:  # the parts of a page that was redrawn as one
        other = by_frame.get(glimpse.frame, glimpse)
        box = Box.around([other.box, glimpse.box])
        by_frame[glimpse.frame] = replace(other, box=box, start=max(other.start, glimpse.start))
    return sorted(by_frame.values(), key=lambda glimpse: glimpse.start)


def _repeats(glimpse: Glimpse, other: Frame, around: Box) -> bool:
    if other is glimpse.frame:
        return False
    if ink.shows_the_same(glimpse.frame, other, glimpse.box, glimpse.pointer):
        return True
    searchable = glimpse.box.width > 3 * CELL and around.area <= _MOST_PIXELS_TO_SEARCH
    return searchable and ink.shows_it_moved(glimpse.frame, glimpse.box, other, around.grown(CELL))
