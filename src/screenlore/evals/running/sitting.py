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
from screenlore.evals.running.log import RunLog, Staffing, reply_key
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
        return Sitting(
            self._exam, contestant, way, keys, reused=sum(not self._log.lacks(key) for key in keys)
        )

    def _ask(self, sitting: Sitting) -> None:
        access, trials = sitting.contestant.access(sitting.way == "with tree"), self._exam.trials
        if self._staffing.cluster is None:
            access = replace(access, folder=self._log.folder)

        def job_at(index: int) -> tuple[str, Job]:
            return trials[index].id, trials[index].job(access)

        goal = self._done + len(trials) - sitting.reused
        self._log.fill(sitting.contestant, sitting.keys, job_at, self._staffing, self._advance)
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

        self._advance(0, len(set(filter(self._log.lacks, keys))))
        self._log.fill(judge, keys, job_at, self._staffing, self._advance)
        for (sitting, index), key in zip(referred, keys, strict=True):
            sitting.marks[index] = mark = judged(self._log.reply(key))
            sitting.statuses[index] = "unscored" if mark.score is None else "answered"
