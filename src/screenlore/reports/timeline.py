"""A page that shows each event of a watch, with pictures from before and after it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import NamedTuple

from screenlore.core.files import Record
from screenlore.core.images import Picture
from screenlore.reports.page import data_uri, render_page

_MOST_PICTURE_BYTES = 64 * 2**20
_MOST_EVENTS = 20_000
_MAP_WIDTH = 340
_PIXELS_A_TICK = 120
# All in CSS pixels. An axis grows, and then scrolls, until its lanes are no deeper than _ROWS.
_AXIS_WIDTHS = [720 * 2**doubling for doubling in range(10)]
_ROWS = 4
_BARE_WIDTH, _LABELLED_WIDTH, _GAP = 12, 56, 2


def clock_time(seconds: float, decimals: int = 1) -> str:
    """As in 2:07.5, or 1:02:07.5."""
    minutes, ticks = divmod(round(seconds * 10**decimals), 60 * 10**decimals)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{ticks / 10**decimals:0{3 + decimals}.{decimals}f}"


class Timeline:
    """Pictures are compressed as they come. Past a limit they are left out, to bound memory and the page."""

    def __init__(self, title: str, first_frame: Picture) -> None:
        self._title, self._size = title, first_frame.size
        self._first = data_uri(first_frame, max_width=_MAP_WIDTH)
        self._rows: list[Record] = []
        self._by_start: dict[float, list[Record]] = {}
        self._summaries: list[str] = []
        self._bytes = self._unlisted = 0

    def add(self, event: Record, before: Picture | None, after: Picture | None) -> None:
        if event["kind"] == "summary":
            self._summaries.append(event["text"])
        elif earlier := self._first_report_of(event):
            earlier.update(event)
        elif len(self._rows) >= _MOST_EVENTS:
            self._unlisted += 1
        else:
            has_room = self._bytes < _MOST_PICTURE_BYTES
            pictures = [_embedded(picture) if picture and has_room else None for picture in (before, after)]
            self._bytes += sum(len(picture["uri"]) for picture in pictures if picture)
            row = {"description": None, "shift": None, **event, "pictures": pictures}
            self._rows.append(row | {"lacks_pictures": bool(before or after) and not has_room})
            self._by_start.setdefault(event["start"], []).append(self._rows[-1])

    def render(self, seconds: float) -> str:
        seconds = max(seconds, 0.1, *(row["end"] or row["start"] for row in self._rows))
        # Live events come as they are decided, which is not the order in which they began.
        in_order = sorted(self._rows, key=lambda row: row["start"])
        rows: list[Record] = [row | {"number": number} for number, row in enumerate(in_order, 1)]
        kinds = sorted({row["kind"] for row in rows})
        lanes = {kind: [row for row in rows if row["kind"] == kind] for kind in kinds}
        width, marks = lay_out({kind: [_interval(row, seconds) for row in lanes[kind]] for kind in kinds})
        return render_page(
            "timeline.html",
            title=self._title,
            size=self._size,
            first=self._first,
            seconds=seconds,
            rows=rows,
            lanes=[
                (kind, depth(marks[kind]), list(zip(lanes[kind], marks[kind], strict=True))) for kind in kinds
            ],
            axis_width=width,
            ticks=_ticks(seconds, width),
            summaries=self._summaries,
            unlisted=self._unlisted,
            clock_time=clock_time,
        )

    def _first_report_of(self, event: Record) -> Record | None:
        """A busy event is sent again at its end, and a live change if it turns out to be a transient."""
        rows = self._by_start.get(event["start"], [])
        if event["kind"] == "busy" and event["end"] is not None:
            running = (row for row in rows if row["kind"] == "busy" and row["end"] is None)
            return min(running, key=lambda row: math.dist(row["box"], event["box"]), default=None)
        if event["kind"] == "transient":
            return next((row for row in rows if row["kind"] == "change" and row["box"] == event["box"]), None)
        return None


def _embedded(picture: Picture) -> Record:
    """The size lets the page lay itself out before the picture has loaded."""
    return {"uri": data_uri(picture), "size": picture.size}


def _interval(row: Record, seconds: float) -> Interval:
    end = seconds if row["end"] is None else row["end"]
    return Interval(row["start"] / seconds, end / seconds, bool(row["text"]))


def _ticks(seconds: float, width: int) -> list[float]:
    least = seconds * _PIXELS_A_TICK / width
    steps = (0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800)
    step = next((step for step in steps if step >= least), 3600 * math.ceil(least / 3600))
    return [step * count for count in range(math.floor(seconds / step) + 1)]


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
