"""A task as one step of a session: run, written to the trace, and perhaps saved as a flow."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

from screenlore.act.agent.brief import Brief
from screenlore.act.agent.loop import Agent
from screenlore.act.agent.result import TaskResult
from screenlore.act.agent.scribe import Scribe, Written
from screenlore.act.evidence import Evidence
from screenlore.act.flows.writing import FlowWriter
from screenlore.act.safety.sites import site_of
from screenlore.act.secrets import with_placeholders
from screenlore.act.stage import Stage
from screenlore.act.trace import Trace
from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.screens.base import Fenced
from screenlore.screens.browser.urls import is_url, page_url

_NO_CHECK = "The flow has no check, as nothing on the screen proved that the task was done. Add an expect."


def carry_out(
    stage: Stage,
    trace: Trace,
    task: str,
    brief: Brief,
    patience: float,
    scribe: Scribe | None,
    save: Path | None,
) -> TaskResult:
    start = trace.record["screen"]
    if is_url(start) and (named := site_of(page_url(start))):  # it may have led elsewhere, to sign in
        brief = replace(brief, policy=replace(brief.policy, allow=[*brief.policy.allow, named]))
    began, agent = time.monotonic(), Agent(stage, trace, task, brief, patience)
    if save:
        scribe = Scribe(stage.secrets, stage.screen.platform)
    if scribe:
        agent.on_action = scribe.note
    settings = _flow_settings(stage, trace) if save else {}

    def masked(text: str) -> str:
        return stage.secrets.scrub(with_placeholders(text, agent.secrets))

    def record(outcome: str, error: BaseException | None) -> None:
        trace.add_events(stage.recent_events(), ())
        evidence = stage.evidence = Evidence(stage.last_seen, outcome=outcome)
        trace.add_step("do", masked(task), began, evidence, trace.describe(error) if error else None)

    try:
        result = agent.run()
    except BaseException as interruption:
        record("", interruption)
        raise
    if result.error:
        stage.secrets.purge(result.error)
    record(f"{result.status}: {result.answer}" if result.answer else result.status, result._shortfall)
    if scribe:
        scribe.name_secrets(agent.secrets)
    if not (result and save and scribe):
        return result
    check = scribe.check()
    writer = FlowWriter(save, list(agent.secrets))
    try:
        writer.save(writer.flow(masked(task), settings, [*scribe.steps, check or Written("#", _NO_CHECK)]))
    except InputError as unwritten:  # the task is done all the same, and must not be done twice
        return replace(result, error=unwritten)
    remarks = [f"The flow lacks: {masked('; '.join(scribe.left_out))}."] if scribe.left_out else []
    remarks += [] if check else [_NO_CHECK]
    if learnt := [name for name in agent.secrets if name not in brief.policy.secrets]:
        remarks.append(
            f"The flow holds no password. Set {' and '.join(learnt)} in the environment to run it."
        )
    return replace(result, flow=save, reason=" ".join(remarks))


def _flow_settings(stage: Stage, trace: Trace) -> Record:
    """A flow must start where the task did, which earlier steps may have left the first page for."""
    screen = trace.record["screen"]
    if isinstance(stage.screen, Fenced) and trace.record["steps"] and not screen.startswith("cdp:"):
        screen = stage.secrets.scrub(stage.screen.url)
    return {"screen": screen, **trace.opened_with}
