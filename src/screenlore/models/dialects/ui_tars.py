"""UI-TARS: a `Thought:`, then calls such as click(start_box='(42,18)') after `Action:`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import ClassVar

from screenlore.core import actions as act
from screenlore.core.actions import Action, Platform
from screenlore.core.answers import Match
from screenlore.core.requests import NextAction
from screenlore.models.dialects.acting import (
    ActingDialect,
    Readers,
    as_python,
    key_words,
    read_action,
)
from screenlore.models.dialects.base import Scale
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Call, Malformed, parse_calls
from screenlore.models.dialects.positions import bare_position, numbers_of
from screenlore.models.dialects.sizing import Sizing
from screenlore.models.messages import Chat, user

_ACTION_LINE = re.compile(r"^[ \t]*+Action:\s*+(?=\w++\s*+\()", re.MULTILINE)
_ACTION_INLINE = re.compile(r"\bAction:\s*+(?=\w++\s*+\()")
_THOUGHT_LABELS = re.compile(r"^(?:Thought|Reflection|Action_Summary):[ \t]*+", re.MULTILINE)
_START = ("start_box", "point", "start_point")

_READERS: Readers = {
    "click": lambda call: act.Click(call.point(*_START)),
    "leftdouble": lambda call: act.Click(call.point(*_START), count=2),
    "rightsingle": lambda call: act.Click(call.point(*_START), "right"),
    "hover": lambda call: act.Hover(call.point(*_START)),
    "longpress": lambda call: act.LongPress(call.point(*_START)),
    "drag": lambda call: (act.Swipe if call.platform == "mobile" else act.Drag)(
        call.point(*_START), call.point("end_box", "end_point")
    ),
    "scroll": lambda call: call.page_scroll(call.point_if_given(*_START)),
    "type": lambda call: act.Type(call.text("content")),
    "hotkey": lambda call: act.Press(call.keys("key", "hotkey")),
    "openapp": lambda call: act.Launch(call.text("app_name")),
    "presshome": lambda call: act.SystemButton("home"),
    "pressback": lambda call: act.SystemButton("back"),
    "wait": lambda call: act.Wait(5),
    "calluser": lambda call: act.CallUser(call.text("content", default="")),
    "finished": lambda call: act.Finish(call.text("content", default="")),
}

_AT = "'<|box_start|>(x1,y1)<|box_end|>'"
_GROUNDING = f"""\
You are a GUI agent. From the screenshot, choose the action that carries out the instruction.

## Output Format
Action: ...

## Action Space
click(start_box={_AT})

## User Instruction
{{query}}"""


def _navigation(platform_actions: str) -> str:
    return f"""\
You are a GUI agent. You get a task, your actions so far and screenshots. Choose the next action.

## Output Format
```
Thought: ...
Action: ...
```

## Action Space
click(start_box={_AT})
{platform_actions}
drag(start_box={_AT}, end_box='<|box_start|>(x2,y2)<|box_end|>')
type(content='') # Escape quotes and newlines as Python does. End with \\n to submit.
scroll(start_box={_AT}, direction='down or up or right or left') # Shows more on that side.
finished(content='')

## Note
- Write the `Thought` in English: a short plan, then one sentence on the next action and its target.

## User Instruction
{{task}}"""


class UITars(ActingDialect):
    name = "ui-tars"
    id_pattern = r"ui-?tars"
    kinds = ("locate", "next_action", *ActingDialect.kinds)
    default_scale: ClassVar[Scale] = "pixels"
    default_sizing = Sizing(28, 78_400, 12_845_056)
    past_screenshots = 4
    wording: ClassVar[Mapping[str, str]] = {
        **ActingDialect.wording,
        "locate": _GROUNDING,
        "computer": _navigation(
            f"left_double(start_box={_AT})\nright_single(start_box={_AT})\n"
            "hotkey(key='ctrl c') # At most 3 keys, in lower case, with spaces between.\n"
            "wait() # Waits 5 s and looks again."
        ),
        "mobile": _navigation(
            f"long_press(start_box={_AT})\nopen_app(app_name='')\npress_home()\npress_back()"
        ),
    }

    def matches(self, text: str, grid: Grid) -> list[Match]:
        if text.startswith(("(", "[", "<|box_start|>")):
            return bare_position(re.sub(r"<\|box_(?:start|end)\|>", "", text), grid)
        calls, _ = _calls_and_thought(text)
        positions = [calls[0].arguments[name] for name in _START if name in calls[0].arguments]
        if len(calls) > 1 or not positions:
            raise Malformed("it is not one click")
        return [grid.match(numbers_of(positions[0]))]

    def render_step(self, request: NextAction, max_images: int | None) -> Chat:
        prompt = "mobile" if request.platform == "mobile" else "computer"
        first, *later = self.turns(request, max_images)
        opening = user(self.prompts.fill(prompt, **self.step_slots(request)), *first.parts)
        return self.chat(request, opening, *later)

    def read_step(self, text: str, grid: Grid, platform: Platform) -> tuple[list[Action], str]:
        calls, thought = _calls_and_thought(text)
        return [read_action(call, _READERS, grid, platform) for call in calls], thought

    def own_reply(self, raw: str) -> str:
        # Servers strip the box markers, and the model expects them in its past turns.
        return re.sub(r"(_box=')(\(\d++, ?\d++\))'", r"\1<|box_start|>\2<|box_end|>'", raw)

    def write_step(self, reasoning: str, calls: list[Call], platform: Platform) -> str:
        def marked(call: Call) -> Call:
            points = {key: value for key, value in call.arguments.items() if key.endswith("_box")}
            written = {key: f"<|box_start|>({x:g},{y:g})<|box_end|>" for key, (x, y) in points.items()}
            return Call(call.name, call.arguments | written)

        return f"Thought: {reasoning}\nAction: " + "\n\n".join(as_python(marked(call)) for call in calls)

    def spell(self, action: Action, grid: Grid, platform: Platform) -> Call | None:
        match action:
            case act.Click(point, button, count):
                name = "right_single" if button == "right" else "left_double" if count > 1 else "click"
                return Call(name, {"start_box": point})
            case act.LongPress(point) | act.Hover(point):
                return Call(action.name, {"start_box": point})
            case act.Drag(start, end) | act.Swipe(start, end):
                return Call("drag", {"start_box": start, "end_box": end})
            case act.Scroll(point=point):
                return Call("scroll", {"start_box": point, "direction": action.direction})
            case act.Type(text):
                return Call("type", {"content": text})
            case act.Press(keys):
                return Call("hotkey", {"key": " ".join(key_words(keys))})
            case act.Launch(app):
                return Call("open_app", {"app_name": app})
            case act.SystemButton(system_button):
                return Call(f"press_{system_button}", {})
            case act.Wait():
                return Call("wait", {})
            case act.Finish(text):
                return Call("finished", {"content": text})
        return None


class UITars1(UITars):
    """The first release, on Qwen2-VL, whose coordinates are relative."""

    name = "ui-tars-1"
    id_pattern = r"ui-?tars-(?:2|7|72)b"
    default_scale = 1000


def _calls_and_thought(text: str) -> tuple[list[Call], str]:
    # Prefer the first label that starts a line, since typed text may itself hold "Action: ".
    label = _ACTION_LINE.search(text) or _ACTION_INLINE.search(text)
    thought, calls = (text[: label.start()], text[label.end() :]) if label else ("", text)
    thought = _THOUGHT_LABELS.sub("", thought.removeprefix("```")).strip()
    return parse_calls(calls.removesuffix("```")), thought
