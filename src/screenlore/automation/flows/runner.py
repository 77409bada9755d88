"""Running a flow from start to end."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import Popen
from typing import cast

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.flows import steps
from screenlore.automation.flows.environment import EnvironmentFence
from screenlore.automation.flows.healing import Healer
from screenlore.automation.flows.launch import running
from screenlore.automation.flows.permissions import refuse_commands
from screenlore.automation.flows.plan import Plan, RunOptions
from screenlore.automation.flows.syntax import read_flow
from screenlore.automation.session import Session
from screenlore.automation.trace.writer import Trace, new_run_name
from screenlore.core.actions import Launch, Navigate
from screenlore.core.errors import ScreenloreError, StepFailed
from screenlore.core.files import RUNS_FOLDER, Record
from screenlore.models.loading import ConfigPath, ModelLike, live_model
from screenlore.screens.base import Fenced, NotListening, Screen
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
        plan = Plan(read_flow(path), live_model(model, config=config), options, config)
        name = plan.flow.settings.name or path.stem
        shown = options.screen or plan.flow.settings.screen or ""
        if options.dry_run:
            return FlowResult(name, [], _not_run(plan, 0), 0.0, None, None)
        trace = Trace(
            out or RUNS_FOLDER / new_run_name(path.stem),
            plan.secrets,
            name=name,
            screen=shown,
            model=plan.model.name,
        )
    except ScreenloreError as refusal:
        return FlowResult(path.stem, [], [], 0.0, None, refusal)
    trace.on_step, trace.on_turn = on_step, on_turn
    with closing(trace):
        return _run(plan, trace)


def _run(plan: Plan, trace: Trace) -> FlowResult:
    error, healer, saved, destination = None, None, None, plan.options.save
    try:
        healer = Healer(plan, trace, destination) if plan.options.heal else None
        _play(plan, trace, healer)
        if healer and destination and healer.change():  # repairs are saved only if the flow passed
            healer.save()
            saved = destination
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
    name, ran, seconds = (trace.record[key] for key in ("name", "steps", "seconds"))
    change = healer.change() if healer else ""
    return FlowResult(name, ran, _not_run(plan, len(ran)), seconds, report, error, change, saved)


def _not_run(plan: Plan, ran: int) -> list[Record]:
    return [{"line": plan.flow.document.line(at), "action": step.name} for at, step in plan.flow.steps[ran:]]


def _open(plan: Plan, program: Popen[bytes] | None) -> Screen:
    """A server that the flow has just launched is given the timeout to start listening."""
    deadline = Deadline(plan.timeout if program else 0)
    while True:
        try:
            return open_screen(plan.screen, plan.browser)
        except NotListening:
            if deadline.passed or (program and program.poll()):
                raise


def _open_fenced(plan: Plan, fence: EnvironmentFence, stack: ExitStack) -> Screen:
    """Open a blank page and fence it first, since the very first request could be redirected."""
    screen = stack.enter_context(closing(open_screen("about:blank", plan.browser)))
    stack.enter_context(cast(Fenced, screen).fenced(fence.lets_through))
    with fence.reporting():
        screen.perform(Navigate(plan.screen))
    return screen


def _play(plan: Plan, trace: Trace, healer: Healer | None) -> None:
    on_a_phone = driver_of(plan.screen) == "android"
    with ExitStack() as stack:
        program = None
        if plan.launch and not on_a_phone:
            with plan.at(("launch",)):
                program = stack.enter_context(running(plan.launch, plan.flow.folder))
        if plan.fence:
            screen = _open_fenced(plan, plan.fence, stack)
        else:
            screen = stack.enter_context(closing(_open(plan, program)))
        context = Context(screen, plan.model, plan.secrets, plan.finder, plan.icons)
        if screen.platform == "desktop" and not plan.options.allow_launch:
            context.input.vet = partial(refuse_commands, screen)
        session = Session(
            context, trace, timeout=plan.timeout, scroll=plan.flow.settings.scroll, writes_replay=False
        )
        stack.enter_context(session)
        if plan.launch and on_a_phone:
            with plan.at(("launch",)):
                context.input.act(Launch(" ".join(plan.launch)))
        for place, step in plan.flow.steps:
            trace.next_line = plan.flow.document.line(place)
            with plan.at(place), plan.fence.reporting() if plan.fence else nullcontext():
                try:
                    take_step(plan, session, step)
                except StepFailed as failure:
                    if not healer:
                        raise
                    healer.heal(session, place, step, failure)


def take_step(plan: Plan, session: Session, step: steps.Step) -> None:
    if isinstance(step, steps.Do):
        task, secrets = plan.for_model(step.task)
        if failure := session._do(task, plan.task_options(step, secrets))._failure:
            raise failure
        return
    result = plan.ready_to_run(step).run(session)
    if isinstance(step, steps.Read):
        plan.variables[step.variable] = str(result)
