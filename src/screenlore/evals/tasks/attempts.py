"""One model's attempt at one task, in a browser of its own."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urljoin

from screenlore.automation.agent.options import AgentModels, Budget, TaskOptions
from screenlore.automation.connect import connect
from screenlore.automation.flows import steps
from screenlore.automation.safety.policy import Policy
from screenlore.automation.safety.sites import site_of
from screenlore.automation.session import Session
from screenlore.automation.trace.writer import new_run_name
from screenlore.core.errors import StepFailed
from screenlore.core.files import Record
from screenlore.evals.samples import BrokenCase
from screenlore.evals.tasks import miniwob
from screenlore.evals.tasks.suite import Task, Terms
from screenlore.models.base import Model
from screenlore.screens.base import HasAddress
from screenlore.screens.browser.screen import BrowserScreen

# The agent has waited for the screen to settle, so a check that fails need not wait long.
_CHECK_SECONDS = 3.0


def attempt_task(task: Task, run: Path | None, model: Model) -> Record:
    with ExitStack() as stack:
        screen = stack.enter_context(hosted(task.folder)) + task.screen if task.folder else task.screen
        session = stack.enter_context(
            connect(screen, model="builtin", viewport=task.terms.viewport, out=_replay_folder(run, task.id))
        )
        if broken := _first_failure(session, task.start, screen, None):
            raise BrokenCase(f"The task's start failed: {broken}")
        # A page in the suite's folder has no server behind it, so nothing there can be paid or sent.
        shown = session._context.screen
        is_hosted = (
            bool(task.folder) and isinstance(shown, HasAddress) and site_of(shown.url) == site_of(screen)
        )
        reply = _reply(session, task.task, _task_options(model, task.terms, yes=task.terms.yes or is_hosted))
        reply["answer"]["unmet"] = _first_failure(session, task.check, screen, _CHECK_SECONDS)
    return reply


def attempt_episode(task_type: str, seed: int, terms: Terms, run: Path | None, model: Model) -> Record:
    task_options = _task_options(model, terms, yes=True)
    with ExitStack() as stack:
        screen = BrowserScreen.launch("about:blank", miniwob.BROWSER)
        stack.callback(screen.close)
        utterance = miniwob.start_episode(screen, task_type, seed)
        session = stack.enter_context(
            connect(screen, model="builtin", out=_replay_folder(run, f"{task_type}-{seed}"))
        )
        reply = _reply(
            session, utterance, replace(task_options, is_over=lambda: miniwob.reward(screen) is not None)
        )
        reply["answer"]["reward"] = miniwob.reward(screen)
    return reply


def _replay_folder(run: Path | None, name: str) -> Path | None:
    return run and run / "replays" / new_run_name(name)


def _task_options(model: Model, terms: Terms, *, yes: bool) -> TaskOptions:
    models = AgentModels.load(model, terms.eyes, model if terms.planner else None)
    return TaskOptions(models, Budget(terms.max_steps, terms.timeout), Policy(yes=yes))


def _reply(session: Session, task: str, task_options: TaskOptions) -> Record:
    session._trace.record["model"] = task_options.models.model.name
    result = session._do(task, task_options)
    session._trace.name_after_task()
    if result.error:
        raise result.error
    turns = (
        f"{turn['number']}. {turn['action']} {turn['detail']} -> {turn['outcome']}" for turn in result.steps
    )
    return {
        "answer": {"status": result.status, "text": result.answer, "steps": len(result.steps)},
        "raw": "\n".join([task, *turns, f"{result.status}. {result.answer or result.reason}"]),
        "seconds": result.seconds,
        "link": result.report and "/".join(result.report.parts[-3:]),
    }


def _first_failure(
    session: Session, taken: Sequence[steps.Step], start: str, timeout: float | None
) -> str | None:
    try:
        for step in taken:
            changes: Record = {"url": urljoin(start, step.url)} if isinstance(step, steps.GoTo) else {}
            step.model_copy(
                update=changes | {"timeout": timeout if step.timeout is None else step.timeout}
            ).run(session)
    except StepFailed as failure:
        return str(failure).partition("\n")[0]
    return None


class _FolderOnly(SimpleHTTPRequestHandler):
    def send_head(self) -> BinaryIO | None:
        """Refuse links out of the folder, hidden files, and requests that name another host."""
        path, folder = Path(self.translate_path(self.path)).resolve(), Path(self.directory)
        is_inside = path.is_relative_to(folder) and not any(
            part.startswith(".") for part in path.relative_to(folder).parts
        )
        if is_inside and path.is_file() and self.headers.get("Host", "").startswith("127.0.0.1:"):
            return super().send_head()
        self.send_error(404)
        return None

    def log_message(self, format: str, *arguments: Any) -> None:
        """Log nothing."""


@contextmanager
def hosted(folder: Path) -> Iterator[str]:
    """Yields the folder's address, which ends in a slash."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_FolderOnly, directory=folder.resolve())) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
