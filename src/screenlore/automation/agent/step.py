"""A task as one step of a session: run, written to the trace, and perhaps saved as a flow."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from screenlore.automation.agent.loop import Agent
from screenlore.automation.agent.options import TaskOptions
from screenlore.automation.agent.result import TaskResult
from screenlore.automation.context import Context
from screenlore.automation.flows.recorder import FlowRecorder, RecordedStep
from screenlore.automation.flows.writing import FlowWriter
from screenlore.automation.safety.policy import Policy
from screenlore.automation.safety.sites import site_of
from screenlore.automation.secrets import with_placeholders
from screenlore.automation.trace.evidence import Evidence
from screenlore.automation.trace.writer import Trace
from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.screens.base import HasAddress
from screenlore.screens.browser.urls import is_url, page_url

if TYPE_CHECKING:
    from screenlore.automation.session import Session

_NO_CHECK = "The flow has no check, as nothing on the screen proved that the task was done. Add an expect."


def run_task_step(
    session: Session,
    trace: Trace,
    task: str,
    task_options: TaskOptions,
    recorder: FlowRecorder | None,
    save: Path | None,
) -> TaskResult:
    context, start = session._context, trace.record["screen"]
    # The start URL may have redirected to a sign-in page.
    if is_url(start) and (named := site_of(page_url(start))):
        task_options = replace(
            task_options, policy=replace(task_options.policy, allow=[*task_options.policy.allow, named])
        )
    began, agent = time.monotonic(), Agent(session, trace, task, task_options)
    if save:
        recorder = FlowRecorder(context.secrets, context.screen)
    if recorder:
        agent.on_action, agent.steps.on_step = recorder.note, recorder.note_step
    settings = flow_settings(context, trace) if save else {}

    def masked(text: str) -> str:
        return context.secrets.scrub(with_placeholders(text, agent.secrets))

    def record(outcome: str, error: BaseException | None) -> None:
        trace.add_events(context.recent_events(), ())
        evidence = context.evidence = Evidence(context.waiter.last_seen, outcome=outcome)
        trace.add_step("do", masked(task), began, evidence, trace.describe(error) if error else None)

    try:
        result = agent.run()
    except BaseException as interruption:
        record("", interruption)
        raise
    if result.error:
        context.secrets.purge(result.error)
    record(f"{result.status}: {result.answer}" if result.answer else result.status, result._failure)
    if recorder:
        recorder.name_secrets(agent.secrets)
    if not (result and save and recorder):
        return result
    try:
        remarks = save_flow(save, masked(task), settings, recorder, agent.secrets, task_options.policy)
    except InputError as unwritten:  # the task is done all the same, and must not be done twice
        return replace(result, error=unwritten)
    return replace(result, flow=save, reason=masked(remarks))


def save_flow(
    path: Path,
    name: str,
    settings: Record,
    recorder: FlowRecorder,
    secrets: Mapping[str, str],
    policy: Policy,
) -> str:
    """Returns what the person should know of the flow, if anything."""
    check, writer = recorder.check(), FlowWriter(path, list(secrets))
    has_check = bool(recorder.steps) and recorder.steps[-1].name in ("expect", "wait_until_gone")
    ending = [] if has_check else [check or RecordedStep("#", _NO_CHECK)]
    writer.save(writer.flow(name, settings, [*recorder.steps, *ending]))
    remarks = [f"The flow lacks: {'; '.join(recorder.left_out)}."] if recorder.left_out else []
    remarks += [] if check or has_check else [_NO_CHECK]
    if learnt := [name for name in secrets if name not in policy.secrets]:
        remarks.append(
            f"The flow holds no password. Set {' and '.join(learnt)} in the environment to run it."
        )
    return " ".join(remarks)


def flow_settings(context: Context, trace: Trace) -> Record:
    """The settings of a saved flow, which starts on the page where the task began."""
    screen = trace.record["screen"]
    if isinstance(context.screen, HasAddress) and trace.record["steps"] and not screen.startswith("cdp:"):
        screen = context.secrets.scrub(context.screen.url)
    return {"screen": screen, **trace.opened_with}
