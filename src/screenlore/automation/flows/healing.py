"""Handing a broken step to the agent, and rewriting the flow with what the agent did."""

from __future__ import annotations

import difflib
from pathlib import Path

from screenlore.automation.flows import steps
from screenlore.automation.flows.editing import FlowText
from screenlore.automation.flows.plan import Plan
from screenlore.automation.flows.recorder import FlowRecorder, RecordedStep
from screenlore.automation.flows.syntax import Entry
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
        self._source, self._text = text.splitlines(), FlowText(text, plan.flow.document.path)
        self._repairs: dict[Place, list[RecordedStep]] = {}

    def heal(self, session: Session, entry: Entry, failure: StepFailed) -> None:
        """Raises `failure` again unless the agent does the step."""
        place, step = entry.place, entry.step
        # An included flow serves others too, and in a loop one repair would have to fit every row.
        loops = (each for each in self._plan.flow.walk() if isinstance(each.step, steps.ForEach))
        if entry.document is not self._plan.flow.document or any(entry in each.walk() for each in loops):
            raise failure
        if not (isinstance(step, _HEALABLE) and isinstance(failure, TargetAbsent | TargetAmbiguous)):
            raise failure
        wording, secrets = self._for_model(step)
        task = _TASK.format(step=wording, failure=" ".join(str(failure).split()))
        recorder = FlowRecorder(self._plan.secrets, session._context.screen)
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
            "\n".join(
                difflib.unified_diff(self._source, self._healed().splitlines(), name, name, n=1, lineterm="")
            )
        )

    def save(self) -> None:
        self._writer.save(self._healed())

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

    def _healed(self) -> str:
        lines = {place: list(map(self._writer.lines, written)) for place, written in self._repairs.items()}
        return self._text.with_repairs(lines)
