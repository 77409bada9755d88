"""Waiting and scrolling until a target shows."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from screenlore.act.deadline import Deadline
from screenlore.act.looks import LISTED, Look, Target, look
from screenlore.act.scrolling import pages, sweep
from screenlore.act.stage import Stage, what_shows
from screenlore.core.errors import TargetAbsent, TargetAmbiguous
from screenlore.core.geometry import Box
from screenlore.query.elements import PRESSABLE
from screenlore.query.parse import readings

# How long a target is given to appear where we are before we scroll away to look for it.
_FIRST_PAUSE_SECONDS = 1.0
_PAGES_AHEAD = 3
_ENABLING_SECONDS = 3.0


class Search:
    """Looks each time that the screen shows something new, by itself or because we scrolled."""

    def __init__(self, stage: Stage, target: Target, deadline: Deadline) -> None:
        self._stage = stage
        self._target = target
        self._deadline = deadline
        self._chances = self._rounds()
        self._takes_makeshift = False
        self._has_makeshift = False
        self._is_counting = False
        self._enabling: Deadline | None = None
        self._closest: Look | None = None

    def until_found(self) -> Look:
        while True:
            frame = self._stage.ready_to_read(self._deadline, confirm=False).frame
            seen = look(self._stage, self._target, frame)
            if seen.is_partial and not self._takes_makeshift:
                if not self._has_makeshift:
                    self._has_makeshift, self._chances = True, self._rounds_after_makeshift(seen)
                next(self._chances)
            elif seen.is_sure:
                if not self._await_enabling(seen):
                    return seen
            elif seen.answer.ambiguous or isinstance(seen.trouble, TargetAmbiguous):
                # A tie on a settled screen is seldom broken by waiting, so it gets one short chance.
                pause = min(self._deadline.left, _FIRST_PAUSE_SECONDS)
                if self._deadline.passed or not self._stage.await_change(pause):
                    raise seen.trouble or _ambiguous(self._target, seen)
            else:
                self._closest = max(seen, self._closest or seen, key=_closeness)
                if self._may_scroll and self._counts_what_shows(seen):
                    self._is_counting, self._chances = True, self._rounds()
                if not next(self._chances, False):
                    raise seen.trouble or self._absent(self._closest)

    def _absent(self, closest: Look) -> TargetAbsent:
        nearest = ", ".join(map(str, closest.answer.nearest[:LISTED]))
        hint = f"Nearest: {nearest}." if nearest else what_shows(closest.frame)
        if self._is_counting:
            hint += " An ordinal counts only what is in view."
        return TargetAbsent(f"Could not find {self._target} in {self._deadline.timeout:g} s.\n{hint}")

    def _counts_what_shows(self, miss: Look) -> bool:
        """Whether this is a "tenth Pay" among nine. Scrolled on, the count would start at another row."""
        counted = {each.label.casefold() for each in readings(self._target.query) if each.ordinal is not None}
        return any(match.label.casefold() in counted for match in miss.answer.nearest)

    def _await_enabling(self, seen: Look) -> bool:
        """Only a short wait, and never a refusal: from pixels, "disabled" is a judgement of contrast."""
        if "disabled" not in seen.match.states or not self._target.to_operate:
            return False
        self._enabling = self._enabling or Deadline(min(_ENABLING_SECONDS, self._deadline.left))
        return not self._enabling.passed and self._stage.await_change(self._enabling.left)

    def _rounds_after_makeshift(self, makeshift: Look) -> Iterator[bool]:
        """A match in part serves only if no whole one comes, or lies just ahead.

        A longer label on a control may well be another control, so that is held off for longer.
        """
        is_control = makeshift.match.kind in PRESSABLE and self._target.to_operate
        yield from self._pause(self._deadline.patience_left if is_control else _FIRST_PAUSE_SECONDS)
        yield from itertools.islice(self._scroll("down"), _PAGES_AHEAD)
        self._takes_makeshift = True
        yield True
        yield from self._scroll("up")
        yield from self._rounds()

    def _rounds(self) -> Iterator[bool]:
        for number in itertools.count():
            yield from self._pause(_FIRST_PAUSE_SECONDS * 2**number)
            if self._may_scroll:
                yield from sweep(self._stage, self._area, self._deadline, number)
            if self._deadline.passed:
                return

    def _pause(self, seconds: float) -> Iterator[bool]:
        deadline = self._deadline
        pause = Deadline(min(seconds, deadline.timeout / 2, deadline.left))
        while self._stage.await_change(pause.left):
            yield True
            if pause.passed:
                return

    def _scroll(self, direction: str) -> Iterator[bool]:
        if self._may_scroll:
            yield from pages(self._stage, self._area, self._area.center, direction, self._deadline)

    @property
    def _may_scroll(self) -> bool:
        return self._target.scroll and self._deadline.timeout > 0 and not self._is_counting

    @property
    def _area(self) -> Box:
        return self._target.region.last or self._stage.last_seen.picture.size.box


def _closeness(miss: Look) -> float:
    return max((match.score or 0.0 for match in miss.answer.nearest), default=-1.0)


def _ambiguous(target: Target, seen: Look) -> TargetAmbiguous:
    matches = seen.answer.matches
    listed = ", ".join(map(str, matches[:LISTED])) + (", …" if len(matches) > LISTED else "")
    return TargetAmbiguous(
        f"{len(matches)} things fit {target}: {listed}.\n"
        f'Say which, as in "first {target.query}" or "{target.query} right of …", or use within.'
    )
