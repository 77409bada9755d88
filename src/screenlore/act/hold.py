"""How long to watch before it means something that a text has not shown."""

from __future__ import annotations

import math
import time

from screenlore.act.context import Context
from screenlore.act.deadline import Deadline
from screenlore.act.observer import read_spans
from screenlore.core.errors import InputError
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.screens.base import HasPage

DEFAULT_HOLD = 1.5
# How long a page is given to show what an answer brought, or what it was stuck on.
_REACTION_SECONDS = 0.5
_POLL_SECONDS = 0.1
_TURN_SECONDS = 1.5


class Hold:
    """Lasts until `seconds` after the last action, and then for as long as the screen is at work.

    The time that is left of those seconds is added to `deadline`.
    """

    def __init__(self, context: Context, seconds: float, area: Box | None, deadline: Deadline) -> None:
        if not (math.isfinite(seconds) and seconds >= 0):
            raise InputError(f"A hold is a number of seconds from 0, not {seconds}.")
        self._context = context
        self._area = area
        self._deadline = deadline
        self._reaction = min(seconds, _REACTION_SECONDS)
        self._until = context.input.last_action_ended_at + seconds
        deadline.extend(max(self._until - time.monotonic(), 0))

    def wait(self) -> str | None:
        """Wait for a moment at most. None once the hold is over; else a clause that says why it is not."""
        turn = Deadline(_TURN_SECONDS)
        while (reason := self._reason(turn)) and not (turn.passed or self._deadline.passed):
            with self._context.evidence.timing("waiting"):
                time.sleep(_POLL_SECONDS)
        return reason

    def _reason(self, turn: Deadline) -> str | None:
        context, deadline = self._context, self._deadline
        if (left := self._until - time.monotonic()) > 0:
            with context.evidence.timing("waiting"):
                time.sleep(min(left, turn.left))
            if time.monotonic() < self._until:
                return "the page was still at work"
        if reason := self._page_work():
            return reason
        # A spinner that is older than the last action is not its doing, and may never stop.
        older = None if deadline.patience_left else context.input.last_action_at
        readiness = context.waiter.settle(_TURN_SECONDS, region=self._area, ignore_busy_before=older)
        if readiness.status == "busy":
            return "the screen was still busy"
        return "the screen was still blank" if _is_blank(readiness.frame.picture) else self._page_work()

    def _page_work(self) -> str | None:
        if not isinstance(page := self._context.screen, HasPage):
            return None
        asked_at = time.monotonic()
        with self._context.evidence.timing("waiting"):
            if not page.responds(max(self._deadline.left, _TURN_SECONDS)):
                return "the page did not respond"
        requests = page.requests(self._context.input.last_action_at)
        if waiting := next((request for request in requests if request.ended is None), None):
            return f"the request {waiting.name} was still open"
        ends = [request.ended for request in requests if request.ended]
        if time.monotonic() - asked_at > 2 * _REACTION_SECONDS:
            ends.append(time.monotonic())
        self._until = max([self._until, *(end + self._reaction for end in ends)])
        return "the page was still at work" if time.monotonic() < self._until else None


def _is_blank(picture: Picture) -> bool:
    """Nothing to read, and next to nothing drawn: a bare scroll bar or border is not content."""
    sample = picture.pixels[::4, ::4].astype(int)
    edges = abs(sample[1:] - sample[:-1]).max(axis=2) > 16
    return (not edges.size or bool(edges.mean() < 0.01)) and not read_spans(picture)
