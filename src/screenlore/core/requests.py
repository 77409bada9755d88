"""What can be asked of a model. Each request names the type of its answer."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

from screenlore.core.actions import Platform
from screenlore.core.answers import (
    ActionAnswer,
    Answer,
    CountAnswer,
    LocateAnswer,
    ReadAnswer,
    SegmentAnswer,
    TextAnswer,
)
from screenlore.core.errors import InputError
from screenlore.core.geometry import Box, Point
from screenlore.core.icons import Icons
from screenlore.core.images import Picture
from screenlore.core.limits import MAX_QUERY_CHARS
from screenlore.core.tree import Tree

AnswerT = TypeVar("AnswerT", bound=Answer)


def _check_query(query: str) -> None:
    if not query.strip():
        raise InputError('The query is empty. Say what to look for, as in "Save button".')
    if len(query) > MAX_QUERY_CHARS:
        raise InputError(f"The query is over {MAX_QUERY_CHARS:,} characters. Name the thing in a few words.")


@dataclass(frozen=True)
class Request(Generic[AnswerT]):
    """`kind` is the request's name in configuration and in errors. `icons` serve the built-in models."""

    kind: ClassVar[str]
    image: Picture
    tree: Tree | None = field(default=None, kw_only=True, repr=False)
    icons: Icons = field(default=(), kw_only=True, repr=False)
    case_id: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Locate(Request[LocateAnswer]):
    """Find `query`. With `wants_field`, the answer is the input that a label names, and not the label.

    A step that will act on the answer asks for an `exact` one: no part of a label, and no guess. `within` is
    given to the built-in models alone. Any other model is shown a crop.
    """

    kind = "locate"
    query: str
    wants_field: bool = False
    exact: bool = field(default=False, kw_only=True)
    within: Box | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _check_query(self.query)


@dataclass(frozen=True)
class Read(Request[ReadAnswer]):
    kind = "read"


@dataclass(frozen=True)
class Count(Request[CountAnswer]):
    kind = "count"
    query: str

    def __post_init__(self) -> None:
        _check_query(self.query)


@dataclass(frozen=True)
class Segment(Request[SegmentAnswer]):
    """Find the pixels of a thing. With no query, box or point, the thing is the main subject."""

    kind = "segment"
    query: str | None = None
    box: Box | None = None
    point: Point | None = None
    soft: bool = True


@dataclass(frozen=True)
class Ask(Request[TextAnswer]):
    """With `text_only` the image is not shown, so a model with no vision can answer."""

    kind = "ask"
    question: str
    text_only: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if not self.question.strip():
            raise InputError('The question is empty. Ask one, as in "Which tab is open?".')


@dataclass(frozen=True)
class Patch:
    """The part of the screen at `box`, as it looked at `time`."""

    time: float
    box: Box
    image: Picture


@dataclass(frozen=True)
class Describe(Request[TextAnswer]):
    """Describe changes. `image` is the anchor frame, and `patches` are what changed after it, in order.

    `question`, where given, is asked about those changes in place of a plain description.
    """

    kind = "describe"
    patches: tuple[Patch, ...] = ()
    question: str | None = None


@dataclass(frozen=True)
class PastStep:
    """One earlier turn. Its typed actions stand beside the raw reply, so that any dialect can render it."""

    image: Picture
    answer: ActionAnswer
    feedback: str = ""


@dataclass(frozen=True)
class NextAction(Request[ActionAnswer]):
    kind = "next_action"
    task: str
    platform: Platform = "browser"
    history: tuple[PastStep, ...] = ()
