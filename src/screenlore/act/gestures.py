"""The steps that take more than one look or one input."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from screenlore.act.aim import Target, aim, unmoved
from screenlore.act.deadline import Deadline
from screenlore.act.differences import changed_regions
from screenlore.act.regions import Region
from screenlore.act.scrolling import DIRECTIONS, PAGE_FRACTION
from screenlore.act.stage import Stage
from screenlore.core import actions
from screenlore.core.errors import InputError, StepFailed, TargetAbsent, did_you_mean
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box

_LIST_MARGIN = 6


def act_when_ready(stage: Stage, action: actions.Action, deadline: Deadline) -> None:
    stage.evidence.frame = stage.ready(deadline).frame
    stage.act(action)


def type_text(stage: Stage, text: str, field: Target | None, clear: bool, deadline: Deadline) -> None:
    on_a_mac = sys.platform == "darwin" and stage.screen.platform != "mobile"
    inputs: list[actions.Action] = [actions.Type(text)]
    if clear:
        inputs[:0] = actions.Press(("Meta" if on_a_mac else "Control", "a")), actions.Press(("Backspace",))
    elif field:  # the click may have landed in the middle of what the field holds
        inputs.insert(0, actions.Press(("Meta", "ArrowRight") if on_a_mac else ("End",)))
    if field:
        stage.act(actions.Click(aim(stage, field, deadline).match.point))
        stage.ready(deadline)
    else:
        act_when_ready(stage, inputs.pop(0), deadline)
    for action in inputs:
        stage.send(action)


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

    entry = Target(option, Region(opened_list, f" in the list of {field}"), avoid=closed.box)
    stage.send(actions.Click(aim(stage, entry, deadline).match.point))


def drag(stage: Stage, source: Target, to: str, deadline: Deadline) -> None:
    start = aim(stage, source, deadline)
    end = aim(stage, replace(source, query=to, scroll=False), deadline)
    if not unmoved(stage, start):
        start = aim(stage, replace(source, scroll=False), deadline)
    stage.evidence.targets = (start.match, end.match)
    stage.act(actions.Drag(start.match.point, end.match.point))


def upload(stage: Stage, paths: Sequence[Path], button: Target, deadline: Deadline) -> None:
    files = tuple(str(existing_file(path)) for path in paths)
    stage.act(actions.Upload(aim(stage, button, deadline).match.point, files))


def existing_file(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"There is no file to upload at {path}. Check the path.")
    return path.resolve()


def scroll_direction(name: str) -> tuple[int, int]:
    if name.lower() not in DIRECTIONS:
        raise InputError(f"{name!r} is not a direction to scroll in. {did_you_mean(name, DIRECTIONS)}")
    return DIRECTIONS[name.lower()]


def scroll(stage: Stage, direction: str, pixels: float | None, region: Region, deadline: Deadline) -> None:
    across, down = scroll_direction(direction)
    frame, area = _await_region(stage, region, deadline)
    stage.evidence.show(frame, region.last, (), is_hit=True)
    distance = PAGE_FRACTION * (area.height if down else area.width) if pixels is None else pixels
    stage.act(actions.Scroll(across * distance, down * distance, area.center))


def wait(stage: Stage, region: Region, deadline: Deadline) -> Literal["settled", "unchanged", "busy"]:
    area = region.on(stage.watcher.latest())
    readiness = stage.settle(deadline.left, region=area)
    stage.evidence.show(readiness.frame, area, (), is_hit=True)
    stage.evidence.outcome = readiness.status
    return readiness.status


def _await_region(stage: Stage, region: Region, deadline: Deadline) -> tuple[Frame, Box]:
    while True:
        frame = stage.ready(deadline).frame
        try:
            return frame, region.on(frame) or frame.picture.size.box
        except StepFailed:
            if deadline.passed or not stage.await_change(deadline.left):
                raise
