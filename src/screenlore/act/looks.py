"""A target, and one look for it."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace

from screenlore.act.regions import Region
from screenlore.act.stage import Stage
from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.errors import StepFailed
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.requests import Locate
from screenlore.models.builtin.examples import find_like
from screenlore.models.spelling import BUILT_IN

LISTED = 5
_SAME_PLACE_PIXELS = 4
_POINT_REACH_PIXELS = 16
_WHOLE_LABEL_SCORE = 0.8


@dataclass(frozen=True)
class Target:
    """`avoid` is a place whose match loses a tie: the closed list that also shows the option wanted.

    With `whole`, a match in part is no match. With an `example`, `query` only names that crop.
    """

    query: str
    region: Region
    wants_field: bool = False
    scroll: bool = True
    to_operate: bool = True
    whole: bool = False
    avoid: Box | None = None
    example: Picture | None = None

    def __str__(self) -> str:
        return f'{"the field " if self.wants_field else ""}"{self.query}"{self.region}'


@dataclass(frozen=True)
class Look:
    """One question to the model. `trouble` is why it could not be put: its region was not to be found."""

    frame: Frame
    answer: LocateAnswer
    seconds: float = 0.0
    trouble: StepFailed | None = None

    @property
    def is_sure(self) -> bool:
        return bool(self.answer) and not self.answer.ambiguous

    @property
    def match(self) -> Match:
        return self.answer.matches[0]

    @property
    def box(self) -> Box:
        point = self.match.point
        return self.match.box or Box(*point, *point).grown(_POINT_REACH_PIXELS)

    @property
    def is_partial(self) -> bool:
        """As "Pay" is in "Pay by card". Only the built-in models' scores tell."""
        is_scored = bool(self.answer) and self.answer.model in BUILT_IN
        return is_scored and (self.match.score or 1) < _WHOLE_LABEL_SCORE

    def agrees_with(self, other: Look) -> bool:
        return other.is_sure and math.dist(self.match.point, other.match.point) <= _SAME_PLACE_PIXELS


def look(stage: Stage, target: Target, frame: Frame) -> Look:
    began = time.monotonic()
    try:
        region = target.region.on(frame)
    except StepFailed as trouble:
        return Look(frame, LocateAnswer(), trouble=trouble)
    if target.example:
        with stage.timing("looking"):
            answer = replace(
                find_like(frame.picture.crop(region) if region else frame.picture, target.example), model=""
            )
    else:
        answer = stage.ask_model(Locate(frame.picture, target.query, target.wants_field), region)
    if region:
        answer = answer.shifted(region.x1, region.y1)
    if answer.ambiguous and target.avoid:
        others = tuple(match for match in answer.matches if not target.avoid.contains(match.point))
        answer = replace(answer, matches=others, ambiguous=len(others) > 1) if others else answer
    seen = Look(frame, answer, time.monotonic() - began)
    if target.whole and seen.is_partial:
        seen = replace(seen, answer=replace(answer, matches=(), ambiguous=False, nearest=answer.matches))
    stage.evidence.show(
        frame, region, seen.answer.matches[:LISTED] or seen.answer.nearest, is_hit=seen.is_sure
    )
    return seen
