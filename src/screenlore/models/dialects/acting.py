"""What the dialects that choose actions share: typed arguments, and history that any of them can render."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any, ClassVar, TypeAlias, TypeVar

from screenlore.core.actions import Action, CallUser, Finish, Platform, Scroll
from screenlore.core.answers import ActionAnswer, Answer
from screenlore.core.errors import InputError, UnreadableReply
from screenlore.core.geometry import Point, Size
from screenlore.core.images import Picture
from screenlore.core.keys import chord
from screenlore.core.requests import NextAction, PastStep, Request
from screenlore.models.dialects.base import Dialect
from screenlore.models.dialects.context import inert
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Call, Malformed
from screenlore.models.dialects.positions import numbers_of
from screenlore.models.messages import Chat, Message, assistant, user

T = TypeVar("T")

_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_PAGE = 2 / 3  # of the screen, for a scroll that states no distance
_NOTCH, _MOST_NOTCHES = 120, 30
_MAX_KEYS = 128


class Arguments:
    """The arguments of one call. Each getter takes every name that the argument goes by."""

    def __init__(self, call: Call, grid: Grid, platform: Platform) -> None:
        self.values = call.arguments
        self.grid = grid
        self.platform = platform
        self._action = call.name.strip()

    def has(self, *names: str) -> bool:
        return any(name in self.values for name in names)

    def point(self, *names: str) -> Point:
        return self.grid.point(numbers_of(self._value(names)))

    def point_if_given(self, *names: str) -> Point | None:
        return self.point(*names) if self.has(*names) else None

    def text(self, *names: str, default: str | None = None) -> str:
        value = self._value(names, default)
        if not isinstance(value, str):
            raise self._fault(names, "is not text")
        return value

    def number(self, name: str, low: float, high: float, default: float | None = None) -> float:
        numbers = numbers_of(self._value((name,), None if default is None else float(default)))
        if len(numbers) != 1 or not low <= numbers[0] <= high:
            raise self._fault((name,), f"is not a number from {low:g} to {high:g}")
        return numbers[0]

    def choice(self, name: str, choices: Mapping[str, T], default: str | None = None) -> T:
        word = self.text(name, default=default).strip().lower()
        if word not in choices:
            raise self._fault((name,), f"is not one of {', '.join(choices)}")
        return choices[word]

    def keys(self, *names: str) -> tuple[str, ...]:
        """From ["ctrl", "c"], "ctrl c" or "ctrl+c"."""
        value = self._value(names)
        listed = value if isinstance(value, list) else [value]
        if not 0 < len(listed) <= _MAX_KEYS or not all(isinstance(item, str) for item in listed):
            raise self._fault(names, "is not a list of keys")
        try:
            return chord([key for item in listed for key in _key_spellings(item)])
        except InputError:
            raise self._fault(names, "names a key that does not exist") from None

    def distance(self, name: str, most: float) -> float:
        """In pixels. Vendors' clients hand the number to the wheel, so a small one counts notches."""
        amount = self.number(name, -most, most)
        return amount * _NOTCH if abs(amount) <= _MOST_NOTCHES else amount

    def page_scroll(self, point: Point | None) -> Scroll:
        x, y = self.choice("direction", _DIRECTIONS)
        return Scroll(x * _PAGE * self.grid.size.width, y * _PAGE * self.grid.size.height, point)

    def _value(self, names: tuple[str, ...], default: object = None) -> Any:
        value = next((self.values[name] for name in names if name in self.values), default)
        if value is None:
            raise self._fault(names, "is missing")
        return value

    def _fault(self, names: tuple[str, ...], problem: str) -> Malformed:
        return Malformed(f"the {names[0]} of {self._action} {problem}")


def _key_spellings(text: str) -> list[str]:
    text = re.sub(r"(?i)\b(page|arrow|caps) (?=[a-z])", r"\1", text[:200])
    return [text] if len(text) <= 1 else re.split(r"(?<=[^+\s])(?:\s*\+\s*|\s+)(?=\S)", text.strip())


Readers: TypeAlias = Mapping[str, Callable[[Arguments], Action]]


def read_action(call: Call, readers: Readers, grid: Grid, platform: Platform) -> Action:
    """`readers` is keyed by names in lower case with no underscores, so case and spacing are ignored."""
    reader = readers.get(re.sub(r"[\s_]", "", call.name).lower())
    if reader is None:
        raise Malformed(f"there is no action called {call.name[:40]!r}")
    return reader(Arguments(call, grid, platform))


def as_python(call: Call) -> str:
    return f"{call.name}({', '.join(f'{key}={value!r}' for key, value in call.arguments.items())})"


def key_words(keys: tuple[str, ...]) -> list[str]:
    """Keys as models spell them."""
    short = {"Control": "ctrl", "Escape": "esc"}
    return [short.get(key, key if len(key) == 1 else key.removeprefix("Arrow").lower()) for key in keys]


class ActingDialect(Dialect):
    """A dialect whose model can also choose the next action of a task."""

    past_screenshots: ClassVar[int] = 2
    wording: ClassVar[Mapping[str, str]] = {**Dialect.wording, "feedback": "What happened: {feedback}"}

    def render_step(self, request: NextAction, max_images: int | None) -> Chat:
        raise NotImplementedError

    def read_step(self, text: str, grid: Grid, platform: Platform) -> tuple[list[Action], str]:
        """The actions, and any reasoning that the family writes outside <think>."""
        raise NotImplementedError

    def spell(self, action: Action, grid: Grid, platform: Platform) -> Call | None:
        """The model's own call for an action, with Points still in pixels; None if it has no such call."""
        raise NotImplementedError

    def write_step(self, reasoning: str, calls: list[Call], platform: Platform) -> str:
        raise NotImplementedError

    def action_grid(self, size: Size, platform: Platform) -> Grid:
        return self.grid(size)

    def grid_of_999(self, size: Size) -> Grid:
        """Some of a family's action spaces end at 999 where its grounding ends at 1000."""
        grid = self.grid(size)
        return grid if self.options.scale or self.scale != 1000 else replace(grid, right=999, bottom=999)

    def render(self, request: Request[Any], max_images: int | None = None) -> Chat:
        if isinstance(request, NextAction):
            return self.render_step(request, max_images)
        return super().render(request, max_images)

    def answer(self, request: Request[Any], text: str, reasoning: str) -> Answer:
        if not isinstance(request, NextAction):
            return super().answer(request, text, reasoning)
        grid = self.action_grid(request.image.size, request.platform)
        actions, thought = self.read_step(text, grid, request.platform)
        if any(isinstance(action, Finish | CallUser) for action in actions[:-1]):
            raise Malformed("it goes on acting after it has finished")
        return ActionAnswer(tuple(actions), "\n".join(filter(None, (reasoning, thought))))

    def step_slots(self, request: NextAction) -> dict[str, str]:
        return {
            "task": request.task,
            **self.grid_slots(self.action_grid(request.image.size, request.platform)),
        }

    def past_calls(self, step: PastStep, platform: Platform) -> list[Call]:
        """A step's typed actions, whichever model chose them, in this model's words and on its scale."""
        grid = self.action_grid(step.image.size, platform)
        calls = []
        for action in step.answer.actions:
            call = self.spell(action, grid, platform) or Call(
                action.name, {item.name: getattr(action, item.name) for item in fields(action)}
            )
            arguments = {
                key: grid.numbers(value) if isinstance(value, Point) else value
                for key, value in call.arguments.items()
                if value is not None
            }
            calls.append(Call(call.name, arguments))
        return calls

    def past_reply(self, step: PastStep, request: NextAction) -> str:
        """The original reply, if this dialect parses it to the step's actions, or else a translation."""
        raw = step.answer.raw or ""
        try:
            if self.parse(replace(request, image=step.image), raw).actions == step.answer.actions:
                return self.own_reply(raw)
        except UnreadableReply:
            pass
        return self.write_step(
            step.answer.reasoning, self.past_calls(step, request.platform), request.platform
        )

    def own_reply(self, raw: str) -> str:
        """A past reply with its missing parts put back: here, a <think> that the template opened."""
        return f"<think>{raw}" if "</think>" in raw and "<think>" not in raw else raw

    def feedback(self, step: PastStep) -> str:
        return self.prompts.fill("feedback", feedback=inert(step.feedback)) if step.feedback else ""

    def turns(
        self, request: NextAction, max_images: int | None, then: str = "", now: str = ""
    ) -> list[Message]:
        """History as user and assistant turns, then the present. `then` and `now` label the screenshots."""
        shown = self.past_screenshots if max_images is None else min(self.past_screenshots, max_images - 1)
        messages, pending = [], ""
        for steps_ago, step in zip(range(len(request.history), 0, -1), request.history, strict=True):
            screenshot: tuple[str | Picture, ...] = ()
            if steps_ago <= shown:
                screenshot = (then, self.sizing.resized(step.image))
            messages += [user(pending, *screenshot), assistant(self.past_reply(step, request))]
            pending = f"{feedback}\n" if (feedback := self.feedback(step)) else ""
        return [
            *messages,
            user(self.with_tree(request, pending + now), self.sizing.resized(request.image)),
        ]
