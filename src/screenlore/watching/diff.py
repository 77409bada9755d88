"""Where two frames differ by more than noise."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame, Planes
from screenlore.core.geometry import Box
from screenlore.core.images import Pixels

CELL = 8  # pixels; frames are compared in a grid of such cells
RIM = 2 * CELL  # margin round a change in a video, where pixels may have changed too slightly to detect
ARTIFACT = 100  # levels; a codec's artifacts are weaker
_BAND = 64  # rows of pixels, which are skipped together if their sum has not changed
_MOST_PIECES = 24
_MOST_PIXELS_TO_TRIM = 40_000
_NEAR_MISSES = 24  # cells
_RECOVERY = 0.35  # seconds; a starved encoder codes a keyframe badly, and repairs it in the next frames
_SHARPENING = 0.3  # seconds for which a codec goes on sharpening what has changed
_COLOUR_INTERVAL = 0.08  # seconds
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Change(NamedTuple):
    """The pixels in `box` changed at `time`, by `strength` levels of 255 at most."""

    time: float
    box: Box
    strength: int


@dataclass(frozen=True)
class Noise:
    """The thresholds, in levels of 255, that a difference must exceed to count as a change.

    A codec's error rings around edges and sums to about nothing. So a cell has changed if one pixel moved by
    `share` of the contrast around it (held between `floor` and `ceiling`), or if its mean moved by `drift`.
    """

    floor: int
    ceiling: int = 0
    share: float = 0.0
    drift: int = 0


_EXACT = Noise(floor=3)
_CODED = Noise(floor=20, ceiling=80, share=0.42, drift=5)
_RECODED = Noise(floor=28, ceiling=110, share=0.5, drift=9)  # between independently coded frames
_STARVED = Noise(floor=60, ceiling=170, share=0.72, drift=11)


def compare(old: Planes, new: Planes, noise: Noise) -> list[Change]:
    """The regions in which two images of one size differ. The times of the changes are 0."""
    peaks = cell_peaks(old[0], new[0], CELL)
    cells = _significant(peaks, peaks >= (noise.drift or noise.floor), old[0], new[0], noise)
    _add_colour(cells, old, new, noise, slice(0, len(cells) * CELL))
    return _pieces(cells, old[0], new[0], noise, 0.0)


def differences(was: Pixels, now: Pixels, *, lossy: bool) -> list[Change]:
    """The differences between two grey images of one region, taken any time apart."""
    return compare([was], [now], _RECODED if lossy else _EXACT)


class Differ:
    """Compares each frame with a reference image, so that a slow fade adds up until it is detected."""

    def __init__(self, first: Frame, ignore: Sequence[Box] = ()) -> None:
        self._ignore = ignore
        self._previous = first
        self._recovers_at = first.time + _RECOVERY if first.keyframe else math.inf
        self._colour_due = first.time
        self._start_from(first.planes)

    def _start_from(self, planes: Planes) -> None:
        self._reference = [plane.copy() for plane in planes]
        height, width = planes[0].shape[:2]
        # Each band's and each cell's difference from the reference when it was last judged to be noise.
        self._band_sums = dict.fromkeys(range(0, height, _BAND), 0.0)
        self._peaks = np.zeros((-(-height // CELL), -(-width // CELL)), np.uint8)
        self._quiet_replays: dict[int, Planes] = {}
        self._changed: list[Box] = []  # where the reference has yet to follow the latest frame
        self._unsettled: dict[Box, float] = {}  # the places that have changed lately, and when

    def advance(self, frame: Frame) -> list[Change]:
        previous, self._previous = self._previous, frame
        planes = frame.planes
        if planes[0].shape != previous.planes[0].shape:
            self._start_from(planes)
            return [Change(frame.time, frame.size.box, 255)]
        self._catch_up(previous, frame.time)
        if frame.time > self._recovers_at:  # the new noise has settled
            self._recovers_at = math.inf
            self._start_from(previous.planes)
        if frame.keyframe:
            self._recovers_at = frame.time + _RECOVERY
        if id(planes) in self._quiet_replays:
            return []
        self._update_reference(planes, self._ignore)
        noise = _EXACT if not frame.lossy else _CODED if math.isinf(self._recovers_at) else _RECODED
        changes = self._changes(frame, noise)
        self._changed = [change.box.grown(RIM * frame.lossy) for change in changes]
        if changes or not frame.replayed:
            self._quiet_replays.clear()
        else:
            self._quiet_replays[id(planes)] = planes
        return changes

    def before(self, change: Change, previous: Frame) -> Planes:
        """What the latest `change` replaced. The previous frame may hold the unnoticed start of a fade."""
        is_at_rest = previous.lossy and not any(map(change.box.overlaps, self._unsettled))
        return self._reference if is_at_rest else previous.planes

    def _catch_up(self, previous: Frame, time: float) -> None:
        """Copy what changed into the reference, and again once it rests, as a codec sharpens it meanwhile."""
        boxes, self._changed = self._changed, []
        if previous.lossy:
            self._unsettled |= dict.fromkeys(boxes, previous.time)
            due = [box for box, changed_at in self._unsettled.items() if time - changed_at > _SHARPENING]
            for box in due:
                del self._unsettled[box]
            boxes += [box for box in due if not any(map(box.overlaps, self._unsettled))]
        if boxes:
            self._update_reference(previous.planes, boxes)
            self._take_sums(previous.planes[0], boxes)
            self._quiet_replays.clear()

    def _changes(self, frame: Frame, noise: Noise) -> list[Change]:
        (old, *_), (new, *_) = self._reference, frame.planes
        bands = self._changed_bands(new, noise)
        # Colour hardly ever changes alone, so it is compared only now and then where the luma is still.
        if not bands and frame.time < self._colour_due:
            return []
        peaks = self._peaks.copy()
        for rows in bands:
            peaks[rows.start // CELL : rows.stop // CELL] = cell_peaks(old[rows], new[rows], CELL)
        candidates = (peaks >= (noise.drift or noise.floor)) & (peaks > self._peaks)
        self._peaks, cells = peaks, _significant(peaks, candidates, old, new, noise)
        if frame.time >= self._colour_due:
            self._colour_due, bands = frame.time + _COLOUR_INTERVAL, [slice(0, len(peaks) * CELL)]
        for rows in bands:
            _add_colour(cells, self._reference, frame.planes, noise, rows)
        return _pieces(cells, old, new, noise, frame.time)

    def _changed_bands(self, new: Pixels, noise: Noise) -> list[slice]:
        bands: list[slice] = []
        for top, last_sum in self._band_sums.items():
            band = slice(top, top + _BAND)
            total = cv2.norm(self._reference[0][band], new[band], cv2.NORM_L1)
            if abs(total - last_sum) > noise.drift * CELL:
                self._band_sums[top] = total
                is_adjacent = bands and bands[-1].stop == top
                bands.append(slice(bands.pop().start, band.stop) if is_adjacent else band)
        return bands

    def _update_reference(self, planes: Planes, boxes: Sequence[Box]) -> None:
        for box in boxes:
            for index, (reference, plane) in enumerate(zip(self._reference, planes, strict=True)):
                part = window(box, 2 if index else 1)
                reference[part] = plane[part]
            self._peaks[window(box, CELL)] = 0

    def _take_sums(self, new: Pixels, boxes: Sequence[Box]) -> None:
        for top in self._band_sums:
            if any(top < box.y2 and box.y1 < top + _BAND for box in boxes):
                band = slice(top, top + _BAND)
                self._band_sums[top] = cv2.norm(self._reference[0][band], new[band], cv2.NORM_L1)


def window(box: Box, step: int = 1) -> tuple[slice, slice]:
    """The rows and columns that `box` touches in an array that holds one value for each `step` pixels."""
    x1, y1, x2, y2 = [int(edge) if edge > 0 else 0 for edge in box]
    return slice(y1 // step, -(-y2 // step)), slice(x1 // step, -(-x2 // step))


def cell_maxima(values: Pixels, side: int = CELL, row_step: int = 1) -> Pixels:
    """The largest value in each cell, of all channels. `values` holds one row in each `row_step`."""
    rows, columns = side // row_step, side * (values.shape[2] if values.ndim == 3 else 1)
    values = values.reshape(len(values), -1)
    below, beside = -len(values) % rows, -values.shape[1] % columns
    if below or beside:
        values = cast(Pixels, cv2.copyMakeBorder(values, 0, below, 0, beside, cv2.BORDER_CONSTANT))
    # NumPy is quick only along long rows, so the second reduction is transposed.
    folded = np.maximum.reduce(values.reshape(-1, rows, values.shape[1]), axis=1)
    maxima = np.maximum.reduce(cv2.transpose(folded.reshape(-1, columns)))
    return cast(Pixels, maxima.reshape(len(folded), -1))


def cell_peaks(old: Pixels, new: Pixels, side: int, row_step: int = 1) -> Pixels:
    return cell_maxima(cast(Pixels, cv2.absdiff(old, new)), side, row_step)


def _add_colour(cells: Pixels, old: Planes, new: Planes, noise: Noise, rows: slice) -> None:
    """Nearly every change shows in the luma, so the noisier chroma counts only where it differs a lot."""
    least, halves = noise.ceiling * 3 // 5, slice(rows.start // 2, rows.stop // 2)
    own = cells[rows.start // CELL : rows.stop // CELL]
    for before, after in zip(old[1:], new[1:], strict=True):
        if cv2.norm(before[halves], after[halves], cv2.NORM_INF) >= least:
            peaks = cell_peaks(before[halves], after[halves], CELL // 2)
            np.maximum(own, peaks * (peaks >= least), out=own)


def _significant(
    peaks: Pixels, candidates: NDArray[np.bool_], old: Pixels, new: Pixels, noise: Noise
) -> Pixels:
    """`peaks`, with zero for the cells that hold only noise."""
    if not noise.drift or not candidates.any():
        return peaks * candidates
    significant = candidates & (peaks >= noise.ceiling)
    # Cells beside a certain change need no further test.
    spared = cv2.dilate(significant.view(np.uint8), _NEIGHBOURS)
    rows, columns = np.divmod(np.flatnonzero(candidates & (spared == 0)), peaks.shape[1])
    if rows.size:
        verdicts = significant[rows, columns] = _above_noise(old, new, rows, columns, noise)
        near_misses = np.count_nonzero(~verdicts & (peaks[rows, columns] >= 2 * _CODED.floor))
        # Many near misses for each changed cell mean that a starved encoder is smearing the picture.
        if noise is not _STARVED and near_misses >= max(_NEAR_MISSES, 2 * int(np.count_nonzero(significant))):
            return _significant(peaks, significant, old, new, _STARVED)
    return peaks * significant


def _above_noise(
    old: Pixels, new: Pixels, rows: NDArray[np.intp], columns: NDArray[np.intp], noise: Noise
) -> NDArray[np.bool_]:
    """Judge each cell with a rim around it, since an edge just outside a cell rings into it."""
    height, width = new.shape[:2]
    span = CELL + CELL // 2
    if min(height, width) < span:
        return np.ones(rows.shape, np.bool_)
    tops = np.minimum(np.maximum(rows * CELL - CELL // 4, 0), height - span)
    lefts = np.minimum(np.maximum(columns * CELL - CELL // 4, 0), width - span)
    # With a column for each cell, every step below runs along whole rows.
    before, after = (cv2.transpose(gray(_squares(plane, span, tops, lefts))) for plane in (old, new))
    lighter, darker = np.maximum(before, after), np.minimum(before, after)
    contrast = lighter.max(axis=0) - darker.min(axis=0)
    sums = [cv2.reduce(pixels, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() for pixels in (before, after)]
    is_sharp = (lighter - darker).max(axis=0) >= np.maximum(noise.floor, noise.share * contrast)
    has_drifted = np.abs(sums[1] - sums[0]) / len(before) >= noise.drift + contrast / 14
    return cast(NDArray[np.bool_], is_sharp | has_drifted)


def gray(pixels: Pixels) -> Pixels:
    if pixels.ndim == 2 or pixels.shape[2] == 1:
        return pixels.reshape(pixels.shape[:2])
    return cast(Pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def _squares(plane: Pixels, span: int, tops: NDArray[np.intp], lefts: NDArray[np.intp]) -> Pixels:
    """The squares with these corners, as one row of pixels each."""
    rows = plane.reshape(len(plane), -1)
    channels = rows.shape[1] // plane.shape[1]
    shape = (len(rows) - span + 1, rows.shape[1] - span * channels + 1, span, span * channels)
    squares = np.lib.stride_tricks.as_strided(rows, shape, rows.strides * 2, writeable=False)
    # A square's row is copied much faster as one item than as bytes.
    chosen = squares.view(f"V{span * channels}")[tops, lefts * channels]
    return cast(Pixels, chosen.view(np.uint8).reshape(tops.size, span * span, channels))


def _pieces(cells: Pixels, old: Pixels, new: Pixels, noise: Noise, time: float) -> list[Change]:
    """Join touching cells. Too many pieces are joined more loosely, to bound the work that follows."""
    left, top, width, height = cv2.boundingRect(cells)
    if not width:
        return []
    cells = cells[top : top + height, left : left + width]
    joined = cells
    while True:
        count, labels, stats, _ = cv2.connectedComponentsWithStats(joined, connectivity=8)
        if count <= _MOST_PIECES:
            break
        joined = cast(Pixels, cv2.dilate(joined, np.ones((3, 7), np.uint8)))
    changes = []
    for label, (x, y, w, h, _) in enumerate(stats.tolist()[1:], 1):
        own = cells[y : y + h, x : x + w] * (labels[y : y + h, x : x + w] == label)
        strength = int(own.max())
        # Noise that passes the thresholds is both weak and tiny. A letter is strong, and a tint is wide.
        if noise.drift and strength < 2 * _CODED.floor and cv2.countNonZero(own) <= 4 < new.size // CELL**2:
            continue
        dx, dy, w, h = cv2.boundingRect(own)
        x1, y1 = (left + x + dx) * CELL, (top + y + dy) * CELL
        box = Box(x1, y1, min(x1 + w * CELL, new.shape[1]), min(y1 + h * CELL, new.shape[0]))
        box = _trimmed(box, old, new, noise, strength)
        is_dither = box.area < min(4 if strength >= max(ARTIFACT, noise.ceiling) else 16, new.size)
        is_ringing = strength < 2 * _CODED.floor and min(box.width, box.height) <= 2 < min(new.shape[:2])
        if not (noise.drift and (is_dither or is_ringing)):
            changes.append(Change(time, box, strength))
    return changes


def _trimmed(box: Box, old: Pixels, new: Pixels, noise: Noise, strength: int) -> Box:
    """Shrink a box of whole cells to the pixels that differ. In a video, search one cell further out."""
    if noise.drift and box.area > _MOST_PIXELS_TO_TRIM:
        return box
    if noise.drift:
        box = Box(max(box.x1 - CELL, 0), max(box.y1 - CELL, 0), box.x2 + CELL, box.y2 + CELL)
    part = window(box)
    difference = cv2.absdiff(old[part], new[part])
    least = min(max(noise.drift, strength // 3), 48) if noise.drift else noise.floor
    channels = new.shape[2] if new.ndim == 3 else 1
    x, y, width, height = cv2.boundingRect((difference.reshape(len(difference), -1) >= least).view(np.uint8))
    if not width:  # only its colour changed
        return Box(box.x1, box.y1, box.x1 + difference.shape[1], box.y1 + len(difference))
    return Box(box.x1 + x // channels, box.y1 + y, box.x1 - (-(x + width) // channels), box.y1 + y + height)
