"""The thread that has the screen: it sends inputs, runs steps, and reads the screen when it is idle."""

from __future__ import annotations

import logging
import queue
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Literal

from screenlore.automation.flows.opening import session_for
from screenlore.automation.flows.plan import Plan, RunOptions
from screenlore.automation.flows.player import Player
from screenlore.automation.flows.syntax import Entry, Flow
from screenlore.automation.session import Session
from screenlore.automation.trace.writer import Trace
from screenlore.core.actions import Action, KeyUp
from screenlore.core.errors import ScreenError, ScreenloreError, StepFailed
from screenlore.models.base import Model
from screenlore.screens.base import HasAddress
from screenlore.serve.studio.flow_file import FlowFile
from screenlore.serve.studio.recording import Recording

_IDLE_SECONDS = 0.04
_NO_VALUE = re.compile(r"\$\{(\w+)\} has no value")


class _Stopped(StepFailed):
    """The person has stopped the run."""


@dataclass(frozen=True)
class Failure:
    """`entry` is the step that failed, which may lie inside one of the flow's own."""

    message: str
    entry: Entry | None = None

    @property
    def missing_variable(self) -> str | None:
        return found[1] if (found := _NO_VALUE.search(self.message)) else None


class Workbench:
    """Other threads read its attributes, and `submit` whatever changes the screen or the flow."""

    session: Session
    recording: Recording
    _plan: Plan

    def __init__(self, file: FlowFile, options: RunOptions, model: Model) -> None:
        self.file, self._options, self._model = file, options, model
        self.variables: dict[str, str] = {}
        self.status: Literal["ready", "opening", "running", "closed"] = "opening"
        self.failure: Failure | None = None
        self.url, self.revision = "", 0
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._opened = ExitStack()
        self._is_working = self._is_stopping = self._is_closing = False
        self._open(None)
        self._thread = threading.Thread(target=self._work, name="screenlore-studio", daemon=True)
        self._thread.start()

    @property
    def is_idle(self) -> bool:
        return (
            self.status != "running"
            and self._jobs.empty()
            and not (self._is_working or self.recording.is_behind)
        )

    def submit(self, job: Callable[[], None]) -> None:
        self._jobs.put(job)
        self.announce()

    def announce(self) -> None:
        with self._changed:
            self.revision += 1
            self._changed.notify_all()

    def await_news(self, revision: int, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.revision != revision, timeout)

    def stop(self) -> None:
        """End the run before its next step or input."""
        self._is_stopping = True

    def close(self) -> None:
        self._is_stopping = self._is_closing = True
        self._thread.join(timeout=5)
        self._opened.close()

    def run(self, start: int, stop: int | None, *, afresh: bool) -> None:
        """Take the steps from `start` up to `stop`. With `afresh`, on a screen that is opened anew."""
        with suppress(ScreenError):
            self.recording.finish()
        self.failure, self._is_stopping, self.status = None, False, "running"
        self.file.marks[start:stop] = [""] * len(self.file.marks[start:stop])
        self.announce()
        try:
            flow = self.file.flow()
            chosen = [
                each for each in flow.entries if start <= int(each.place[1]) < (stop or len(self.file.marks))
            ]
            plan = self._plan_of(flow, chosen, is_fresh=afresh)
            # A fence keeps the environment from other sites, and can be set up only as a browser starts.
            if afresh or (plan.fence and not self._plan.fence):
                self._open(plan)
                self.status = "running"
            self._plan, plan.fence = plan, self._plan.fence
            self._play(plan)
        finally:
            self.status = "ready" if self.status == "running" else self.status
            self.recording.forget_offers()

    def send(self, action: Action, *, is_recorded: bool) -> None:
        self.recording.send(action, is_recorded=is_recorded)

    def reopen(self) -> None:
        self._open(None)

    def _plan_of(self, flow: Flow, entries: Sequence[Entry], *, is_fresh: bool) -> Plan:
        options = replace(self._options, variables={**self._options.variables, **self.variables})
        return Plan(flow, self._model, options, entries=entries, earlier=None if is_fresh else self._plan)

    def _open(self, plan: Plan | None) -> None:
        self.status = "opening"
        self.announce()
        self._opened.close()
        try:
            if plan is None:
                flow = self.file.flow()
                try:
                    plan = self._plan_of(flow, flow.entries, is_fresh=True)
                except ScreenloreError:  # a step is at fault, which matters only once it is run
                    plan = self._plan_of(flow, (), is_fresh=True)
            trace = Trace(None, plan.secrets, name="", screen="", model="")
            self.session = self._opened.enter_context(session_for(plan, trace))
        except BaseException:
            self.status = "closed"
            raise
        self._plan = plan
        self.recording = Recording(self.session._context, self.file, self.variables, len(self.file.sources))
        self.status = "ready"

    def _play(self, plan: Plan) -> None:
        player, input = Player(plan, self.session), self.session._context.input
        vet = input.vet

        def check_wanted(*_: object) -> None:
            if self._is_stopping:
                raise _Stopped("The run was stopped.")

        def vet_unless_stopped(action: Action) -> None:
            if not isinstance(action, KeyUp):
                check_wanted()
            vet(action)

        player.on_entry, input.vet = check_wanted, vet_unless_stopped
        try:
            for entry in plan.entries:
                index = int(entry.place[1])
                self._mark(index, "running")
                try:
                    player.play([entry])
                except ScreenloreError as error:
                    self._mark(index, "" if isinstance(error, _Stopped) else "failed")
                    self.failure = (
                        None if isinstance(error, _Stopped) else Failure(str(error), player.current)
                    )
                    self.recording.start_at(index)
                    return
                self._mark(index, "passed")
                self.recording.start_at(index + 1)
        finally:
            input.vet = vet

    def _mark(self, index: int, mark: str) -> None:
        with self.file.lock:
            self.file.marks[index : index + 1] = [mark][: len(self.file.marks) - index]
        self.announce()

    def _work(self) -> None:
        while not self._is_closing:
            try:
                has_news = self._work_once()
            except ScreenloreError as error:
                self._plan.secrets.purge(error)
                self.failure, has_news = Failure(str(error)), True
                self.status = "closed" if isinstance(error, ScreenError) and self._is_dead() else self.status
            except Exception as error:
                logging.getLogger(__name__).exception("The studio failed")
                message = f"{type(error).__name__}: this is a bug in screenlore. Report it with its log."
                self.failure, has_news = Failure(message), True
            finally:
                self._is_working = False
            if has_news:
                self.announce()
        with suppress(ScreenloreError):
            self.recording.finish()

    def _work_once(self) -> bool:
        try:
            job = self._jobs.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            if was_edited := self.file.reload():
                self.recording.cursor = len(self.file.sources)
            self._is_working = self.recording.is_behind
            if has_caught_up := self.status == "ready" and self.recording.catch_up():
                screen = self.session._context.screen
                self.url = self._plan.secrets.scrub(screen.url) if isinstance(screen, HasAddress) else ""
            return was_edited or has_caught_up
        self._is_working = True
        job()
        return True

    def _is_dead(self) -> bool:
        try:
            self.session._context.watcher.latest()
        except ScreenError:
            return True
        return False
