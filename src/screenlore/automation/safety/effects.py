"""The effect of an action, described for a model."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from screenlore.automation.context import Context
from screenlore.automation.safety.views import View
from screenlore.automation.trace.evidence import left_by_itself
from screenlore.core import actions
from screenlore.core.actions import Action
from screenlore.core.geometry import Box, Point
from screenlore.core.layout import holds, in_reading_order
from screenlore.watching.flashes import flashes

_QUOTED_CHARS = 160
_MOST_QUOTES = 8
_FOCUS_RING = 4
_FLASH_READING_SECONDS = 3.0
_LONGEST_LAG = 1.0
_INPUTS_REMEMBERED = 256


@dataclass(frozen=True)
class Effect:
    """`view` is the screen once it had settled. The texts have their secrets masked.

    `flashed` came and went, and `appeared` stayed. `remarks` are whole sentences. `only_hover` means that
    only a button's appearance changed, as it does under the pointer whether or not the button works.
    """

    view: View
    changed: bool = False
    flashed: Sequence[str] = ()
    appeared: Sequence[str] = ()
    remarks: Sequence[str] = ()
    only_hover: bool = False

    @property
    def is_nothing(self) -> bool:
        return not (self.changed or self.flashed)

    def __str__(self) -> str:
        sentences = list(self.remarks)
        if self.only_hover and not (self.flashed or self.remarks):
            sentences.append("The action had no effect beyond the look of the button itself.")
        elif self.changed:
            new = f" New text: {_quoted(self.appeared)}." if self.appeared else ""
            sentences.append(f"The screen changed.{new}")
        if self.flashed:
            sentences.append(flash_report(self.flashed))
        if self.view.is_busy:
            sentences.append("The screen is still busy.")
        return " ".join(sentences) or "The action had no effect: the screen did not change."


class EffectReader:
    """Says how two views differ, and what flashed between them. Each flash is reported once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._inputs: deque[tuple[float, float]] = deque(maxlen=_INPUTS_REMEMBERED)
        self._told_until = time.monotonic()

    def note_inputs(self, spans: Iterable[tuple[float, float]]) -> None:
        """What goes as an input is sent has not flashed."""
        self._inputs.extend(spans)

    def between(self, before: View, after: View, pointers: Sequence[Point] = ()) -> Effect:
        changes = self._context.waiter.changes(before.picture, after.picture)
        with self._context.evidence.timing("looking"):
            appeared = list(map(self._context.secrets.scrub_seen, new_text(before, after) if changes else ()))
            only_hover = is_only_hover(changes, before, after, pointers)
            return Effect(after, bool(changes), self._flashes(before, after), appeared, only_hover=only_hover)

    def _flashes(self, before: View, after: View) -> list[str]:
        watcher, since = self._context.watcher, self._told_until
        until = self._told_until = max(after.frame.time, since)
        watcher.catch_up(until, _LONGEST_LAG)
        scrolls = [event for event in watcher.events(since) if event.kind == "scroll"]
        texts = [
            flash.text or ""
            for flash in flashes(watcher.history, since, until, _FLASH_READING_SECONDS)
            if left_by_itself(flash, self._inputs)
            and not any(each.start <= flash.start <= (each.end or until) for each in scrolls)
        ]
        shown = {node.name for view in (before, after) for node in view.pixel_nodes} if texts else ()
        new = (text for text in texts if len(text) > 1 and text not in shown)  # a spinner reads as "O"
        return list(dict.fromkeys(map(self._context.secrets.scrub_seen, new)))


def flash_report(texts: Sequence[str]) -> str:
    return f"This showed briefly and has gone: {_quoted(texts)}."


def new_text(before: View, after: View) -> list[str]:
    old = {node.name for node in before.pixel_nodes}
    new = [node for node in after.pixel_nodes if node.name and node.name not in old]
    return list(dict.fromkeys(node.name for node in in_reading_order(new, lambda node: node.box)))


def is_only_hover(changes: Sequence[Box], before: View, after: View, pointers: Sequence[Point]) -> bool:
    """Whether `changes` all lie on buttons that the pointer entered or left, and left their text alone."""
    nodes = (before.tree_node_at(point) or before.pixel_node_at(point) for point in pointers)
    buttons = [node.box for node in nodes if node and node.role in ("button", "link")]
    on_buttons = all(any(holds(box, change, _FOCUS_RING) for box in buttons) for change in changes)
    if not (changes and on_buttons):
        return False
    return [n.name for n in before.pixel_nodes] == [n.name for n in after.pixel_nodes]


def points_of(action: Action) -> list[Point]:
    return [value for value in vars(action).values() if isinstance(value, Point)]


def describe(action: Action, view: View) -> str:
    """What follows the action's name in a trace, or in a question to the person."""

    def place(point: Point) -> str:
        nodes = (view.tree_node_at(point), view.pixel_node_at(point))
        label = next((node.name for node in nodes if node and node.name and node.role != "img"), "")
        where = f"at ({point.x:.0f}, {point.y:.0f})"
        return f"{_quoted([label])} {where}" if label else where

    match action:
        case actions.Scroll(dx, dy):
            return f"{action.direction} by {max(abs(dx), abs(dy)):.0f} px"
        case actions.Click(point, button, count):
            how = [button] * (button != "left") + [f"{count} times"] * (count > 1)
            return ", ".join([place(point) if point else "at the pointer", *how])
        case actions.Press(keys) | actions.KeyDown(keys) | actions.KeyUp(keys):
            return "+".join(keys)
        case actions.Type(text):
            return '"' + text.replace("\n", "\\n").replace("\t", "\\t") + '"'
    if points := points_of(action):
        return " to ".join(map(place, points))
    return str(next(iter(vars(action).values()), None) or "")


def _quoted(texts: Iterable[str]) -> str:
    lines = [" ".join(text.split()) for text in texts]
    quotes = [f'"{line[:_QUOTED_CHARS]}"' for line in lines]
    return ", ".join(quotes[:_MOST_QUOTES]) + (" and more" if len(quotes) > _MOST_QUOTES else "")
