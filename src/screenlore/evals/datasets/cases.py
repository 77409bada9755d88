"""Cases: a question about a screenshot, and what a right answer is. One class for each kind."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from screenlore.core.answers import Span
from screenlore.core.files import file_digest
from screenlore.core.geometry import Box, Point
from screenlore.evals.datasets.masks import CocoMask, load_alpha
from screenlore.evals.datasets.shots import Shot

# draft: made by rule, and not yet reviewed. accepted: written or approved by a person. model: written by a
# model. public: from a published benchmark.
Origin: TypeAlias = Literal["draft", "accepted", "model", "public"]
Tags: TypeAlias = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    """`id` is unique in its suite. `tags` are (name, value) pairs; a name repeats where groups overlap.

    `from_tree` says that the right answer was taken from the tree, so that copying from it can pass.
    """

    kind: ClassVar[str]
    id: str
    shot: Shot
    question: str
    origin: Origin = "accepted"
    from_tree: bool = False
    tags: Tags = ()

    def tagged(self, name: str) -> tuple[str, ...]:
        return tuple(value for tag, value in self.tags if tag == name)

    @property
    def digest(self) -> str:
        """Changes with any field and with any file that the case names, but not when the suite moves."""
        parts = [self.kind, *(_hashable(getattr(self, field.name)) for field in fields(self))]
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def _hashable(value: object) -> object:
    if isinstance(value, Shot):
        return value.digest
    return file_digest(value) if isinstance(value, Path) else value


@dataclass(frozen=True, slots=True, kw_only=True)
class WordedCase(Case):
    """A right reply contains `answer`, or one of its `aliases`."""

    answer: str
    aliases: tuple[str, ...] = ()

    @property
    def right_answers(self) -> tuple[str, ...]:
        return (self.answer, *self.aliases)


@dataclass(frozen=True, slots=True, kw_only=True)
class IdentityCase(WordedCase):
    """Which app is this? Its name counts only as whole words."""

    kind = "identity"


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadCase(WordedCase):
    kind = "read"


@dataclass(frozen=True, slots=True, kw_only=True)
class ClickCase(Case):
    """`question` names the target. `label` is the element's own name, where naming it counts as a hit.

    With a `polygon`, `box` is the box around it. The tag `target` is "text" or "icon", where known.
    """

    kind = "click"
    box: Box
    polygon: tuple[Point, ...] = ()
    label: str = ""

    def contains(self, point: Point) -> bool:
        """A box's edges count as inside; a polygon goes by ray casting, as OSWorld-G scores it."""
        if not self.polygon:
            return self.box.contains(point)
        crossings = sum(
            (a.y > point.y) != (b.y > point.y) and point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
            for a, b in zip(self.polygon, (*self.polygon[1:], self.polygon[0]), strict=True)
        )
        return crossings % 2 == 1


@dataclass(frozen=True, slots=True, kw_only=True)
class ActivityCase(Case):
    """What is the user doing? `answer` is the reference for a judge; `facts` are looked for without one."""

    kind = "activity"
    answer: str
    facts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class AbsentCase(Case):
    """`question` names a target that is not on the screen."""

    kind = "absent"


@dataclass(frozen=True, slots=True, kw_only=True)
class CountCase(Case):
    """`question` names the things to count."""

    kind = "count"
    count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class DetectCase(Case):
    """`question` names the things to find, and `boxes` are all of them."""

    kind = "detect"
    boxes: tuple[Box, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class OcrCase(Case):
    """All the text on the screen. It has no question."""

    kind = "ocr"
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class MaskCase(Case):
    """`question` names the thing to outline; empty, it is the main subject."""

    kind = "mask"
    mask: Path | CocoMask

    def load_mask(self) -> NDArray[np.bool_]:
        return load_alpha(self.mask) >= 0.5


@dataclass(frozen=True, slots=True, kw_only=True)
class MatteCase(Case):
    kind = "matte"
    mask: Path

    def load_alpha(self) -> NDArray[np.float32]:
        return load_alpha(self.mask)


@dataclass(frozen=True, slots=True, kw_only=True)
class PaceCase(Case):
    """A Pace fixture, which passes if all its checks pass. An empty check is skipped.

    `frontmost` and `ocr_text` are context for the model. `has_image` is false for a fixture that names no
    screenshot.
    """

    kind = "pace"
    frontmost: str = ""
    ocr_text: str = ""
    has_image: bool = True
    expect_app: str = ""
    expect_activity: str = ""
    expect_elements_min: int = 0
    must_contain: tuple[str, ...] = ()
    must_not_contain: tuple[str, ...] = ()
    must_match: str = ""
