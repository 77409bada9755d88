"""What a run needs of the things that it scores. A suite's case is one sort of sample, and a task another."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from screenlore.core.files import Record
from screenlore.core.geometry import Point, Size
from screenlore.core.images import Picture
from screenlore.models.base import Model

# A job may run on another machine, so it pickles and carries its own data. What it returns is logged as the
# reply: `answer` (any JSON), and perhaps `raw` (text to show), `seconds`, `usage` and `link` (a page, by its
# path from the run's folder). It raises UnreadableReply or Unsupported where the model is at fault, and
# ModelError, ScreenError or BrokenCase where nothing can be said of the model.
Job: TypeAlias = Callable[[Model], Record]


class BrokenCase(Exception):
    """This case cannot be put to any model, and the others still can."""


@dataclass(frozen=True)
class ModelAccess:
    """What a model is given. `replays` tells whether it has a recorded reply to (kind, case id)."""

    tree: bool
    follows_prompts: bool = True
    replays: Callable[[str, str], bool] | None = None
    folder: Path | None = None  # the run's folder, for a job that writes a page


@dataclass(frozen=True, slots=True)
class Score:
    """`value` is 0 to 1, or None for unscored.

    `measures` go to the metrics. A judge, where there is one, is asked `for_judge` and has the last word.
    """

    value: float | None
    explanation: str = ""
    measures: Mapping[str, Any] | None = None
    for_judge: str = ""


@dataclass(frozen=True)
class Preview:
    """What a report shows of a sample. `targets` are outlines on a screen of `size`."""

    question: str
    expected: str = ""
    size: Size | None = None
    targets: Sequence[Sequence[Point]] = ()
    load_picture: Callable[[], Picture] | None = None


class Sample(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def category(self) -> str:
        """The kind of its case, or "task"."""

    @property
    def screen(self) -> str:
        """The screen's name. Samples that share a screen are not independent."""

    def tagged(self, name: str) -> Sequence[str]:
        """The sample's groups in the breakdown called `name`."""

    def cache_key(self, access: ModelAccess) -> str:
        """Changes with anything that the model is given, and not with what is expected of it."""

    def job(self, access: ModelAccess) -> Job: ...

    def score(self, reply: Record) -> Score:
        """Needs no model. A reply with no `answer` was unreadable or unsupported."""

    def preview(self) -> Preview: ...


@dataclass(frozen=True)
class Dataset:
    """The samples of one suite. `with_trees` of them have a tree, and `from_trees` were drafted from it.

    `lacks_images` is the path of one image, if all the images are missing.
    """

    name: str
    path: Path
    layout: str
    digest: str
    samples: Sequence[Sample] = field(repr=False)
    breakdowns: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    with_trees: int = 0
    from_trees: int = 0
    lacks_images: Path | None = None
