"""Small operations on masks and rows of numbers, which know nothing of screens."""

from __future__ import annotations

from typing import Any, TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.images import Pixels

Rect: TypeAlias = tuple[int, int, int, int]  # x1, y1, x2, y2, in whole pixels
Rects: TypeAlias = NDArray[np.int32]  # one of those a row


def as_pixels(image: Any) -> Pixels:
    """A cast. OpenCV's annotations do not say that an 8-bit input gives an 8-bit output."""
    return cast(Pixels, image)


def above(image: Pixels, threshold: int) -> Pixels:
    """1 where `image` is over `threshold`, else 0."""
    return as_pixels(cv2.threshold(image, threshold, 1, cv2.THRESH_BINARY)[1])


def runs(mask: Pixels, width: int, height: int) -> Pixels:
    """The parts of `mask` that a solid block of this size fits in."""
    block = np.ones((height | 1, width | 1), np.uint8)
    if height == 1 and mask.size > 100_000:
        # Most rows of a screen have too few set pixels to hold a run, and are skipped.
        rows = np.flatnonzero(cv2.reduce(mask, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) >= width)
        found = np.zeros_like(mask)
        if len(rows):
            found[rows] = _opened(mask[rows], block)
        return found
    return _opened(mask, block)


def _opened(mask: Pixels, block: Pixels) -> Pixels:
    return as_pixels(
        cv2.morphologyEx(mask, cv2.MORPH_OPEN, block, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    )


def grown(mask: Pixels, width: int, height: int) -> Pixels:
    return as_pixels(cv2.dilate(mask, np.ones((height, width), np.uint8)))


def closed(mask: Pixels, width: int, height: int) -> Pixels:
    return as_pixels(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((height, width), np.uint8)))


def outlines(mask: Pixels) -> tuple[Rects, list[tuple[int, int]]]:
    """Each component's rectangle and one of its pixels. On a whole screen, far quicker than `components`."""
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [contours[index] for index in np.flatnonzero(hierarchy[0, :, 3] < 0).tolist()] if contours else []
    rects = np.array([cv2.boundingRect(contour) for contour in outer], np.int32).reshape(-1, 4)
    rects[:, 2:] += rects[:, :2]
    return rects, [(int(contour.item(0)), int(contour.item(1))) for contour in outer]


def components(mask: Pixels) -> tuple[NDArray[np.int32], Rects, NDArray[np.int32]]:
    """The label image, and each component's rectangle and area. Label `n + 1` is row `n`."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    rects = np.array(stats[1:, :4], np.int32)
    rects[:, 2:] += rects[:, :2]
    return np.asarray(labels, np.int32), rects, np.asarray(stats[1:, 4], np.int32)


def stretches(filled: NDArray[np.bool_] | np.bool_, least_gap: float = 1) -> list[tuple[int, int]]:
    """The start and end of each run of true values, with gaps under `least_gap` closed."""
    places = np.flatnonzero(filled)
    if not len(places):
        return []
    is_break = places[1:] - places[:-1] > least_gap
    starts = [int(places[0]), *places[1:][is_break].tolist()]
    return list(zip(starts, [*(places[:-1][is_break] + 1).tolist(), int(places[-1]) + 1], strict=True))


def spread(counts: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For counts of 2, 1: owners 0, 0, 1 and steps 0, 1, 0."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
