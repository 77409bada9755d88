"""Boxes, pills and discs that a border or a background sets off from what is around them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import above, as_pixels
from screenlore.vision.colours import Colour, middle_colour
from screenlore.vision.edges import edges_of

# The first sees a pale grey field on white. The second sees through shadows, gradients and compression.
_THRESHOLDS = (3, 15)
_SMALLEST = 9


@dataclass(frozen=True, eq=False)
class Shape:
    box: Box
    fill: Colour


def shapes_of(picture: Picture) -> list[Shape]:
    """Smallest first."""

    def compute() -> list[Shape]:
        strength = edges_of(picture).strength()
        outlines = [found for threshold in _THRESHOLDS for found in _outlines(above(strength, threshold))]
        shapes = [Shape(box, fill_of(picture, box)) for box in outlines]
        return _without_repeats(sorted(shapes, key=lambda shape: shape.box.area))

    return picture.derived("shapes", compute)


def _outlines(mask: Pixels) -> Iterator[Box]:
    # A frame around the image closes the bars and panels that run off its sides.
    framed = as_pixels(cv2.copyMakeBorder(mask, 0, 1, 0, 1, cv2.BORDER_CONSTANT, value=1))
    framed[0] = framed[:, 0] = 1
    for contour in cv2.findContours(framed, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        if width <= _SMALLEST or height <= _SMALLEST:
            continue
        box = Box.from_xywh(x, y, width - 1, height - 1)
        hull = cv2.contourArea(cv2.convexHull(contour))
        least = 1 - 0.28 * min(width, height) / max(width, height)  # a little under a pill's
        window = framed[y : y + height, x : x + width]
        is_closed = hull >= least * box.area and _is_whole(contour, hull, window)
        if is_closed or (height >= 24 and width >= 2 * height and _is_cup(window)):
            yield box


def _is_whole(contour: Any, hull: float, window: Pixels) -> bool:
    """Text that touches a border bites into the outline, but leaves the border straight."""
    area = cv2.contourArea(contour)
    if area >= 0.96 * hull:
        return True
    return min(window.shape) >= 16 and area >= 0.5 * hull and _is_cup(window) and _is_cup(window[::-1])


def _is_cup(window: Pixels) -> bool:
    """Whether both sides and the bottom are there. A floating label makes a gap in the top."""
    height, width = window.shape
    rows, corner = np.s_[height * 2 // 5 : height * 7 // 10], min(height, width) // 3
    return bool(
        window[-2:, corner:-corner].any(axis=0).all()
        and window[rows, :2].any(axis=1).all()
        and window[rows, -2:].any(axis=1).all()
    )


def fill_of(picture: Picture, box: Box) -> Colour:
    x1, y1, x2, y2 = box.grown(-min(box.width, box.height) / 8).on_grid(picture.size)
    return middle_colour(picture.pixels[y1 : y2 : max((y2 - y1) // 8, 1), x1 : x2 : max((x2 - x1) // 12, 1)])


def _without_repeats(shapes: list[Shape]) -> list[Shape]:
    """Both sides of a border, at every threshold, are one shape."""
    boxes = np.array([shape.box for shape in shapes], np.float32).reshape(-1, 4)
    areas = np.array([shape.box.area for shape in shapes])
    taken = np.zeros(len(shapes), bool)
    kept = []
    for index, shape in enumerate(shapes):
        if taken[index]:
            continue
        slack = min(3 + 0.06 * min(shape.box.width, shape.box.height), 7)
        end = int(np.searchsorted(areas, shape.box.grown(slack).area, side="right"))
        same = index + np.flatnonzero(np.abs(boxes[index:end] - boxes[index]).max(axis=1) <= slack)
        taken[same] = True
        kept.append(replace(shapes[same[-1]], fill=shape.fill))
    return sorted(kept, key=lambda shape: shape.box.area)
