"""Tasks as samples, for `eval` and `compare`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from screenlore.core.files import Record, file_digest
from screenlore.evals.samples import Dataset, Job, ModelAccess, Preview, Sample, Score
from screenlore.evals.scorers.text import says
from screenlore.evals.tasks import miniwob
from screenlore.evals.tasks.attempts import attempt_episode, attempt_task
from screenlore.evals.tasks.specs import MINIWOB, task_file
from screenlore.evals.tasks.suite import DEFAULT_SEEDS, Task, TaskSuite, Terms, read_tasks
from screenlore.models.fingerprint import digest


@dataclass(frozen=True)
class TaskSample:
    task: Task
    pages: str  # changes when the files of its page do
    category = "task"

    @property
    def id(self) -> str:
        return self.task.id

    @property
    def screen(self) -> str:
        return self.task.id

    def tagged(self, name: str) -> Sequence[str]:
        return ()

    def cache_key(self, access: ModelAccess) -> str:
        """The key includes the checks, as they can only be run while the screen is open."""
        task = self.task
        steps = map(repr, (*task.start, *task.check))
        return digest([task.id, task.task, task.screen, self.pages, repr(task.terms), *steps])

    def job(self, access: ModelAccess) -> Job:
        return partial(attempt_task, self.task, access.folder)

    def score(self, reply: Record) -> Score:
        """The checks decide the score, and not the model's own claim to be done."""
        if not (ended := reply.get("answer")):
            return Score(0, "no attempt")
        fault, wanted = ended["unmet"], self.task.answer
        if not fault and wanted and not says(ended["text"] or "", wanted, whole_words=True):
            fault = f"answered {ended['text']!r}"
        how = f"{ended['status']}, but: {fault}" if fault and ended["status"] == "done" else ended["status"]
        return Score(float(not fault), how, {"steps": ended["steps"]})

    def preview(self) -> Preview:
        checks = (f"{step.name} {' '.join(step.texts())}" for step in self.task.check)
        return Preview(self.task.task, "; ".join(filter(None, (*checks, self.task.answer))))


@dataclass(frozen=True)
class EpisodeSample:
    """`screen` is its task type: a model that fails one seed is likely to fail the next."""

    screen: str
    seed: int
    terms: Terms
    category = "task"

    @property
    def id(self) -> str:
        return f"{self.screen}/{self.seed}"

    def tagged(self, name: str) -> Sequence[str]:
        return (self.screen,) if name == "task_type" else ()

    def cache_key(self, access: ModelAccess) -> str:
        return digest(["miniwob", self.id, repr(self.terms)])

    def job(self, access: ModelAccess) -> Job:
        return partial(attempt_episode, self.screen, self.seed, self.terms, access.folder)

    def score(self, reply: Record) -> Score:
        if not (ended := reply.get("answer")):
            return Score(0, "no attempt")
        earned = ended["reward"]
        how = f"{ended['status']} before the episode ended" if earned is None else f"reward {earned:g}"
        return Score(float(earned is not None and earned >= 1), how, {"steps": ended["steps"]})

    def preview(self) -> Preview:
        return Preview(f"MiniWoB++ {self.screen}, seed {self.seed}", "reward 1")


def task_dataset(path: Path, *, limit: int | None, allow_outside: bool, yes: bool) -> Dataset:
    if file := task_file(path):
        suite = read_tasks(file, allow_outside=allow_outside)
    else:
        spelled = MINIWOB.fullmatch(str(path))
        assert spelled
        types = tuple((spelled[1] or "all").split(","))
        seeds = int(spelled[2] or DEFAULT_SEEDS)
        suite = TaskSuite("MiniWoB++", Terms(max_steps=15), (), types, seeds)
    # Only the user can consent. A suite's own `yes` only says that its tasks need consent.
    tasks = (replace(task, terms=task.terms.model_copy(update={"yes": yes})) for task in suite.tasks)
    samples: list[Sample] = [TaskSample(task, _pages_of(task)) for task in tasks]
    notes = []
    if not yes and any(task.terms.yes and not task.folder for task in suite.tasks):
        notes.append(
            "The suite asks for consent to pay, delete and send, which only --yes gives. "
            "Without it, a task that comes to such a step fails as needs_user."
        )
    if suite.miniwob:
        names = miniwob.task_types(suite.miniwob)
        samples += [EpisodeSample(name, seed, suite.terms) for seed in range(suite.seeds) for name in names]
        notes.append(
            "MiniWoB++ is drawn at three times its size, with no time limit. Only a reward of 1 counts."
        )
    if limit and limit < len(samples):
        notes.append(f"Only the first {limit:,} of the suite's {len(samples):,} tasks were run.")
    content = digest(
        [sample.cache_key(ModelAccess(tree=False)) + sample.preview().expected for sample in samples]
    )
    breakdowns = (("task_type",),) if suite.miniwob else ()
    return Dataset(suite.name, path, "tasks", content, samples[:limit], breakdowns, tuple(notes))


def _pages_of(task: Task) -> str:
    """A hash of the starting page, and of the scripts and styles beside it."""
    if task.folder is None:
        return ""
    page = task.folder / unquote(re.split(r"[?#]", task.screen)[0])
    parts = sorted(file for kind in ("*.js", "*.css") for file in page.parent.glob(kind) if file.is_file())
    return digest([file_digest(file) for file in (page, *parts)])
