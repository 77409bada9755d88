"""Neighbours, rows, reading order and paragraphs, for anything that has a box."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

import numpy as np

from screenlore.core.geometry import Box

T = TypeVar("T")


def shared_height(a: Box, b: Box) -> float:
    """The vertical overlap of two boxes, which is negative if there is a gap."""
    return min(a.y2, b.y2) - max(a.y1, b.y1)


def shared_width(a: Box, b: Box) -> float:
    return min(a.x2, b.x2) - max(a.x1, b.x1)


def level(a: Box, b: Box) -> bool:
    """Whether two boxes are on one row."""
    return shared_height(a, b) >= 0.5 * min(a.height, b.height)


def holds(outer: Box, inner: Box, slack: float = 1.0) -> bool:
    return (
        outer.x1 - slack <= inner.x1
        and outer.y1 - slack <= inner.y1
        and inner.x2 <= outer.x2 + slack
        and inner.y2 <= outer.y2 + slack
    )


def distance(a: Box, b: Box) -> float:
    """The distance between the nearest edges."""
    return float((min(shared_width(a, b), 0) ** 2 + min(shared_height(a, b), 0) ** 2) ** 0.5)


class HeightIndex(Generic[T]):
    """An index by vertical position. On a long page, comparing every pair takes seconds."""

    def __init__(self, items: Iterable[T], box_of: Callable[[T], Box]) -> None:
        self._items = list(items)
        self._tops = np.array([box_of(item).y1 for item in self._items], float)
        self._bottoms = np.array([box_of(item).y2 for item in self._items], float)

    def beside(self, box: Box, margin: float = 0) -> list[T]:
        """The things within `margin` of `box` vertically, in their original order."""
        is_near = (self._tops <= box.y2 + margin) & (self._bottoms >= box.y1 - margin)
        return [self._items[index] for index in np.flatnonzero(is_near).tolist()]


def in_rows(items: Iterable[T], box_of: Callable[[T], Box]) -> list[list[T]]:
    """Rows from the top, each from the left."""
    rows: list[list[T]] = []
    leader = Box(0, 0, 0, 0)  # the last row's largest box, as a dash would be a poor guide
    for item in sorted(items, key=lambda item: box_of(item).center.y):
        box = box_of(item)
        if rows and level(leader, box) and not any(_is_over(box_of(other), box) for other in rows[-1][-20:]):
            rows[-1].append(item)
            leader = max(leader, box, key=lambda one: one.area)
        else:
            rows.append([item])
            leader = box
    return [sorted(row, key=lambda item: box_of(item).x1) for row in rows]


def _is_over(upper: Box, lower: Box) -> bool:
    return shared_width(upper, lower) > 0 and not level(upper, lower)


def in_reading_order(items: Iterable[T], box_of: Callable[[T], Box]) -> list[T]:
    return [item for row in in_rows(items, box_of) for item in row]


def paragraphs(items: Iterable[T], box_of: Callable[[T], Box], leading: float = 1.5) -> Iterator[list[T]]:
    """Runs of two lines or more, each at most `leading` line heights under the one before."""
    growing: list[tuple[Box, list[T]]] = []
    for row in in_rows(items, box_of):
        top = min(box_of(item).y1 for item in row)
        yield from (lines for last, lines in growing if top - last.y2 > 4 * last.height and len(lines) > 1)
        growing = [(last, lines) for last, lines in growing if top - last.y2 <= 4 * last.height]
        for box, line in _lines(row, box_of):
            above = next((i for i, (last, _) in enumerate(growing) if _wraps(last, box, leading)), None)
            growing.append((box, line if above is None else growing.pop(above)[1] + line))
    yield from (lines for _, lines in growing if len(lines) > 1)


def _lines(row: list[T], box_of: Callable[[T], Box]) -> list[tuple[Box, list[T]]]:
    """Neighbours separated only by a space, such as a link and its sentence, are one line."""
    lines: list[tuple[Box, list[T]]] = []
    for item in row:
        box = box_of(item)
        if lines and box.x1 - lines[-1][0].x2 <= 0.6 * box.height:
            lines[-1] = (Box.around([lines[-1][0], box]), [*lines[-1][1], item])
        else:
            lines.append((box, [item]))
    return lines


def _wraps(upper: Box, lower: Box, leading: float) -> bool:
    return (
        shared_width(upper, lower) > 0.5 * min(upper.width, lower.width)
        and not level(upper, lower)
        and lower.y1 - upper.y2 <= leading * max(upper.height, lower.height)
    )
