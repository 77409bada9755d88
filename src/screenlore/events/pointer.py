"""Following the mouse pointer, so that it makes no event.

No shape is assumed. The pointer is a small picture that leaves one place and is found, unchanged, at another.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Size
from screenlore.events.blobs import SMUDGE, Blob, clusters, holds, merged
from screenlore.events.ink import gray, scale_of

_LARGEST, _SMALLEST = 52, 9  # points
_MOST_CANDIDATES = 6
_MOMENTUM = 0.15  # seconds for which a pointer that was seen to move is trusted to be still moving
_SURE, _ALIKE, _LIKELY = 0.72, 0.6, 0.5

Relief = NDArray[np.float32]


@dataclass(frozen=True)
class _Move:
    origin: Box
    target: Box
    swept: tuple[Box, ...]
    likeness: float = 0.0


@dataclass
class Trail:
    """The way of something that may be the pointer. It must go far to be told from a spinner's dot."""

    start: float
    last: float
    first: Box
    box: Box
    swept: Box
    was_lost: bool = True
    moves: int = 1


class Pointer:
    def __init__(self, size: Size) -> None:
        self.box: Box | None = None
        self._size, self._scale = size, scale_of(size)
        self._extent = Size(0, 0)  # of the largest shape that it has been seen in
        self._moved_at = -math.inf
        self._wake: deque[tuple[float, Box]] = deque(maxlen=16)
        self._candidate: Trail | None = None
        self._trail: Trail | None = None
        self._sprite: Relief | None = None  # as it last looked, with nothing of what lay behind it
        self._sprite_at = -math.inf

    def is_moving(self, time: float) -> bool:
        return time - self._moved_at <= _MOMENTUM

    def without(self, blobs: Sequence[Blob], old: Frame, new: Frame) -> list[Blob]:
        """The blobs that the pointer does not account for."""
        blobs = [blob for blob in blobs if not self._is_crumb(blob, new)]
        reach = 2 * _LARGEST * self._scale
        longest = reach if self._sprite is None else 2 * max(self._sprite.shape) + 16 * self._scale
        small = [blob for blob in blobs if max(blob.box.width, blob.box.height) <= longest]
        groups = clusters(small, lambda blob: blob.box, 6 * self._scale, 12 * self._scale)
        things = [b for b in map(merged, groups) if not b.faint and max(b.box.width, b.box.height) <= reach]
        large = [blob for blob in blobs if blob not in small]
        move = self._found_under(large, new) or self._follow(small, things, old, new)
        move = move or self._discover(things, old, new)
        if move is None:
            return list(blobs)
        self._learn(move, old, new)
        self.box = move.target
        self._wake.append((new.time, move.origin.grown(8 * self._scale)))
        # A codec leaves crumbs around a thing that moves.
        margin = (8 if new.lossy else 2) * self._scale
        own = [*move.swept, move.origin.grown(margin), move.target.grown(margin)]
        return [blob for blob in blobs if not any(holds(box, blob.box) for box in own)]

    def take_trail(self) -> Trail | None:
        """The way that the pointer has come, if it has only now been seen for sure to be moving."""
        trail, self._trail = self._trail, None
        return trail

    def _follow(self, small: Sequence[Blob], things: Sequence[Blob], old: Frame, new: Frame) -> _Move | None:
        known = self.box
        here = [blob for blob in small if known and blob.box.overlaps(known.grown(3))]
        if not known:
            return None
        if not here:
            return self._along_edge(known, small, new)
        leaving = merged(here).box
        others = [thing.box for thing in things if not thing.box.overlaps(leaving)]
        others = sorted(others, key=lambda box: math.dist(box.center, known.center))[:_MOST_CANDIDATES]
        whole = Box.around([leaving, *(thing.box for thing in things if thing.box.overlaps(leaving))])
        moves = [self._slide(whole, old, new), *(self._jump(whole, other, old, new) for other in others)]
        best = max(filter(None, moves), key=lambda move: move.likeness, default=None)
        is_moving = self.is_moving(new.time)
        if best and best.likeness >= (
            _LIKELY if is_moving or len(best.swept) == 2 else (_LIKELY + _SURE) / 2
        ):
            if not is_moving:
                swept, strayed = Box.around([known, best.origin]), not holds(known.grown(6), best.origin)
                self._trail = Trail(new.time, new.time, best.origin, best.target, swept, was_lost=strayed)
            self._moved_at = new.time
            return self._measured(best) if len(best.swept) == 2 else self._moved_within(whole)
        is_nudge = holds(known.grown(3 * self._scale), whole)
        if is_moving or self._at_edge(known):
            # It changed its shape, crossed something that hides its likeness, or is partly off the screen.
            arrived = next((box for box in others if self._fits(box) or self._is_sliver(box)), None)
            if arrived and holds(known.grown(6 * self._scale), whole):
                return _Move(known, arrived, (whole, arrived))
        is_partly_hidden = self._at_edge(known) and self._at_edge(whole)
        return self._moved_within(whole) if is_nudge or is_moving or is_partly_hidden else None

    def _learn(self, move: _Move, old: Frame, new: Frame) -> None:
        """After a clean jump, what came is the pointer and nothing else."""
        is_clean = len(move.swept) == 2 and move.likeness >= _SURE and new.time - self._sprite_at > _MOMENTUM
        if is_clean or (self._sprite is None and move.likeness):
            self._sprite, self._sprite_at = _drawn(old, new, self._padded(move.target, 1))[1], new.time

    def _found_under(self, large: Sequence[Blob], new: Frame) -> _Move | None:
        """Keep up with it through a larger change: a row that lights up, a scroll, a thing that it drags."""
        known = self.box
        if not known or not large:
            return None
        is_moving = self.is_moving(new.time)
        reach = round((2 if is_moving else 1) * _LARGEST * self._scale)
        if not any(blob.box.overlaps(known.grown(reach * is_moving)) for blob in large):
            return None
        near = self._find_sprite(new, known.grown(3))
        found = near or self._find_sprite(new, known.grown(reach))
        if not found or (near and math.dist(near.center, known.center) <= 2):
            return None
        self._moved_at = new.time
        return _Move(known, found, (Box.around([known, found]),) if known.overlaps(found) else ())

    def _find_sprite(self, frame: Frame, around: Box) -> Box | None:
        around, sprite = self._padded(around, 0), self._sprite
        if sprite is None or around.height < sprite.shape[0] or around.width < sprite.shape[1]:
            return None
        scene = cv2.Laplacian(gray(frame, around), cv2.CV_32F, ksize=3)
        _, peak, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(scene, sprite, cv2.TM_CCORR))
        height, width = sprite.shape
        own, there = cv2.norm(sprite), cv2.norm(scene[y : y + height, x : x + width])
        # Faint detail can have its shape by chance, but not its strength.
        if not own or peak < _ALIKE * own * max(own, there):
            return None
        return Box.from_xywh(around.x1 + x, around.y1 + y, width, height).grown(-1)

    def _along_edge(self, known: Box, small: Sequence[Blob], new: Frame) -> _Move | None:
        """So little of it shows there that it may have moved unseen."""
        slivers = tuple(blob.box for blob in small if self._is_sliver(blob.box))
        if not slivers or (not self._at_edge(known) and self._find_sprite(new, known.grown(8))):
            return None
        return _Move(known, max(slivers, key=lambda box: math.dist(box.center, known.center)), slivers)

    def _measured(self, move: _Move) -> _Move:
        width, height = int(move.target.width), int(move.target.height)
        self._extent = Size(max(self._extent.width, width), max(self._extent.height, height))
        return move

    def _moved_within(self, swept: Box) -> _Move:
        """Not all of it need have changed, so it is taken to lie at the far end of `swept`."""
        known = self.box
        assert known
        x1, y1, x2, y2 = Box.around([known, swept])
        width, height = (side + 2 for side in self._extent)
        x1, x2 = (max(x1, x2 - width), x2) if x2 - known.x2 > known.x1 - x1 else (x1, min(x2, x1 + width))
        y1, y2 = (max(y1, y2 - height), y2) if y2 - known.y2 > known.y1 - y1 else (y1, min(y2, y1 + height))
        return _Move(known, Box(x1, y1, x2, y2), (swept,))

    def _discover(self, things: Sequence[Blob], old: Frame, new: Frame) -> _Move | None:
        if not 0 < len(things) <= _MOST_CANDIDATES:
            return None
        boxes = [thing.box for thing in things]
        moves = [self._slide(box, old, new) for box in boxes]
        moves += [
            self._jump(one, other, old, new) for one, other in permutations(filter(self._fits, boxes), 2)
        ]
        trail = self._candidate
        if trail and new.time - trail.last > 3 * _MOMENTUM:
            trail = None

        def goes_on(move: _Move) -> bool:
            return trail is not None and move.origin.overlaps(trail.box)

        likely = [move for move in moves if move and move.likeness >= (_LIKELY if goes_on(move) else _SURE)]
        if not likely:
            return None
        move = max(likely, key=lambda m: (goes_on(m), _is_arrow(m.target, new), m.likeness))
        if trail and goes_on(move):
            trail.moves, trail.last, trail.box = trail.moves + 1, new.time, move.target
        else:
            trail = self._candidate = Trail(new.time, new.time, move.origin, move.target, move.origin)
        trail.swept = Box.around([trail.swept, move.target])
        went_far = trail.moves >= 3 and math.dist(trail.first.center, move.target.center) > 64 * self._scale
        if not (went_far or _is_arrow(move.target, new) or self._find_sprite(new, move.target.grown(6))):
            return None
        self._trail, self._candidate, self._moved_at = trail, None, new.time
        return self._measured(move)

    def _jump(self, origin: Box, target: Box, old: Frame, new: Frame) -> _Move | None:
        if not (self._fits(origin) and self._fits(target)):
            return None
        if max(abs(origin.width - target.width), abs(origin.height - target.height)) > 8 * self._scale:
            return None
        gone, _ = _drawn(old, new, self._padded(origin, 1))
        _, come = _drawn(old, new, self._padded(target, 1))
        return _Move(origin, target, (origin, target), _best_match(gone, come)[0])

    def _slide(self, box: Box, old: Frame, new: Frame) -> _Move | None:
        """A short move, in which the old place and the new one touch: they lie in opposite corners."""
        if box.height < _SMALLEST or max(box.width, box.height) > 3 * _LARGEST * self._scale:
            return None
        score, dx, dy = _best_match(*_drawn(old, new, self._padded(box, 1)), must_move=True)
        origin = Box(box.x1 - min(dx, 0), box.y1 - min(dy, 0), box.x2 - max(dx, 0), box.y2 - max(dy, 0))
        return _Move(origin, origin.shifted(dx, dy), (box,), score) if self._fits(origin) else None

    def _is_crumb(self, blob: Blob, frame: Frame) -> bool:
        """Its very tip at the screen's edge, or a smudge that the codec mends some frames after it passed."""
        if self.box and self._is_sliver(blob.box) and min(blob.box.width, blob.box.height) <= 3:
            return True
        is_smudge = frame.lossy and blob.strength < SMUDGE
        return is_smudge and any(frame.time - time < 0.5 and holds(box, blob.box) for time, box in self._wake)

    def _is_sliver(self, box: Box) -> bool:
        return self._at_edge(box) and max(box.width, box.height) <= _LARGEST * self._scale

    def _fits(self, box: Box) -> bool:
        return (
            box.height >= _SMALLEST
            and 2 <= box.width <= 1.8 * box.height
            and max(box.width, box.height) <= _LARGEST * self._scale
        )

    def _padded(self, box: Box, margin: int) -> Box:
        return Box(*box.grown(margin).on_grid(self._size))

    def _at_edge(self, box: Box) -> bool:
        """Its tip stays on the screen, so it only hangs over the right and the bottom."""
        return box.x2 >= self._size.width - 4 or box.y2 >= self._size.height - 4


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


def _is_arrow(box: Box, new: Frame) -> bool:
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
