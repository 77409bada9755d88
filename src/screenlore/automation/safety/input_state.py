"""The keys and the pointer, as a model has left them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress

from screenlore.core import actions
from screenlore.core.actions import Action
from screenlore.core.errors import ScreenloreError
from screenlore.core.geometry import Point
from screenlore.screens.base import Screen

_PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
_MODIFIERS = ("Alt", "Control", "Meta", "Shift")
_KEY_OF = {"\n": "Enter", "\r": "Enter", "\t": "Tab", " ": "Space"}


class InputState:
    """`clicked` is where the focus was last put, and None once a key may have moved it."""

    def __init__(self) -> None:
        self.pointer: Point | None = None
        self.clicked: Point | None = None
        self._keys: set[str] = set()
        self._buttons: dict[actions.Button, Point | None] = {}  # where each button went down

    def presses(self, action: Action) -> list[Point | None]:
        """Where `action` would press or release. None stands for a pointer that is not placed yet."""
        match action:
            case actions.Drag(start, end):
                return [start or self.pointer, end]
            case actions.Swipe(start) | actions.Upload(start):
                return [start]
            case actions.Click(at) | actions.LongPress(at) | actions.MouseDown(at) | actions.MouseUp(at):
                return [at or self.pointer]
        return []

    def keys(self, action: Action) -> list[str]:
        """The keys of `action` that could trigger something, with the keys that are held."""
        match action:
            case actions.Press(keys) | actions.KeyDown(keys):
                return [*sorted(self._keys - set(keys)), *keys]
            case actions.Type(text):
                strokes = [_KEY_OF.get(c, c.lower()) for c in text if self._keys - {"Shift"} or c in _KEY_OF]
                return [*sorted(self._keys), *dict.fromkeys(strokes)]
        return []

    def note(self, action: Action) -> None:
        """Called before the input goes out, as an interrupt may land just after."""
        if presses := self.presses(action):
            self.clicked = presses[0]
        elif {"Tab", "Enter", "Escape"} & set(self.keys(action)) or isinstance(action, actions.AppAction):
            self.clicked = None
        self.pointer = getattr(action, "point", None) or getattr(action, "end", None) or self.pointer
        match action:
            case actions.KeyDown(keys):
                self._keys.update(keys)
            case actions.KeyUp(keys):
                self._keys.difference_update(keys)
            case actions.MouseDown(_, button):
                self._buttons.setdefault(button, self.pointer)
            case actions.MouseUp(_, button):
                self._buttons.pop(button, None)

    def release_all(self, screen: Screen) -> None:
        """Release each button where it went down, since a release elsewhere could be a refused drop."""
        releases: list[Action] = [actions.KeyUp((key,)) for key in self._keys]
        releases += [actions.MouseUp(point, button) for button, point in self._buttons.items()]
        self._keys, self._buttons = set(), {}
        with suppress(ScreenloreError), ExitStack() as stack:  # every release is tried, even if one fails
            for release in releases:
                stack.callback(screen.perform, release)


def strokes_of(action: Action) -> list[Action]:
    """Split an action into strokes that are checked one by one, as each may move the focus or submit."""
    match action:
        case actions.Type(text):
            return [
                actions.Type(part) for part in re.split(r"([\r\n\t])", text.replace("\r\n", "\n")) if part
            ]
        case actions.Press(keys, repeat) if "Enter" in keys or "Space" in keys:
            held = tuple(key for key in keys if key in _MODIFIERS)
            return [actions.Press((*held, key)) for key in keys * repeat if key not in held]
        case actions.KeyDown(keys):
            return [actions.KeyDown((key,)) for key in keys]
    return [action]


def with_secrets(text: str, secrets: Mapping[str, str]) -> str:
    """Fill ${name} in typed text, for the names in `secrets` only."""
    return _PLACEHOLDER.sub(lambda found: secrets.get(found[1], found[0]), text)
