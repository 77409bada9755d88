"""Which cells of a small grid differ between two pictures by more than noise."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box, Size
from screenlore.core.images import Pixels

CELL = 8
CROWD = 1_000  # cells
Cells: TypeAlias = NDArray[np.uint8]  # how far each cell changed, in levels; 0 where it did not

_STRIP = 128  # rows, which stay in the processor's cache
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_TURMOIL = 24  # cells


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
_STARVED = Noise(floor=60, ceiling=170, share=0.72, drift=11)


def window(box: Box, step: int = 1) -> tuple[slice, slice]:
    """The rows and columns that `box` touches in an array that holds one value for each `step` pixels."""
    x1, y1, x2, y2 = [int(edge) if edge > 0 else 0 for edge in box]
    return slice(y1 // step, -(-y2 // step)), slice(x1 // step, -(-x2 // step))


def grid_shape(size: Size) -> tuple[int, int]:
    return -(-size.height // CELL), -(-size.width // CELL)


def is_crowded(cells: NDArray[Any]) -> bool:
    """So much has certainly changed that no doubtful cell in between would add anything."""
    if np.count_nonzero(cells) < CROWD:
        return False
    _, _, width, height = cv2.boundingRect(cells.view(np.uint8))
    return 2 * width * height >= cells.size


def mark_changes(cells: Cells, old: Pixels, new: Pixels, side: int, noise: Noise) -> bool:
    """Raise `cells`, each of `side` pixels, to how far they differ. Returns whether many nearly did."""
    strips = (
        cast(Pixels, cv2.absdiff(old[top : top + _STRIP], new[top : top + _STRIP]))
        for top in range(0, len(new), _STRIP)
    )
    row_peaks = np.concatenate([_fold_rows(s.reshape(len(s), -1), side, np.maximum) for s in strips])
    if row_peaks.max() < (noise.drift or noise.floor):
        return False
    peaks = _fold_columns(row_peaks, side * (new.shape[2] if new.ndim == 3 else 1), np.maximum)
    believed, near_misses = _believed(peaks, cells, old, new, side, noise)
    # Where many cells nearly pass for each that does, a starved encoder is smearing or mending the picture.
    if near_misses >= max(_TURMOIL, 2 * int(np.count_nonzero(believed))):
        believed, _ = _believed(peaks, cells, old, new, side, _STARVED)
    np.maximum(cells, peaks * believed, out=cells)
    return near_misses >= _TURMOIL


def _believed(
    peaks: Cells, known: Cells, old: Pixels, new: Pixels, side: int, noise: Noise
) -> tuple[NDArray[np.bool_], int]:
    """Which cells changed, and how many others came near to it."""
    believed = peaks >= max(noise.floor, noise.ceiling)
    if not noise.drift or is_crowded(believed):
        return believed, 0
    # Cells beside a certain change need no close look either.
    spared = cv2.dilate((believed | (known > 0)).view(np.uint8), _NEIGHBOURS)
    rows, columns = np.divmod(np.flatnonzero((peaks >= noise.drift) & (spared == 0)), peaks.shape[1])
    if not rows.size:
        return believed, 0
    verdicts = believed[rows, columns] = _above_noise(old, new, rows, columns, side, noise)
    return believed, int(np.count_nonzero(~verdicts & (peaks[rows, columns] >= 2 * CODED.floor)))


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
    # With a column for each cell, every step below runs along whole rows.
    before, after = (
        cv2.transpose(_squares(plane, span)[tops, lefts].reshape(rows.size, -1)) for plane in (old, new)
    )
    contrast = np.maximum(before, after).max(axis=0) - np.minimum(before, after).min(axis=0)
    peak = (np.maximum(before, after) - np.minimum(before, after)).max(axis=0)
    sums = [cv2.reduce(pixels, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() for pixels in (before, after)]
    drift = np.abs(sums[1] - sums[0]) / len(before)
    sharp = peak >= np.maximum(noise.floor, noise.share * contrast)
    return cast(NDArray[np.bool_], sharp | (drift >= noise.drift + contrast / 14))


def _squares(plane: Pixels, span: int) -> Pixels:
    """A view in which [y, x] is the square whose corner is there."""
    height, width, *channels = plane.shape
    shape = (height - span + 1, width - span + 1, span, span, *channels)
    return np.lib.stride_tricks.as_strided(
        plane, shape, (*plane.strides[:2], *plane.strides), writeable=False
    )


def inked_cells(gray: Pixels, least: int, row_step: int = 1) -> Cells:
    """1 for each cell whose extremes are `least` apart. `gray` has each `row_step`th row."""
    lightest, darkest = (
        _fold_columns(_fold_rows(gray, CELL // row_step, fold), CELL, fold)
        for fold in (np.maximum, np.minimum)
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
    return cast(Pixels, cv2.transpose(_fold_rows(cast(Pixels, cv2.transpose(values)), side, fold)))
