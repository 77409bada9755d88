"""Searching the history for a text between two times. No label is used, so none can hide a message."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from screenlore.core.answers import Span
from screenlore.core.errors import ScreenloreError
from screenlore.core.geometry import Box
from screenlore.core.layout import level
from screenlore.query.text import find_text, nearest_text, similarity
from screenlore.vision.ocr.reader import read_spans
from screenlore.vision.ocr.tesseract import require_recogniser
from screenlore.vision.ocr.unread import unread_text
from screenlore.watching.history import History
from screenlore.watching.looks import STROKES_IN_A_WORD, Look, Looks, Reader, Rows

_NEAR_MISSES = 8


@dataclass(frozen=True)
class Occurrence:
    """Some text, a time at which it showed, and the line that it was part of."""

    span: Span
    time: float
    line: str = ""

    @classmethod
    def among(cls, spans: Sequence[Span], span: Span, time: float) -> Occurrence:
        return cls(span, time, " ".join(each.text for each in spans if each.box.overlaps(span.box)))


@dataclass(frozen=True)
class SearchResult:
    """A yes has its `occurrence`, and a "cannot tell" its `reason`: a clause, and then the remedy."""

    answer: Literal["yes", "no", "cannot tell"]
    occurrence: Occurrence | None = None
    reason: str = ""


class TextSearch:
    """Searches for `wanted` appearing after `since`. Each call of `verdict` continues from the last.

    Text that already showed at `since` does not count, however it fades or moves, unless it goes and comes
    back. `affirmed` is as for `find_text`.
    """

    def __init__(
        self,
        history: History,
        wanted: str,
        since: float,
        *,
        affirmed: bool = False,
        read: Reader = read_spans,
    ) -> None:
        self.near_misses: list[Occurrence] = []
        self._history = history
        self._wanted = wanted
        self.since = since
        self._affirmed = affirmed
        self._read = read
        letters = max(sum(map(str.isalnum, wanted)), 1)
        self._looks = Looks(history, since, read, min(letters, STROKES_IN_A_WORD))
        self._found: list[Occurrence] = []
        self._unreadable: list[Occurrence] = []
        self._is_behind = False

    def verdict(
        self,
        until: float = math.inf,
        area: Box | None = None,
        *,
        timeout: float = math.inf,
        counts: Callable[[Occurrence], bool] = lambda occurrence: True,
    ) -> SearchResult:
        """Read for `timeout` seconds at most. With no `until`, the search covers all frames so far.

        `counts` can rule out an occurrence, or the place of some text that could not be read.
        """
        if occurrence := next(filter(counts, self._occurrences(until, area, timeout)), None):
            return SearchResult("yes", occurrence)
        reason = self._why_unsure(until, area, counts)
        return SearchResult("cannot tell", reason=reason) if reason else SearchResult("no")

    def is_same_showing(self, one: Occurrence, other: Occurrence) -> bool:
        """Whether the text stayed on the screen from one occurrence to the other."""
        first, last = sorted((one, other), key=lambda occurrence: occurrence.time)
        place = first.span.box
        if not place.overlaps(last.span.box):
            is_same_line = first.line in last.line or last.line in first.line
            if not is_same_line or any(box.overlaps(place) for box in self._places(last.time, place)):
                return False
        path = Box.around([place, last.span.box])
        times = {
            time
            for box in (place, last.span.box)
            for time in self._looks.held_between(first.time, last.time, box)
        }
        return all(any(box.overlaps(path) for box in self._places(time, path)) for time in sorted(times))

    def _occurrences(self, until: float, area: Box | None, timeout: float) -> Iterator[Occurrence]:
        def inside(occurrences: Sequence[Occurrence]) -> list[Occurrence]:
            return [
                each
                for each in occurrences
                if each.time <= until and (not area or area.contains(each.span.box.center))
            ]

        yield from inside(self._found)
        deadline, self._is_behind = time.monotonic() + timeout, True
        for look in self._looks.unread(until, area):
            if time.monotonic() >= deadline:
                return
            found = [each for each in self._search(look) if each not in self._found and self._is_new(each)]
            self._found += found
            yield from inside(found)
        self._is_behind = False

    def _search(self, look: Look) -> list[Occurrence]:
        def places(rows: Rows, *, affirmed: bool = False) -> list[Span]:
            return [
                span
                for span in find_text(rows.spans, self._wanted, affirmed=affirmed)
                if look.touches(span.box)
            ]

        rows = self._looks.rows(look.time, look.box)
        if not places(rows):
            rows = self._looks.cleaned_rows(look, rows) or rows
        if not places(rows):
            self._note_misses(look, rows)
        return [
            Occurrence.among(rows.spans, span, look.time) for span in places(rows, affirmed=self._affirmed)
        ]

    def _note_misses(self, look: Look, rows: Rows) -> None:
        unread = (box.shifted(0, rows.top) for box in unread_text(rows.picture, self._wanted))
        changed = [box for box in unread if look.box.overlaps(box) and level(box, look.box)]
        # A faint copy of a clearer look is hard to read, but holds nothing new, so it is ignored.
        if changed and self._looks.has_new_strokes(look):
            self._unreadable += [Occurrence(Span("", box), look.time) for box in changed]
        known = {each.span.text for each in self.near_misses}
        touched = [span for span in rows.spans if look.touches(span.box)]
        near = (Occurrence(span, look.time) for span in nearest_text(touched, self._wanted))
        self.near_misses += [each for each in near if each.span.text not in known]
        self.near_misses.sort(key=lambda each: -similarity(self._wanted, each.span.text))
        del self.near_misses[_NEAR_MISSES:]

    def _is_new(self, occurrence: Occurrence) -> bool:
        return not any(self.is_same_showing(old, occurrence) for old in self.at_start)

    @cached_property
    def at_start(self) -> list[Occurrence]:
        """Where the text showed at `since`."""
        spans = self._read(self._history.picture(self.since))
        found = find_text(spans, self._wanted, affirmed=self._affirmed)
        return [Occurrence.among(spans, span, self.since) for span in found]

    def _places(self, time: float, box: Box) -> list[Box]:
        return [span.box for span in find_text(self._looks.rows(time, box).spans, self._wanted)]

    def _why_unsure(self, until: float, area: Box | None, counts: Callable[[Occurrence], bool]) -> str:
        if gaps := [
            gap for gap in self._history.gaps(self.since, until) if not area or gap.box.overlaps(area)
        ]:
            seconds = max(gap.end - max(gap.start, self.since) for gap in gaps)
            return f"frames were lost for {seconds:.2f} s. Give the machine less to do."
        for place in self._unreadable:
            if place.time <= until and (not area or place.span.box.overlaps(area)) and counts(place):
                return unread_reason(place.span.box, self._wanted)
        if self._is_behind:
            return "more changed than could be read in time. Narrow it with `within`, or allow more time."
        if self._history.seen_until < until < math.inf:
            return "the latest frames have not been seen yet. Allow more time."
        return ""


def unread_reason(box: Box, wanted: str) -> str:
    try:
        require_recogniser(wanted)
    except ScreenloreError as error:
        return str(error)
    x, y = box.center
    return f"the text at ({x:.0f}, {y:.0f}) could not be read, and could be it. Leave it out with `within`."
