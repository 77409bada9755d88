"""Running a flow from start to end."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

from screenlore.act.deadline import Deadline
from screenlore.act.flows import steps
from screenlore.act.flows.healing import Healer
from screenlore.act.flows.launch import running
from screenlore.act.flows.plan import Plan, RunOptions
from screenlore.act.flows.syntax import read_flow
from screenlore.act.session import Session
from screenlore.act.stage import Stage
from screenlore.act.trace import Trace, new_run_name
from screenlore.core.actions import Launch
from screenlore.core.errors import ScreenloreError, StepFailed
from screenlore.core.files import RUNS_FOLDER, Record
from screenlore.models.specs import ConfigPath, ModelLike, load_model
from screenlore.screens.base import NotListening, Screen
from screenlore.screens.specs import driver_of, open_screen


@dataclass(frozen=True)
class FlowResult:
    """`steps` are those that ran, as in the trace; `not_run` names the rest.

    `change` is what healing would do to the flow, as a diff, and `saved` is where that was written.
    """

    name: str
    steps: list[Record]
    not_run: list[Record]
    seconds: float
    report: Path | None
    error: ScreenloreError | None
    change: str = ""
    saved: Path | None = None

    def to_json(self) -> Record:
        record = {
            "name": self.name,
            "status": "failed" if self.error else "passed",
            "seconds": self.seconds,
            "steps": self.steps,
            "not_run": self.not_run,
            "report": self.report and str(self.report.resolve()),
        }
        if self.change:
            record |= {"change": self.change, "saved": self.saved and str(self.saved.resolve())}
        return record | {"error": self.error.to_json()} if self.error else record


def run_flow(
    path: Path,
    options: RunOptions,
    *,
    model: ModelLike = None,
    config: ConfigPath = None,
    out: Path | None = None,
    on_step: Callable[[Record], None] | None = None,
    on_turn: Callable[[Record], None] | None = None,
) -> FlowResult:
    """Check the whole flow, then run it. Whatever goes wrong is in the result, and is not raised."""
    try:
        plan = Plan(read_flow(path), load_model(model, config=config), options, config)
        name = plan.flow.settings.name or path.stem
        shown = options.screen or plan.flow.settings.screen or ""
        trace = Trace(
            out or RUNS_FOLDER / new_run_name(path.stem),
            plan.secrets,
            name=name,
            screen=shown,
            model=plan.model.name,
        )
        healer = Healer(plan, trace, options.save) if options.heal else None
    except ScreenloreError as refusal:
        return FlowResult(path.stem, [], [], 0.0, None, refusal)
    trace.on_step, trace.on_turn = on_step, on_turn
    error, saved = None, None
    try:
        _play(plan, trace, healer)
        if healer and options.save and healer.change():  # only a flow that then passed has proved its repairs
            healer.save()
            saved = options.save
    except ScreenloreError as failure:
        plan.secrets.purge(failure)
        error = failure
    except BaseException as interruption:
        trace.finish(trace.describe(interruption))
        raise
    try:
        report = trace.finish(error.to_json() if error else None)
    except ScreenloreError as unwritten:
        report, error = None, error or unwritten
    ran, document = trace.record["steps"], plan.flow.document
    not_run = [
        {"line": document.line(place), "action": step.name} for place, step in plan.flow.steps[len(ran) :]
    ]
    return FlowResult(
        name, ran, not_run, trace.record["seconds"], report, error, healer.change() if healer else "", saved
    )


def _open(plan: Plan, program: Popen[bytes] | None) -> Screen:
    """A server that the flow has just launched is given the timeout to start listening."""
    deadline = Deadline(plan.timeout if program else 0)
    while True:
        try:
            return open_screen(plan.screen, plan.browser)
        except NotListening:
            if deadline.passed or (program and program.poll()):
                raise


def _play(plan: Plan, trace: Trace, healer: Healer | None) -> None:
    on_a_phone = driver_of(plan.screen) == "android"
    with ExitStack() as stack:
        program = None
        if plan.launch and not on_a_phone:
            with plan.at(("launch",)):
                program = stack.enter_context(running(plan.launch, plan.flow.folder))
        screen = stack.enter_context(closing(_open(plan, program)))
        stage = Stage(screen, plan.model, plan.secrets, plan.finder)
        session = Session(
            stage, trace, timeout=plan.timeout, scroll=plan.flow.settings.scroll, writes_replay=False
        )
        stack.enter_context(session)
        if plan.launch and on_a_phone:
            with plan.at(("launch",)):
                stage.act(Launch(" ".join(plan.launch)))
        for place, step in plan.flow.steps:
            trace.next_line = plan.flow.document.line(place)
            with plan.at(place):
                try:
                    take_step(plan, session, step)
                except StepFailed as failure:
                    if not healer:
                        raise
                    healer.heal(session, place, step, failure)


def take_step(plan: Plan, session: Session, step: steps.Step) -> None:
    if isinstance(step, steps.Do):
        task, secrets = plan.for_model(step.task)
        if shortfall := session._do(task, plan.brief(step, secrets))._shortfall:
            raise shortfall
        return
    result = plan.ready_to_run(step).run(session)
    if isinstance(step, steps.Read):
        plan.variables[step.variable] = str(result)
