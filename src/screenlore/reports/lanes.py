"""Laying out a timeline's marks so that none hides another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import NamedTuple

# All in CSS pixels. An axis grows, and then scrolls, until its lanes are no deeper than _ROWS.
_AXIS_WIDTHS = [720 * 2**doubling for doubling in range(10)]
_ROWS = 4
_BARE_WIDTH, _LABELLED_WIDTH, _GAP = 12, 56, 2


class Interval(NamedTuple):
    """`start` and `end` are shares of the whole time."""

    start: float
    end: float
    is_labelled: bool


@dataclass
class LaneMark:
    """`room` is the share of the axis up to the next mark of its row, or None for the last."""

    interval: Interval
    row: int
    room: float | None = None


def lay_out(lanes: Mapping[str, Sequence[Interval]]) -> tuple[int, dict[str, list[LaneMark]]]:
    """The least width of the axis, and each lane's marks. A lane's intervals must be in order of start."""
    fewest = {name: depth(_packed(lane, _AXIS_WIDTHS[-1])) for name, lane in lanes.items()}
    for width in _AXIS_WIDTHS:
        marks = {name: _packed(lane, width) for name, lane in lanes.items()}
        if all(depth(marks[name]) < fewest[name] + _ROWS for name in lanes):
            break
    return width, marks


def depth(marks: Sequence[LaneMark]) -> int:
    return 1 + max(mark.row for mark in marks)


def _packed(lane: Sequence[Interval], width: int) -> list[LaneMark]:
    """Each mark takes the top row that is free."""
    marks: list[LaneMark] = []
    last_in_row: dict[int, LaneMark] = {}
    taken: list[tuple[float, int]] = []
    free: list[int] = []
    for interval in lane:
        while taken and taken[0][0] <= interval.start:
            heappush(free, heappop(taken)[1])
        row = heappop(free) if free else len(last_in_row)
        least = (_LABELLED_WIDTH if interval.is_labelled else _BARE_WIDTH) / width
        heappush(taken, (max(interval.end, interval.start + least) + _GAP / width, row))
        if earlier := last_in_row.get(row):
            earlier.room = interval.start - earlier.interval.start
        last_in_row[row] = LaneMark(interval, row)
        marks.append(last_in_row[row])
    return marks
