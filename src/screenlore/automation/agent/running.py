"""One task on a screen of its own, as `screenlore do` runs it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from screenlore.automation.agent.options import TaskOptions
from screenlore.automation.agent.result import TaskResult
from screenlore.automation.arguments import task_of
from screenlore.automation.connect import connect
from screenlore.automation.trace.writer import new_run_name
from screenlore.core.errors import ScreenloreError
from screenlore.core.files import RUNS_FOLDER, Record


def run_task(
    task: str,
    screen: str,
    task_options: TaskOptions,
    *,
    out: Path | None = None,
    save: Path | None = None,
    on_turn: Callable[[Record], None] | None = None,
    **browser: Any,
) -> TaskResult:
    """Whatever goes wrong is in the result, and is not raised."""
    result = TaskResult("failed")
    try:
        task_of(task)
        with connect(
            screen, model=task_options.models.model, out=out or RUNS_FOLDER / new_run_name("do"), **browser
        ) as session:
            session._trace.on_turn = on_turn
            result = session._do(task, task_options, save=save)
            session._trace.name_after_task()
    except ScreenloreError as error:
        return replace(result, status="failed", reason=str(error), error=error)
    return result
