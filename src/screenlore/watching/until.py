"""Watching only until some text has shown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from screenlore.core.geometry import Box
from screenlore.watching.event import Event, pictured
from screenlore.watching.history import History
from screenlore.watching.ordering import Batch
from screenlore.watching.search import Occurrence, TextSearch

_ASKED_EVERY = 0.25  # seconds
_FADE = 0.1
_GRACE = 1.0  # seconds for the event that brought the text to be decided


class Until:
    """Searches the history, so the text is found even where it made no event. Times count from `origin`."""

    def __init__(
        self, history: History, wanted: str, origin: float, region: Box | None, ignore: Sequence[Box]
    ) -> None:
        self.occurrence: Occurrence | None = None
        self._history, self._origin, self._region, self._ignore = history, origin, region, ignore
        self._search = TextSearch(history, wanted, origin)

    def cut_short(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """`batches` up to the event that brought the text. If none did, one is added."""
        told: list[Event] = []
        asked_at = self._origin
        for events, time in batches:
            if not self.occurrence and self._history.seen_until >= asked_at + _ASKED_EVERY:
                asked_at = self._history.seen_until
                self._ask(asked_at)
            told = [*told[-64:], *events]
            yield [event for event in events if not self.occurrence or self._has_begun(event)], time
            if self.occurrence and (any(map(self.brought_text, told)) or time > self._time + _GRACE):
                break
        else:
            self._ask(self._history.seen_until)
        if (seen := self.occurrence) and not any(map(self.brought_text, told)):
            event = pictured(self._history, "change", seen.time, seen.time, seen.span.box)
            yield [replace(event, text=seen.line).counted_from(self._origin)], self._time

    def brought_text(self, event: Event) -> bool:
        if not self.occurrence or event.kind not in ("change", "transient", "scroll"):
            return False
        is_then = self._has_begun(event) and self._time <= (event.end or event.start)
        return is_then and event.box.overlaps(self.occurrence.span.box)

    def _has_begun(self, event: Event) -> bool:
        """Text that fades in can be read a moment before its event starts."""
        return event.start <= self._time + _FADE

    @property
    def _time(self) -> float:
        assert self.occurrence
        return self.occurrence.time - self._origin

    def _ask(self, until: float) -> None:
        def counts(occurrence: Occurrence) -> bool:
            return not any(box.contains(occurrence.span.box.center) for box in self._ignore)

        self.occurrence = (
            self.occurrence or self._search.verdict(until, self._region, counts=counts).occurrence
        )
