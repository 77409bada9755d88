"""A queue of events whose memory is bounded."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from screenlore.core.geometry import Box
from screenlore.watching.event import Event

_MOST_EVENTS = 1_000
_MOST_BYTES = 96 * 2**20


def picture_bytes(event: Event) -> int:
    """The bytes that an event's pictures take."""
    return sum(3 * int(each.size.box.area) for each in (event.crop, event.before, event.after) if each)


class Backlog:
    """When the queue is full, one gap event replaces the oldest events. Not thread-safe."""

    def __init__(self) -> None:
        self._events: deque[Event] = deque()
        self._bytes = 0
        self._gap: Event | None = None

    def __bool__(self) -> bool:
        return bool(self._events)

    def __iter__(self) -> Iterator[Event]:
        if self._gap:
            yield self._gap
        yield from self._events

    def add(self, event: Event) -> None:
        self._events.append(event)
        self._bytes += picture_bytes(event)
        while len(self._events) > _MOST_EVENTS or (self._bytes > _MOST_BYTES and len(self._events) > 2):
            lost = self._events.popleft()
            self._bytes -= picture_bytes(lost)
            gap = self._gap or lost
            end = max(gap.end or gap.start, lost.end or lost.start)
            self._gap = Event("gap", min(gap.start, lost.start), end, Box.around([gap.box, lost.box]))

    def discard_superseded(self, by: Event) -> None:
        for event in [event for event in self._events if by.supersedes(event)]:
            self._events.remove(event)
            self._bytes -= picture_bytes(event)

    def take(self) -> list[Event]:
        taken = list(self)
        self._events.clear()
        self._bytes, self._gap = 0, None
        return taken
