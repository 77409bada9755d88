"""Taking aim: find a target, and make sure that it is still there."""

from __future__ import annotations

from screenlore.act.deadline import Deadline
from screenlore.act.differences import changed_regions
from screenlore.act.looks import Look, Target, look
from screenlore.act.search import Search
from screenlore.act.stage import Stage
from screenlore.core.errors import TargetAbsent
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box

# A look this quick leaves the screen no more time to change than the click itself does.
_QUICK_LOOK_SECONDS = 0.3
_LOOKS_AFTER_DEADLINE = 2


def aim(stage: Stage, target: Target, deadline: Deadline) -> Look:
    """A look at the target that held a moment ago, so the action must follow at once."""
    search = Search(stage, target, deadline)
    previous: Look | None = None
    late_looks = 0
    while True:
        seen = search.until_found()
        if _still_there(stage, target, seen, previous):
            if seen.is_partial:
                stage.evidence.outcome = "matched in part"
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
