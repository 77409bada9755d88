"""Taking a flow's steps in turn: through includes, conditions and loops."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from screenlore.automation.flows import steps
from screenlore.automation.flows.plan import Plan
from screenlore.automation.flows.syntax import Entry
from screenlore.automation.session import Session
from screenlore.core.errors import StepFailed
from screenlore.core.tables import Table


class Player:
    """`on_entry` is told of each step before it is taken. `on_failure` may mend a failure, or raise it.

    `current` is the step under way, or the one that failed.
    """

    def __init__(self, plan: Plan, session: Session) -> None:
        self._plan, self._session = plan, session
        self.on_entry: Callable[[Entry], None] = lambda entry: None
        self.on_failure: Callable[[Entry, StepFailed], None] | None = None
        self.current: Entry | None = None

    def play(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            for body in self._bodies(entry):
                self.play(body)

    def _bodies(self, entry: Entry) -> Iterator[Sequence[Entry]]:
        """Take `entry`, and yield the steps that it holds, as often as they are to be taken."""
        plan, step, self.current = self._plan, entry.step, entry
        self.on_entry(entry)
        if isinstance(step, steps.Include | steps.ForEach):
            with plan.at(entry.place, entry.document):
                rounds = plan.rounds(entry)
            for values in rounds:
                with plan.variables.scope(values):
                    yield entry.body
            return
        with plan.at(entry.place, entry.document), plan.fence.reporting() if plan.fence else nullcontext():
            try:
                result = self._take(entry)
            except StepFailed as failure:
                if not self.on_failure:
                    raise
                self.on_failure(entry, failure)
                return
        if isinstance(step, steps.If):
            yield entry.body if result else entry.otherwise

    def _take(self, entry: Entry) -> object:
        plan, step = self._plan, entry.step
        if isinstance(step, steps.Do):
            task, secrets = plan.for_model(step.task)
            if failure := self._session._do(task, plan.task_options(step, secrets))._failure:
                raise failure
            return None
        result = plan.ready_to_run(entry).run(self._session)
        if isinstance(step, steps.WaitForDownload) and not step.folder and isinstance(result, Path):
            plan.allow_sending(result)
        if variable := getattr(step, "variable", None):
            plan.variables.keep(variable, result if isinstance(result, Table) else str(result))
        return result
