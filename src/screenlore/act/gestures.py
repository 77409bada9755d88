"""The steps that take more than one look or one input."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from screenlore.act.aim import aim, unmoved
from screenlore.act.deadline import Deadline
from screenlore.act.differences import changed_regions
from screenlore.act.looks import Look, Target
from screenlore.act.regions import Region
from screenlore.act.scrolling import DIRECTIONS, PAGE_FRACTION
from screenlore.act.stage import Stage, read_spans
from screenlore.core import actions
from screenlore.core.answers import Match
from screenlore.core.errors import InputError, TargetAbsent, did_you_mean
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point

_LIST_MARGIN = 6
_SEGMENTED = re.compile(r"(\d{2,4}|([a-z-])\2{1,3}) ?[/.:-] ?(\d\d|([a-z-])\4)", re.IGNORECASE)


def act_when_ready(stage: Stage, action: actions.Action, deadline: Deadline) -> None:
    stage.evidence.frame = stage.ready(deadline).frame
    stage.act(action)


def point_at(stage: Stage, target: Target | Match, deadline: Deadline) -> Match:
    """A place that the caller has found is taken as given, once the screen is ready."""
    if isinstance(target, Target):
        return aim(stage, target, deadline).match
    frame = stage.ready(deadline).frame
    if not frame.picture.size.box.contains(target.point):
        width, height = frame.picture.size
        raise InputError(f"The point {target} lies outside the {width}x{height} screen.")
    stage.evidence.show(frame, None, [target], is_hit=True)
    return target


def type_text(stage: Stage, text: str, field: Target | None, clear: bool, deadline: Deadline) -> None:
    select_all, go_to_end = editing_keys(stage.screen.platform)
    inputs: list[actions.Action] = [actions.Type(text)]
    if clear:
        inputs[:0] = select_all, actions.Press(("Backspace",))
    if field is None:
        act_when_ready(stage, inputs.pop(0), deadline)
    else:
        seen = aim(stage, field, deadline)
        stage.act(actions.Click(_first_segment(seen) or seen.match.point))
        stage.ready(deadline)
        if not clear:  # the click may have landed in the middle of what the field holds
            inputs.insert(0, go_to_end)
    for action in inputs:
        stage.send(action)


def editing_keys(platform: actions.Platform) -> tuple[actions.Press, actions.Press]:
    if platform == "mobile":
        return actions.Press(("Control", "a")), actions.Press(("End",))
    if sys.platform == "darwin":
        return actions.Press(("Meta", "a")), actions.Press(("Meta", "ArrowDown"))
    return actions.Press(("Control", "a")), actions.Press(("Control", "End"))


def _first_segment(field: Look) -> Point | None:
    """A date or a time is typed from the segment that was clicked, so that must be its first."""
    left, top, _, _ = field.box.on_grid(field.frame.picture.size)
    for span in read_spans(field.frame.picture.crop(field.box)):
        if _SEGMENTED.match(span.text):
            return Point(left + span.box.x1 + span.box.height / 3, top + span.box.center.y)
    return None


def select(stage: Stage, option: str, field: Target, deadline: Deadline) -> None:
    closed = aim(stage, field, deadline)
    stage.act(actions.Click(closed.match.point))

    def opened_list(frame: Frame) -> Box:
        changes = changed_regions(closed.frame.picture, frame.picture, ignoring=stage.background)
        if not changes:
            raise TargetAbsent(f"Clicking {field} opened no list.")
        # The pointer has left its last target, which changed too, but seldom in line with this field.
        in_line = [box for box in changes if box.x1 < closed.box.x2 and closed.box.x1 < box.x2]
        return Box.around(in_line or changes).grown(_LIST_MARGIN)

    entry = Target(option, Region(opened_list, f" in the list of {field}"), whole=True, avoid=closed.box)
    stage.send(actions.Click(aim(stage, entry, deadline).match.point))


def drag(stage: Stage, source: Target, to: Target, deadline: Deadline) -> None:
    start = aim(stage, source, deadline)
    end = aim(stage, replace(to, scroll=False), deadline)
    while not (unmoved(stage, start) or deadline.passed):
        earlier, start = start, aim(stage, replace(source, scroll=False), deadline)
        if start.agrees_with(earlier):  # so it stood still all the while that the other end was found
            break
        end = aim(stage, replace(to, scroll=False), deadline)
    stage.evidence.targets = (start.match, end.match)
    stage.act(actions.Drag(start.match.point, end.match.point))


def upload(stage: Stage, paths: Sequence[Path], button: Target, deadline: Deadline) -> None:
    files = tuple(str(existing_file(path)) for path in paths)
    stage.act(actions.Upload(aim(stage, button, deadline).match.point, files))


def existing_file(path: Path) -> Path:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise InputError(f"There is no file to upload at {path}. Check the path.")
    return path.resolve()


def scroll_direction(name: str) -> tuple[int, int]:
    if str(name).lower() not in DIRECTIONS:
        raise InputError(f"{name!r} is not a direction to scroll in. {did_you_mean(str(name), DIRECTIONS)}")
    return DIRECTIONS[name.lower()]


def scroll(stage: Stage, direction: str, pixels: float | None, region: Region, deadline: Deadline) -> None:
    across, down = scroll_direction(direction)
    frame, within = region.when_ready(stage, deadline)
    area = within or frame.picture.size.box
    distance = PAGE_FRACTION * (area.height if down else area.width) if pixels is None else pixels
    stage.act(actions.Scroll(across * distance, down * distance, area.center))


def wait(stage: Stage, region: Region, deadline: Deadline) -> Literal["settled", "unchanged", "busy"]:
    area = region.once_there(stage, deadline)
    readiness = stage.settle(deadline.left, region=area)
    stage.evidence.show(readiness.frame, area, (), is_hit=True)
    status = readiness.status
    # A quick screen has reacted before the last of our input is out, which is when the stage starts to count.
    if status == "unchanged" and stage.last_action_at:
        moved = stage.watcher.settle(stage.last_action_at, 0, region=area).status != "unchanged"
        status = "settled" if moved else status
    stage.evidence.outcome = status
    return status
