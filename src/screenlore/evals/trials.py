"""What a run needs of the things that it scores. A suite's case is one sort of trial, and a task another."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from screenlore.core.files import Record
from screenlore.core.geometry import Point, Size
from screenlore.core.images import Picture
from screenlore.models.base import Model

# It may run on another machine, so it pickles and carries its own data. What it returns is logged as the
# reply: `answer` (any JSON), and perhaps `raw` (text to show), `seconds`, `usage` and `link` (a page, by
# its path from the run's folder). It raises UnreadableReply or Unsupported where the model is at fault, and
# ModelError, ScreenError or BrokenCase where nothing can be said of the model.
Job: TypeAlias = Callable[[Model], Record]


class BrokenCase(Exception):
    """This case cannot be put to any model, and the others still can."""


@dataclass(frozen=True)
class Access:
    """What a model is given. `replays` tells whether it has a recorded reply to (kind, case id)."""

    tree: bool
    follows_prompts: bool = True
    replays: Callable[[str, str], bool] | None = None
    folder: Path | None = None  # the run's, for a job that leaves a page in it


@dataclass(frozen=True, slots=True)
class Mark:
    """`score` is 0 to 1, or None for unscored, and `how` says why in a few words.

    `measures` go to the metrics. A judge, where there is one, is asked `for_judge` and has the last word.
    """

    score: float | None
    how: str = ""
    measures: Mapping[str, Any] | None = None
    for_judge: str = ""


@dataclass(frozen=True)
class Exhibit:
    """What a report shows of a trial. `targets` are outlines on a screen of `size`."""

    question: str
    expected: str = ""
    size: Size | None = None
    targets: Sequence[Sequence[Point]] = ()
    load_picture: Callable[[], Picture] | None = None


class Trial(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def category(self) -> str:
        """The kind of its case, or "task"."""

    @property
    def screen(self) -> str:
        """Trials that share it are not independent."""

    def tagged(self, name: str) -> Sequence[str]:
        """Its groups in a breakdown."""

    def essence(self, access: Access) -> str:
        """Changes with anything that the model is given, and not with what is expected of it."""

    def job(self, access: Access) -> Job: ...

    def mark(self, reply: Record) -> Mark:
        """Needs no model. A reply with no `answer` was unreadable, or beyond the model."""

    def exhibit(self) -> Exhibit: ...


@dataclass(frozen=True)
class Exam:
    """The trials of one suite. `with_trees` have a tree to give, and `from_trees` can be passed by copying.

    `lacks_images` is one of the images, where all are missing.
    """

    name: str
    path: Path
    layout: str
    digest: str
    trials: Sequence[Trial] = field(repr=False)
    breakdowns: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    with_trees: int = 0
    from_trees: int = 0
    lacks_images: Path | None = None
