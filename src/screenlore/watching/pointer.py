"""Telling the mouse pointer, which recorders draw into their frames, from a change."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.core.layout import holds
from screenlore.watching.diff import ARTIFACT, CELL, Change, window
from screenlore.watching.history import History, just_before
from screenlore.watching.strokes import Mask, extent, scale_of

_LARGEST = 80  # points: a pointer, and the same again beside it
_SHORTEST, _NARROWEST = 10, 4  # pixels; a caret is narrower
_CONTRAST = 64  # levels; a hover tint and a codec's ringing are weaker
_REPAIR = 0.5  # seconds in which a codec repairs its artifacts
_MOST_STEPS, _MOST_SHAPES, _MOST_CANDIDATES = 45, 6, 6
_EXPLAINED = 0.7
_JOIN = np.ones((5, 5), np.uint8)


def is_codec_artifact(history: History, change: Change) -> bool:
    """Whether `change` is a smear that a codec briefly leaves beside a pointer or a caret."""
    largest = _LARGEST * scale_of(history.latest.size)
    if not history.latest.lossy or change.strength >= ARTIFACT or change.box.width > largest / 2:
        return False
    near = history.changes(change.time - _REPAIR, change.time + _REPAIR, change.box.grown(CELL))
    return any(
        other.strength >= ARTIFACT and max(other.box.width, other.box.height) <= largest for other in near
    )


def may_be_pointer(history: History, box: Box, seconds: float) -> bool:
    """Whether what showed in `box` was small and brief enough to be a pointer that was not tracked."""
    is_small = max(box.width, box.height) <= _LARGEST / 2 * scale_of(history.latest.size)
    return history.latest.lossy and is_small and seconds <= _REPAIR


@dataclass(frozen=True, eq=False)
class _Blob:
    """A small image in `box`. `ground` is what lies under it, and `mask` is where the two differ."""

    box: Box
    pixels: Pixels
    ground: Pixels
    mask: Mask

    @property
    def is_upright(self) -> bool:
        return _is_upright(self.box.width, self.box.height)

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
        ink = (cv2.absdiff(pixels, ground) >= _CONTRAST).view(np.uint8)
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
        is_there = error < np.count_nonzero(self.mask) * (_CONTRAST / 2) ** 2
        return Box.from_xywh(corner[0], corner[1], self.box.width, self.box.height) if is_there else None


def _blobs_on(ground: Pixels, pixels: Pixels, region: Box) -> Iterator[_Blob]:
    differs = cv2.absdiff(pixels, ground) >= _CONTRAST
    count, labels = cv2.connectedComponents(cv2.dilate(differs.view(np.uint8), _JOIN))
    for label in range(1, count):
        mask = differs & (labels == label)
        part = window(box := extent(mask))
        yield _Blob(box.shifted(region.x1, region.y1), pixels[part].copy(), ground[part], mask[part])


def _has_slid(before: Pixels, after: Pixels) -> bool:
    """Whether one shift of an upright image explains both the ink that came and the ink that went."""
    ground = np.full_like(before, np.median(before))
    was, now = cv2.absdiff(before, ground), cv2.absdiff(after, ground)
    changed = cv2.absdiff(before, after) >= _CONTRAST
    came, gone = changed & (now > was), changed & (now <= was)
    if not (came.any() and gone.any()):
        return False
    height, width = changed.shape

    def shares(part: Mask, ink: Mask) -> NDArray[np.float32]:
        """For each shift, the share of `part` that it lays on `ink`."""
        padded = np.pad(ink, ((height, height), (width, width)))
        counts = cv2.matchTemplate(padded.view(np.uint8), part.view(np.uint8), cv2.TM_CCORR)
        return np.asarray(counts / np.count_nonzero(part), np.float32)

    fit = np.minimum(shares(came, was >= _CONTRAST / 2)[::-1, ::-1], shares(gone, now >= _CONTRAST / 2))
    shifts = np.argwhere(fit >= max(fit.max() - 0.01, _EXPLAINED)) - (height, width)
    if not len(shifts):
        return False
    shift = min(shifts, key=lambda each: each @ each)
    # Ink that slides takes its centre along, which a letter that turns into its neighbour does not.
    travel = np.argwhere(came).mean(axis=0) - np.argwhere(gone).mean(axis=0)
    swept, (down, across) = extent(changed), np.abs(shift)
    return bool(shift @ travel > 0.8 * shift @ shift) and _is_upright(
        swept.width - across, swept.height - down
    )


def _is_upright(width: float, height: float) -> bool:
    """Pointers are taller than wide. Dots, thumbs and the segments of bars travel too, but are not."""
    return bool(height >= _SHORTEST and _NARROWEST <= width <= min(0.9 * height, height - 2))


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
        self._history, self._largest = history, _LARGEST * scale
        self._known: _Path | None = None
        self._candidates: list[_Path] = []
        self._shapes: deque[_Blob] = deque(maxlen=_MOST_SHAPES)

    def is_at(self, box: Box) -> bool:
        return self._known is not None and self._known.blob.box.grown(2).overlaps(box)

    def follow(self, changes: Sequence[Change], carets: Sequence[Change]) -> list[Change]:
        """The pointer's changes. A text pointer, or a sliver of one at an edge, may be among `carets`."""
        small = [change for change in changes if max(change.box.width, change.box.height) <= self._largest]
        free = [*small, *carets]
        own = self._advance(self._known, free, carets) if self._known else []
        if self._known and own:
            self._learn_shape(self._known)
        own += self._find_again(self._known, free) if self._known and free else []
        for path in self._candidates:
            if self._advance(path, free, carets) and self._is_pointer(path):
                own += self._adopt(path)
        for change in (
            c for c in small if c in free and c.box.height >= _SHORTEST and c.strength >= _CONTRAST
        ):
            if blob := max(self._blobs(change.box, change.time), key=lambda b: b.box.area, default=None):
                # If this is where it landed, another change of its size is where it left.
                origins = (c for c in small if abs(c.box.height - change.box.height) <= change.box.height / 3)
                self._candidates.append(path := _Path(blob, deque(origins, _MOST_STEPS)))
                if self._known and not self._shows(self._known.blob, change.time) and self._is_pointer(path):
                    own += self._adopt(path)  # it was lost in a larger change
        del self._candidates[:-_MOST_CANDIDATES]
        return own

    def rest(self, since: float) -> list[Change]:
        """End the candidates that have not moved after `since`. One may have been the pointer, nudged."""
        ended = [path for path in self._candidates if path.changes[-1].time <= since]
        self._candidates = [path for path in self._candidates if path not in ended]
        return [change for path in ended if self._was_nudged(path) for change in self._adopt(path)]

    def made(self, steps: Sequence[Change]) -> bool:
        """Whether the steps only moved an image like a pointer, as they do before one has been learnt."""
        if not self._history.latest.lossy or any(
            max(step.box.width, step.box.height) > self._largest - 2 * CELL for step in steps
        ):
            return False
        # A codec smears some of the steps past recognition.
        return 3 * sum(map(self._has_slid, steps)) >= 2 * len(steps)

    def _has_slid(self, step: Change) -> bool:
        region = Box(*step.box.grown(2).on_grid(self._history.latest.size))
        return _has_slid(*(self._history.gray(time, region) for time in (just_before(step.time), step.time)))

    def _find_again(self, path: _Path, free: list[Change]) -> list[Change]:
        """A pointer that creeps changes only at its ends, so once lost it is looked for by its image."""
        time = free[0].time
        is_whole = any(path.blob.unlikeness(shape) <= 2 for shape in self._shapes)
        if is_whole and not path.is_lost and self._shows(path.blob, time):
            return []
        for change, shape in product([c for c in free if c.strength >= _CONTRAST], reversed(self._shapes)):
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
            landings = {b: own for b in blobs if b.box.width >= _NARROWEST or self._is_cut_off(b.box)} or {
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
        moved = cv2.absdiff(self._history.gray(time, blob.box), blob.pixels)[blob.mask] >= _CONTRAST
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
            is_fresh = cv2.norm(now[part], previous[part], cv2.NORM_INF) >= _CONTRAST / 2
            if is_fresh and max(blob.box.width, blob.box.height) <= self._largest:
                yield blob

    def _was_nudged(self, path: _Path) -> bool:
        blob = self._moved(
            Box.around(c.box for c in path.changes), path.changes[0].time, path.changes[-1].time
        )
        path.blob = blob or path.blob
        return blob is not None

    def _moved(self, box: Box, start: float, end: float) -> _Blob | None:
        """The one image that moved a little. The ground under it was never seen, so plain is assumed."""
        if max(box.width, box.height) > self._largest - 2 * CELL:
            return None
        region = Box(*box.grown(self._largest / 4).on_grid(self._history.latest.size))
        looks = [self._history.gray(time, region) for time in (just_before(start), end)]
        ground = np.full_like(looks[0], np.median(looks[0]))
        before, after = (list(_blobs_on(ground, look, region)) for look in looks)
        gone = [old for old in before if all(old.box != new.box for new in after)]
        came = [new for new in after if new.is_upright and all(new.box != old.box for old in before)]
        return next((new for new in came if new.box.overlaps(box) and any(map(new.is_copy_of, gone))), None)

    def _is_pointer(self, path: _Path) -> bool:
        self._learn_shape(path)
        return path.blob.is_upright and any(map(path.blob.is_copy_of, self._shapes))

    def _learn_shape(self, path: _Path) -> None:
        """Remember a blob that has kept its shape over more than its own length."""
        blob = path.blob
        if blob.is_upright and not any(blob.unlikeness(shape) == 0 for shape in self._shapes):
            room = blob.box.grown(blob.box.height / 2)
            far = next((old for old in reversed(path.earlier) if not room.overlaps(old.box)), None)
            if far and blob.is_copy_of(far):
                self._shapes.append(blob)
