"""Delaying events until it is known whether a change was a transient."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from screenlore.core.geometry import Size
from screenlore.watching.backlog import picture_bytes
from screenlore.watching.event import LARGEST_TOAST, LONGEST_TRANSIENT, Event

# Events that were just decided, and the time up to which the source has been dealt with.
Batch: TypeAlias = tuple[list[Event], float]

_LIVE_HOLD = 2.8  # seconds: enough for a two-second toast to come and go
_MOST_BYTES = 64 * 2**20


def in_order(batches: Iterable[Batch]) -> Iterator[Event]:
    """For a recording: by timestamp, with no change that turned out to be a transient."""
    return _held(batches, lambda _: LONGEST_TRANSIENT + 1.5)


def promptly(batches: Iterable[Batch], screen: Size) -> Iterator[Event]:
    """For a live screen: at once, except that a change that may be a toast is delayed a little."""

    def hold(event: Event) -> float:
        may_go = event.kind == "change" and event.box.area <= LARGEST_TOAST * screen.box.area
        return _LIVE_HOLD if may_go else -math.inf

    return _held(batches, hold)


def _held(batches: Iterable[Batch], hold: Callable[[Event], float]) -> Iterator[Event]:
    waiting: list[Event] = []
    try:
        for events, time in batches:
            if events:
                waiting = [old for old in waiting + events if not any(new.supersedes(old) for new in events)]
                waiting.sort(key=lambda event: event.moment)
                while sum(map(picture_bytes, waiting)) > _MOST_BYTES:
                    yield waiting.pop(0)
            due = [event for event in waiting if event.moment + hold(event) <= time]
            waiting = [event for event in waiting if event.moment + hold(event) > time]
            yield from due
    except (Exception, KeyboardInterrupt):
        yield from waiting  # events from before the failure are still valid
        raise
    yield from waiting
