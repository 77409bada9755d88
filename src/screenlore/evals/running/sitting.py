"""One model sitting an exam: asked what the log lacks, and then marked from the log alone."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from screenlore.core.files import Record
from screenlore.evals.decide.statistics import Scores
from screenlore.evals.running.contestants import Contestant
from screenlore.evals.running.costs import Costs
from screenlore.evals.running.log import JobAt, RunLog, Staffing, reply_key
from screenlore.evals.scoring.judge import Judging, judged
from screenlore.evals.trials import BrokenCase, Exam, Job, Mark

OnProgress: TypeAlias = Callable[[int, int], object]
Way: TypeAlias = Literal["with tree", "without tree", "as recorded"]


@dataclass
class Sitting:
    """`keys`, `marks` and `statuses` follow the exam's trials.

    A status is the reply's (answered, unreadable, unsupported or error), or else "unscored".
    """

    exam: Exam
    contestant: Contestant
    way: Way
    keys: list[str]
    reused: int
    outage: str | None = None
    marks: list[Mark] = field(default_factory=list)
    statuses: list[str] = field(default_factory=list)
    costs: Costs = field(default_factory=Costs)

    @cached_property
    def scored(self) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
        return np.fromiter((mark.score is not None for mark in self.marks), bool)

    @cached_property
    def scores(self) -> Scores:
        """Meaningful only where `scored`."""
        return np.fromiter((mark.score or 0.0 for mark in self.marks), float)


class Examiner:
    """Models take turns, so that none slows another down while it is timed."""

    def __init__(
        self,
        exam: Exam,
        log: RunLog,
        judge: Contestant | None,
        staffing: Staffing,
        on_progress: OnProgress | None,
    ) -> None:
        self._exam, self._log, self._judge, self._staffing = exam, log, judge, staffing
        self._on_progress = on_progress or (lambda done, total: None)
        self._done = self._total = 0
        self.notes: list[str] = []

    def sit(self, entries: Sequence[tuple[Contestant, bool]]) -> list[Sitting]:
        """Each entry is a model, and whether it may have the tree."""
        sittings = [self._seat(contestant, tree) for contestant, tree in entries]
        self._advance(sum(sitting.reused for sitting in sittings), len(self._exam.trials) * len(sittings))
        for sitting in sittings:
            self._ask(sitting)
        for sitting in sittings:
            self._mark(sitting)
        if self._judge:
            self._refer(sittings, self._judge)
        return sittings

    def _advance(self, done: int = 1, total: int = 0) -> None:
        self._done, self._total = self._done + done, self._total + total
        self._on_progress(self._done, self._total)

    def _seat(self, contestant: Contestant, tree: bool) -> Sitting:
        access = contestant.access(tree and self._exam.with_trees > 0)
        way: Way = "as recorded" if contestant.is_replay else "with tree" if access.tree else "without tree"
        keys = [reply_key(contestant, trial.essence(access)) for trial in self._exam.trials]
        # A task acts on a live screen, so it is not run again just to check the model.
        is_tasks = any(trial.category == "task" for trial in self._exam.trials)
        keys, outage = self._resume(contestant, keys, None if is_tasks else self._jobs(contestant, way))
        reused = sum(not self._log.lacks(key) for key in keys)
        return Sitting(self._exam, contestant, way, keys, reused, outage)

    def _resume(
        self, contestant: Contestant, keys: list[str], job_at: JobAt | None
    ) -> tuple[list[str], str | None]:
        resumed = self._log.resume(contestant, keys, job_at, self._staffing)
        self.notes += filter(None, [resumed.note])
        return [key + resumed.suffix for key in keys], resumed.outage

    def _jobs(self, contestant: Contestant, way: Way) -> JobAt:
        access, trials = contestant.access(way == "with tree"), self._exam.trials
        if self._staffing.cluster is None:
            access = replace(access, folder=self._log.folder)
        return lambda index: (trials[index].id, trials[index].job(access))

    def _ask(self, sitting: Sitting) -> None:
        job_at = self._jobs(sitting.contestant, sitting.way)
        goal = self._done + len(sitting.keys) - sitting.reused
        self._log.fill(
            sitting.contestant, sitting.keys, job_at, self._staffing, self._advance, sitting.outage
        )
        self._advance(goal - self._done)

    def _mark(self, sitting: Sitting) -> None:
        for trial, key in zip(self._exam.trials, sitting.keys, strict=True):
            reply: Record = self._log.reply(key)
            status = reply["status"]
            try:
                mark = Mark(None, reply["message"]) if status == "error" else trial.mark(reply)
            except BrokenCase as error:
                status, mark = "error", Mark(None, str(error))
            if mark.score is None and status != "error":
                status = "unscored"
            sitting.marks.append(mark)
            sitting.statuses.append(sys.intern(status))  # or every line of the log would bring its own
            sitting.costs.add(reply)

    def _refer(self, sittings: Sequence[Sitting], judge: Contestant) -> None:
        """Equal answers share a key, and so a mark, whoever gave them."""
        referred = [(one, n) for one in sittings for n, mark in enumerate(one.marks) if mark.for_judge]
        prompts = [sitting.marks[index].for_judge for sitting, index in referred]
        keys = [reply_key(judge, prompt) for prompt in prompts]

        def job_at(index: int) -> tuple[str, Job]:
            case_id = self._exam.trials[referred[index][1]].id
            return case_id, Judging(prompts[index])

        keys, outage = self._resume(judge, keys, job_at)
        self._advance(0, len(set(filter(self._log.lacks, keys))))
        self._log.fill(judge, keys, job_at, self._staffing, self._advance, outage)
        for (sitting, index), key in zip(referred, keys, strict=True):
            sitting.marks[index] = mark = judged(self._log.reply(key))
            sitting.statuses[index] = "unscored" if mark.score is None else "answered"
