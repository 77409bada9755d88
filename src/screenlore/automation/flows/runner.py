"""Running a flow from start to end."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from screenlore.automation.flows import steps
from screenlore.automation.flows.healing import Healer
from screenlore.automation.flows.opening import session_for
from screenlore.automation.flows.plan import Plan, RunOptions
from screenlore.automation.flows.player import Player
from screenlore.automation.flows.syntax import Entry, read_flow
from screenlore.automation.trace.writer import Trace, new_run_name
from screenlore.core.errors import ScreenloreError
from screenlore.core.files import RUNS_FOLDER, Record
from screenlore.models.loading import ConfigPath, ModelLike, live_model


@dataclass(frozen=True)
class FlowResult:
    """`steps` are those that ran, as in the trace; `not_run` names the rest.

    `change` is what healing would do to the flow, as a diff, and `saved` is where that was written.
    """

    name: str
    path: Path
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
            "file": str(self.path),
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
            return FlowResult(name, path, [], _not_run(plan, set()), 0.0, None, None)
        trace = Trace(
            out or RUNS_FOLDER / new_run_name(path.stem),
            plan.secrets,
            name=name,
            screen=shown,
            model=plan.model.name,
        )
    except ScreenloreError as refusal:
        return FlowResult(path.stem, path, [], [], 0.0, None, refusal)
    trace.on_step, trace.on_turn, trace.record["file"] = on_step, on_turn, str(path)
    with closing(trace):
        return _run(plan, trace)


def _run(plan: Plan, trace: Trace) -> FlowResult:
    error, healer, saved, destination = None, None, None, plan.options.save
    reached: set[Entry] = set()

    def note(entry: Entry) -> None:
        reached.add(entry)
        trace.next_line, trace.next_file = entry.line, _file_of(entry, plan)

    try:
        healer = Healer(plan, trace, destination) if plan.options.heal else None
        with session_for(plan, trace) as session:
            player = Player(plan, session)
            player.on_entry, player.on_failure = note, partial(healer.heal, session) if healer else None
            player.play(plan.entries)
        if healer and destination and healer.change():  # repairs are saved only if the flow passed
            healer.save()
            saved = destination
    except ScreenloreError as failure:
        plan.secrets.purge(failure)
        error = failure
    except BaseException as interruption:
        trace.record["not_run"] = _not_run(plan, reached)
        trace.finish(trace.describe(interruption))
        raise
    trace.record["not_run"] = not_run = _not_run(plan, reached) if error else []
    try:
        report = trace.finish(error.to_json() if error else None)
    except ScreenloreError as unwritten:
        report, error = None, error or unwritten
    name, ran, seconds = (trace.record[key] for key in ("name", "steps", "seconds"))
    change = healer.change() if healer else ""
    return FlowResult(name, plan.flow.document.path, ran, not_run, seconds, report, error, change, saved)


def _not_run(plan: Plan, reached: set[Entry]) -> list[Record]:
    """The steps that come after the last one that was reached. Their variables are left as written."""
    every = [inner for entry in plan.entries for inner in entry.walk()]
    last = max((index for index, entry in enumerate(every) if entry in reached), default=-1)
    return [
        {"line": entry.line, "action": entry.step.name, "detail": plan.secrets.scrub(_detail(entry.step))}
        | ({"file": file} if (file := _file_of(entry, plan)) else {})
        for entry in every[last + 1 :]
    ]


def _detail(step: steps.Step) -> str:
    """What is to be typed is left out, since it may turn out to be a password."""
    if isinstance(step, steps.Type):
        return f"into {step.into}" if step.into else ""
    return ", ".join(step.texts()[:2])[:200]


def _file_of(entry: Entry, plan: Plan) -> str | None:
    return None if entry.document is plan.flow.document else str(entry.document.path)
