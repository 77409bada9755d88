"""Points and boxes: floats in pixels of the upright original image, x then y."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from screenlore.core.errors import InputError


class Size(NamedTuple):
    width: int
    height: int

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)


class Point(NamedTuple):
    x: float
    y: float

    def shifted(self, dx: float, dy: float) -> Point:
        return Point(self.x + dx, self.y + dy)

    def scaled(self, x_factor: float, y_factor: float) -> Point:
        return Point(self.x * x_factor, self.y * y_factor)


class Box(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float

    @classmethod
    def from_xywh(cls, x: float, y: float, width: float, height: float) -> Box:
        return cls(x, y, x + width, y + height)

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        """The smallest box that holds all of `boxes`, of which there must be one at least."""
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    @property
    def area(self) -> float:
        x1, y1, x2, y2 = self
        return (x2 - x1) * (y2 - y1) if x1 < x2 and y1 < y2 else 0

    @property
    def center(self) -> Point:
        return Point((self.x1 + self.x2) / 2, (self.y1 + self.y2) / 2)

    def contains(self, point: Point) -> bool:
        """Edges count as inside."""
        return self.x1 <= point.x <= self.x2 and self.y1 <= point.y <= self.y2

    def intersection(self, other: Box) -> Box | None:
        """The shared part, or None where it has no area."""
        shared = Box(
            max(self.x1, other.x1), max(self.y1, other.y1), min(self.x2, other.x2), min(self.y2, other.y2)
        )
        return shared if shared.area > 0 else None

    def overlaps(self, other: Box) -> bool:
        (x1, y1, x2, y2), (left, top, right, bottom) = self, other
        is_across = x1 < right and left < x2 and y1 < bottom and top < y2
        return is_across and x1 < x2 and y1 < y2 and left < right and top < bottom

    def iou(self, other: Box) -> float:
        shared = self.intersection(other)
        return shared.area / (self.area + other.area - shared.area) if shared else 0.0

    def shifted(self, dx: float, dy: float) -> Box:
        return Box(self.x1 + dx, self.y1 + dy, self.x2 + dx, self.y2 + dy)

    def scaled(self, x_factor: float, y_factor: float) -> Box:
        return Box(self.x1 * x_factor, self.y1 * y_factor, self.x2 * x_factor, self.y2 * y_factor)

    def grown(self, margin: float) -> Box:
        return Box(self.x1 - margin, self.y1 - margin, self.x2 + margin, self.y2 + margin)

    def on_grid(self, size: Size) -> tuple[int, int, int, int]:
        """The whole pixels that this box touches in an image of `size`: one at least."""
        x1 = min(max(math.floor(self.x1), 0), size.width - 1)
        y1 = min(max(math.floor(self.y1), 0), size.height - 1)
        x2 = min(max(math.ceil(self.x2), x1 + 1), size.width)
        y2 = min(max(math.ceil(self.y2), y1 + 1), size.height)
        return x1, y1, x2, y2


def coordinates_json(shape: Point | Box | None) -> list[float] | None:
    """A point or a box as a JSON array, to a hundredth of a pixel."""
    return None if shape is None else [round(float(value), 2) for value in shape]


def parse_box(given: str | Sequence[float | str]) -> Box:
    """Four numbers, or text with commas between them."""
    if len(numbers := _finite_numbers(given)) != 4 or not Box(*numbers).area:
        raise InputError(f"{given!r} is not a box. Give X1,Y1,X2,Y2 in pixels, the top left corner first.")
    return Box(*numbers)


def parse_point(given: str | Sequence[float | str]) -> Point:
    if len(numbers := _finite_numbers(given)) != 2:
        raise InputError(f"{given!r} is not a point. Give X,Y in pixels.")
    return Point(*numbers)


def _finite_numbers(given: str | Sequence[float | str]) -> list[float]:
    """Empty if any part is not a finite number."""
    try:
        numbers = list(map(float, given.strip("[]() ").split(",") if isinstance(given, str) else given))
    except (TypeError, ValueError, OverflowError):
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
