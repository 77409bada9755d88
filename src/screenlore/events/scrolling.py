"""Whether content moved as a whole, and how far."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.core.images import Pixels
from screenlore.events.blobs import Blob
from screenlore.events.cells import window
from screenlore.events.ink import scale_of

_LEAST_CELLS = 60
_MOST_SAMPLES, _LEAST_SAMPLES = 400, 40
_SAMPLED_PIXELS = 20_000
_STRONG = 30
_AGREEMENT = 0.7
_BANDS = 24


@dataclass(frozen=True)
class Scroll:
    shift: Point
    box: Box


def find_scroll(blobs: Sequence[Blob], old: Frame, new: Frame, last_shift: Point | None) -> Scroll | None:
    """Guesses come from the codec, from the last step and from row profiles; the pixels decide."""
    if sum(blob.cells for blob in blobs) < _LEAST_CELLS:
        return None
    box, size = Box.around(blob.box for blob in blobs), new.size
    # Smaller things that slide are toasts.
    if box.height < min(max(100 * scale_of(size), size.height / 6), size.height / 2) or box.width < 60:
        return None
    before, after = (_one_channel(frame, box) for frame in (old, new))
    step = max(int((box.area / _SAMPLED_PIXELS) ** 0.5), 1) | 1  # odd, to fall in with no regular pattern
    ys, xs = np.nonzero(cv2.absdiff(before[::step, ::step], after[::step, ::step]) >= _STRONG)
    if ys.size < _LEAST_SAMPLES:
        return None
    thinning = ys.size // _MOST_SAMPLES + 1
    ys, xs = ys[::thinning] * step, xs[::thinning] * step
    best, best_share = None, _AGREEMENT
    for guess in _guesses(new, box, before, after, last_shift):
        share, agreeing = _agreement(before, after, xs, ys, int(guess.x), int(guess.y))
        # A straight line matches itself at any shift along it.
        if share >= best_share and (
            last_shift or _agreement(before, after, xs, ys, *_overshot(guess))[0] < share - 0.2
        ):
            moved = Box(
                xs[agreeing].min(), ys[agreeing].min(), xs[agreeing].max() + 1, ys[agreeing].max() + 1
            )
            best, best_share = Scroll(guess, Box(*map(int, moved)).shifted(box.x1, box.y1)), share
            if share >= (0.85 if last_shift else 0.9):
                break
    return (
        best
        if best and (last_shift or _mostly_changed(before, after, best.box.shifted(-box.x1, -box.y1), step))
        else None
    )


def _overshot(shift: Point) -> tuple[int, int]:
    return int(shift.x + 5 * np.sign(shift.x)), int(shift.y + 5 * np.sign(shift.y))


def _mostly_changed(before: Pixels, after: Pixels, box: Box, step: int) -> bool:
    """Cards that all take the same new value match at their pitch, but the rest of what they show stays."""
    old, new = (pixels[window(box)][::step] for pixels in (before, after))
    if new.shape[1] < 3:
        return False
    here, beside = new[:, :-2:step], new[:, 2::step]
    drawn = cv2.absdiff(here, beside) >= 2 * _STRONG
    changed = cv2.max(cv2.absdiff(here, old[:, :-2:step]), cv2.absdiff(beside, old[:, 2::step])) >= _STRONG
    return bool(np.count_nonzero(drawn & changed) >= 0.4 * np.count_nonzero(drawn))


def _one_channel(frame: Frame, box: Box) -> Pixels:
    part = frame.planes[0][window(box)]
    return part[..., 1] if part.ndim == 3 else part


def _guesses(new: Frame, box: Box, before: Pixels, after: Pixels, last: Point | None) -> Iterator[Point]:
    if last:  # a smooth scroll keeps its speed, or eases off by a pixel
        yield last
        yield from filter(any, [last.shifted(*(-int(np.sign(part)) for part in last))])
    if (coded := new.coded_shift(box)) and any(coded):
        yield coded
    yield from (Point(0, dy) for dy in _profile_shifts(before, after))
    yield from (Point(dx, 0) for dx in _profile_shifts(before.T, after.T))


def _profile_shifts(before: Pixels, after: Pixels) -> list[int]:
    """The shifts along the first axis at which edges, sampled on a few lines across it, line up best."""
    length, step = len(before), max(before.shape[1] // _BANDS, 1)
    old, new = (
        np.diff(pixels[:, step // 2 :: step].astype(np.float32), axis=0) for pixels in (before, after)
    )
    still = old == new  # a fixed header or sidebar would vote for no shift, and a ruled table for its pitch
    old[still] = new[still] = 0
    padded = cv2.getOptimalDFTSize(2 * length)
    spectrum = (np.fft.rfft(new, padded, axis=0) * np.fft.rfft(old, padded, axis=0).conj()).sum(axis=1)
    votes = np.fft.irfft(spectrum, padded)
    best = np.argsort(-votes[1:])[:3] + 1
    return [int(shift if shift < padded // 2 else shift - padded) for shift in best]


def _agreement(
    before: Pixels, after: Pixels, xs: NDArray[np.intp], ys: NDArray[np.intp], dx: int, dy: int
) -> tuple[float, NDArray[np.bool_]]:
    """A changed pixel agrees if what it shows came from behind it, and what it showed went ahead.

    Either alone is true of half of them by chance, since a plain background matches at any shift.
    """
    height, width = before.shape
    was, now = before[ys, xs].astype(np.int16), after[ys, xs].astype(np.int16)
    tolerance = np.abs(now - was) // 2
    agrees, tests = np.ones(xs.shape, np.bool_), np.zeros(xs.shape, np.int8)
    for pixels, value, sign in ((before, now, -1), (after, was, 1)):
        x, y = xs + sign * dx, ys + sign * dy
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        agrees &= ~inside | (np.abs(pixels[y * inside, x * inside] - value) < tolerance)
        tests += inside
    # Where only one test can be made, a pass counts for little.
    weight = np.array([0, 0.3, 1])[tests]
    if np.count_nonzero(tests) < max(_LEAST_SAMPLES, xs.size // 3):
        return 0.0, agrees
    chance = 0.5 * np.count_nonzero(tests == 1) * 0.3
    share = (weight[agrees].sum() - chance) / (weight.sum() - chance)
    return float(share), agrees & (tests > 0)
