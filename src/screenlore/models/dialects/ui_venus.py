"""UI-Venus: `[x,y]` or `[-1,-1]` for grounding, and Python-style calls inside <action> for tasks."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from screenlore.core import actions as act
from screenlore.core.actions import Action, Platform
from screenlore.core.answers import Match
from screenlore.core.geometry import Size
from screenlore.core.requests import Locate, NextAction, Request
from screenlore.models.dialects import ui_venus_actions as vocabulary
from screenlore.models.dialects.acting import ActingDialect, as_python
from screenlore.models.dialects.base import Dialect
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Call, Malformed, parse_calls
from screenlore.models.dialects.markup import tagged
from screenlore.models.dialects.positions import bare_position
from screenlore.models.dialects.sizing import Sizing
from screenlore.models.messages import Chat, Message, system, user

_GROUNDING = """\
Give the center point of the position that this instruction refers to:
{query}.

Reply with nothing but the coordinates of that point, in the format [x,y]. If the task is infeasible, \
because nothing in the image fits it, reply [-1,-1]."""


def _prompt_1_5(device: str, actions: str, notes: str = "") -> str:
    return f"""\
You are a GUI Agent that operates {device}. From the task, the screenshot and the previous actions, choose \
the next action.

### Available Actions
{actions}

### User Task
{{task}}

### Previous Actions
{{history}}

### Output Format
<think>your reasoning</think>
<action>the next action</action>
<conclusion>what that action does</conclusion>

### Instruction
- Check that the last action worked before you go on, and do not repeat one that had no effect.
- Answer a question with CallUser. When the task is complete, use Finished.{notes}"""


def _prompt_2(device: str, actions: str, notes: str) -> str:
    return f"""\
You are a GUI Agent that operates {device}. From the task, the screenshots and your earlier steps, choose \
the next action.

### Available Actions
{actions}

### Instructions
- Coordinates run from 0 to 999, from the top left corner.
- Check that the last action worked before you go on, and do not repeat one that had no effect.
- Use Finished when the task is complete, and CallUser when you cannot go on without the user.
{notes}

### Output Format
<think>your reasoning</think>
<action>the next action</action>

### User Task
{{task}}"""


class _UIVenus(ActingDialect):
    kinds = ("locate", "next_action", *ActingDialect.kinds)
    default_sizing = Sizing(32, 3_136, 12_845_056)

    def matches(self, text: str, grid: Grid) -> list[Match]:
        return bare_position(text, grid)

    def read_step(self, text: str, grid: Grid, platform: Platform) -> tuple[list[Action], str]:
        blocks = tagged(text, "action") or [text]
        calls = parse_calls(blocks[0])
        if len(blocks) > 1 or len(calls) > 1:
            raise Malformed("it holds several actions where one was due")
        return vocabulary.read(calls[0], grid, platform), ""

    def write_step(self, reasoning: str, calls: list[Call], platform: Platform) -> str:
        written = ", ".join(map(as_python, calls))
        action = written if len(calls) == 1 else f"Sequence(actions=[{written}])"
        return f"<think>{reasoning}</think><action>{action}</action>"


class UIVenus15(_UIVenus):
    name = "ui-venus-1.5"
    id_pattern = r"ui-?venus"
    max_tokens: ClassVar[Mapping[str, int]] = {**Dialect.max_tokens, "locate": 128}
    wording: ClassVar[Mapping[str, str]] = {
        **ActingDialect.wording,
        "locate": _GROUNDING,
        "web": _prompt_1_5(
            "a web browser or a desktop app",
            vocabulary.WEB_1_5,
            "\n- Enter is pressed for you after every Type.",
        ),
        "mobile": _prompt_1_5("a phone", vocabulary.MOBILE_1_5),
    }

    def render_step(self, request: NextAction, max_images: int | None) -> Chat:
        lines = []
        for number, step in enumerate(request.history):
            reply = self.write_step(
                step.answer.reasoning, self.past_calls(step, request.platform), request.platform
            )
            lines.append(f"Step {number}: {reply} {self.feedback(step)}".rstrip())
        prompt = "mobile" if request.platform == "mobile" else "web"
        text = self.prompts.fill(prompt, history="\n".join(lines), **self.step_slots(request))
        return self.chat(request, user(self.with_tree(request, text), self.sizing.resized(request.image)))

    def read_step(self, text: str, grid: Grid, platform: Platform) -> tuple[list[Action], str]:
        actions, thought = super().read_step(text, grid, platform)
        return actions if platform == "mobile" else list(map(_as_1_5_means_it, actions)), thought

    def spell(self, action: Action, grid: Grid, platform: Platform) -> Call | None:
        return vocabulary.spell(action, "box", scrolls_by_amount=False)


class UIVenus2(_UIVenus):
    name = "ui-venus-2"
    id_pattern = r"ui-?venus-?v?2(?!\d*b)"
    wording: ClassVar[Mapping[str, str]] = {
        **ActingDialect.wording,
        "locate": _GROUNDING,
        "computer": _prompt_2(
            "a desktop computer",
            vocabulary.COMPUTER_2,
            "- An action with no box happens at the cursor. Held keys and buttons stay held until released.",
        ),
        "mobile": _prompt_2("a phone", vocabulary.MOBILE_2, "- Give the answer to a question with Answer."),
        "browser": _prompt_2(
            "a web browser",
            vocabulary.BROWSER_2,
            "- Type does not press Enter. Older screenshots are dropped, so note what you will need.\n"
            "- Today is {date}.",
        ),
    }

    def chat(self, request: Request[Any], *messages: Message) -> Chat:
        chat = super().chat(request, *messages)
        is_step = isinstance(request, NextAction)  # some servers reason only if they are told to
        return replace(chat, thinking=is_step) if is_step or isinstance(request, Locate) else chat

    def action_grid(self, size: Size, platform: Platform) -> Grid:
        return self.grid_of_999(size) if platform == "desktop" else self.grid(size)

    def render_step(self, request: NextAction, max_images: int | None) -> Chat:
        prompt = "computer" if request.platform == "desktop" else request.platform
        opening = self.prompts.fill(
            prompt, date=datetime.date.today().isoformat(), **self.step_slots(request)
        )
        turns = self.turns(request, max_images, "History Screenshot:", "Current Screenshot:\n")
        return self.chat(request, system(opening), *turns)

    def spell(self, action: Action, grid: Grid, platform: Platform) -> Call | None:
        desktop = platform == "desktop"
        return vocabulary.spell(action, "box" if desktop else "point", scrolls_by_amount=desktop)


class UIVenus1(Dialect):
    """The first release's grounding models, which answer with a box in pixels."""

    name = "ui-venus-1"
    id_pattern = r"ui-?venus-(?:ground|navi)"
    kinds = ("locate", *Dialect.kinds)
    default_scale = "pixels"
    default_sizing = Sizing(28, 3_136, 12_845_056)
    wording: ClassVar[Mapping[str, str]] = {
        **Dialect.wording,
        "locate": "Outline the position that this instruction refers to: {query}. Reply with nothing but "
        "[x1,y1,x2,y2].",
    }

    def matches(self, text: str, grid: Grid) -> list[Match]:
        return bare_position(text, grid)


def _as_1_5_means_it(action: Action) -> Action:
    if isinstance(action, act.Type):
        # The model was taught that Enter follows each Type, so it never presses it.
        return act.Type(action.text.removesuffix("\n") + "\n")
    return replace(action, new_tab=False) if isinstance(action, act.Navigate) else action
