"""Each model is asked only what the log lacks, and is then scored from the log alone."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from screenlore.core.files import Record
from screenlore.evals.runner.candidates import Candidate
from screenlore.evals.runner.costs import Costs
from screenlore.evals.runner.log import Concurrency, EvalLog, JobAt, reply_key
from screenlore.evals.samples import BrokenCase, Dataset, Job, Score
from screenlore.evals.scorers.judge import Judging, judged
from screenlore.evals.stats.intervals import Scores

OnProgress: TypeAlias = Callable[[int, int], object]
Way: TypeAlias = Literal["with tree", "without tree", "as recorded"]


@dataclass
class ModelRun:
    """`keys`, `scores` and `statuses` follow the dataset's samples.

    A status is the reply's (answered, unreadable, unsupported or error), or else "unscored".
    """

    dataset: Dataset
    candidate: Candidate
    way: Way
    keys: list[str]
    reused: int
    outage: str | None = None
    scores: list[Score] = field(default_factory=list)
    statuses: list[str] = field(default_factory=list)
    costs: Costs = field(default_factory=Costs)

    @cached_property
    def scored(self) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
        return np.fromiter((score.value is not None for score in self.scores), bool)

    @cached_property
    def values(self) -> Scores:
        """Meaningful only where `scored`."""
        return np.fromiter((score.value or 0.0 for score in self.scores), float)


class Runner:
    """Models take turns, so that none slows another down while it is timed."""

    def __init__(
        self,
        dataset: Dataset,
        log: EvalLog,
        judge: Candidate | None,
        concurrency: Concurrency,
        on_progress: OnProgress | None,
    ) -> None:
        self._dataset, self._log, self._judge, self._concurrency = dataset, log, judge, concurrency
        self._on_progress = on_progress or (lambda done, total: None)
        self._done = self._total = 0
        self.notes: list[str] = []

    def run(self, entries: Sequence[tuple[Candidate, bool]]) -> list[ModelRun]:
        """Each entry is a model, and whether it may have the tree."""
        model_runs = [self._plan(candidate, tree) for candidate, tree in entries]
        self._advance(
            sum(model_run.reused for model_run in model_runs), len(self._dataset.samples) * len(model_runs)
        )
        for model_run in model_runs:
            self._ask(model_run)
        for model_run in model_runs:
            self._score(model_run)
        if self._judge:
            self._ask_judge(model_runs, self._judge)
        return model_runs

    def _advance(self, done: int = 1, total: int = 0) -> None:
        self._done, self._total = self._done + done, self._total + total
        self._on_progress(self._done, self._total)

    def _plan(self, candidate: Candidate, tree: bool) -> ModelRun:
        access = candidate.access(tree and self._dataset.with_trees > 0)
        way: Way = "as recorded" if candidate.is_replay else "with tree" if access.tree else "without tree"
        keys = [reply_key(candidate, sample.cache_key(access)) for sample in self._dataset.samples]
        # A task acts on a live screen, so it is not run again just to check the model.
        is_tasks = any(sample.category == "task" for sample in self._dataset.samples)
        keys, outage = self._resume(candidate, keys, None if is_tasks else self._jobs(candidate, way))
        reused = sum(not self._log.lacks(key) for key in keys)
        return ModelRun(self._dataset, candidate, way, keys, reused, outage)

    def _resume(
        self, candidate: Candidate, keys: list[str], job_at: JobAt | None
    ) -> tuple[list[str], str | None]:
        resumed = self._log.resume(candidate, keys, job_at, self._concurrency)
        self.notes += filter(None, [resumed.note])
        return [key + resumed.suffix for key in keys], resumed.outage

    def _jobs(self, candidate: Candidate, way: Way) -> JobAt:
        access, samples = candidate.access(way == "with tree"), self._dataset.samples
        if self._concurrency.cluster is None:
            access = replace(access, folder=self._log.folder)
        return lambda index: (samples[index].id, samples[index].job(access))

    def _ask(self, model_run: ModelRun) -> None:
        job_at = self._jobs(model_run.candidate, model_run.way)
        goal = self._done + len(model_run.keys) - model_run.reused
        self._log.fill(
            model_run.candidate, model_run.keys, job_at, self._concurrency, self._advance, model_run.outage
        )
        self._advance(goal - self._done)

    def _score(self, model_run: ModelRun) -> None:
        for sample, key in zip(self._dataset.samples, model_run.keys, strict=True):
            reply: Record = self._log.reply(key)
            status = reply["status"]
            try:
                score = Score(None, reply["message"]) if status == "error" else sample.score(reply)
            except BrokenCase as error:
                status, score = "error", Score(None, str(error))
            if score.value is None and status != "error":
                status = "unscored"
            model_run.scores.append(score)
            model_run.statuses.append(sys.intern(status))  # shared, to save memory
            model_run.costs.add(reply)

    def _ask_judge(self, model_runs: Sequence[ModelRun], judge: Candidate) -> None:
        """Equal answers share a key, and so a score, whoever gave them."""
        referred = [(one, n) for one in model_runs for n, score in enumerate(one.scores) if score.for_judge]
        prompts = [model_run.scores[index].for_judge for model_run, index in referred]
        keys = [reply_key(judge, prompt) for prompt in prompts]

        def job_at(index: int) -> tuple[str, Job]:
            case_id = self._dataset.samples[referred[index][1]].id
            return case_id, Judging(prompts[index])

        keys, outage = self._resume(judge, keys, job_at)
        self._advance(0, len(set(filter(self._log.lacks, keys))))
        self._log.fill(judge, keys, job_at, self._concurrency, self._advance, outage)
        for (model_run, index), key in zip(referred, keys, strict=True):
            model_run.scores[index] = score = judged(self._log.reply(key))
            model_run.statuses[index] = "unscored" if score.value is None else "answered"
