"""A page that shows each event of a watch, with pictures from before and after it."""

from __future__ import annotations

from collections import Counter

from screenlore.core.files import Record
from screenlore.core.images import Picture
from screenlore.reports.page import data_uri, render_page

_MOST_PICTURE_BYTES = 64 * 2**20
_MOST_EVENTS = 20_000
_PICTURE_WIDTH = 1000


def clock_time(seconds: float, decimals: int = 1) -> str:
    """As in 2:07.5, or 1:02:07.5."""
    minutes, ticks = divmod(round(seconds * 10**decimals), 60 * 10**decimals)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{ticks / 10**decimals:0{3 + decimals}.{decimals}f}"


class Timeline:
    """Pictures are compressed as they come. Past a limit they are left out, to bound memory and the page."""

    def __init__(self, title: str, first_frame: Picture) -> None:
        self._title, self._size = title, first_frame.size
        self._first = data_uri(first_frame, max_width=_PICTURE_WIDTH)
        self._rows: list[Record] = []
        self._summaries: list[str] = []
        self._bytes = self._unpictured = self._unlisted = 0

    def add(self, event: Record, before: Picture | None, after: Picture | None) -> None:
        if event["kind"] == "summary":
            self._summaries.append(event["text"])
        elif onset := self._onset_of(event):
            onset.update(event)
        elif len(self._rows) >= _MOST_EVENTS:
            self._unlisted += 1
        else:
            has_room = self._bytes < _MOST_PICTURE_BYTES
            pictures = [
                data_uri(p, max_width=_PICTURE_WIDTH) if p and has_room else "" for p in (before, after)
            ]
            self._bytes += sum(map(len, pictures))
            self._unpictured += not has_room
            self._rows.append({"description": None, "shift": None, **event, "pictures": pictures})

    def render(self, seconds: float) -> str:
        return render_page(
            "timeline.html",
            title=self._title,
            size=self._size,
            first=self._first,
            seconds=max(seconds, 0.1, *(row["end"] or row["start"] for row in self._rows)),
            rows=self._rows,
            counts=Counter(row["kind"] for row in self._rows),
            summaries=self._summaries,
            unpictured=self._unpictured,
            unlisted=self._unlisted,
            clock_time=clock_time,
        )

    def _onset_of(self, event: Record) -> Record | None:
        """A busy spell is sent twice, and gets one row."""
        if event["kind"] != "busy" or event["end"] is None:
            return None
        running = (row for row in reversed(self._rows) if row["end"] is None)
        return next((row for row in running if row["start"] == event["start"]), None)
