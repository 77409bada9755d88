"""MAI-UI grounding: reasoning in <grounding_think>, then {"coordinate": [x, y]} in <answer>."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from screenlore.core.answers import Match
from screenlore.core.requests import Locate, Request
from screenlore.models.dialects.base import Dialect
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.markup import split_reasoning
from screenlore.models.dialects.positions import listed_positions
from screenlore.models.dialects.sizing import Sizing
from screenlore.models.messages import Chat, Message, system, user

_GROUNDING = """\
You are a GUI grounding agent.
## Task
You get a screenshot and a grounding instruction. Study both, work out which UI element is meant, and give \
its coordinate.
## Output Format
Put your reasoning inside <grounding_think></grounding_think>, then a json object with the [x,y] coordinate \
inside <answer></answer>:
<grounding_think>...</grounding_think>
<answer>
{"coordinate": [x,y]}
</answer>"""


class MaiUI(Dialect):
    name = "mai-ui"
    id_pattern = r"\bmai-?ui"
    kinds = ("locate", *Dialect.kinds)
    default_sizing = Sizing(32, 65_536, 16_777_216)
    wording: ClassVar[Mapping[str, str]] = {**Dialect.wording, "grounding": _GROUNDING, "locate": "{query}"}

    def chat(self, request: Request[Any], *messages: Message) -> Chat:
        if isinstance(request, Locate):
            # This family was trained with the instruction before the screenshot.
            messages = (system(self.prompts.fill("grounding")), user(*reversed(messages[0].parts)))
        return super().chat(request, *messages)

    def matches(self, text: str, grid: Grid) -> list[Match]:
        _, answer = split_reasoning(text, "grounding_think")
        # The model now and then closes its object twice.
        return listed_positions(answer.replace("]}}", "]}"), grid)
