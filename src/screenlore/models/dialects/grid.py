"""Between a model's coordinates and pixels of the original image."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from screenlore.core.answers import Match
from screenlore.core.geometry import Box, Point, Size
from screenlore.models.dialects.literals import Malformed

_OVERSHOOT = 0.02  # models stray a little past the edge; further out, they are on another scale


def is_refusal(numbers: Sequence[float]) -> bool:
    return len(numbers) in (2, 4) and all(number == -1 for number in numbers)


@dataclass(frozen=True)
class Grid:
    """(`right`, `bottom`) are the model's coordinates for the far corner of an image of `size`."""

    size: Size
    right: float
    bottom: float
    y_first: bool = False

    def match(self, numbers: Sequence[float], label: str = "") -> Match:
        """Two numbers are a point, and four are a box."""
        if len(numbers) not in (2, 4):
            raise Malformed(f"a position has two numbers or four, and this has {len(numbers)}")
        if len(numbers) == 2:
            return Match(self._clickable(self._pixel(*numbers)), label=label)
        box = Box(*self._pixel(*numbers[:2]), *self._pixel(*numbers[2:]))
        if box.width < 0 or box.height < 0 or not any(numbers):
            raise Malformed("a box is empty, or its corners are out of order")
        return Match(self._clickable(box.center), box.intersection(self.size.box), label)

    def point(self, numbers: Sequence[float]) -> Point:
        return self.match(numbers).point

    def numbers(self, point: Point) -> tuple[float, float]:
        """A point as the model would write it."""
        digits = None if min(self.right, self.bottom) > 10 else 3
        x = round(point.x * self.right / self.size.width, digits)
        y = round(point.y * self.bottom / self.size.height, digits)
        return (y, x) if self.y_first else (x, y)

    def _pixel(self, first: float, second: float) -> Point:
        x, y = (second, first) if self.y_first else (first, second)
        if not all(-_OVERSHOOT <= share <= 1 + _OVERSHOOT for share in (x / self.right, y / self.bottom)):
            raise Malformed(f"({first:g}, {second:g}) is off a scale of {self.right:g} by {self.bottom:g}")
        return Point(x / self.right * self.size.width, y / self.bottom * self.size.height)

    def _clickable(self, point: Point) -> Point:
        # Not clamped: a negative point is how models decline, and must never become a click in the corner.
        if min(point) < 0:
            raise Malformed("a position is negative")
        return Point(min(point.x, self.size.width - 1.0), min(point.y, self.size.height - 1.0))
