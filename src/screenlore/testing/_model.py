"""A Model that says what it was told to say."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, cast

from screenlore.core.actions import Action, action_from_json
from screenlore.core.answers import ActionAnswer, Answer, CountAnswer, LocateAnswer, Match, TextAnswer
from screenlore.core.geometry import Box, Point
from screenlore.core.requests import AnswerT, Ask, Count, Describe, Locate, NextAction, Request
from screenlore.testing._script import Script


class ScriptedModel:
    """Gives `replies` in order, or calls a function with each request. `requests` holds what it was asked.

    A reply is an answer, an exception to raise, or a short form: `(x, y)`, `(x1, y1, x2, y2)` or None
    (absent) for a find, a number for a count, text for a question, and for a task an action or a
    list of them, each as a recorded reply holds it: `{"action": "click", "point": [40, 20]}`.
    """

    def __init__(
        self,
        replies: Iterable[object] | Callable[[Any], object],
        *,
        name: str = "scripted",
        uses_tree: bool = False,
    ) -> None:
        self.name = name
        self.uses_tree = uses_tree
        self._script: Script[Any, object] = Script(replies)
        self.requests = self._script.requests

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        started = time.perf_counter()
        reply = self._script.reply_to(request)
        if isinstance(reply, BaseException):
            raise reply
        answer = reply if isinstance(reply, Answer) else _spelled_out(reply, request)
        return cast(AnswerT, replace(answer, model=self.name, seconds=time.perf_counter() - started))


def _spelled_out(reply: Any, request: Request[Any]) -> Answer:
    match request, reply:
        case Locate(), None:
            return LocateAnswer()
        case Locate(), (x, y):
            return LocateAnswer((Match(Point(x, y), label=request.query),))
        case Locate(), (x1, y1, x2, y2):
            box = Box(x1, y1, x2, y2)
            return LocateAnswer((Match(box.center, box, request.query),))
        case Count(), int(count):
            return CountAnswer(count)
        case Ask() | Describe(), str(text):
            return TextAnswer(text)
        case NextAction(), [*actions]:
            return ActionAnswer(tuple(map(_action, actions)))
        case NextAction(), _ if isinstance(reply, Action | dict):
            return ActionAnswer((_action(reply),))
    raise TypeError(f"The scripted reply {reply!r} does not answer a {request.kind} request.")


def _action(reply: Action | dict[str, Any]) -> Action:
    return action_from_json(reply) if isinstance(reply, dict) else reply
