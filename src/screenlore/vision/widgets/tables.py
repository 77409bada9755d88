"""Where tables are: runs of lines whose pieces stand in columns. Nothing is read."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, holds, in_rows, shared_width
from screenlore.core.tables import Grid
from screenlore.vision.arrays import stretches
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.controls import text_height
from screenlore.vision.widgets.grids import grid_of, lanes
from screenlore.vision.widgets.rules import level_rules
from screenlore.vision.widgets.shapes import shapes_of

_Line: TypeAlias = list[TextRegion]
_WIDEST_SPACE = 0.75  # heights of a capital
_TALLEST_HEADER = 7  # heights of text
_SAME_END = 6  # pixels by which the ends of one table's rules may differ
_TALLEST_ROW, _WIDEST_GAP = 14, 5  # heights of text, between two rules and between two unruled lines


def grids_of(picture: Picture, regions: Sequence[TextRegion]) -> list[Grid]:
    """From the top. Rules say best how wide a table is, so what they span is searched before the cards."""
    unit = text_height(regions)
    rules, grids = level_rules(picture, unit), list[Grid]()
    level = [region for region in regions if region.box.height >= 5 and region.rotation is None]
    lines = HeightIndex([region.box for region in level if region.is_line], lambda box: box)
    free = [
        piece
        for region in level
        if not any(box != region.box and holds(box, region.box, 0) for box in lines.beside(region.box))
        for piece in _pieces(region)
    ]

    def search(pieces: Sequence[TextRegion], ruled: Box | None) -> None:
        nonlocal free
        for run in _runs(in_rows(pieces, lambda piece: piece.box), ruled, rules, unit):
            grid = grid_of(picture, run, rules, ruled, unit)
            if grid and not any(grid.box.grown(-unit).overlaps(other.box) for other in grids):
                grids.append(grid)
                free = [region for region in free if not grid.box.contains(region.box.center)]

    for ruled in _ruled_areas(rules, unit):
        search(
            [piece for piece in free if ruled.x1 - 2 <= piece.box.x1 and piece.box.x2 <= ruled.x2 + 2], ruled
        )
    for card, own in _by_card(picture, free):
        # A header may stand over the pane in which its rows scroll.
        over = card and card._replace(y1=card.y1 - _TALLEST_HEADER * unit, y2=card.y1)
        is_free, titles = set(free), [piece for piece in free if over and over.contains(piece.box.center)]
        for side in _sides([piece for piece in dict.fromkeys([*titles, *own]) if piece in is_free], unit):
            search(side, None)
    return sorted(grids, key=lambda grid: grid.box.y1)


def _pieces(region: TextRegion) -> list[TextRegion]:
    """Two cells may stand so close that they pass for one line, but further apart than its words."""
    spans = stretches(region.coverage.max(axis=0) > 40, _WIDEST_SPACE * max(region.capital_height, 8))
    if len(spans) < 2 or region.photo is not None:
        return [region]
    left = region.box.x1
    return [
        replace(
            region, box=region.box._replace(x1=left + x1, x2=left + x2), coverage=region.coverage[:, x1:x2]
        )
        for x1, x2 in spans
    ]


def _sides(pieces: list[TextRegion], unit: float) -> list[list[TextRegion]]:
    """Part a side bar from the page. Its lines are out of step with those beside it, from the top on."""
    for lane in lanes(in_rows(pieces, lambda piece: piece.box), 2 * unit) if pieces else ():
        sides = [
            [piece for piece in pieces if (piece.box.center.x < lane) == is_left] for is_left in (True, False)
        ]
        few, many = sorted((sorted({piece.baseline for piece in side}) for side in sides), key=len)
        has_mate = [any(abs(y - other) <= 1 for other in many) for y in few]
        if few and not has_mate[0] and sum(has_mate) < 0.5 * len(few):
            return [part for side in sides for part in _sides(side, unit)]
    return [pieces]


def _ruled_areas(rules: Sequence[Box], unit: float) -> list[Box]:
    """The area of each series of rules that have the same ends, the longest series first."""
    series: list[list[Box]] = []
    for rule in rules:
        for known in series:
            last = known[-1]
            has_same_ends = max(abs(last.x1 - rule.x1), abs(last.x2 - rule.x2)) <= _SAME_END
            if has_same_ends and rule.y1 - last.y1 <= _TALLEST_ROW * unit:
                known += [rule] if rule.y1 - last.y1 > unit else []
                break
        else:
            series.append([rule])
    return [Box.around(each) for each in sorted(series, key=len, reverse=True) if len(each) >= 3]


def _by_card(picture: Picture, regions: Sequence[TextRegion]) -> list[tuple[Box | None, list[TextRegion]]]:
    """The smallest card first, and last what is on none."""
    shapes = HeightIndex(shapes_of(picture), lambda shape: shape.box)
    cards = defaultdict(list)
    for region in regions:
        tall = (shape for shape in shapes.beside(region.box) if shape.box.height > 7 * region.capital_height)
        cards[next((shape.box for shape in tall if holds(shape.box, region.box)), None)].append(region)
    return sorted(cards.items(), key=lambda card: card[0].area if card[0] else math.inf)


def _runs(
    lines: Sequence[_Line], ruled: Box | None, rules: Sequence[Box], unit: float
) -> Iterator[list[_Line]]:
    """Each run grows both ways from the line that agrees with its neighbours in the most columns."""

    reach = 6 if ruled else 2  # cells that wrap about their middle make several lines of one row

    def agreement(index: int) -> int:
        near = [piece.box for line in lines[max(index - reach, 0) : index] for piece in line]
        return sum(any(_are_in_line(piece.box, box, unit) for box in near) for piece in lines[index])

    seeds = [i for i, line in enumerate(lines) if ruled is None or ruled.contains(line[0].box.center)]
    scores, taken = {index: agreement(index) for index in seeds}, set[int]()
    for seed in sorted(seeds, key=lambda index: -scores[index]):
        if seed in taken or scores[seed] < 2:
            continue
        columns, ends = _Columns(lines[seed], unit), {1: seed, -1: seed}
        for step in (1, -1):
            while (index := ends[step] + step) in range(len(lines)) and index not in taken:
                near = Box.around(piece.box for piece in lines[ends[step]])
                box = Box.around(piece.box for piece in lines[index])
                is_ruled_in = ruled is not None and holds(ruled, Box.around([near, box]), 2)
                gap = max(box.y1 - near.y2, near.y1 - box.y2)
                is_caption = (
                    ruled and len(lines[index]) == 1 and box.y1 > ruled.y2 > near.y2 and box.x1 <= near.x1
                )
                if is_caption or not (gap <= _WIDEST_GAP * unit or is_ruled_in):
                    break
                low, high = sorted((near.center.y, box.center.y))
                is_same_row = is_ruled_in and gap < unit and not any(low < rule.y1 < high for rule in rules)
                if not (
                    columns.take(lines[index], is_close=gap < unit / 2, is_ruled_in=is_ruled_in)
                    or is_same_row
                    or (step < 0 and columns.may_head(lines[index]))
                ):
                    break
                ends[step] = index
        if ends[1] > ends[-1]:
            taken.update(range(ends[-1], ends[1] + 1))
            yield list(lines[ends[-1] : ends[1] + 1])


class _Columns:
    """The pieces of a growing run, by column."""

    def __init__(self, line: _Line, unit: float) -> None:
        self._columns, self._unit = [[piece.box] for piece in line], unit
        self._extents = [piece.box for piece in line]

    def take(self, line: _Line, *, is_close: bool, is_ruled_in: bool) -> bool:
        """Add a line, if enough of its pieces are in line with a column for it to be part of the table.

        A cell that wraps about the middle of its row makes lines that are close, in a column not yet met.
        Among a table's rules, a line need only keep to the columns as often as it spans two.
        """
        places = [self._places(piece.box) for piece in line]
        in_line = sum(
            len(place) == 1 and self._is_in_line(piece.box, self._columns[place[0]])
            for piece, place in zip(line, places, strict=True)
        )
        spanning = sum(len(place) > 1 for place in places)
        fits = 2 * in_line >= min(len(line), len(self._columns)) and in_line >= 2 * spanning
        if not (fits or (is_close and not any(places)) or (is_ruled_in and spanning <= in_line)):
            return False
        for piece, place in zip(line, places, strict=True):
            if not place:
                self._columns.append([piece.box])
                self._extents.append(piece.box)
            elif len(place) == 1:
                self._columns[place[0]] = [*self._columns[place[0]][-8:], piece.box]
                self._extents[place[0]] = Box.around([self._extents[place[0]], piece.box])
        return True

    def may_head(self, line: _Line) -> bool:
        """Titles are often centred over a column whose cells are not."""
        spanning = sum(len(self._places(piece.box)) > 1 for piece in line)
        return len(line) >= max(2, 0.6 * len(self._columns)) and 3 * spanning <= len(line)

    def _is_in_line(self, box: Box, column: Sequence[Box]) -> bool:
        """Anything may be in line with one cell by chance."""
        return 5 * sum(_are_in_line(box, cell, self._unit) for cell in column) >= 2 * len(column)

    def _places(self, box: Box) -> list[int]:
        return [index for index, extent in enumerate(self._extents) if shared_width(extent, box) > 0]


def _are_in_line(a: Box, b: Box, unit: float) -> bool:
    return min(abs(a.x1 - b.x1), abs(a.x2 - b.x2), abs(a.center.x - b.center.x)) <= 0.3 * unit
