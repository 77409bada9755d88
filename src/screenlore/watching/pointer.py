"""Telling the mouse pointer, which recorders draw into their frames, from a change."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.core.layout import holds
from screenlore.watching.diff import CELL, Change, window
from screenlore.watching.history import History, just_before
from screenlore.watching.pointer_marks import CONTRAST, LARGEST, NARROWEST, SHORTEST, is_upright
from screenlore.watching.strokes import Mask, extent
from screenlore.watching.tracks import QUIET

_MOST_STEPS, _MOST_SHAPES, _MOST_CANDIDATES = 45, 6, 6
_JOIN = np.ones((5, 5), np.uint8)


@dataclass(frozen=True, eq=False)
class _Blob:
    """A small image in `box`. `ground` is what lies under it, and `mask` is where the two differ."""

    box: Box
    pixels: Pixels
    ground: Pixels
    mask: Mask

    @property
    def is_upright(self) -> bool:
        return is_upright(self.box.width, self.box.height)

    def unlikeness(self, other: _Blob) -> float:
        return abs(self.box.width - other.box.width) + abs(self.box.height - other.box.height)

    def is_copy_of(self, other: _Blob) -> bool:
        return self.unlikeness(other) <= 2 and self._place_in(other, margin=2) is not None

    def part_of(self, other: _Blob) -> _Blob | None:
        """This image where `other` holds it, since a pointer merges with whatever stirs beside it."""
        if self.box.width > other.box.width or self.box.height > other.box.height:
            return None
        if self.unlikeness(other) <= 2 or not (box := self._place_in(other, margin=0)):
            return None
        part = window(box)
        return _Blob(
            box.shifted(other.box.x1, other.box.y1), other.pixels[part], other.ground[part], self.mask
        )

    def found_in(self, pixels: Pixels, region: Box) -> _Blob | None:
        """This image on a plain ground."""
        if region.width < self.box.width or region.height < self.box.height:
            return None
        ground = np.full_like(pixels, np.median(pixels))
        ink = (cv2.absdiff(pixels, ground) >= CONTRAST).view(np.uint8)
        errors = cv2.matchTemplate(ink, self.mask.view(np.uint8), cv2.TM_SQDIFF)
        error, _, (x, y), _ = cv2.minMaxLoc(errors)
        if error > np.count_nonzero(self.mask) / 3:
            return None
        part = window(box := Box.from_xywh(x, y, self.box.width, self.box.height))
        return _Blob(box.shifted(region.x1, region.y1), pixels[part].copy(), ground[part], ink[part] > 0)

    def _place_in(self, other: _Blob, margin: int) -> Box | None:
        padded = cv2.copyMakeBorder(other.pixels, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        errors = cv2.matchTemplate(padded, self.pixels, cv2.TM_SQDIFF, mask=self.mask.view(np.uint8))
        error, _, corner, _ = cv2.minMaxLoc(errors)
        is_there = error < np.count_nonzero(self.mask) * (CONTRAST / 2) ** 2
        return Box.from_xywh(corner[0], corner[1], self.box.width, self.box.height) if is_there else None


def _blobs_on(ground: Pixels, pixels: Pixels, region: Box) -> Iterator[_Blob]:
    differs = cv2.absdiff(pixels, ground) >= CONTRAST
    count, labels = cv2.connectedComponents(cv2.dilate(differs.view(np.uint8), _JOIN))
    for label in range(1, count):
        mask = differs & (labels == label)
        part = window(box := extent(mask))
        yield _Blob(box.shifted(region.x1, region.y1), pixels[part].copy(), ground[part], mask[part])


@dataclass(eq=False)
class _Path:
    """Where one blob has been, and the changes that it made."""

    blob: _Blob
    changes: deque[Change]
    is_lost: bool = False
    earlier: deque[_Blob] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))


class Pointer:
    """The screen is taken for a ground with one small image on it, which travels and keeps its shape.

    Every small change begins a candidate's path. It takes a few frames to see that one is the pointer, so
    `follow` also returns earlier changes. From then on it may change its shape, or be cut off by an edge.
    """

    def __init__(self, history: History, scale: float) -> None:
        self._history, self._largest = history, LARGEST * scale
        self._known: _Path | None = None
        self._candidates: list[_Path] = []
        self._shapes: deque[_Blob] = deque(maxlen=_MOST_SHAPES)

    def is_at(self, box: Box) -> bool:
        return self._known is not None and self._known.blob.box.grown(2).overlaps(box)

    def follow(self, changes: Sequence[Change], carets: Sequence[Change]) -> list[Change]:
        """The pointer's changes. A text pointer, or a sliver of one at an edge, may be among `carets`."""
        if changes or carets:
            since = [*changes, *carets][0].time - QUIET
            self._candidates = [path for path in self._candidates if path.changes[-1].time > since]
        small = [change for change in changes if max(change.box.width, change.box.height) <= self._largest]
        free = [*small, *carets]
        own = []
        if known := self._known:
            old, own = known.blob, self._advance(known, free, carets)
            if own:
                self._learn_shape(known)
            own = [change for change in own if not self._changes_beside(change, [old.box, known.blob.box])]
        own += self._find_again(self._known, free) if self._known and free else []
        for path in self._candidates:
            if self._advance(path, free, carets) and self._is_pointer(path):
                own += self._adopt(path)
        for change in (c for c in small if c in free and c.box.height >= SHORTEST and c.strength >= CONTRAST):
            if blob := max(self._blobs(change.box, change.time), key=lambda b: b.box.area, default=None):
                # If this is where it landed, another change of its size is where it left.
                origins = (c for c in small if abs(c.box.height - change.box.height) <= change.box.height / 3)
                self._candidates.append(path := _Path(blob, deque(origins, _MOST_STEPS)))
                if self._known and not self._shows(self._known.blob, change.time) and self._is_pointer(path):
                    own += self._adopt(path)  # it was lost in a larger change
        del self._candidates[:-_MOST_CANDIDATES]
        return own

    def _changes_beside(self, change: Change, places: Sequence[Box]) -> bool:
        """Whether much changed beside the pointer's `places`, as when it drags something."""
        if holds(Box.around(places), change.box, CELL) or any(map(self._is_cut_off, places)):
            return False
        was, now = (self._history.gray(time, change.box) for time in (just_before(change.time), change.time))
        beside = cv2.absdiff(was, now) >= CONTRAST
        for place in places:
            beside[window(place.grown(CELL).shifted(-change.box.x1, -change.box.y1))] = False
        return bool(np.count_nonzero(beside) >= SHORTEST * NARROWEST)

    def _find_again(self, path: _Path, free: list[Change]) -> list[Change]:
        """A pointer that creeps changes only at its ends, so once lost it is looked for by its image."""
        time = free[0].time
        is_whole = any(path.blob.unlikeness(shape) <= 2 for shape in self._shapes)
        if is_whole and not path.is_lost and self._shows(path.blob, time):
            return []
        for change, shape in product([c for c in free if c.strength >= CONTRAST], reversed(self._shapes)):
            region = Box(*change.box.grown(shape.box.height).on_grid(self._history.latest.size))
            blob = shape.found_in(self._history.gray(time, region), region)
            if blob and blob.box.grown(2).overlaps(change.box) and not self._shows(blob, just_before(time)):
                own = [each for each in free if blob.box.grown(2).overlaps(each.box)]
                path.blob, path.is_lost, free[:] = blob, False, [each for each in free if each not in own]
                return own
        return []

    def _adopt(self, path: _Path) -> deque[Change]:
        self._known, self._candidates = path, [other for other in self._candidates if other is not path]
        return path.changes

    def _advance(self, path: _Path, free: list[Change], carets: Sequence[Change]) -> list[Change]:
        """Move `path` on if its blob has moved. The changes that this explains are taken out of `free`."""
        old, is_known = path.blob, path is self._known
        near = [change for change in free if old.box.grown(2).overlaps(change.box) and not path.is_lost]
        # A sliver is faint and in pieces, so whatever stirs at the edge may be part of it.
        is_hidden = is_known and (path.is_lost or self._is_cut_off(old.box))
        own = near + [c for c in free if is_hidden and self._is_cut_off(c.box) and c not in near]
        if not own:
            return []
        time = own[0].time
        if not is_hidden and self._shows(old, time):
            own = [change for change in own if holds(old.box, change.box, 2)]
        else:
            blobs = [*self._blobs(Box.around([old.box, *(change.box for change in near)]), time, old)]
            blobs += (blob for change in own[len(near) :] for blob in self._blobs(change.box, time))
            landings = {b: own for b in blobs if b.box.width >= NARROWEST or self._is_cut_off(b.box)} or {
                blob: [*own, change]
                for change in free
                if change not in own
                for blob in self._blobs(change.box, time)
                if self._may_jump(old, blob, is_caret=change in carets)
            }
            new = min(landings, key=old.unlikeness, default=old)
            path.blob = (is_known and old.is_upright and not is_hidden and old.part_of(new)) or new
            path.is_lost, own = not (landings or self._shows(old, time)), landings.get(new, own)
            path.earlier.append(old)
        path.changes += own
        free[:] = [change for change in free if change not in own]
        return own

    def _may_jump(self, old: _Blob, new: _Blob, *, is_caret: bool) -> bool:
        if is_caret and not self._is_cut_off(new.box):
            return new.is_copy_of(old)
        return self._is_cut_off(new.box) or self._is_cut_off(old.box) or old.unlikeness(new) <= old.box.height

    def _shows(self, blob: _Blob, time: float) -> bool:
        """A pointer is drawn on top, so what changes under it or beside it leaves its pixels as they are."""
        moved = cv2.absdiff(self._history.gray(time, blob.box), blob.pixels)[blob.mask] >= CONTRAST
        return bool(np.count_nonzero(moved) <= 1)

    def _is_cut_off(self, box: Box) -> bool:
        """A pointer's tip is at its top left, so it is cut off only at the far edges of the screen."""
        width, height = self._history.latest.size
        return box.x2 >= width - 2 or box.y2 >= height - 2

    def _blobs(self, region: Box, time: float, old: _Blob | None = None) -> Iterator[_Blob]:
        """What has just come to differ from the ground, which is the previous frame without `old`."""
        region = Box(*region.grown(4).on_grid(self._history.latest.size))
        now, previous = (self._history.gray(moment, region) for moment in (time, just_before(time)))
        ground = previous.copy()
        if old:
            ground[window(old.box.shifted(-region.x1, -region.y1))] = old.ground
        for blob in _blobs_on(ground, now, region):
            part = window(blob.box.shifted(-region.x1, -region.y1))
            is_fresh = cv2.norm(now[part], previous[part], cv2.NORM_INF) >= CONTRAST / 2
            if is_fresh and max(blob.box.width, blob.box.height) <= self._largest:
                yield blob

    def _is_pointer(self, path: _Path) -> bool:
        self._learn_shape(path)
        return path.blob.is_upright and any(map(path.blob.is_copy_of, self._shapes))

    def _learn_shape(self, path: _Path) -> None:
        """Remember a blob that has kept its shape over more than its own length."""
        blob = path.blob
        if blob.is_upright and not any(blob.unlikeness(shape) == 0 for shape in self._shapes):
            room = blob.box.grown(blob.box.height / 2)
            far = next((old for old in reversed(path.earlier) if not room.overlaps(old.box)), None)
            # A codec stretches a spinner's dot now and then, but not most of the time.
            was_upright = 2 * sum(old.is_upright for old in path.earlier) >= len(path.earlier)
            if far and was_upright and blob.is_copy_of(far):
                self._shapes.append(blob)
