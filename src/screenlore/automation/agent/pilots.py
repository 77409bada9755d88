"""A pilot chooses the next action. `Actor` is a model that sees the screen and points."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from screenlore.automation.agent.eyes import Eyes
from screenlore.automation.agent.memory import Memory
from screenlore.automation.agent.usage import UsageMeter
from screenlore.automation.safety.views import View
from screenlore.core.actions import Action, Click, Platform
from screenlore.core.answers import ActionAnswer
from screenlore.core.errors import UnreadableReply
from screenlore.core.files import Record
from screenlore.core.requests import NextAction
from screenlore.core.tree import Tree
from screenlore.models.base import Model


class PlannedStep(NamedTuple):
    """A step as a flow would say it."""

    name: str
    keys: Record


class Choice(NamedTuple):
    """A planner gives a `step` in place of the answer's actions."""

    answer: ActionAnswer
    step: PlannedStep | None = None


class Pilot(Protocol):
    def choose(self, view: View, memory: Memory) -> Choice:
        """Raises UnreadableReply."""

    def aimed(self, action: Action, view: View) -> tuple[Action, str]:
        """The action as it should be sent, and a remark if it was adjusted. Raises Refused."""


class Actor:
    """With `eyes`, the model is shown the elements that they find, and its clicks are checked on those."""

    def __init__(self, model: Model, meter: UsageMeter, platform: Platform, eyes: Eyes | None) -> None:
        self._model = model
        self._meter = meter
        self._platform = platform
        self._eyes = eyes

    def choose(self, view: View, memory: Memory) -> Choice:
        seen = Tree(self._eyes.elements(view)) if self._eyes else None
        request = NextAction(view.picture, memory.task, self._platform, memory.history, tree=seen)
        answer = self._meter.ask(self._model, request)
        if not answer.actions:
            raise UnreadableReply(f"The reply of {self._model.name} holds no action.", answer.raw or "")
        return Choice(answer)

    def aimed(self, action: Action, view: View) -> tuple[Action, str]:
        return self._eyes.checked(action, view) if self._eyes and isinstance(action, Click) else (action, "")
