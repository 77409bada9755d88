"""Where a table's rows are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, holds, in_rows
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.detector import widgets_of
from screenlore.vision.widgets.shapes import shapes_of

T = TypeVar("T")


def table_rows(picture: Picture, regions: Sequence[TextRegion]) -> Iterator[list[list[TextRegion]]]:
    """Each table, as rows whose cells line up. Tables in cards side by side stay apart."""
    shapes = HeightIndex(shapes_of(picture), lambda shape: shape.box)
    cards = defaultdict(list)
    for region in regions:
        if region.box.height >= 6:
            tall = (
                shape for shape in shapes.beside(region.box) if shape.box.height > 7 * region.capital_height
            )
            cards[next((shape for shape in tall if holds(shape.box, region.box)), None)].append(region)
    for card in cards.values():
        rows = [row for row in in_rows(card, lambda region: region.box) if len(row) >= 2]
        for table in _split(rows, lambda a, b: not _line_up(a, b)):
            # Any two rows of a form line up, so two are a table only if they look like one.
            if len(table) >= 3 or (len(table) == 2 and _are_cells(picture, table)):
                yield table


def _are_cells(picture: Picture, rows: list[list[TextRegion]]) -> bool:
    kinds = [widgets_of(picture).predict(region.box).kind for row in rows for region in row]
    return 2 * kinds.count("cell") >= len(kinds)


def _line_up(upper: list[TextRegion], lower: list[TextRegion]) -> bool:
    def in_line(a: Box, b: Box) -> bool:
        return min(abs(a.x1 - b.x1), abs(a.x2 - b.x2), abs(a.center.x - b.center.x)) <= 0.3 * a.height

    columns = sum(any(in_line(a.box, b.box) for b in lower) for a in upper)
    is_near = lower[0].box.y1 - upper[0].box.y2 <= 6 * upper[0].box.height
    return (
        is_near
        and columns >= max(2, min(len(upper), len(lower)) / 2)
        and any(region.is_line for region in lower)
    )


def _split(things: Sequence[T], are_apart: Callable[[T, T], bool]) -> list[list[T]]:
    groups = [list(things[:1])]
    for before, thing in pairwise(things):
        if are_apart(before, thing):
            groups.append([])
        groups[-1].append(thing)
    return groups
