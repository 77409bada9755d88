"""`Locator` says how to find a target, and `Lookup` is the result for one frame."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace

from screenlore.automation.context import Context
from screenlore.automation.locator.regions import Region
from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.errors import StepFailed
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.icons import Icons
from screenlore.core.images import Picture
from screenlore.core.requests import Locate
from screenlore.models.builtin.examples import find_like, narrowed

LISTED = 5
_SAME_PLACE_PIXELS = 4
_POINT_REACH_PIXELS = 16


@dataclass(frozen=True)
class Lookup:
    """`error` is why the model could not be asked: the region was not found."""

    frame: Frame
    answer: LocateAnswer
    seconds: float = 0.0
    error: StepFailed | None = None

    @property
    def is_unique(self) -> bool:
        return bool(self.answer) and not self.answer.ambiguous

    @property
    def match(self) -> Match:
        return self.answer.matches[0]

    @property
    def box(self) -> Box:
        point = self.match.point
        return self.match.box or Box(*point, *point).grown(_POINT_REACH_PIXELS)

    def agrees_with(self, other: Lookup) -> bool:
        return other.is_unique and math.dist(self.match.point, other.match.point) <= _SAME_PLACE_PIXELS


@dataclass(frozen=True)
class Locator:
    """How to find a target in any frame. With an `example`, `query` only names that crop.

    A match inside `avoid` loses a tie, since a closed list may also show the wanted option. `hovered` are
    icons whose tooltips have just been read. Unless it `waits`, a target that a still screen lacks is absent.
    `where` tells a crop from others like it.
    """

    query: str
    region: Region
    wants_field: bool = False
    scroll: bool = True
    avoid: Box | None = None
    example: Picture | None = None
    hovered: Icons = ()
    where: str = ""
    waits: bool = True

    def __str__(self) -> str:
        words = self.query if self.query.startswith('"') and self.query.endswith('"') else f'"{self.query}"'
        return f"{'the field ' if self.wants_field else ''}{words}{f' {self.where}'.rstrip()}{self.region}"

    def resolve(self, context: Context, frame: Frame, *, exact: bool = True) -> Lookup:
        began = time.monotonic()
        try:
            region = self.region.on(frame)
        except StepFailed as error:
            return Lookup(frame, LocateAnswer(), error=error)
        if self.example:
            with context.evidence.timing("looking"):
                answer = find_like(frame.picture.crop(region) if region else frame.picture, self.example)
            answer = answer.shifted(region.x1, region.y1) if region else answer
            answer = narrowed(answer, self.where, context.observer.scene(frame)) if self.where else answer
        else:
            request = Locate(frame.picture, self.query, self.wants_field, exact=exact, icons=self.hovered)
            answer = context.observer.locate(request, region)
        if answer.ambiguous and self.avoid:
            others = tuple(match for match in answer.matches if not self.avoid.contains(match.point))
            answer = replace(answer, matches=others, ambiguous=len(others) > 1) if others else answer
        lookup = Lookup(frame, answer, time.monotonic() - began)
        context.evidence.show(
            frame, region, answer.matches[:LISTED] or answer.nearest, is_hit=lookup.is_unique
        )
        return lookup
