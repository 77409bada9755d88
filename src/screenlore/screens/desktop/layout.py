"""Which part of the desktop a frame shows, and how its pixels map to the system's units."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from screenlore.core.errors import InputError
from screenlore.core.geometry import Box, Point, Size
from screenlore.screens.desktop.system import Spot


@dataclass(frozen=True)
class Layout:
    """The `area` to show, and the parts of it that belong to other programs and are left blank."""

    area: Box
    blank: tuple[Box, ...] = ()


@dataclass(frozen=True)
class Placement:
    """An area of the desktop and the size at which it came back. Their ratio is the only scale we trust."""

    area: Box
    size: Size

    @property
    def scale(self) -> tuple[float, float]:
        return self.size.width / self.area.width, self.size.height / self.area.height

    def to_frame(self, box: Box) -> Box:
        return box.shifted(-self.area.x1, -self.area.y1).scaled(*self.scale)

    def to_desktop(self, point: Point) -> Spot:
        if not self.size.box.contains(point):
            raise InputError(
                f"The point ({point.x:g}, {point.y:g}) is outside the screen, "
                f"which is {self.size.width}x{self.size.height}."
            )
        x_scale, y_scale = self.scale
        x = min(self.area.x1 + point.x / x_scale, self.area.x2 - 1)
        y = min(self.area.y1 + point.y / y_scale, self.area.y2 - 1)
        return math.floor(x), math.floor(y)


def uncovered(boxes: Iterable[Box], covers: Iterable[Box]) -> list[Box]:
    """What is left of `boxes` outside all of `covers`, as boxes that may overlap one another."""
    left = list(boxes)
    for cover in covers:
        left = [part for box in left for part in _outside(box, cover)]
    return left


def _outside(box: Box, cover: Box) -> list[Box]:
    if not box.overlaps(cover):
        return [box]
    sides = (
        box._replace(y2=cover.y1),
        box._replace(y1=cover.y2),
        box._replace(x2=cover.x1),
        box._replace(x1=cover.x2),
    )
    return [side for side in sides if side.area]
