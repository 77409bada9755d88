"""What an agent did, as the steps of a flow."""

from __future__ import annotations

from dataclasses import dataclass, field

from screenlore.act.agent.naming import crop_for, words_for
from screenlore.act.effects import describe, new_text
from screenlore.act.keyboard import editing_keys
from screenlore.act.secrets import Secrets
from screenlore.act.views import View
from screenlore.core import actions
from screenlore.core.actions import Action, Platform
from screenlore.core.geometry import Point
from screenlore.core.images import Picture

_CLICKS = {("left", 1): "click", ("left", 2): "double_click", ("right", 1): "right_click"}
_EXPECTED_CHARS = range(4, 61)


class Unsayable(Exception):
    """No step of a flow does this."""


@dataclass
class Written:
    """One step. Its `value` may hold crops as Pictures, and its texts are as they were seen or typed."""

    name: str
    value: object = None
    into: str | None = field(default=None, compare=False)  # the field that a click was on


class Scribe:
    """`left_out` names the actions that a flow has no way to say."""

    def __init__(self, secrets: Secrets, platform: Platform) -> None:
        self.steps: list[Written] = []
        self.left_out: list[str] = []
        self._secrets = secrets
        self._select_all, self._go_to_end = editing_keys(platform)
        self._clears = False
        self._last_views: tuple[View, View] | None = None

    def note(self, action: Action, before: View, after: View) -> None:
        self._last_views = before, after
        try:
            if isinstance(action, actions.KeyboardAction):
                self._note_keys(action)
            elif step := self._step(action, before, after):
                self.steps.append(step)
        except Unsayable:
            self.left_out.append(self._secrets.scrub_message(f"{action.name} {describe(action, before)}"))
            self.steps.append(Written("#", f"Not saved, as no step can say it: {self.left_out[-1]}"))

    def expectation(self) -> list[Written]:
        """Text that the last action brought, so that a replay checks something. Numbers seldom repeat."""
        texts = new_text(*self._last_views) if self._last_views else []
        typed = " ".join(str(step.value) for step in self.steps if step.name == "type")
        steady = [
            text
            for text in texts
            if len(text) in _EXPECTED_CHARS
            and not any(map(str.isdigit, text))
            and text[:-1] not in typed
            and self._secrets.scrub_seen(text) == text
        ]
        return [Written("expect", text) for text in steady[:1]]

    def _note_keys(self, action: actions.KeyboardAction) -> None:
        into = self.steps[-1].into if self.steps else None
        clears, self._clears = self._clears, False
        if into and action in (self._select_all, self._go_to_end) and not clears:
            self._clears = action == self._select_all
        elif into and isinstance(action, actions.Type):
            self.steps[-1] = Written(
                "type", {"into": into, "text": action.text} | ({"clear": True} if clears else {})
            )
        elif isinstance(action, actions.Type):
            self.steps.append(Written("type", action.text))
        elif isinstance(action, actions.Press):
            self.steps += [_press(self._select_all)] * clears + [_press(action)]
        else:
            raise Unsayable

    def _step(self, action: Action, before: View, after: View) -> Written | None:
        self._clears = False
        match action:
            case actions.Click(Point() as point, "left", 1 | 3 as count):
                into = words_for(before, point, self._secrets, as_field=True)
                if count == 3 and not into:
                    raise Unsayable
                self._clears = count == 3
                return Written("click", self._target(before, point), into)
            case actions.Click(Point() as point, button, count) if (button, count) in _CLICKS:
                return Written(_CLICKS[button, count], self._target(before, point))
            case actions.Hover(point):
                return Written("hover", self._target(before, point))
            case actions.Drag(Point() as start, end):
                return Written("drag", {"from": self._target(before, start), "to": self._target(before, end)})
            case actions.Swipe(start, end):
                return _scroll(actions.Scroll(start.x - end.x, start.y - end.y))
            case actions.Scroll():
                return _scroll(action)
            case actions.Navigate(url):
                return Written("go_to", url)
            case actions.SystemButton("back"):
                return Written("go_back")
            case actions.SelectOption() if self.steps and self.steps[-1].into and after.focused:
                return Written("select", {"into": self.steps.pop().into, "option": after.focused.value})
        raise Unsayable

    def _target(self, view: View, point: Point) -> str | dict[str, Picture]:
        if words := words_for(view, point, self._secrets):
            return words
        if crop := crop_for(view, point, self._secrets):
            return {"image": crop}
        raise Unsayable


def _press(press: actions.Press) -> Written:
    keys = "+".join(press.keys)
    return Written("press", {"keys": keys, "times": press.repeat} if press.repeat > 1 else keys)


def _scroll(scroll: actions.Scroll) -> Written | None:
    pixels = round(max(abs(scroll.dx), abs(scroll.dy)))
    return Written("scroll", {"direction": scroll.direction, "pixels": pixels}) if pixels else None
