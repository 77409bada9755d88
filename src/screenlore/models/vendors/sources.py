"""Where each vendor keeps each prompt, at the commit that the dialect was written from."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from screenlore.models.dialects.tools import TOOLS_FRAME
from screenlore.models.vendors.python_source import assigned, branch_for, defined, returned, template, value


@dataclass(frozen=True)
class File:
    repository: str
    commit: str
    path: str


@dataclass(frozen=True)
class Source:
    """`read` makes the prompt from the parsed `file`. A `frame` holds the text that goes round a tool."""

    file: File
    read: Callable[[ast.AST], str]
    frame: Source | None = None

    def framed(self, prompt: str, frame: str | None) -> str:
        return (frame or TOOLS_FRAME).replace("{tool_descs}", prompt) if self.frame else prompt


def _variable(file: File, name: str) -> Source:
    return Source(file, lambda module: template(assigned(module, name)))


def _venus(commit: str, path: str, name: str) -> Source:
    return _variable(File("inclusionAI/UI-Venus", commit, f"models/{path}"), name)


def _wevisone(task: str, ending: str = "") -> Source:
    return Source(_WEVISONE, lambda module: template(returned(branch_for(module, task))) + ending)


def _qwen_tool(class_name: str, name: str) -> Source:
    """As Qwen's cookbook builds it: the tool's description and parameters, in Qwen-Agent's text."""

    def schema(module: ast.AST) -> str:
        tool = defined(module, class_name)
        description = template(returned(defined(tool, "description")))
        function = {
            "name": name,
            "description": description,
            "parameters": value(assigned(tool, "parameters")),
        }
        return json.dumps({"type": "function", "function": function}, ensure_ascii=False)

    def frame(module: ast.AST) -> str:
        text = template(assigned(module, "FN_CALL_TEMPLATE")).replace("{{", "{").replace("}}", "}")
        return f"You are a helpful assistant.\n\n{text}"

    return Source(_QWEN_TOOLS, schema, Source(_QWEN_AGENT, frame))


_VENUS_1 = "01ca24a13210ed244f2e63824bb83eabf05ea644"
_VENUS_1_5 = "c6ce41fa2e97bd4a45378cf81761161c435b22ea"
_VENUS_2 = "81945ac7c08e023eaf8f01c5831c6885dfba70a0"
_WEVISONE = File("Tencent/WeVisOne-VL", "8fe7e9dc538937d813a89693d1fb6055ae8ed877", "wevisone_vl/prompts.py")
_QWEN_TOOLS = File(
    "QwenLM/Qwen3-VL", "ecfad01efba02e1c7e43fa7f83c3eee2c3cca6ff", "cookbooks/utils/agent_function_call.py"
)
_QWEN_MOBILE = File(
    "QwenLM/Qwen3-VL", "3f579e2b721deeb74a0e23c47a73675fb4c77fc5", "cookbooks/mobile_agent.ipynb"
)
_QWEN_AGENT = File(
    "QwenLM/Qwen-Agent",
    "545bca767608fd1d819ff1012fa7349ad5a11af4",
    "qwen_agent/llm/fncall_prompts/nous_fncall_prompt.py",
)
_TARS = File("bytedance/UI-TARS", "349ff0848177a8bf91c7688cf9e38abcf574122a", "codes/ui_tars/prompt.py")
_MAI = File("Tongyi-MAI/MAI-UI", "25a4155e03494be318213dcc2e018250fa9e8aef", "src/prompt.py")

_COMPUTER_USE = _qwen_tool("ComputerUse", "computer_use")
_QWEN = {
    "grounding": _COMPUTER_USE,
    "click": Source(_QWEN_TOOLS, lambda _: "{query}"),  # the cookbook sends the bare instruction
    "computer": _COMPUTER_USE,
}

# By the dialect's name, and then the prompt's.
SOURCES: Mapping[str, Mapping[str, Source]] = {
    "ui-venus-1": {"locate": _venus(_VENUS_1, "grounding/ui_venus_ground_7b.py", "prompt_origin")},
    "ui-venus-1.5": {
        "locate": _venus(_VENUS_1_5, "grounding/ui_venus1_5_gd.py", "prompt"),
        "web": _venus(_VENUS_1_5, "navigation/utils.py", "WEB_USER_PROMPT"),
        "mobile": _venus(_VENUS_1_5, "navigation/utils.py", "MOBILE_USER_PROMPT"),
    },
    "ui-venus-2": {
        "locate": _venus(_VENUS_2, "grounding/ui_venus2_gd.py", "DEFAULT_USER_PROMPT"),
        "computer": _venus(_VENUS_2, "computer/computer_example.py", "SYSTEM_PROMPT"),
        "mobile": _venus(_VENUS_2, "mobile/mobile_example.py", "SYSTEM_PROMPT"),
        "browser": _venus(_VENUS_2, "browser/venus_browser.py", "PROMPT"),
    },
    "wevisone": {
        "system": _variable(_WEVISONE, "SYSTEM_PROMPT"),
        "locate": _wevisone("referring", "."),
        "count": _wevisone("count_box"),
        "read": _wevisone("ocr"),
    },
    "qwen3-vl": {
        **_QWEN,
        "mobile": _variable(_QWEN_MOBILE, "system_prompt"),
        "step": _variable(_QWEN_MOBILE, "user_query"),
    },
    "qwen2.5-vl": {**_QWEN, "mobile": _qwen_tool("MobileUse", "mobile_use")},
    "ui-tars": {
        "locate": _variable(_TARS, "GROUNDING_DOUBAO"),
        "computer": _variable(_TARS, "COMPUTER_USE_DOUBAO"),
        "mobile": _variable(_TARS, "MOBILE_USE_DOUBAO"),
    },
    "mai-ui": {"grounding": _variable(_MAI, "MAI_MOBILE_SYS_PROMPT_GROUNDING")},
}
