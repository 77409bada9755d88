"""What models answer. Absent is an answer; a failure is raised as an error, and never returned."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from screenlore.core.actions import Action
from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point, coordinates_json
from screenlore.core.tree import State


def _score_json(score: float | None) -> float | None:
    return None if score is None else round(float(score), 4)


@dataclass(frozen=True)
class Match:
    """One thing found. `point` is where to click; some models give no box, score, kind or states.

    The built-in models also say which states are `unknown`, what the match is `covered_by` (None where
    that cannot be told), a field's `value`, and the `source`, which is "pixels", "tree" or, for an app's own
    icon, "learnt". `toggle` is the checkbox or switch that seems, by its place alone, to go with the label
    that was found.
    """

    point: Point
    box: Box | None = None
    label: str = ""
    score: float | None = None
    kind: str = ""
    states: frozenset[State] = frozenset()
    unknown: frozenset[State] = field(default=frozenset(), kw_only=True, repr=False)
    covered_by: str | None = field(default="", kw_only=True, repr=False)
    value: str | None = field(default=None, kw_only=True, repr=False)
    source: str = field(default="", kw_only=True, repr=False)
    toggle: Box | None = field(default=None, kw_only=True, repr=False)

    def __str__(self) -> str:
        where = f"({self.point.x:.0f}, {self.point.y:.0f})"
        states = f" ({', '.join(sorted(self.states))})" if self.states else ""
        return (f"{self.label!r} at {where}" if self.label else where) + states

    def shifted(self, dx: float, dy: float) -> Match:
        box, toggle = (each and each.shifted(dx, dy) for each in (self.box, self.toggle))
        return replace(self, point=self.point.shifted(dx, dy), box=box, toggle=toggle)

    def to_json(self) -> Record:
        return {
            "box": coordinates_json(self.box),
            "point": coordinates_json(self.point),
            "label": self.label,
            "score": _score_json(self.score),
            **({"kind": self.kind} if self.kind else {}),
            **({"states": sorted(self.states)} if self.states else {}),
            **({"covered_by": self.covered_by} if self.covered_by else {}),
        }


@dataclass(frozen=True)
class Span:
    """A run of text on one line. `words` are its parts, where the model gives their boxes.

    `look_alikes` is set on a word that was read from pixels. It maps the index of a character to the others
    that this font may draw the same way, as Arial does l and I.

    `void` says why visible text is no statement. The built-in models set it, on a span or on its words.
    """

    text: str
    box: Box
    score: float | None = None
    words: tuple[Span, ...] = field(default=(), repr=False)
    look_alikes: Mapping[int, str] = field(default_factory=dict, repr=False, compare=False)
    void: Literal["", "struck out", "a placeholder"] = field(default="", kw_only=True, repr=False)

    def shifted(self, dx: float, dy: float) -> Span:
        words = tuple(word.shifted(dx, dy) for word in self.words)
        return replace(self, box=self.box.shifted(dx, dy), words=words)

    def to_json(self) -> Record:
        return {"text": self.text, "box": coordinates_json(self.box), "score": _score_json(self.score)}


@dataclass(frozen=True)
class Usage:
    """What a call cost, as far as the runtime says."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    first_token_seconds: float | None = None
    cost: float | None = None


@dataclass(frozen=True)
class Attempt:
    """One model that a route tried, and how that went."""

    model: str
    outcome: str
    detail: str = ""
    seconds: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What every answer carries: who gave it, how long that took, and the reply it was read from."""

    model: str = ""
    seconds: float = 0.0
    raw: str | None = field(default=None, repr=False)
    usage: Usage | None = field(default=None, repr=False)
    attempts: tuple[Attempt, ...] = field(default=(), repr=False)

    def to_json(self) -> Record:
        record: Record = {"model": self.model, "seconds": round(self.seconds, 4)}
        if self.usage:
            record["usage"] = dict(vars(self.usage))
        if self.attempts:
            record["attempts"] = [dict(vars(attempt)) for attempt in self.attempts]
        return record


@dataclass(frozen=True)
class LocateAnswer(Answer):
    """Matches, best first. False when absent, and then `nearest` holds what came closest."""

    matches: tuple[Match, ...] = ()
    ambiguous: bool = False
    nearest: tuple[Match, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.matches)

    @property
    def status(self) -> Literal["found", "absent"]:
        return "found" if self.matches else "absent"

    @property
    def point(self) -> Point | None:
        return self.matches[0].point if self.matches else None

    def shifted(self, dx: float, dy: float) -> LocateAnswer:
        """An answer about a crop whose corner is at (dx, dy), as an answer about the whole image."""
        return replace(
            self,
            matches=tuple(match.shifted(dx, dy) for match in self.matches),
            nearest=tuple(match.shifted(dx, dy) for match in self.nearest),
        )

    def to_json(self) -> Record:
        return {
            "status": self.status,
            "ambiguous": self.ambiguous,
            "matches": [match.to_json() for match in self.matches],
            "nearest": [match.to_json() for match in self.nearest],
            **super().to_json(),
        }


@dataclass(frozen=True)
class ReadAnswer(Answer):
    """Spans in reading order."""

    spans: tuple[Span, ...] = ()

    @property
    def text(self) -> str:
        """The spans of a row joined by spaces, and the rows by newlines."""
        parts: list[str] = []
        previous: Box | None = None
        for span in self.spans:
            if previous:
                same_row = previous.y1 <= span.box.center.y <= previous.y2 and span.box.x1 > previous.x1
                parts.append(" " if same_row else "\n")
            parts.append(span.text)
            previous = span.box
        return "".join(parts)

    def to_json(self) -> Record:
        return {"spans": [span.to_json() for span in self.spans], **super().to_json()}


@dataclass(frozen=True)
class CountAnswer(Answer):
    """`matches` may be fewer than `count`, where a model states a total without pointing at each."""

    count: int = 0
    matches: tuple[Match, ...] = ()

    def to_json(self) -> Record:
        matches = [match.to_json() for match in self.matches]
        return {"count": self.count, "matches": matches, **super().to_json()}


@dataclass(frozen=True)
class SegmentAnswer(Answer):
    """`alpha` is 0..1 at the size of the image, or None when absent. `method` says who did what."""

    alpha: NDArray[np.float32] | None = field(default=None, repr=False, compare=False)
    matches: tuple[Match, ...] = ()
    method: str = ""

    def to_json(self) -> Record:
        return {
            "status": "absent" if self.alpha is None else "found",
            "matches": [match.to_json() for match in self.matches],
            "method": self.method,
            **super().to_json(),
        }


@dataclass(frozen=True)
class TextAnswer(Answer):
    text: str = ""

    def to_json(self) -> Record:
        return {"text": self.text, **super().to_json()}


@dataclass(frozen=True)
class ActionAnswer(Answer):
    """One action or more, to be carried out in order."""

    actions: tuple[Action, ...] = ()
    reasoning: str = ""
