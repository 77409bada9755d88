"""Steps that use the pointer, and telling whether they did anything."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.actionability import TO_POINT, TO_PRESS, TO_SEE, Check, unmoved, wait_for
from screenlore.automation.locator.regions import Region
from screenlore.automation.locator.target import Locator, Lookup
from screenlore.automation.locator.wheel import PAGE_FRACTION
from screenlore.automation.steps.toggles import click_toggle
from screenlore.core import actions
from screenlore.core.answers import Match, Span
from screenlore.core.errors import ExpectationUnmet, InputError, TargetNotActionable, did_you_mean
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box, Point
from screenlore.core.requests import Read
from screenlore.core.roles import CONTROL_ROLES
from screenlore.core.tree import Tree
from screenlore.query.elements import FIELDS, TOGGLES
from screenlore.query.phrases import skeleton
from screenlore.vision.edges import edges_of
from screenlore.watching.caret import changed_regions

DIRECTIONS = {"down": (0, 1), "up": (0, -1), "right": (1, 0), "left": (-1, 0)}

# A click on a field shows only a caret, and enabled icons are often pale.
_MAY_BE_PALE = FIELDS | {"icon"}
_FOCUS_RING = 5
_EDGE = 40  # of 255


def act_when_ready(context: Context, action: actions.Action, deadline: Deadline) -> None:
    context.evidence.frame = context.waiter.ready(deadline).frame
    context.input.act(action)


def point_at(
    context: Context, target: Locator | Match, deadline: Deadline, checks: Collection[Check]
) -> Match:
    """Wait for a locator's match. A ready-made match is used unchecked, once the screen is ready."""
    if isinstance(target, Locator):
        return wait_for(context, target, deadline, checks).match
    frame = context.waiter.ready(deadline).frame
    if not frame.picture.size.box.contains(target.point):
        width, height = frame.picture.size
        raise InputError(f"The point {target} lies outside the {width}x{height} screen.")
    context.evidence.show(frame, None, [target], is_hit=True)
    return target


def moved_by(context: Context, match: Match, offset: Point | None) -> Match:
    if not offset:
        return match
    moved = replace(match, point=match.point.shifted(*offset))
    if not context.waiter.last_seen.picture.size.box.contains(moved.point):
        raise TargetNotActionable(f"The offset leads from {match} to a point outside the screen.")
    context.evidence.targets = [moved]
    return moved


def click(
    context: Context,
    target: Locator | Match,
    how: actions.Click,
    deadline: Deadline,
    *,
    force: bool,
    held: tuple[str, ...] = (),
    offset: Point | None = None,
) -> Match:
    """`how` has the button and the count. With `force` nothing is checked, before the click or after it."""
    if force or held or offset or isinstance(target, Match):
        checks = () if force else TO_POINT if offset else TO_PRESS
        match = moved_by(context, point_at(context, target, deadline, checks), offset)
        with ExitStack() as keys:
            if held:
                context.input.send(actions.KeyDown(held))
                keys.callback(context.input.send, actions.KeyUp(held))
            context.input.act(replace(how, point=match.point))
        return match
    lookup = wait_for(context, target, deadline)
    if lookup.match.kind in TOGGLES and how == actions.Click():
        click_toggle(context, target, lookup, deadline)
        return lookup.match
    is_greyed = "disabled" in lookup.match.unknown and lookup.match.kind not in _MAY_BE_PALE
    if how == actions.Click() and is_greyed:
        _click_greyed(context, target, lookup, deadline)
    else:
        context.input.act(replace(how, point=lookup.match.point))
    return lookup.match


def _click_greyed(context: Context, target: Locator, lookup: Lookup, deadline: Deadline) -> None:
    """Click, and require a change. Only a click tells whether a greyed button is really disabled."""
    if context.screen.platform != "mobile":
        context.input.send(actions.Hover(lookup.match.point))
        lookup = wait_for(context, target, deadline, TO_SEE)
    before = Before.read(context, lookup.frame)
    context.input.act(actions.Click(lookup.match.point))
    if not context.waiter.until(partial(before.shows_click, lookup.box), deadline):
        raise ExpectationUnmet(
            f"{target} looks greyed, and clicking it changed nothing.\n"
            "Do what enables it first. If it is meant to show no effect, use force."
        )


def drag(context: Context, source: Locator, to: Locator, deadline: Deadline, *, force: bool) -> None:
    to_lift, to_drop = ((), ()) if force else (TO_PRESS, TO_POINT)
    start = wait_for(context, source, deadline, to_lift)
    source, to = replace(source, scroll=False), replace(to, scroll=False)
    end = wait_for(context, to, deadline, to_drop)
    while not (unmoved(context, start) or deadline.passed):
        earlier, start = start, wait_for(context, source, deadline, to_lift)
        if start.agrees_with(earlier):  # the source stayed still while the other end was found
            break
        end = wait_for(context, to, deadline, to_drop)
    context.evidence.targets = (start.match, end.match)
    before = Before.read(context, end.frame)
    context.input.act(actions.Drag(start.match.point, end.match.point))
    if not force and not context.waiter.until(partial(before.shows_drag, start.box, end.box), deadline):
        raise ExpectationUnmet(
            f"{source} was dragged to {to}, and nothing moved.\nIf it is meant to show no effect, use force."
        )


def upload(context: Context, paths: Sequence[Path], button: Locator, deadline: Deadline) -> None:
    files = tuple(str(existing_file(path)) for path in paths)
    context.input.act(actions.Upload(wait_for(context, button, deadline).match.point, files))


def existing_file(path: Path) -> Path:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise InputError(f"There is no file to upload at {path}. Check the path.")
    return path.resolve()


def scroll_direction(name: str) -> tuple[int, int]:
    if str(name).lower() not in DIRECTIONS:
        raise InputError(f"{name!r} is not a direction to scroll in. {did_you_mean(str(name), DIRECTIONS)}")
    return DIRECTIONS[name.lower()]


def scroll(
    context: Context,
    direction: str,
    pixels: float | None,
    region: Region,
    over: Locator | None,
    deadline: Deadline,
) -> None:
    across, down = scroll_direction(direction)
    frame, within = region.when_ready(context, deadline)
    area = within or frame.picture.size.box
    point = wait_for(context, over, deadline, TO_POINT).match.point if over else area.center
    distance = PAGE_FRACTION * (area.height if down else area.width) if pixels is None else pixels
    context.input.act(actions.Scroll(across * distance, down * distance, point))


def wait(context: Context, region: Region, deadline: Deadline) -> Literal["settled", "unchanged", "busy"]:
    area = region.once_there(context, deadline)
    readiness = context.waiter.settle(deadline.left, region=area)
    context.evidence.show(readiness.frame, area, (), is_hit=True)
    status = readiness.status
    # The wait counts from the end of our input, and a quick screen has reacted before that.
    if status == "unchanged" and context.input.last_action_at:
        moved = context.watcher.settle(context.input.last_action_at, 0, region=area).status != "unchanged"
        status = "settled" if moved else status
    context.evidence.outcome = status
    return status


@dataclass(frozen=True)
class Before:
    """The screen just before the input."""

    context: Context
    frame: Frame
    tree: Tree | None

    @classmethod
    def read(cls, context: Context, frame: Frame) -> Before:
        return cls(context, frame, context.observer.tree_of(frame.picture))

    def shows_click(self, target: Box, now: Frame) -> bool:
        """Whether a click changed anything. The pointer must have been on the target beforehand."""
        inner = target.grown(-min(_FOCUS_RING, target.height / 4, target.width / 4))
        return bool(
            self._changes(now, [target.grown(_FOCUS_RING)])
            or changed_regions(self.frame.picture.crop(inner), now.picture.crop(inner))
            or self._tree_changed(now)
        )

    def shows_drag(self, start: Box, end: Box, now: Frame) -> bool:
        """Whether a drag moved something. A failed drag only selects text and highlights either end."""
        if self._tree_changed(now):
            return True
        if not (changes := self._changes(now, [])):
            return False
        words = (word for span in self.context.observer.text_on(now) for word in span.words or (span,))
        if any(self._is_new(word) for word in words if any(map(word.box.overlaps, changes))):
            return True
        if self._has_left(start, now):
            return True
        lines = [span.box for span in self._text]
        for change in self._changes(now, [box.grown(box.height) for box in lines]):
            ends = sum(map(change.overlaps, (start, end)))
            if ends == 2 or (ends and not any(map(change.overlaps, lines))):
                return True
        return False

    @cached_property
    def _text(self) -> Sequence[Span]:
        return self.context.observer.reader.answer(Read(self.frame.picture, tree=self.tree)).spans

    def _is_new(self, word: Span) -> bool:
        """Whether `word` was not there before. A selection's edge may split a word, or read as a letter."""
        was = "".join(skeleton(span.text) for span in self._text if span.box.overlaps(word.box))
        return skeleton(word.text) not in was and (len(word.text) > 1 or word.text.isdigit())

    def _has_left(self, box: Box, now: Frame) -> bool:
        """Whether the edges in `box` have gone. Text that is merely selected keeps its edges."""
        was, left = (edges_of(frame.picture.crop(box)).strength() for frame in (self.frame, now))
        return was.shape != left.shape or 2 * (left[was > _EDGE] < _EDGE / 4).sum() > (was > _EDGE).sum()

    def _changes(self, now: Frame, ignoring: Sequence[Box]) -> list[Box]:
        nodes = self.tree.walk() if self.tree else ()
        # Ignore the focus ring that goes. The tree reports any other change to that control.
        rings = [
            node.box.grown(_FOCUS_RING)
            for node in nodes
            if "focused" in node.states and node.role in CONTROL_ROLES
        ]
        return changed_regions(
            self.frame.picture, now.picture, ignoring=[*ignoring, *rings, *self.context.waiter.background]
        )

    def _tree_changed(self, now: Frame) -> bool:
        tree = self.context.observer.tree_of(now.picture)
        return bool(self.tree and tree and _facts(self.tree) != _facts(tree))


def _facts(tree: Tree) -> list[object]:
    nodes = ((node.role, node.name, node.value, node.states - {"focused"}) for node in tree.walk())
    return [tree.title, *nodes]
