"""A task as one step of a session: run, written to the trace, and perhaps saved as a flow."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

from screenlore.automation.agent.flow_recorder import FlowRecorder, RecordedStep
from screenlore.automation.agent.loop import Agent
from screenlore.automation.agent.options import TaskOptions
from screenlore.automation.agent.result import TaskResult
from screenlore.automation.context import Context
from screenlore.automation.flows.writing import FlowWriter
from screenlore.automation.safety.sites import site_of
from screenlore.automation.secrets import with_placeholders
from screenlore.automation.trace.evidence import Evidence
from screenlore.automation.trace.writer import Trace
from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.screens.base import Fenced
from screenlore.screens.browser.urls import is_url, page_url

_NO_CHECK = "The flow has no check, as nothing on the screen proved that the task was done. Add an expect."


def run_task_step(
    context: Context,
    trace: Trace,
    task: str,
    task_options: TaskOptions,
    settle_timeout: float,
    recorder: FlowRecorder | None,
    save: Path | None,
) -> TaskResult:
    start = trace.record["screen"]
    # The start URL may have redirected to a sign-in page.
    if is_url(start) and (named := site_of(page_url(start))):
        task_options = replace(
            task_options, policy=replace(task_options.policy, allow=[*task_options.policy.allow, named])
        )
    began, agent = time.monotonic(), Agent(context, trace, task, task_options, settle_timeout)
    if save:
        recorder = FlowRecorder(context.secrets, context.screen.platform)
    if recorder:
        agent.on_action = recorder.note
    settings = _flow_settings(context, trace) if save else {}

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
    check = recorder.check()
    writer = FlowWriter(save, list(agent.secrets))
    try:
        writer.save(
            writer.flow(masked(task), settings, [*recorder.steps, check or RecordedStep("#", _NO_CHECK)])
        )
    except InputError as unwritten:  # the task is done all the same, and must not be done twice
        return replace(result, error=unwritten)
    remarks = [f"The flow lacks: {masked('; '.join(recorder.left_out))}."] if recorder.left_out else []
    remarks += [] if check else [_NO_CHECK]
    if learnt := [name for name in agent.secrets if name not in task_options.policy.secrets]:
        remarks.append(
            f"The flow holds no password. Set {' and '.join(learnt)} in the environment to run it."
        )
    return replace(result, flow=save, reason=" ".join(remarks))


def _flow_settings(context: Context, trace: Trace) -> Record:
    """The settings of a saved flow, which starts on the page where the task began."""
    screen = trace.record["screen"]
    if isinstance(context.screen, Fenced) and trace.record["steps"] and not screen.startswith("cdp:"):
        screen = context.secrets.scrub(context.screen.url)
    return {"screen": screen, **trace.opened_with}
