"""What an agent did, as the steps of a flow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from screenlore.automation.agent.final_check import FinalCheck
from screenlore.automation.agent.naming import crop_for, words_for
from screenlore.automation.safety.effects import Effect, describe
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets, with_placeholders
from screenlore.automation.steps.keyboard import editing_keys
from screenlore.core import actions
from screenlore.core.actions import Action, Platform
from screenlore.core.geometry import Point
from screenlore.core.images import Picture
from screenlore.core.layout import level
from screenlore.core.roles import CONTROL_ROLES, TOGGLE_ROLES
from screenlore.core.tree import Node

_CLICKS = {("left", 1): "click", ("left", 2): "double_click", ("right", 1): "right_click"}
_PASSIVE = (actions.Hover, actions.Scroll, actions.Swipe, actions.Wait, actions.Screenshot)


class Unrecordable(Exception):
    """No step of a flow can express this action."""


@dataclass
class RecordedStep:
    """One step. Its `value` may hold crops as Pictures, and its texts are as they were seen or typed."""

    name: str
    value: object = None
    into: str | None = field(default=None, compare=False)  # the field that a click was on


class FlowRecorder:
    """`left_out` names the actions that a flow cannot express."""

    def __init__(self, secrets: Secrets, platform: Platform) -> None:
        self.steps: list[RecordedStep] = []
        self.left_out: list[str] = []
        self._secrets = secrets
        self._select_all, self._go_to_end = editing_keys(platform)
        self._clears = False
        self._final_check = FinalCheck(secrets)
        self._effects: list[Effect] = []  # of the last action that was not passive, and of those since

    def note(self, action: Action, before: View, effect: Effect) -> None:
        if not (self._effects and isinstance(action, _PASSIVE)):
            self._final_check.saw(before)
            self._effects = []
        self._effects.append(effect)
        if isinstance(action, actions.Wait | actions.Screenshot):
            return
        try:
            if isinstance(action, actions.KeyboardAction):
                self._note_keys(action)
            elif step := self._step(action, before, effect.view):
                self.steps.append(step)
        except Unrecordable:
            self.left_out.append(self._secrets.scrub_message(f"{action.name} {describe(action, before)}"))
            self.steps.append(RecordedStep("#", f"Not saved, as no step can say it: {self.left_out[-1]}"))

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
        texts = (step.value for step in self.steps if step.name == "type")
        typed = " ".join(str(each["text"] if isinstance(each, dict) else each) for each in texts)
        if text := self._final_check.appeared(end, flashed, typed):
            return RecordedStep("expect", text)
        if text := self._final_check.vanished(end):
            return RecordedStep("wait_until_gone", text)
        if self.steps and self.steps[-1].name == "set" and isinstance(setting := self.steps[-1].value, dict):
            return RecordedStep("expect_state", {"target": setting["target"], "state": setting["to"]})
        return None

    def _note_keys(self, action: actions.KeyboardAction) -> None:
        into = self.steps[-1].into if self.steps else None
        clears, self._clears = self._clears, False
        if into and action in (self._select_all, self._go_to_end) and not clears:
            self._clears = action == self._select_all
        elif into and isinstance(action, actions.Type):
            self.steps[-1] = RecordedStep(
                "type", {"into": into, "text": action.text} | ({"clear": True} if clears else {})
            )
        elif isinstance(action, actions.Type):
            self.steps.append(RecordedStep("type", action.text))
        elif isinstance(action, actions.Press):
            self.steps += [_press(self._select_all)] * clears + [_press(action)]
        else:
            raise Unrecordable

    def _step(self, action: Action, before: View, after: View) -> RecordedStep | None:
        self._clears = False
        match action:
            case actions.Click(Point() as point, "left", 1 | 3 as count):
                if count == 1 and (setting := self._setting(before, after, point)):
                    return setting
                into = words_for(before, point, self._secrets, as_field=True)
                if count == 3 and not into:
                    raise Unrecordable
                self._clears = count == 3
                return RecordedStep("click", self._target(before, point), into)
            case actions.Click(Point() as point, button, count) if (button, count) in _CLICKS:
                return RecordedStep(_CLICKS[button, count], self._target(before, point))
            case actions.Hover(point):
                return RecordedStep("hover", self._target(before, point))
            case actions.Drag(Point() as start, end):
                return RecordedStep(
                    "drag", {"from": self._target(before, start), "to": self._target(before, end)}
                )
            case actions.Swipe(start, end):
                return _scroll(actions.Scroll(start.x - end.x, start.y - end.y))
            case actions.Scroll():
                return _scroll(action)
            case actions.Navigate(url):
                return RecordedStep("go_to", url)
            case actions.SystemButton("back"):
                return RecordedStep("go_back")
            case actions.SelectOption() if self.steps and self.steps[-1].into and after.focused:
                return RecordedStep("select", {"into": self.steps.pop().into, "option": after.focused.value})
        raise Unrecordable

    def _setting(self, before: View, after: View, point: Point) -> RecordedStep | None:
        """A click on a toggle as a `set` step. A replayed click could undo the state that it left."""
        if not ((was := _toggle_at(before, point)) and (words := words_for(before, point, self._secrets))):
            return None
        now = _toggle_at(after, point)
        # A ticked row may leave its list at once, and the next one take its place.
        is_same = now is not None and now.name == was.name
        if now and is_same and ("checked" in now.states) == ("checked" in was.states):
            return None
        return RecordedStep(
            "set", {"target": words, "to": "unchecked" if "checked" in was.states else "checked"}
        )

    def _target(self, view: View, point: Point) -> str | dict[str, Picture]:
        if words := words_for(view, point, self._secrets):
            return words
        if crop := crop_for(view, point, self._secrets):
            return {"image": crop}
        raise Unrecordable


def _toggle_at(view: View, point: Point) -> Node | None:
    """The toggle at `point`, or the one labelled there. The tree is preferred to the pixels."""
    listed, drawn = view.tree_node_at(point), view.pixel_node_at(point)
    if listed and listed.role in CONTROL_ROLES:
        return listed if listed.role in TOGGLE_ROLES else None
    toggles = [node for node in view.tree_nodes if node.role in TOGGLE_ROLES]
    if listed and (
        named := [node for node in toggles if node.name == listed.name and level(node.box, listed.box)]
    ):
        return named[0]
    return drawn if drawn and drawn.role in TOGGLE_ROLES and not toggles else None


def _press(press: actions.Press) -> RecordedStep:
    keys = "+".join(press.keys)
    return RecordedStep("press", {"keys": keys, "times": press.repeat} if press.repeat > 1 else keys)


def _scroll(scroll: actions.Scroll) -> RecordedStep | None:
    pixels = round(max(abs(scroll.dx), abs(scroll.dy)))
    return RecordedStep("scroll", {"direction": scroll.direction, "pixels": pixels}) if pixels else None
