"""Handing a broken step to the agent, and rewriting the flow with what the agent did."""

from __future__ import annotations

import difflib
import re
from pathlib import Path

from screenlore.automation.agent.flow_recorder import FlowRecorder, RecordedStep
from screenlore.automation.flows import steps
from screenlore.automation.flows.plan import Plan
from screenlore.automation.flows.writing import FlowWriter
from screenlore.automation.secrets import MASK
from screenlore.automation.session import Session
from screenlore.automation.trace.writer import Trace
from screenlore.core.errors import StepFailed, TargetAbsent, TargetAmbiguous
from screenlore.core.files import read_text
from screenlore.core.yaml_text import Place

# A failed expectation is a test result, so it is never healed.
_HEALABLE = (
    steps.Click,
    steps.DoubleClick,
    steps.RightClick,
    steps.Hover,
    steps.Drag,
    steps.Type,
    steps.Select,
    steps.Set,
)
_TASK = """\
One step of a script no longer works, as its target was renamed, moved or cannot be told from others.
The step is: {step}
It failed with: {failure}
Do what that step was meant to do, and nothing after it. Then finish."""
_STEP_LINE = re.compile(r"( *)-( |$)")
_UNNAMED_SECRET = "secret"


class Healer:
    """The flow's own file is never touched. `destination` is where a healed copy is to be saved."""

    def __init__(self, plan: Plan, trace: Trace, destination: Path | None) -> None:
        self._plan = plan
        self._trace = trace
        self._templates: dict[str, str] = {}
        self._placeholders: list[str] = []
        self._writer = FlowWriter(destination or plan.flow.document.path, self._placeholders, self._templates)
        text = read_text(plan.flow.document.path, "flow")
        self._source, self._newline = text.splitlines(), "\r\n" if "\r\n" in text else "\n"
        self._repairs: dict[Place, list[RecordedStep]] = {}

    def heal(self, session: Session, place: Place, step: steps.Step, failure: StepFailed) -> None:
        """Raises `failure` again unless the agent does the step."""
        if not (isinstance(step, _HEALABLE) and isinstance(failure, TargetAbsent | TargetAmbiguous)):
            raise failure
        wording, secrets = self._for_model(step)
        task = _TASK.format(step=wording, failure=" ".join(str(failure).split()))
        recorder = FlowRecorder(self._plan.secrets, session._context.screen.platform)
        result = session._do(
            task, self._plan.task_options(steps.Do(task="heal", max_steps=8), secrets), recorder
        )
        if result and not recorder.steps:
            self._trace.record["steps"][-1]["error"] = failure.to_json()
        self._trace.fold_repair()
        if not (result and recorder.steps):
            why = result.reason or "The model did nothing."
            raise result.error or type(failure)(f"{failure}\nIt was not healed: {why}")
        for written in recorder.steps:
            if written.name == "type" and getattr(step, "secret", False):
                keys = written.value if isinstance(written.value, dict) else {"text": written.value}
                written.value = keys | {"secret": True}
        self._repairs[place] = recorder.steps

    def change(self) -> str:
        """The repairs as a unified diff. Empty if nothing was healed."""
        name = str(self._plan.flow.document.path)
        return self._plan.secrets.scrub(
            "\n".join(difflib.unified_diff(self._source, self._healed(), name, name, n=1, lineterm=""))
        )

    def save(self) -> None:
        self._writer.save("".join(line + self._newline for line in self._healed()))

    def _for_model(self, step: steps.Step) -> tuple[str, dict[str, str]]:
        secrets: dict[str, str] = {}
        arguments = {key: value for key, value in step if value and key not in ("timeout", "secret")}
        for key, template in arguments.items():
            if isinstance(template, str):
                text, used = self._plan.for_model(template)
                if self._plan.secrets.scrub(text) == MASK:  # a password written out in the flow
                    text, used = f"${{{_UNNAMED_SECRET}}}", {_UNNAMED_SECRET: text}
                arguments[key], self._templates[text] = text, template
                secrets |= used
        self._placeholders += secrets
        return f"{step.name} " + ", ".join(f'{key} "{value}"' for key, value in arguments.items()), secrets

    def _healed(self) -> list[str]:
        lines = list(self._source)
        for place, written in reversed(self._repairs.items()):
            first = self._plan.flow.document.line(place) - 1
            while first and not lines[first].lstrip().startswith("-") and lines[first - 1].strip() == "-":
                first -= 1
            new = list(map(self._writer.lines, written))
            if not (start := _STEP_LINE.match(lines[first])):  # steps inside [ ] are edited by hand
                lines[first:first] = [f"# Replace the broken step here with: {line}" for line in new]
                continue
            last = first
            for number, line in enumerate(lines[first + 1 :], first + 1):
                if line.strip() and not line.lstrip().startswith("#"):
                    if not line.startswith(f"{start[1]} "):
                        break
                    last = number
            lines[first : last + 1] = [start[1] + line for line in new]
        return lines
