"""Mage-VL, which comments on a run of frames, and Mage-VL-Cowork, which works a desktop."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np

from screenlore.core import actions as act
from screenlore.core.actions import Action, Platform
from screenlore.core.images import Picture
from screenlore.core.requests import Describe, NextAction
from screenlore.models.dialects.acting import ActingDialect, Arguments, Readers, key_words
from screenlore.models.dialects.base import Dialect, evenly
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Call
from screenlore.models.dialects.sizing import Sizing
from screenlore.models.dialects.tools import as_tool_call, read_tool_calls, read_wait, tools_prompt
from screenlore.models.messages import Chat, system, user

_MAX_FRAMES = 8
_SCREENFUL = 999


class MageVL(Dialect):
    name = "mage-vl"
    id_pattern = r"\bmage-?vl"
    default_sizing = Sizing(32, 4_096, 1_048_576)
    wording: ClassVar[Mapping[str, str]] = {
        **Dialect.wording,
        "describe": "These are frames of a screen recording, in order. Say in one or two sentences what "
        "happens, quoting any text that appears.",
    }

    def render_changes(self, request: Describe, max_images: int | None) -> Chat:
        """This model takes a clip, so each moment's patches are painted back onto the anchor."""
        most = min(max_images or _MAX_FRAMES, _MAX_FRAMES)
        if most < 2 or not request.patches:
            return super().render_changes(request, max_images)
        moments = sorted({patch.time for patch in request.patches})
        shown = evenly(moments, most - 1) if most > 2 else moments[-1:]
        canvas = request.image.to_pil()
        frames = [self.sizing.resized(request.image)]
        for moment in moments:
            for patch in (patch for patch in request.patches if patch.time == moment):
                x1, y1, x2, y2 = patch.box.on_grid(request.image.size)
                canvas.paste(patch.image.to_pil().resize((x2 - x1, y2 - y1)), (x1, y1))
            if moment in shown:
                frames.append(self.sizing.resized(Picture(np.asarray(canvas))))
        chat = self.chat(request, user(*frames, self.with_tree(request, self.question(request))))
        return replace(chat, is_clip=True)


def _scroll(call: Arguments) -> Action:
    right, down = (
        call.number(name, -_SCREENFUL, _SCREENFUL, 0) / _SCREENFUL for name in ("scroll_x", "scroll_y")
    )
    width, height = call.grid.size
    return act.Scroll(right * width, -down * height, call.point_if_given("coordinate"))


_BUTTONS: dict[str, act.Button] = {"left": "left", "right": "right", "middle": "middle"}
_READERS: Readers = {
    "click": lambda call: act.Click(call.point("coordinate"), call.choice("button", _BUTTONS, "left")),
    "doubleclick": lambda call: act.Click(call.point("coordinate"), count=2),
    "tripleclick": lambda call: act.Click(call.point("coordinate"), count=3),
    "move": lambda call: act.Hover(call.point("coordinate")),
    "drag": lambda call: act.Drag(call.point("start"), call.point("end")),
    "type": lambda call: act.Type(call.text("text")),
    "keypress": lambda call: act.Press(call.keys("keys")),
    "scroll": _scroll,
    "wait": read_wait,
    "screenshot": lambda call: act.Screenshot(),
    "terminate": lambda call: act.Finish(
        call.text("msg_to_user", default=""), call.choice("status", {"success": True, "failure": False})
    ),
    # This action is never offered, but is parsed so that the refusal can say why.
    "bash": lambda call: act.Shell(call.text("command")),
}
_COMPUTER = tools_prompt(
    "computer_use",
    "Work a computer with its mouse and keyboard. Coordinates run from 0 to 999.",
    {
        "click": "click `button` (left, right or middle) at `coordinate`",
        "double_click": "double click at `coordinate`",
        "triple_click": "triple click at `coordinate`",
        "move": "move the cursor to `coordinate`",
        "drag": "drag from `start` to `end`",
        "type": "type `text`",
        "keypress": "press `keys` together",
        "scroll": "scroll by `scroll_x` and `scroll_y`: 999 is one screen, and negative is left or down",
        "wait": "wait `time` seconds",
        "screenshot": "look again",
        "terminate": "end the task with a `status` of success or failure, and a `msg_to_user`",
    },
    dict.fromkeys(("coordinate", "start", "end", "keys"), "array")
    | dict.fromkeys(("button", "text", "status", "msg_to_user"), "string")
    | dict.fromkeys(("scroll_x", "scroll_y", "time"), "number"),
)


class MageCowork(ActingDialect):
    name = "mage-vl-cowork"
    id_pattern = r"\bmage-?vl-cowork"
    kinds = ("next_action", *ActingDialect.kinds)
    default_sizing = Sizing(32, 4_096, 2_088_960)
    wording: ClassVar[Mapping[str, str]] = {
        **ActingDialect.wording,
        "computer": _COMPUTER,
        "step": "Task: {task}",
    }

    def render_step(self, request: NextAction, max_images: int | None) -> Chat:
        first, *later = self.turns(request, max_images)
        slots = self.step_slots(request)
        opening = user(self.prompts.fill("step", **slots), *first.parts)
        return self.chat(request, system(self.prompts.fill("computer", **slots)), opening, *later)

    def read_step(self, text: str, grid: Grid, platform: Platform) -> tuple[list[Action], str]:
        return read_tool_calls(text, _READERS, grid, platform)

    def write_step(self, reasoning: str, calls: list[Call], platform: Platform) -> str:
        return "\n".join(
            [f"<think>{reasoning}</think>", *(as_tool_call("computer_use", call) for call in calls)]
        )

    def spell(self, action: Action, grid: Grid, platform: Platform) -> Call | None:
        match action:
            case act.Click(point, button, 1):
                return Call("click", {"coordinate": point, "button": button})
            case act.Click(point, _, count):
                return Call("double_click" if count == 2 else "triple_click", {"coordinate": point})
            case act.Hover(point):
                return Call("move", {"coordinate": point})
            case act.Press(keys):
                return Call("keypress", {"keys": key_words(keys)})
            case act.Scroll(dx, dy, point):
                right, down = dx / grid.size.width * _SCREENFUL, dy / grid.size.height * _SCREENFUL
                return Call(
                    "scroll", {"scroll_x": round(right), "scroll_y": round(-down), "coordinate": point}
                )
            case act.Wait(seconds):
                return Call("wait", {"time": seconds})
            case act.Finish(text, success):
                return Call("terminate", {"status": "success" if success else "failure", "msg_to_user": text})
        return None
