"""What an agent or a person did, as the steps of a flow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from screenlore.automation.flows.final_check import FinalCheck
from screenlore.automation.flows.targets import crop_for, offset_for, words_for
from screenlore.automation.safety.effects import Effect, describe
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets, with_placeholders
from screenlore.automation.steps.keyboard import editing_keys
from screenlore.core import actions
from screenlore.core.actions import Action
from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point
from screenlore.query.elements import TOGGLES, Element, has_state
from screenlore.query.text import find_text
from screenlore.screens.base import Screen
from screenlore.watching.caret import changed_regions

_CLICKS = {("left", 1): "click", ("left", 2): "double_click", ("right", 1): "right_click"}
_PASSIVE = (actions.Hover, actions.Scroll, actions.Swipe, actions.Wait, actions.Screenshot)
_BACKSPACE = actions.Press(("Backspace",))


class Unrecordable(Exception):
    """No step of a flow can express this action."""


@dataclass(eq=False)
class RecordedStep:
    """One step. Its `value` may hold crops as Pictures, and its texts are as they were seen or typed."""

    name: str
    value: object = None

    @property
    def keys(self) -> Record:
        """A `type` step's keys, however briefly it is written."""
        return dict(self.value) if isinstance(self.value, dict) else {"text": self.value}


@dataclass(frozen=True)
class _Field:
    """The field or list that the last step clicked, and the screen before that."""

    name: str
    element: Element
    before: View


class FlowRecorder:
    """A later action may rewrite the last step. `left_out` names the actions that a flow cannot express."""

    def __init__(self, secrets: Secrets, screen: Screen, *, checks: bool = True) -> None:
        """Unless it `checks`, no screen is kept for `check`."""
        self._checks = checks
        self.steps: list[RecordedStep] = []
        self.left_out: list[str] = []
        self._secrets = secrets
        self._select_all, self._go_to_end = editing_keys(screen)
        self._field: _Field | None = None
        self._clears = self._is_typing = False
        self._held: list[str] = []
        self._final_check = FinalCheck(secrets)
        self._effects: list[Effect] = []  # of the last action that was not passive, and of those since

    def note(self, action: Action, before: View, effect: Effect) -> None:
        self._follow(before, effect, is_passive=isinstance(action, _PASSIVE))
        if isinstance(action, actions.Wait | actions.Screenshot):
            return
        try:
            if isinstance(action, actions.KeyboardAction):
                self._note_keys(action)
            else:
                field, self._field, self._clears, self._is_typing = self._field, None, False, False
                self._note_other(action, field, before, effect.view)
        except Unrecordable:
            self.left_out.append(self._secrets.scrub_message(f"{action.name} {describe(action, before)}"))
            self.steps.append(RecordedStep("#", f"Not saved, as no step can say it: {self.left_out[-1]}"))

    def note_step(self, step: RecordedStep, before: View, effect: Effect) -> None:
        """Note a step that was given in words."""
        self._follow(before, effect, is_passive=step.name in ("hover", "scroll", "expect", "wait_until_gone"))
        self._field, self._clears, self._is_typing = None, False, False
        self.steps.append(step)

    def name_secrets(self, secrets: Mapping[str, str]) -> None:
        """Replace each secret that a step spells out, such as a password that the model typed, by ${name}."""

        def named(value: object) -> object:
            if isinstance(value, dict):
                return {key: named(item) for key, item in value.items()}
            return with_placeholders(value, secrets) if isinstance(value, str) else value

        for step in self.steps:
            step.value = step.value if step.name == "press" else named(step.value)

    def check(self) -> RecordedStep | None:
        """A step that failed before the task and passes after it, if there is one."""
        if not self._effects:
            return None
        end, flashed = self._effects[-1].view, [text for effect in self._effects for text in effect.flashed]
        typed = " ".join(str(step.keys["text"]) for step in self.steps if step.name == "type")
        if text := self._final_check.appeared(end, flashed, typed):
            return RecordedStep("expect", text)
        if text := self._final_check.vanished(end):
            return RecordedStep("wait_until_gone", text)
        if (
            self.steps
            and self.steps[-1].name == "set"
            and self.steps[-1].keys["to"] in ("checked", "unchecked")
        ):
            setting = self.steps[-1].keys
            return RecordedStep("expect_state", {"target": setting["target"], "state": setting["to"]})
        return None

    def _follow(self, before: View, effect: Effect, *, is_passive: bool) -> None:
        if not self._checks:
            return
        if not (self._effects and is_passive):
            self._final_check.saw(before)
            self._effects = []
        self._effects = [*self._effects[-16:], effect]

    def _note_keys(self, action: actions.KeyboardAction) -> None:
        if isinstance(action, actions.KeyDown | actions.KeyUp):
            if not set(action.keys) <= {"Alt", "Control", "Meta", "Shift"}:
                raise Unrecordable
            self._held = [key for key in self._held if key not in action.keys]
            self._held += action.keys if isinstance(action, actions.KeyDown) else ()
            return
        field, clears, self._clears = self._field, self._clears, False
        typed = str(self.steps[-1].keys["text"]) if self._is_typing else ""
        if field and action in (self._select_all, self._go_to_end) and not clears:
            self._clears = action == self._select_all
        elif field and clears and action in (_BACKSPACE, actions.Press(("Delete",))):
            self._type({"into": field.name, "text": "", "clear": True}, replaces=True)
        elif isinstance(action, actions.Type) and field:
            self._type(
                {"into": field.name, "text": action.text} | ({"clear": True} if clears else {}), replaces=True
            )
        elif isinstance(action, actions.Type):
            keys = self.steps[-1].keys if self._is_typing else {}
            self._type(keys | {"text": typed + action.text}, replaces=self._is_typing)
        elif action == _BACKSPACE and typed:
            self._type(self.steps[-1].keys | {"text": typed[:-1]}, replaces=True)
        else:
            self._field, self._is_typing = None, False
            for press in [self._select_all] * clears + [action]:
                self._press("+".join([*self._held, *press.keys]), press.repeat)

    def _type(self, keys: Record, *, replaces: bool) -> None:
        del self.steps[len(self.steps) - replaces :]
        self.steps.append(RecordedStep("type", keys if len(keys) > 1 else keys["text"]))
        self._field, self._is_typing = None, not keys["text"].endswith(("\n", "\t"))

    def _press(self, keys: str, times: int) -> None:
        last = self.steps[-1].value if self.steps and self.steps[-1].name == "press" else None
        if (
            isinstance(last := {"keys": last, "times": 1} if last == keys else last, dict)
            and last["keys"] == keys
        ):
            times += last["times"]
            self.steps.pop()
        self.steps.append(RecordedStep("press", {"keys": keys, "times": times} if times > 1 else keys))

    def _note_other(self, action: Action, field: _Field | None, before: View, after: View) -> None:
        match action:
            case actions.Click(Point() as point, "left", 1 | 3 as count) if not self._held:
                self._note_click(point, field, before, after, selects_all=count == 3)
            case actions.Click(Point() as point, button, count) if (button, count) in _CLICKS:
                self.steps.append(RecordedStep(_CLICKS[button, count], self._place(before, point)))
            case actions.Hover(point):
                self.steps.append(RecordedStep("hover", self._place(before, point)))
            case actions.Drag(Point() as start, end):
                ends = (self._target(before, point) for point in (start, end))
                setting = _setting(before, after, start)
                self.steps.append(
                    setting or RecordedStep("drag", dict(zip(("from", "to"), ends, strict=True)))
                )
            case actions.Swipe(start, end):
                self._note_scroll(actions.Scroll(start.x - end.x, start.y - end.y), before, after)
            case actions.Scroll():
                self._note_scroll(action, before, after)
            case actions.Navigate(url):
                self.steps.append(RecordedStep("go_to", url))
            case actions.SystemButton("back"):
                self.steps.append(RecordedStep("go_back"))
            case actions.SelectOption() if field and after.focused:
                self.steps[-1] = RecordedStep("select", {"into": field.name, "option": after.focused.value})
            case _:
                raise Unrecordable

    def _note_click(
        self, point: Point, field: _Field | None, before: View, after: View, *, selects_all: bool
    ) -> None:
        element = before.listing.at(point)
        if field and element and _was_chosen(element, field, after):
            self.steps[-1] = RecordedStep("select", {"into": field.name, "option": element.title})
        elif not selects_all and (setting := _setting(before, after, point)):
            self.steps.append(setting)
        else:
            into = words_for(before, point, as_field=True)
            if selects_all and not into:
                raise Unrecordable
            self.steps.append(RecordedStep("click", self._place(before, point)))
            self._field, self._clears = (
                _Field(into, element, before) if into and element else None,
                selects_all,
            )

    def _note_scroll(self, scroll: actions.Scroll, before: View, after: View) -> None:
        if not (pixels := round(max(abs(scroll.dx), abs(scroll.dy)))):
            return
        keys: Record = {"direction": scroll.direction, "pixels": pixels}
        if scroll.point and (over := _pane_name(scroll.point, before, after)):
            keys["over"] = over
        self.steps.append(RecordedStep("scroll", keys))

    def _place(self, view: View, point: Point) -> object:
        """The value of a click or a hover."""
        target = words_for(view, point) or crop_for(view, point, self._secrets) or offset_for(view, point)
        if not target:
            raise Unrecordable
        if not self._held:
            return target
        return (target if isinstance(target, dict) else {"target": target}) | {
            "modifiers": "+".join(self._held)
        }

    def _target(self, view: View, point: Point) -> object:
        if target := words_for(view, point) or crop_for(view, point, self._secrets):
            return target
        if neighbour := offset_for(view, point):  # a card is dropped on the blank part of a column
            return neighbour["target"]
        raise Unrecordable


def _setting(before: View, after: View, point: Point) -> RecordedStep | None:
    """A toggle or a slider as a `set` step. A replayed click could undo the state that it left."""
    if not before.listing.at(point) and (toggled := _toggled_beside(before, after, point)):
        point = toggled.box.center
    was, now = before.listing.at(point), after.listing.at(point)
    if not (was and (was.kind in TOGGLES or was.kind == "slider")):
        return None
    if was.kind == "slider":
        words = words_for(before, point, as_field=True)
        value = now.value if now and now.kind == "slider" else None
        return RecordedStep("set", {"target": words, "to": value}) if words and value else None
    is_checked = has_state(was, "checked")
    # `set` must see the state that it leaves, so a toggle that goes with its menu or its row is a click.
    is_same = now is not None and now.kind == was.kind and now.title == was.title
    if is_checked is None or not (now and is_same and has_state(now, "checked") == (not is_checked)):
        return None
    words = words_for(before, point)
    return (
        RecordedStep("set", {"target": words, "to": "unchecked" if is_checked else "checked"})
        if words
        else None
    )


def _toggled_beside(before: View, after: View, point: Point) -> Element | None:
    """The blank part of a label or a row may take a click for its toggle."""
    for was in before.listing.elements:
        is_beside = was.kind in TOGGLES and abs(was.box.center.y - point.y) <= was.box.height
        now = after.listing.at(was.box.center) if is_beside else None
        if now and {has_state(was, "checked"), has_state(now, "checked")} == {True, False}:
            return was
    return None


def _was_chosen(option: Element, field: _Field, after: View) -> bool:
    """Whether `option` came with the list that was clicked, and now shows in its place."""
    was_there = (earlier := field.before.listing.at(option.box.center)) and earlier.title == option.title
    if field.element.kind != "select" or not option.title or was_there:
        return False
    now = after.listing.at(field.element.box.center)
    shown = [span for span in after.scene.spans if field.element.box.contains(span.box.center)]
    return bool((now and now.value == option.title) or find_text(shown, option.title))


def _pane_name(point: Point, before: View, after: View) -> str | None:
    """Something in the pane that scrolled, unless that pane takes in the middle of the screen."""
    if not (moved := changed_regions(before.picture, after.picture)) or Box.around(moved).contains(
        before.picture.size.box.center
    ):
        return None
    neighbour = offset_for(before, point)
    return neighbour["target"] if neighbour else None
