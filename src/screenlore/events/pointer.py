"""Following the mouse pointer, so that it makes no event.

No shape is assumed. The pointer is a small picture that leaves one place and is found, unchanged, at another.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import cv2
import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Size
from screenlore.events.gate import Blob
from screenlore.events.ink import gray, scale_of
from screenlore.events.tracks import clusters, merged

_LARGEST, _SMALLEST = 52, 9  # points
_MOST_CANDIDATES = 6
_MOMENTUM = 0.25  # seconds for which a pointer that was seen to move is trusted to be still moving
_SURE, _LIKELY = 0.72, 0.5


@dataclass(frozen=True)
class _Move:
    origin: Box
    target: Box
    blobs: tuple[Blob, ...]
    likeness: float = 0.0


@dataclass
class _Trail:
    """Something that may be the pointer, but has not gone far enough to be told from a spinner's dot."""

    start: float
    last: float
    first: Box
    box: Box
    swept: Box
    moves: int = 1


class Pointer:
    def __init__(self, size: Size) -> None:
        self.box: Box | None = None
        self._size, self._scale = size, scale_of(size)
        self._moved_at = -math.inf
        self._trail: _Trail | None = None
        self._recognised: _Trail | None = None

    def without(self, blobs: Sequence[Blob], old: Frame, new: Frame) -> list[Blob]:
        """The blobs that the pointer does not account for."""
        reach = 2 * _LARGEST * self._scale
        small = [blob for blob in blobs if max(blob.box.width, blob.box.height) <= reach]
        groups = clusters(small, lambda blob: blob.box, 5 * self._scale, 5 * self._scale)
        parts = {merged(group): group for group in groups}
        candidates = [
            blob for blob in parts if not blob.faint and max(blob.box.width, blob.box.height) <= reach
        ]
        move = self._follow(candidates, old, new) or self._discover(candidates, old, new)
        if move is None:
            return list(blobs)
        self.box = move.target
        own = [part for blob in move.blobs for part in parts[blob]]
        # A codec leaves crumbs around a thing that moves.
        halos = [box.grown(8 * self._scale) for box in (move.origin, move.target)] if new.lossy else []
        crumbs = [b for b in small if any(Box.around([halo, b.box]) == halo for halo in halos)]
        return [blob for blob in blobs if blob not in own and blob not in crumbs]

    def take_recognised(self) -> tuple[float, Box, Box] | None:
        """Since when, and over what, something moved that has only now proved to be the pointer; and from where."""
        trail, self._recognised = self._recognised, None
        return trail and (trail.start, trail.swept, trail.first)

    def _follow(self, candidates: Sequence[Blob], old: Frame, new: Frame) -> _Move | None:
        if self.box is None:
            return None
        here = [blob for blob in candidates if blob.box.overlaps(self.box.grown(2))]
        if not here:
            return None
        leaving = max(here, key=lambda blob: blob.cells)
        known = self.box.center
        others = sorted(
            (b for b in candidates if b is not leaving), key=lambda b: math.dist(b.box.center, known)
        )
        moves = [self._jump(leaving, other, old, new) for other in others[:_MOST_CANDIDATES]]
        moves.append(self._slide(leaving, old, new))
        best = max(filter(None, moves), key=lambda move: move.likeness, default=None)
        is_moving = new.time - self._moved_at <= _MOMENTUM
        if best and best.likeness >= (_LIKELY if is_moving or len(best.blobs) == 2 else _SURE):
            self._moved_at = new.time
            return best
        return self._guess(leaving, others, new.time) if is_moving or self._at_edge(self.box) else None

    def _guess(self, leaving: Blob, others: Sequence[Blob], time: float) -> _Move | None:
        """It changed its shape, crossed something that hides its likeness, or left the screen."""
        assert self.box
        slack = 10 * self._scale
        if max(leaving.box.width - self.box.width, leaving.box.height - self.box.height) <= slack:
            arrived = next((blob for blob in others if self._fits(blob.box)), None)
            if arrived:
                return _Move(self.box, arrived.box, (leaving, arrived))
        side = _LARGEST * self._scale
        if leaving.box.width > self.box.width + side or leaving.box.height > self.box.height + side:
            return None
        return _Move(self.box, _far_end(leaving.box, self.box, slack), (leaving,))

    def _discover(self, candidates: Sequence[Blob], old: Frame, new: Frame) -> _Move | None:
        if not 0 < len(candidates) <= _MOST_CANDIDATES or new.time - self._moved_at <= _MOMENTUM:
            return None
        moves = [self._slide(blob, old, new) for blob in candidates]
        moves += [self._jump(one, other, old, new) for one, other in permutations(candidates, 2)]
        trail = self._trail if self._trail and new.time - self._trail.last <= 2 * _MOMENTUM else None

        def goes_on(move: _Move) -> bool:
            return trail is not None and move.origin.overlaps(trail.box)

        likely = [move for move in moves if move and move.likeness >= (_LIKELY if goes_on(move) else _SURE)]
        if not likely:
            return None
        move = max(likely, key=lambda m: (goes_on(m), _is_arrow(m.target, old, new), m.likeness))
        if trail and goes_on(move):
            trail.moves, trail.last, trail.box = trail.moves + 1, new.time, move.target
        else:
            trail = self._trail = _Trail(new.time, new.time, move.origin, move.target, move.origin)
        trail.swept = Box.around([trail.swept, move.target])
        travelled = math.dist(trail.first.center, move.target.center)
        if not (trail.moves >= 3 and travelled > 64 * self._scale) and not _is_arrow(move.target, old, new):
            return None
        self._recognised, self._trail, self._moved_at = trail, None, new.time
        return move

    def _jump(self, leaving: Blob, arriving: Blob, old: Frame, new: Frame) -> _Move | None:
        one, other = leaving.box, arriving.box
        if not (self._fits(one) and self._fits(other)):
            return None
        if max(abs(one.width - other.width), abs(one.height - other.height)) > 8 * self._scale:
            return None
        gone, _ = _drawn(old, new, self._padded(one, 1))
        _, come = _drawn(old, new, self._padded(other, 1))
        score, _, _ = _best_match(gone, come)
        return _Move(one, other, (leaving, arriving), score)

    def _slide(self, blob: Blob, old: Frame, new: Frame) -> _Move | None:
        """A short move, in which the old place and the new one touch: they lie in opposite corners."""
        box = blob.box
        if box.height < _SMALLEST:
            return None
        score, dx, dy = _best_match(*_drawn(old, new, self._padded(box, 1)), must_move=True)
        origin = Box(box.x1 - min(dx, 0), box.y1 - min(dy, 0), box.x2 - max(dx, 0), box.y2 - max(dy, 0))
        return _Move(origin, origin.shifted(dx, dy), (blob,), score) if self._fits(origin) else None

    def _fits(self, box: Box) -> bool:
        return (
            box.height >= _SMALLEST
            and 2 <= box.width <= 1.8 * box.height
            and max(box.width, box.height) <= _LARGEST * self._scale
        )

    def _padded(self, box: Box, margin: int) -> Box:
        return Box(*box.grown(margin).on_grid(self._size))

    def _at_edge(self, box: Box) -> bool:
        return self._padded(box, 4) != box.grown(4)


def _far_end(swept: Box, origin: Box, slack: float) -> Box:
    """Where in `swept` a thing lies that set out from `origin`."""
    x1, y1, x2, y2 = swept
    if x2 - origin.x2 > slack:
        x1 = x2 - origin.width - slack / 2
    elif origin.x1 - x1 > slack:
        x2 = x1 + origin.width + slack / 2
    if y2 - origin.y2 > slack:
        y1 = y2 - origin.height - slack / 2
    elif origin.y1 - y1 > slack:
        y2 = y1 + origin.height + slack / 2
    return Box(int(x1), int(y1), int(x2), int(y2))


Relief = np.ndarray[tuple[int, ...], np.dtype[np.float32]]


def _drawn(old: Frame, new: Frame, box: Box) -> tuple[Relief, Relief]:
    """The fine detail that went, and that came. What lies still behind the pointer is left out of both."""
    before, after = (gray(frame, box) for frame in (old, new))
    difference = cv2.absdiff(before, after)
    near = cv2.dilate(
        (difference > max(int(difference.max()) // 4, 12)).view(np.uint8), np.ones((3, 3), np.uint8)
    )
    gone, come = (
        cv2.Laplacian(pixels, cv2.CV_32F, ksize=3).astype(np.float32) * near for pixels in (before, after)
    )
    return gone, come


def _best_match(gone: Relief, come: Relief, *, must_move: bool = False) -> tuple[float, int, int]:
    """The correlation at the shift where it is highest, and that shift."""
    height, width = gone.shape
    energy = float(np.linalg.norm(gone) * np.linalg.norm(come))
    if energy == 0:
        return 0.0, 0, 0
    padded = cv2.copyMakeBorder(come, height, height, width, width, cv2.BORDER_CONSTANT)
    _, peak, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(padded, gone, cv2.TM_CCORR))
    if must_move and (x, y) == (width, height):
        return 0.0, 0, 0
    return peak / energy, x - width, y - height


def _is_arrow(box: Box, old: Frame, new: Frame) -> bool:
    """The usual pointer: a tall wedge with its tip at the top left. One move is proof enough of that."""
    if box.height < 12 or not 1.3 <= box.height / box.width <= 2.1:
        return False
    pixels = gray(new, Box(*box.on_grid(new.size))).astype(np.int16)
    height, width = pixels.shape
    drawn = np.abs(pixels - pixels[0, -1]) > max(int(np.ptp(pixels)) // 3, 24)
    rows = np.arange(height // 6, height // 2 + 1)
    if not drawn[rows].any(axis=1).all():
        return False
    lefts, rights = drawn[rows].argmax(axis=1), width - 1 - drawn[rows, ::-1].argmax(axis=1)
    slope = (rights[-1] - rights[0]) / (rows[-1] - rows[0])
    return bool(
        lefts.max() <= max(2, width // 4) and 0.7 <= slope <= 1.3 and np.abs(np.diff(rights)).max() <= 2
    )
