"""Qwen3-VL and Qwen2.5-VL: JSON boxes and points, and the `computer_use` and `mobile_use` tools."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from screenlore.core import actions as act
from screenlore.core.actions import Action, Platform
from screenlore.core.answers import Match
from screenlore.core.geometry import Size
from screenlore.core.requests import Locate, NextAction, Request
from screenlore.models.dialects.acting import ActingDialect, Arguments, Readers, key_words
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Call, Malformed
from screenlore.models.dialects.positions import listed_positions, numbers_of
from screenlore.models.dialects.sizing import Sizing
from screenlore.models.dialects.tools import as_tool_call, read_tool_calls, read_wait, tools_prompt
from screenlore.models.messages import Chat, system, user
from screenlore.vision.ocr.photos import is_photograph

_MAX_SCROLL = 100_000
_NOTHING = re.compile(r"(?:there (?:are|is) )?none\.?", re.IGNORECASE)
# What fine-tunes write, with or without the markers that servers strip: name(x1,y1),(x2,y2)
_MARKERS = re.compile(r"<\|(?:object_ref|box)_(?:start|end)\|>")
_NAMED_BOX = re.compile(r"([^()]*+)(\(\d++, ?\d++\), ?\(\d++, ?\d++\))")
_OUTCOMES = {"success": True, "failure": False, "fail": False}
_CLICKS: dict[str, tuple[act.Button, int]] = {
    "left_click": ("left", 1),
    "right_click": ("right", 1),
    "middle_click": ("middle", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
_CLICK_NAMES = {click: name for name, click in _CLICKS.items()}
_BUTTONS: dict[str, Action] = {
    "back": act.SystemButton("back"),
    "home": act.SystemButton("home"),
    "menu": act.SystemButton("recent"),
    "enter": act.Press(("Enter",)),
}
_ANDROID_KEYS = {"del": "Backspace", "forward_del": "Delete", "move_home": "Home", "move_end": "End"}


def _click(button: act.Button, count: int, call: Arguments) -> Action:
    """With no arguments, it is at the cursor."""
    return act.Click(call.point("coordinate") if call.values else None, button, count)


def _pixels(call: Arguments) -> float:
    return call.distance("pixels", _MAX_SCROLL)


def _android_key(call: Arguments) -> Action:
    code = call.text("text").strip().lower().removeprefix("keycode_")
    call.values["text"] = _ANDROID_KEYS.get(code, code.removeprefix("dpad_"))
    return (_BUTTONS | {"menu": act.SystemButton("menu")}).get(code) or act.Press(call.keys("text"))


_READERS: Readers = {
    **{name.replace("_", ""): partial(_click, *click) for name, click in _CLICKS.items()},
    "click": lambda call: act.Click(call.point("coordinate")),
    "mousemove": lambda call: act.Hover(call.point("coordinate")),
    "leftclickdrag": lambda call: act.Drag(None, call.point("coordinate")),
    "longpress": lambda call: act.LongPress(call.point("coordinate"), call.number("time", 0, 60, 1)),
    "swipe": lambda call: act.Swipe(call.point("coordinate"), call.point("coordinate2")),
    "scroll": lambda call: act.Scroll(0, -_pixels(call), call.point_if_given("coordinate")),
    "hscroll": lambda call: act.Scroll(_pixels(call), 0, call.point_if_given("coordinate")),
    "key": lambda call: _android_key(call) if call.platform == "mobile" else act.Press(call.keys("keys")),
    "type": lambda call: act.Type(call.text("text")),
    "systembutton": lambda call: call.choice("button", _BUTTONS),
    "open": lambda call: act.Launch(call.text("text")),
    "wait": read_wait,
    "answer": lambda call: act.Tell(call.text("text")),
    "terminate": lambda call: act.Finish(success=call.choice("status", _OUTCOMES)),
}

_ARGUMENT_TYPES = {
    "coordinate": "array",
    "coordinate2": "array",
    "keys": "array",
    "text": "string",
    "pixels": "number",
    "time": "number",
    "button": "string",
    "status": "string",
}
_SHARED_ACTIONS = {
    "type": "type `text`",
    "wait": "wait `time` seconds",
    "answer": "give the user `text` as the answer",
    "terminate": "end the task with a `status` of success or failure",
}
_COMPUTER_USE = (
    "computer_use",
    "Work a computer with its mouse and keyboard. The screen's resolution is {width}x{height}.",
    {
        **{name: f"{name.replace('_', ' ')} at `coordinate`" for name in _CLICKS},
        "mouse_move": "move the cursor to `coordinate`",
        "left_click_drag": "drag from the cursor to `coordinate`",
        "key": "press `keys` in order, and release them in reverse",
        "scroll": "scroll by `pixels`: positive is up, negative is down",
        "hscroll": "scroll by `pixels`: positive is right, negative is left",
        **_SHARED_ACTIONS,
    },
    _ARGUMENT_TYPES,
)
_MOBILE = tools_prompt(
    "mobile_use",
    "Work a mobile device by its touchscreen. The screen's resolution is {width}x{height}.",
    {
        "click": "tap `coordinate`",
        "long_press": "hold `coordinate` for `time` seconds",
        "swipe": "swipe from `coordinate` to `coordinate2`",
        "system_button": "press `button`: Back, Home, Menu (the recent apps) or Enter",
        "open": "open the app that `text` names",
        **_SHARED_ACTIONS,
    },
    _ARGUMENT_TYPES,
)


def _in_brief(call: Call) -> str:
    values = (json.dumps(value, ensure_ascii=False) for value in call.arguments.values())
    return " ".join([call.name, *values])


class Qwen3VL(ActingDialect):
    name = "qwen3-vl"
    id_pattern = r"qwen-?3(?:-?vl|[.-]5(?![.\d]*b))"
    kinds = ("locate", "read", "count", "next_action", *ActingDialect.kinds)
    default_sizing = Sizing(32, 65_536, 16_777_216)
    # The Thinking checkpoints reason before every answer.
    max_tokens: ClassVar[Mapping[str, int]] = {"locate": 2048, "ask": 2048, "describe": 2048}
    wording: ClassVar[Mapping[str, str]] = {
        **ActingDialect.wording,
        "locate": "Locate this in the image: {query}. Give its bbox coordinates in JSON format, or [] if it "
        "is not there.",
        "count": "Locate all of these in the image: {query}. Give the point coordinates of each in JSON "
        'format, as [{"point_2d": [x, y], "label": "..."}], or [] if there are none.',
        "read": "Read each line of text in the image. Give them in JSON format, as "
        '[{"bbox_2d": [x1, y1, x2, y2], "text_content": "..."}], or [] if there is no text.',
        "grounding": tools_prompt(*_COMPUTER_USE, for_steps=False),
        "click": "Click this: {query}. If it is not on the screen, terminate with a status of failure.",
        "computer": tools_prompt(*_COMPUTER_USE),
        "mobile": _MOBILE,
        "step": "The user query: {task}\nTask progress (the steps taken so far): {history}",
    }

    def render(self, request: Request[Any], max_images: int | None = None) -> Chat:
        """Qwen was taught to find a thing on a screen by clicking it, and in a photograph by its box."""
        if (
            not isinstance(request, Locate)
            or "locate" in self.options.prompts
            or is_photograph(request.image)
        ):
            return super().render(request, max_images)
        tool = self.prompts.fill("grounding", **self.grid_slots(self.grid(request.image.size)))
        text = self.with_tree(request, self.instruction(request, "click"))
        return self.chat(request, system(tool), user(self.sizing.resized(request.image), text))

    def matches(self, text: str, grid: Grid) -> list[Match]:
        if _NOTHING.fullmatch(text):
            return []
        if "<tool_call>" in text:
            actions, _ = self.read_step(text, grid, "desktop")
            if points := [point for each in actions if (point := getattr(each, "point", None))]:
                return list(map(Match, points))
            if actions != [act.Finish(success=False)]:
                raise Malformed("its tool call points at nothing")
            return []
        if named := _NAMED_BOX.fullmatch(_MARKERS.sub("", text)):
            return [grid.match(numbers_of(named[2]), named[1].strip())]
        return listed_positions(text, grid)

    def action_grid(self, size: Size, platform: Platform) -> Grid:
        return self.grid_of_999(size) if platform == "mobile" else self.grid(size)

    def render_step(self, request: NextAction, max_images: int | None) -> Chat:
        history = ""
        for number, step in enumerate(request.history, 1):
            calls = ", ".join(map(_in_brief, self.past_calls(step, request.platform)))
            summary = f"{step.answer.reasoning} ({calls}) {self.feedback(step)}"
            # The model was taught a history with no line breaks or double quotes in it.
            history += f"Step {number}: {' '.join(summary.split())}; ".replace('"', "")
        slots = self.step_slots(request)
        tools = self.prompts.fill("mobile" if request.platform == "mobile" else "computer", **slots)
        text = self.with_tree(request, self.prompts.fill("step", history=history, **slots))
        return self.chat(request, system(tools), user(text, self.sizing.resized(request.image)))

    def read_step(self, text: str, grid: Grid, platform: Platform) -> tuple[list[Action], str]:
        return read_tool_calls(text, _READERS, grid, platform)

    def write_step(self, reasoning: str, calls: list[Call], platform: Platform) -> str:
        tool = "mobile_use" if platform == "mobile" else "computer_use"
        return "\n".join([f"Thought: {reasoning}", *(as_tool_call(tool, call) for call in calls)])

    def spell(self, action: Action, grid: Grid, platform: Platform) -> Call | None:
        match action:
            case act.Click(point, button, count):
                name = "click" if platform == "mobile" else _CLICK_NAMES.get((button, count), "click")
                return Call(name, {"coordinate": point})
            case act.Hover(point):
                return Call("mouse_move", {"coordinate": point})
            case act.Drag(_, end):
                return Call("left_click_drag", {"coordinate": end})
            case act.LongPress(point, seconds):
                return Call("long_press", {"coordinate": point, "time": seconds})
            case act.Swipe(start, end):
                return Call("swipe", {"coordinate": start, "coordinate2": end})
            case act.Scroll(dx, dy, point):
                name, pixels = ("hscroll", dx) if abs(dx) > abs(dy) else ("scroll", -dy)
                return Call(name, {"pixels": round(pixels), "coordinate": point})
            case act.Press(keys):
                return Call("key", {"keys": key_words(keys)})
            case act.Launch(app):
                return Call("open", {"text": app})
            case act.Tell(text):
                return Call("answer", {"text": text})
            case act.Wait(seconds):
                return Call("wait", {"time": seconds})
            case act.Finish(_, success):
                return Call("terminate", {"status": "success" if success else "failure"})
        return None


class Qwen25VL(Qwen3VL):
    name = "qwen2.5-vl"
    id_pattern = r"qwen-?2[.-]?5-?vl"
    default_scale = "pixels"
    default_sizing = Sizing(28, 3_136, 12_845_056)
