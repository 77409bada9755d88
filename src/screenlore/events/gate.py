"""The change gate: which parts of each frame are news. It looks closely only where something has stirred."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

import cv2
import numpy as np

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels
from screenlore.events.blobs import SMUDGE, Blob
from screenlore.events.cells import (
    CELL,
    CODED,
    CROWD,
    EXACT,
    RECODED,
    Cells,
    Noise,
    grid_shape,
    is_crowded,
    mark_changes,
    window,
)
from screenlore.events.replays import Bands, Planes, Replays

_RECOVERY = 0.35  # seconds; a starved encoder codes a keyframe badly, and mends it in the frames that follow
_BAND = 8  # cells
_STIR = 3  # levels; the B-frames of a still screen waver by less
_SMEAR = 16  # cells where the picture is in turmoil, and pixels elsewhere
_MOST_PIECES = 24
_MOST_PIXELS_TO_TRIM = 40_000


class Gate:
    """Compares each frame with what was last believed, so that a slow fade adds up until it is seen."""

    def __init__(self, first: Frame, region: Box | None = None, ignore: Sequence[Box] = ()) -> None:
        self._believed = [plane.copy() for plane in first.planes]
        self._judged = [plane.copy() for plane in first.planes]  # each row, as it was at its last close look
        self._whole: Planes | None = None  # a frame believed whole, which stands for both until it is copied
        self._recovers_at = first.time + _RECOVERY if first.keyframe else None
        # At the very start an encoder knows nothing yet, and may smear the text past all reading.
        self._opens_until, self._is_smeared = first.time + _RECOVERY, False
        self._replays = Replays()
        self._nothing = np.zeros(grid_shape(first.size), np.uint8)
        self._rows, self._columns = self._cells_of(region or first.size.box)
        self._ignore = ignore

    @property
    def is_recovering(self) -> bool:
        """Whether the last frame came on, or just after, a keyframe."""
        return self._recovers_at is not None

    def compare(self, old: Frame, new: Frame, within: Box) -> list[Blob]:
        """How two frames, any time apart, differ inside `within`."""
        noise, cells = RECODED if new.lossy else EXACT, self._nothing.copy()
        for index, (before, after) in enumerate(zip(old.planes, new.planes, strict=True)):
            _mark(cells, *self._cells_of(within), before, after, index, noise)
        blobs = _find_blobs(self._watched(cells), old.planes[0], new.planes[0], noise)
        return [blob for blob in blobs if not _is_speck(blob, new)]

    def advance(self, previous: Frame, frame: Frame) -> tuple[Cells, list[Blob]]:
        if self._recovers_at is not None and frame.time > self._recovers_at:
            self._whole = previous.planes  # the new noise has settled
            self._recovers_at = None
        if frame.keyframe:
            self._recovers_at = frame.time + _RECOVERY
        is_steady = frame.replayed and not self._whole and self._recovers_at is None
        if is_steady and self._replays.spares(frame.planes):
            return self._nothing, []
        if self._replays.is_sparing or not is_steady:
            for planes, bands in self._replays.end():
                self._take_as_judged(planes, bands)
        noise = EXACT if not frame.lossy else CODED if self._recovers_at is None else RECODED
        believed = self._whole or self._believed
        cells, stirred = self._changed_cells(frame, noise)
        if cells is None:
            if is_steady:
                self._replays.note(frame.planes, stirred)
            return self._nothing, []
        self._replays.end()
        blobs = _find_blobs(self._watched(cells), believed[0], frame.planes[0], noise)
        # Cells that were spared a close look must not come up later as news: all of a crowd, or a blob's rim.
        # But a faint speck is left to grow, as the edge of a shimmer does.
        if is_crowded(cells):
            self._whole = frame.planes
        else:
            for blob in (blob for blob in blobs if not (blob.faint and _is_speck(blob, frame))):
                self._believe(frame, blob.box.grown(2 * CELL))
        if frame.lossy and frame.time <= self._opens_until:
            blobs = [blob for blob in blobs if not self._is_smear(blob)]
        if noise is RECODED:  # a keyframe may chip a corner off a border, and the next frame put it back
            blobs = [blob for blob in blobs if blob.box.area > _SMEAR or blob.strength >= SMUDGE]
        return cells, [blob for blob in blobs if not _is_speck(blob, frame)]

    def _is_smear(self, blob: Blob) -> bool:
        if self._is_smeared:
            return blob.cells < max(_SMEAR, 0.4 * blob.box.area / CELL**2)
        return blob.box.area <= _SMEAR

    def _changed_cells(self, frame: Frame, noise: Noise) -> tuple[Cells | None, Bands]:
        """The cells, unless none has changed, and the bands that got a close look."""
        if self._whole:
            crowd = self._nothing.copy()
            _mark(crowd, self._rows, self._columns, self._whole[0], frame.planes[0], 0, noise)
            if is_crowded(crowd):
                return crowd, []
            self._copy(self._whole)
            self._whole = None
        stirred = [
            (index, rows)
            for index, (judged, plane) in enumerate(zip(self._judged, frame.planes, strict=True))
            for rows in _stirred_bands(judged, plane, self._rows, _side(index))
        ]
        if not stirred:
            return None, []
        self._take_as_judged(frame.planes, stirred)
        cells = self._nothing.copy()
        for index, rows in stirred:
            believed, plane = self._believed[index], frame.planes[index]
            self._is_smeared |= _mark(cells, rows, self._columns, believed, plane, index, noise)
        return cells if cv2.countNonZero(cells) else None, stirred

    def _take_as_judged(self, planes: Planes, bands: Bands) -> None:
        for index, rows in bands:
            part = _scaled(rows, _side(index))
            self._judged[index][part] = planes[index][part]

    def _copy(self, planes: Planes) -> None:
        for believed, judged, plane in zip(self._believed, self._judged, planes, strict=True):
            believed[:] = judged[:] = plane

    def _cells_of(self, box: Box) -> tuple[slice, slice]:
        rows, columns = window(box, CELL)
        return slice(rows.start, min(rows.stop, len(self._nothing))), columns

    def _believe(self, frame: Frame, box: Box) -> None:
        for index, (believed, plane) in enumerate(zip(self._believed, frame.planes, strict=True)):
            part = window(box, CELL // _side(index))
            believed[part] = plane[part]

    def _watched(self, cells: Cells) -> Cells:
        for box in self._ignore:
            cells[window(box, CELL)] = 0
        return cells


def _side(plane_index: int) -> int:
    """A cell's side in pixels of that plane: chroma has half as many."""
    return CELL // 2 if plane_index else CELL


def _scaled(span: slice, factor: int) -> slice:
    return slice(span.start * factor, span.stop * factor)


def _mark(
    cells: Cells, rows: slice, columns: slice, old: Pixels, new: Pixels, index: int, noise: Noise
) -> bool:
    side = _side(index)
    part = _scaled(rows, side), _scaled(columns, side)
    if not new[part].size or (index and is_crowded(cells[rows, columns])):
        return False
    return mark_changes(cells[rows, columns], old[part], new[part], side, noise)


def _stirred_bands(old: Pixels, new: Pixels, rows: slice, side: int) -> Iterator[slice]:
    def stirs(top: int, bottom: int) -> bool:
        part = slice(top * side, bottom * side)
        return cv2.norm(old[part], new[part], cv2.NORM_INF) >= _STIR

    if side < CELL and not stirs(rows.start, rows.stop):  # colour seldom does
        return
    start, height = None, _BAND * CELL // side
    for top in range(rows.start, rows.stop, height):
        if stirs(top, min(top + height, rows.stop)):
            start = top if start is None else start
        elif start is not None:
            yield slice(start, top)
            start = None
    if start is not None:
        yield slice(start, rows.stop)


def _find_blobs(cells: Cells, old: Pixels, new: Pixels, noise: Noise) -> list[Blob]:
    """Join touching cells. A crowd of pieces is joined more loosely, to bound the work that follows."""
    left, top, width, height = cv2.boundingRect(cells)
    if not width:
        return []
    cells = cells[top : top + height, left : left + width]
    mask = (cells > 0).view(np.uint8)
    joined, reach = mask, 1
    if cv2.countNonZero(mask) >= CROWD:
        joined, reach = cast(Cells, cv2.dilate(mask, np.ones((5, 9), np.uint8))), 5
    while True:
        count, labels, stats, _ = cv2.connectedComponentsWithStats(joined, connectivity=8)
        if count <= _MOST_PIECES:
            break
        reach = 2 * reach + 1
        joined = cast(Cells, cv2.dilate(mask, np.ones((reach, reach * 2 - 1), np.uint8)))
    blobs = []
    frame = Box(0, 0, new.shape[1], new.shape[0])
    for label, (x, y, w, h, _) in enumerate(stats.tolist()[1:], 1):
        own = cells[y : y + h, x : x + w] * (labels[y : y + h, x : x + w] == label)
        dx, dy, w, h = cv2.boundingRect(own)
        box = Box.from_xywh((left + x + dx) * CELL, (top + y + dy) * CELL, w * CELL, h * CELL)
        strength = int(own.max())
        trimmed = _trimmed(box.intersection(frame) or frame, old, new, noise, strength)
        blobs.append(Blob(trimmed, strength, cv2.countNonZero(own)))
    return blobs


def _is_speck(blob: Blob, frame: Frame) -> bool:
    """Noise that gets past the thresholds is weak or tiny. A letter is neither, and a tint is wide."""
    if not frame.lossy or blob.box == frame.size.box:
        return False
    if blob.box.x2 <= 1 or blob.box.y2 <= 1:  # the edge of something outside the recorded area
        return blob.box.area <= 2 * _SMEAR
    if min(blob.box.width, blob.box.height) <= 2 and blob.box.area <= 16:
        return blob.strength < SMUDGE or blob.box.area < 4
    return blob.cells <= (5 if blob.faint else 2) and blob.strength < 40


def _trimmed(box: Box, old: Pixels, new: Pixels, noise: Noise, strength: int) -> Box:
    """From whole cells to the pixels that differ."""
    if box.area > _MOST_PIXELS_TO_TRIM:
        return box
    part = window(box)
    difference = cv2.absdiff(old[part], new[part])
    least = min(max(noise.drift, strength // 3), 48) if noise.drift else noise.floor
    channels = new.shape[2] if new.ndim == 3 else 1
    x, y, width, height = cv2.boundingRect((difference.reshape(len(difference), -1) >= least).view(np.uint8))
    if not width:
        return box
    return Box(box.x1 + x // channels, box.y1 + y, box.x1 - (-(x + width) // channels), box.y1 + y + height)
