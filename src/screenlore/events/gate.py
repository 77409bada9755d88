"""The change gate: which parts of two frames differ by more than noise.

It works on a grid of small cells, and looks closely only at rows and columns in which anything differs.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Size
from screenlore.core.images import Pixels
from screenlore.events.blobs import Blob

CELL = 8
Cells: TypeAlias = NDArray[np.uint8]  # how far each cell changed, in levels; 0 where it did not
Planes: TypeAlias = Sequence[Pixels]

_RECOVERY = 0.35  # seconds; a starved encoder codes a keyframe badly, and mends it in the frames that follow
_BAND, _STRIP = 8, 128  # in cells, and in pixels
_CROWD = 1_000  # cells
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_MOST_PIECES = 24
_MOST_PIXELS_TO_TRIM = 100_000


@dataclass(frozen=True)
class Noise:
    """What a difference must exceed, in levels of 255, to be believed.

    A codec's error rings around edges and sums to about nothing. So a cell has changed if one pixel moved by
    `share` of the contrast around it (held between `floor` and `ceiling`), or if its mean moved by `drift`.
    """

    floor: int
    ceiling: int = 0
    share: float = 0.0
    drift: int = 0


EXACT = Noise(floor=3)
CODED = Noise(floor=20, ceiling=80, share=0.42, drift=5)
RECODED = Noise(floor=28, ceiling=110, share=0.5, drift=9)


def window(box: Box, step: int = 1) -> tuple[slice, slice]:
    """The rows and columns that `box` touches in an array that holds one value for each `step` pixels."""
    x1, y1, x2, y2 = [int(edge) if edge > 0 else 0 for edge in box]
    return slice(y1 // step, -(-y2 // step)), slice(x1 // step, -(-x2 // step))


def grid_shape(size: Size) -> tuple[int, int]:
    return -(-size.height // CELL), -(-size.width // CELL)


def changed_cells(
    old: Planes, new: Planes, noise: Noise, within: Box | None = None, previous: Planes | None = None
) -> Cells:
    """Rows that are just as in `previous` were judged then, and are not judged again."""
    height, width = new[0].shape[:2]
    cells = np.zeros(grid_shape(Size(width, height)), np.uint8)
    rows, columns = window((within or Box(0, 0, width, height)), CELL)
    rows = slice(rows.start, min(rows.stop, len(cells)))
    for index, (before, after) in enumerate(zip(old, new, strict=True)):
        side = CELL // 2 if index else CELL
        for band in _bands_that_differ(previous[index], after, rows, side) if previous else [rows]:
            part = _scaled(band, side), _scaled(columns, side)
            if after[part].size and not (index and _is_crowded(cells[band, columns])):
                _mark(cells[band, columns], before[part], after[part], side, noise)
    return cells


def _bands_that_differ(old: Pixels, new: Pixels, rows: slice, side: int) -> list[slice]:
    bands: list[slice] = []
    height = _BAND * CELL // side
    for top in range(rows.start, rows.stop, height):
        band = slice(top, min(top + height, rows.stop))
        if cv2.norm(old[top * side : band.stop * side], new[top * side : band.stop * side], cv2.NORM_INF):
            bands.append(slice(bands.pop().start, band.stop) if bands and bands[-1].stop == top else band)
    return bands


def _is_crowded(cells: NDArray[Any]) -> bool:
    """So much has certainly changed that no doubtful cell in between would add anything."""
    count = np.count_nonzero(cells)
    if count < _CROWD:
        return False
    _, _, width, height = cv2.boundingRect(cells.view(np.uint8))
    return 2 * width * height >= cells.size


def _mark(cells: Cells, old: Pixels, new: Pixels, side: int, noise: Noise) -> None:
    least = noise.drift or noise.floor
    row_peaks = np.concatenate(
        [  # a strip at a time, which stays in the processor's cache
            _fold_rows(cast(Pixels, cv2.absdiff(a, b)).reshape(len(a), -1), side, np.maximum)
            for a, b in (
                (old[top : top + _STRIP], new[top : top + _STRIP]) for top in range(0, len(new), _STRIP)
            )
        ]
    )
    if row_peaks.max() < least:
        return
    peaks = _fold_columns(row_peaks, side * (new.shape[2] if new.ndim == 3 else 1), np.maximum)
    believed = peaks >= max(noise.floor, noise.ceiling)
    if noise.drift and not _is_crowded(believed):
        # Cells beside a certain change need no close look either.
        spared = cv2.dilate((believed | (cells > 0)).view(np.uint8), _NEIGHBOURS)
        rows, columns = np.divmod(np.flatnonzero((peaks >= least) & (spared == 0)), peaks.shape[1])
        if rows.size:
            believed[rows, columns] = _above_noise(old, new, rows, columns, side, noise)
    np.maximum(cells, peaks * believed, out=cells)


def _above_noise(
    old: Pixels, new: Pixels, rows: NDArray[np.intp], columns: NDArray[np.intp], side: int, noise: Noise
) -> NDArray[np.bool_]:
    """Judge each cell with a rim around it, since an edge just outside a cell rings into it."""
    height, width = new.shape[:2]
    span = side + side // 2
    if min(height, width) < span:
        return np.ones(rows.shape, np.bool_)
    tops = np.minimum(np.maximum(rows * side - side // 4, 0), height - span)
    lefts = np.minimum(np.maximum(columns * side - side // 4, 0), width - span)
    before, after = (_squares(plane, span)[tops, lefts].reshape(rows.size, -1) for plane in (old, new))
    contrast = np.maximum(before, after).max(axis=1) - np.minimum(before, after).min(axis=1)
    difference = cv2.subtract(after, before, dtype=cv2.CV_16S)
    peak = np.abs(difference).max(axis=1)
    drift = np.abs(cv2.reduce(difference, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel())
    sharp = peak >= np.maximum(noise.floor, noise.share * contrast)
    return cast(NDArray[np.bool_], sharp | (drift >= noise.drift + contrast / 14))


def _squares(plane: Pixels, span: int) -> Pixels:
    """A view in which [y, x] is the square whose corner is there."""
    height, width, *channels = plane.shape
    shape = (height - span + 1, width - span + 1, span, span, *channels)
    return np.lib.stride_tricks.as_strided(
        plane, shape, (*plane.strides[:2], *plane.strides), writeable=False
    )


def inked_cells(gray: Pixels, least: int) -> Cells:
    """1 for each cell whose lightest and darkest pixels are `least` apart."""
    lightest, darkest = (
        _fold_columns(_fold_rows(gray, CELL, fold), CELL, fold) for fold in (np.maximum, np.minimum)
    )
    return (lightest - darkest >= least).view(np.uint8)


def _fold_rows(values: Pixels, side: int, fold: np.ufunc) -> Pixels:
    whole = len(values) // side * side
    folded = fold.reduce(values[:whole].reshape(-1, side, values.shape[1]), axis=1)
    if whole < len(values):
        folded = np.vstack([folded, fold.reduce(values[whole:], axis=0)])
    return cast(Pixels, folded)


def _fold_columns(values: Pixels, side: int, fold: np.ufunc) -> Pixels:
    # Folding rows is many times quicker than folding columns, even with the two transposes.
    return np.ascontiguousarray(_fold_rows(cast(Pixels, cv2.transpose(values)), side, fold).T)


def _scaled(span: slice, factor: int) -> slice:
    return slice(span.start * factor, span.stop * factor)


def find_blobs(cells: Cells, old: Planes, new: Planes, noise: Noise) -> list[Blob]:
    """Join touching cells. A crowd of pieces is joined more loosely, to bound the work that follows."""
    left, top, width, height = cv2.boundingRect(cells)
    if not width:
        return []
    cells = cells[top : top + height, left : left + width]
    mask = (cells > 0).view(np.uint8)
    joined, reach = mask, 1
    if cv2.countNonZero(mask) >= _CROWD:
        joined, reach = cast(Cells, cv2.dilate(mask, np.ones((5, 9), np.uint8))), 5
    while True:
        count, labels, stats, _ = cv2.connectedComponentsWithStats(joined, connectivity=8)
        if count <= _MOST_PIECES:
            break
        reach = 2 * reach + 1
        joined = cast(Cells, cv2.dilate(mask, np.ones((reach, reach * 2 - 1), np.uint8)))
    blobs = []
    frame = Box(0, 0, new[0].shape[1], new[0].shape[0])
    for label, (x, y, w, h, _) in enumerate(stats.tolist()[1:], 1):
        own = cells[y : y + h, x : x + w] * (labels[y : y + h, x : x + w] == label)
        dx, dy, w, h = cv2.boundingRect(own)
        box = Box.from_xywh((left + x + dx) * CELL, (top + y + dy) * CELL, w * CELL, h * CELL)
        strength = int(own.max())
        trimmed = _trimmed(box.intersection(frame) or frame, old[0], new[0], noise, strength)
        blobs.append(Blob(trimmed, strength, cv2.countNonZero(own)))
    return blobs


def _is_speck(blob: Blob, frame: Frame) -> bool:
    """Noise that gets past the thresholds is weak or tiny. A letter is neither, and a tint is wide."""
    if not frame.lossy or blob.box == frame.size.box:
        return False
    if min(blob.box.width, blob.box.height) <= 2 and blob.box.area <= 16:
        return blob.strength < 100 or blob.box.area < 4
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


class Gate:
    """Compares each frame with what was last believed, so that a slow fade adds up until it is seen."""

    def __init__(self, first: Frame, region: Box | None = None, ignore: Sequence[Box] = ()) -> None:
        self._believed = [plane.copy() for plane in first.planes]
        self._recovers_at = first.time + _RECOVERY if first.keyframe else None
        self._eventless: list[Planes] = []  # replayed frames known to match what is believed now
        self._nothing = np.zeros(grid_shape(first.size), np.uint8)
        self._region = region
        self._ignore = ignore

    @property
    def is_recovering(self) -> bool:
        """Whether the last frame came on, or just after, a keyframe."""
        return self._recovers_at is not None

    def compare(self, old: Frame, new: Frame, within: Box) -> list[Blob]:
        """How two frames, any time apart, differ inside `within`."""
        noise = RECODED if new.lossy else EXACT
        cells = self._watched(changed_cells(old.planes, new.planes, noise, within))
        blobs = find_blobs(cells, old.planes, new.planes, noise)
        return [blob for blob in blobs if not _is_speck(blob, new)]

    def advance(self, previous: Frame, frame: Frame) -> tuple[Cells, list[Blob]]:
        if self._recovers_at is not None and frame.time > self._recovers_at:
            self._believe(previous, previous.size.box)  # the new noise has settled
            self._recovers_at = None
        if frame.keyframe:
            self._recovers_at = frame.time + _RECOVERY
        if frame.replayed and any(frame.planes is planes for planes in self._eventless):
            return self._nothing, []
        noise = EXACT if not frame.lossy else CODED if self._recovers_at is None else RECODED
        cells = self._watched(
            changed_cells(self._believed, frame.planes, noise, self._region, previous.planes)
        )
        blobs = find_blobs(cells, self._believed, frame.planes, noise)
        self._eventless = [*self._eventless, frame.planes] if frame.replayed else []
        for blob in blobs:
            self._believe(frame, blob.box.grown(2 * CELL))  # the rim holds the cells spared a close look
        return cells, [blob for blob in blobs if not _is_speck(blob, frame)]

    def _believe(self, frame: Frame, box: Box) -> None:
        self._eventless = []
        for index, (believed, plane) in enumerate(zip(self._believed, frame.planes, strict=True)):
            part = window(box, 2 if index else 1)
            believed[part] = plane[part]

    def _watched(self, cells: Cells) -> Cells:
        for box in self._ignore:
            cells[window(box, CELL)] = 0
        return cells
