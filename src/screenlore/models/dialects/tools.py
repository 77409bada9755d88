"""Tool calls as Qwen-based models write them: JSON inside <tool_call>."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from screenlore.core.actions import Action, Platform, Wait
from screenlore.models.dialects.acting import Arguments, Readers, read_action
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Call, Malformed, parse_value
from screenlore.models.dialects.markup import tagged

_LINE_LABELS = re.compile(r"^(?:Thought|Action):[ \t]*+", re.MULTILINE)

TOOLS_FRAME = """\
# Tools

This function is yours to call. Its signature stands within <tools></tools>:
<tools>
{tool_descs}
</tools>

To call it, write a json object with its name and arguments within <tool_call></tool_call>:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>"""
_STEP_FORMAT = """

# Response format

At each step write, in this order:
Thought: one sentence on what to do next.
Action: a short imperative that says what you do.
Then the <tool_call> block. When the task is over, call terminate."""


def tools_prompt(
    tool: str,
    description: str,
    actions: Mapping[str, str],
    argument_types: Mapping[str, str],
    *,
    for_steps: bool = True,
) -> str:
    """A system prompt that offers one tool, whose `action` argument picks from `actions`.

    Its other arguments are those that the actions' effects name in backticks.
    """
    listing = "\n".join(f"* `{name}`: {effect}." for name, effect in actions.items())
    properties = {
        "action": {"description": f"What to do:\n{listing}", "enum": list(actions), "type": "string"},
        **{name: {"type": kind} for name, kind in argument_types.items() if f"`{name}`" in listing},
    }
    parameters = {"properties": properties, "required": ["action"], "type": "object"}
    function = {"name": tool, "description": description, "parameters": parameters}
    schema = json.dumps({"type": "function", "function": function})
    return TOOLS_FRAME.replace("{tool_descs}", schema) + _STEP_FORMAT * for_steps


def read_tool_calls(text: str, readers: Readers, grid: Grid, platform: Platform) -> tuple[list[Action], str]:
    """The actions, and the thought that stands before them."""
    actions = [read_action(call, readers, grid, platform) for call in _tool_calls(text)]
    return actions, _LINE_LABELS.sub("", text.partition("<tool_call>")[0]).strip()


def read_wait(call: Arguments) -> Action:
    return Wait(call.number("time", 0, 3600) if call.has("time") else None)


def _tool_calls(text: str) -> list[Call]:
    """Each <tool_call> as a call, named by its `action` argument where it has one."""
    calls = []
    is_open = text.rfind("<tool_call>") > text.rfind("</tool_call>")  # one that was cut off is no JSON
    for block in tagged(text + "</tool_call>" * is_open, "tool_call"):
        call = parse_value(block)
        arguments = call.get("arguments") if isinstance(call, dict) else None
        if isinstance(arguments, str):
            arguments = parse_value(arguments)
        name = arguments.pop("action", call.get("name")) if isinstance(arguments, dict) else None
        if not isinstance(arguments, dict) or not isinstance(name, str):
            raise Malformed("a tool call has no name or no arguments")
        calls.append(Call(name, arguments))
    if not calls:
        raise Malformed("it holds no <tool_call>")
    return calls


def as_tool_call(tool: str, call: Call) -> str:
    body = json.dumps(
        {"name": tool, "arguments": {"action": call.name, **call.arguments}}, ensure_ascii=False
    )
    return f"<tool_call>\n{body}\n</tool_call>"
