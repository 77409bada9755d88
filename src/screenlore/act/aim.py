"""Taking aim: wait for a target, scroll to it if need be, and make sure that it is still there."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from screenlore.act.deadline import Deadline
from screenlore.act.differences import changed_regions
from screenlore.act.regions import Region
from screenlore.act.scrolling import pages, sweep
from screenlore.act.stage import Stage, what_shows
from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.errors import StepFailed, TargetAbsent, TargetAmbiguous
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.requests import Locate
from screenlore.models.spelling import BUILT_IN

# How long a target is given to appear where we are before we scroll away to look for it.
_FIRST_PAUSE_SECONDS = 1.0
# A look this quick leaves the screen no more time to change than the click itself does.
_QUICK_LOOK_SECONDS = 0.3
_SAME_PLACE_PIXELS = 4
_POINT_REACH_PIXELS = 16
_LOOKS_AFTER_DEADLINE = 2
_LISTED = 5
_PAGES_AHEAD = 3
_WHOLE_LABEL_SCORE = 0.8
_ENABLING_SECONDS = 3.0


@dataclass(frozen=True)
class Target:
    """`avoid` is a place whose match loses a tie: the closed list that also shows the option wanted."""

    query: str
    region: Region
    wants_field: bool = False
    scroll: bool = True
    to_operate: bool = True
    avoid: Box | None = None

    def __str__(self) -> str:
        return f'{"the field " if self.wants_field else ""}"{self.query}"{self.region}'


@dataclass(frozen=True)
class Look:
    """One question to the model. `trouble` is why it could not be put: its region was not to be found."""

    frame: Frame
    answer: LocateAnswer
    seconds: float = 0.0
    trouble: StepFailed | None = None

    @property
    def is_sure(self) -> bool:
        return bool(self.answer) and not self.answer.ambiguous

    @property
    def match(self) -> Match:
        return self.answer.matches[0]

    @property
    def box(self) -> Box:
        point = self.match.point
        return self.match.box or Box(*point, *point).grown(_POINT_REACH_PIXELS)

    def agrees_with(self, other: Look) -> bool:
        return other.is_sure and math.dist(self.match.point, other.match.point) <= _SAME_PLACE_PIXELS


def look(stage: Stage, target: Target, frame: Frame) -> Look:
    began = time.monotonic()
    try:
        region = target.region.on(frame)
    except StepFailed as trouble:
        return Look(frame, LocateAnswer(), trouble=trouble)
    answer = stage.ask_model(Locate(frame.picture, target.query, target.wants_field), region)
    if region:
        answer = answer.shifted(region.x1, region.y1)
    if answer.ambiguous and target.avoid:
        others = tuple(match for match in answer.matches if not target.avoid.contains(match.point))
        answer = replace(answer, matches=others, ambiguous=len(others) > 1) if others else answer
    stage.evidence.show(
        frame, region, answer.matches[:_LISTED] or answer.nearest, is_hit=Look(frame, answer).is_sure
    )
    return Look(frame, answer, time.monotonic() - began)


def aim(stage: Stage, target: Target, deadline: Deadline) -> Look:
    """A look at the target that held a moment ago, so the action must follow at once."""
    search = _Search(stage, target, deadline)
    previous: Look | None = None
    late_looks = 0
    while True:
        seen = search.until_found()
        if _still_there(stage, target, seen, previous):
            return seen
        late_looks += deadline.passed
        if late_looks > _LOOKS_AFTER_DEADLINE:
            raise TargetAbsent(f"{target} would not keep still for {deadline.timeout:g} s.")
        previous = seen


def unmoved(stage: Stage, seen: Look) -> bool:
    """Whether nothing but a known spinner has changed on the whole screen since `seen`."""
    return _changes_since(stage, seen, stage.screen.capture()) == []


def _changes_since(stage: Stage, seen: Look, fresh: Frame) -> list[Box]:
    harmless = [box for box in stage.background if not box.overlaps(seen.box)]
    return changed_regions(seen.frame.picture, fresh.picture, ignoring=harmless)


def _still_there(stage: Stage, target: Target, seen: Look, previous: Look | None) -> bool:
    """The target's own pixels prove nothing: when rows are reordered, every "Pay" looks as it did."""
    with stage.timing("looking"):
        fresh = stage.screen.capture()
        changes = _changes_since(stage, seen, fresh)
    if not changes:
        return True
    if not (previous and seen.agrees_with(previous)):
        return False
    # Twice in one place, on a screen where something never stops.
    row = Box(0, seen.box.y1, fresh.picture.size.width, seen.box.y2)
    if seen.seconds >= _QUICK_LOOK_SECONDS:
        return not any(change.overlaps(row) for change in changes)
    return seen.agrees_with(look(stage, target, fresh))


class _Search:
    """Looks each time that the screen shows something new, by itself or because we scrolled."""

    def __init__(self, stage: Stage, target: Target, deadline: Deadline) -> None:
        self._stage = stage
        self._target = target
        self._deadline = deadline
        self._chances = self._rounds()
        self._takes_makeshift = False
        self._has_makeshift = False
        self._enabling: Deadline | None = None
        self._closest: Look | None = None

    def until_found(self) -> Look:
        while True:
            seen = look(self._stage, self._target, self._stage.ready(self._deadline).frame)
            if self._is_makeshift(seen) and not self._takes_makeshift:
                if not self._has_makeshift:
                    self._has_makeshift, self._chances = True, self._rounds_after_makeshift()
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
                if not next(self._chances, False):
                    raise seen.trouble or _absent(self._target, self._closest, self._deadline)

    def _is_makeshift(self, seen: Look) -> bool:
        """A match in part, as "Pay" in "Pay by card", serves only if no whole one is to be had."""
        is_scored = bool(seen.answer) and seen.answer.model in BUILT_IN
        return is_scored and (seen.match.score or 1) < _WHOLE_LABEL_SCORE

    def _await_enabling(self, seen: Look) -> bool:
        """Only a short wait, and never a refusal: from pixels, "disabled" is a judgement of contrast."""
        if "disabled" not in seen.match.states or not self._target.to_operate:
            return False
        self._enabling = self._enabling or Deadline(min(_ENABLING_SECONDS, self._deadline.left))
        return not self._enabling.passed and self._stage.await_change(self._enabling.left)

    def _rounds_after_makeshift(self) -> Iterator[bool]:
        """A short look ahead and back again: on a long page, a full sweep would cost too much."""
        yield from self._pause(0)
        yield from itertools.islice(self._scroll("down"), _PAGES_AHEAD)
        self._takes_makeshift = True
        yield True
        yield from self._scroll("up")
        yield from self._rounds()

    def _rounds(self) -> Iterator[bool]:
        for number in itertools.count():
            yield from self._pause(number)
            if self._may_scroll:
                yield from sweep(self._stage, self._area, self._deadline, number)
            if self._deadline.passed:
                return

    def _pause(self, round_number: int) -> Iterator[bool]:
        """Wait where we are, for longer in each round."""
        deadline = self._deadline
        pause = Deadline(min(_FIRST_PAUSE_SECONDS * 2**round_number, deadline.timeout / 2, deadline.left))
        while self._stage.await_change(pause.left):
            yield True
            if pause.passed:
                return

    def _scroll(self, direction: str) -> Iterator[bool]:
        if self._may_scroll:
            yield from pages(self._stage, self._area, self._area.center, direction, self._deadline)

    @property
    def _may_scroll(self) -> bool:
        return self._target.scroll and self._deadline.timeout > 0

    @property
    def _area(self) -> Box:
        return self._target.region.last or self._stage.last_seen.picture.size.box


def _closeness(miss: Look) -> float:
    return max((match.score or 0.0 for match in miss.answer.nearest), default=-1.0)


def _absent(target: Target, closest: Look, deadline: Deadline) -> TargetAbsent:
    nearest = ", ".join(map(str, closest.answer.nearest[:_LISTED]))
    hint = f"Nearest: {nearest}." if nearest else what_shows(closest.frame)
    return TargetAbsent(f"Could not find {target} in {deadline.timeout:g} s.\n{hint}")


def _ambiguous(target: Target, seen: Look) -> TargetAmbiguous:
    matches = seen.answer.matches
    listed = ", ".join(map(str, matches[:_LISTED])) + (", …" if len(matches) > _LISTED else "")
    return TargetAmbiguous(
        f"{len(matches)} things fit {target}: {listed}.\n"
        f'Say which, as in "first {target.query}" or "{target.query} right of …", or use within.'
    )
