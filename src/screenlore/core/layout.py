"""Neighbours, rows, reading order and paragraphs, for anything that has a box."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

import numpy as np

from screenlore.core.geometry import Box

T = TypeVar("T")


def shared_height(a: Box, b: Box) -> float:
    """Negative where there is a gap between them."""
    return min(a.y2, b.y2) - max(a.y1, b.y1)


def shared_width(a: Box, b: Box) -> float:
    return min(a.x2, b.x2) - max(a.x1, b.x1)


def level(a: Box, b: Box) -> bool:
    """Whether they stand on one row."""
    return shared_height(a, b) >= 0.5 * min(a.height, b.height)


def holds(outer: Box, inner: Box, slack: float = 1.0) -> bool:
    return (
        outer.x1 - slack <= inner.x1
        and outer.y1 - slack <= inner.y1
        and inner.x2 <= outer.x2 + slack
        and inner.y2 <= outer.y2 + slack
    )


def distance(a: Box, b: Box) -> float:
    """Between the nearest edges."""
    return float((min(shared_width(a, b), 0) ** 2 + min(shared_height(a, b), 0) ** 2) ** 0.5)


class HeightIndex(Generic[T]):
    """Things by how far down they stand. On a long page, comparing each with every other takes seconds."""

    def __init__(self, things: Iterable[T], box_of: Callable[[T], Box]) -> None:
        self._things = list(things)
        self._tops = np.array([box_of(thing).y1 for thing in self._things], float)
        self._bottoms = np.array([box_of(thing).y2 for thing in self._things], float)

    def beside(self, box: Box, margin: float = 0) -> list[T]:
        """Those within `margin` of sharing some height with `box`, in the order that they were given."""
        is_near = (self._tops <= box.y2 + margin) & (self._bottoms >= box.y1 - margin)
        return [self._things[index] for index in np.flatnonzero(is_near).tolist()]


def in_rows(things: Iterable[T], box_of: Callable[[T], Box]) -> list[list[T]]:
    """Rows from the top, each from the left."""
    rows: list[list[T]] = []
    leader = Box(0, 0, 0, 0)  # the largest in the last row: a dash or an asterisk would be a poor guide
    for thing in sorted(things, key=lambda thing: box_of(thing).center.y):
        box = box_of(thing)
        if rows and level(leader, box) and not any(_is_over(box_of(other), box) for other in rows[-1][-20:]):
            rows[-1].append(thing)
            leader = max(leader, box, key=lambda one: one.area)
        else:
            rows.append([thing])
            leader = box
    return [sorted(row, key=lambda thing: box_of(thing).x1) for row in rows]


def _is_over(upper: Box, lower: Box) -> bool:
    return shared_width(upper, lower) > 0 and not level(upper, lower)


def in_reading_order(things: Iterable[T], box_of: Callable[[T], Box]) -> list[T]:
    return [thing for row in in_rows(things, box_of) for thing in row]


def paragraphs(things: Iterable[T], box_of: Callable[[T], Box], leading: float = 1.5) -> Iterator[list[T]]:
    """Runs of two lines or more, each at most `leading` line heights under the one before."""
    growing: list[tuple[Box, list[T]]] = []
    for row in in_rows(things, box_of):
        top = min(box_of(thing).y1 for thing in row)
        yield from (lines for last, lines in growing if top - last.y2 > 4 * last.height and len(lines) > 1)
        growing = [(last, lines) for last, lines in growing if top - last.y2 <= 4 * last.height]
        for box, line in _lines(row, box_of):
            above = next((i for i, (last, _) in enumerate(growing) if _wraps(last, box, leading)), None)
            growing.append((box, line if above is None else growing.pop(above)[1] + line))
    yield from (lines for _, lines in growing if len(lines) > 1)


def _lines(row: list[T], box_of: Callable[[T], Box]) -> list[tuple[Box, list[T]]]:
    """Neighbours that only a space parts, such as a link and its sentence, are one line."""
    lines: list[tuple[Box, list[T]]] = []
    for thing in row:
        box = box_of(thing)
        if lines and box.x1 - lines[-1][0].x2 <= 0.6 * box.height:
            lines[-1] = (Box.around([lines[-1][0], box]), [*lines[-1][1], thing])
        else:
            lines.append((box, [thing]))
    return lines


def _wraps(upper: Box, lower: Box, leading: float) -> bool:
    height = max(upper.height, lower.height)
    return (
        not level(upper, lower)
        and lower.y1 - upper.y2 <= leading * height
        and shared_width(upper, lower) > 0.5 * min(upper.width, lower.width)
    )
