"""A file of tasks. It holds no code, and by default opens only its own folder and the web."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from screenlore.automation.agent.options import DEFAULT_SECONDS, DEFAULT_STEPS
from screenlore.automation.arguments import Crop
from screenlore.automation.flows import steps
from screenlore.automation.flows.steps import Seconds, Step, Words, as_list
from screenlore.automation.flows.syntax import read_step, validated
from screenlore.core.errors import InputError, ScreenloreError
from screenlore.core.files import Format
from screenlore.core.limits import MAX_TASK_CHARS
from screenlore.core.yaml_text import Document, Place, read_yaml
from screenlore.screens.browser.options import parse_viewport
from screenlore.screens.browser.urls import is_url, page_url
from screenlore.screens.specs import driver_of

TASK_SUITE = Format("task suite", version=1)
DEFAULT_SEEDS = 5

_CHECKS = (steps.Expect, steps.ExpectAbsent, steps.ExpectState, steps.ExpectValue, steps.WaitUntilGone)
# These would use a file or a variable, hold other steps, or need a model.
_NOT_IN_A_SUITE = (
    *(steps.Upload, steps.ExpectImage, steps.WaitForDownload, steps.Read, steps.ReadTable),
    *(steps.Include, steps.If, steps.ForEach, steps.Check, steps.Do),
)

Listed = BeforeValidator(as_list)


class Terms(BaseModel):
    """The settings of a task, shared by the suite or stated by the task. The repr is in cache keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    screen: Words | None = None
    viewport: str = "1280x800"
    eyes: Literal["builtin", "tree"] | None = None
    planner: bool = False
    yes: bool = False
    max_steps: int = Field(default=DEFAULT_STEPS, ge=1)
    timeout: Seconds = DEFAULT_SECONDS


class _Settings(Terms):
    version: int
    name: str | None = None
    tasks: list[Any] = []
    miniwob: Annotated[list[str], Listed] = []
    seeds: int = Field(default=DEFAULT_SEEDS, ge=1, le=10_000)


class _Entry(Terms):
    id: Words | None = None
    task: str = Field(min_length=1, max_length=MAX_TASK_CHARS)
    start: Annotated[list[Any], Listed] = []
    check: Annotated[list[Any], Listed] = []
    answer: Words | None = None


@dataclass(frozen=True)
class Task:
    """With a `folder`, `screen` is a page in it."""

    id: str
    task: str
    screen: str
    folder: Path | None
    terms: Terms
    start: tuple[Step, ...]
    check: tuple[Step, ...]
    answer: str | None


@dataclass(frozen=True)
class TaskSuite:
    """`miniwob` names task types of MiniWoB++, each to be run with `seeds` seeds."""

    name: str
    terms: Terms
    tasks: tuple[Task, ...]
    miniwob: tuple[str, ...]
    seeds: int


def read_tasks(path: Path, *, allow_outside: bool) -> TaskSuite:
    document = read_yaml(path, "task suite")
    if not isinstance(document.value, dict):
        raise document.error((), "this is not a task suite. One has a list of 'tasks:'.")
    record = TASK_SUITE.upgrade(document.value, str(path))
    settings = validated(_Settings, record, document, [()], "a task suite")
    terms = Terms(**{key: getattr(settings, key) for key in Terms.model_fields})
    tasks: dict[str, Task] = {}
    for number, entry in enumerate(settings.tasks):
        task = _task(entry, terms, document, ("tasks", number), allow_outside)
        if tasks.setdefault(task.id, task) is not task:
            raise document.error(("tasks", number), f"two tasks are called {task.id!r}. Give each an id.")
    if not (tasks or settings.miniwob):
        raise document.error(("tasks",), "the suite has no tasks. Add one.")
    name = settings.name or (path.resolve().parent.name if path.stem == "tasks" else path.stem)
    return TaskSuite(name, terms, tuple(tasks.values()), tuple(settings.miniwob), settings.seeds)


def _task(values: Any, shared: Terms, document: Document, place: Place, allow_outside: bool) -> Task:
    if not isinstance(values, dict):
        raise document.error(place, "a task is a mapping with 'task:' and 'check:'.")
    entry = validated(_Entry, values, document, [place], "a task")
    terms = shared.model_copy(
        update={key: getattr(entry, key) for key in entry.model_fields_set & Terms.model_fields.keys()}
    )
    start, check = (
        tuple(
            read_step(step, document, (*place, key, number))
            for number, step in enumerate(getattr(entry, key))
        )
        for key in ("start", "check")
    )
    home = document.path.parent.resolve()
    try:
        if not (entry.answer or any(isinstance(step, _CHECKS) for step in check)):
            raise InputError(
                "this task could never fail. Give it an 'answer:', or a 'check:' with an expect."
            )
        parse_viewport(terms.viewport)
        screen, folder = _screen(terms.screen, home, allow_outside)
        start, check = (tuple(_prepared(step, home) for step in some) for some in (start, check))
    except ScreenloreError as error:
        raise document.error(place, str(error)) from None
    return Task(
        entry.id or " ".join(entry.task.split())[:80],
        entry.task,
        screen,
        folder,
        terms,
        start,
        check,
        entry.answer,
    )


def _screen(screen: str | None, home: Path, allow_outside: bool) -> tuple[str, Path | None]:
    if screen is None:
        raise InputError("the task names no screen. Add 'screen: page.html' to it or to the suite.")
    url = page_url(screen, home) if driver_of(screen) == "browser" else screen
    if url.lower().startswith(("http://", "https://")):
        return url, None
    if url.startswith(inside := f"{home.as_uri()}/") and not is_url(screen):
        return url.removeprefix(inside), home
    if not allow_outside:
        raise InputError(
            f"{screen} is outside the suite's folder. If you trust the suite, pass --allow-outside."
        )
    return url, None


def _prepared(step: Step, home: Path) -> Step:
    if isinstance(step, _NOT_IN_A_SUITE):
        raise InputError(f"a task suite cannot hold a {step.name} step. Remove it.")
    if isinstance(step, steps.GoTo):  # the URL is joined to the start address later
        if re.match(r"\s*(?!https?:)[^/?#]*:", step.url, re.IGNORECASE):
            raise InputError("in a task suite, go_to takes a path or an http(s) address. Change it.")
        return step
    crops = (home / str(value.image) for _, value in step if isinstance(value, Crop))
    if not all(crop.resolve().is_relative_to(home) for crop in crops):
        raise InputError("a crop lies outside the suite's folder. Move it in.")
    return step.prepared(home)
