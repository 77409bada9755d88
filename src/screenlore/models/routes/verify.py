"""`verify`: checking each match on a crop, which turns a wrong guess into absent."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from PIL import ImageDraw

from screenlore.core.answers import Answer, Match
from screenlore.core.errors import Unsupported
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.requests import Ask, Locate, Request
from screenlore.models.base import Model
from screenlore.models.prompts import Prompts
from screenlore.models.routes.base import CallLog, Route, cropped_request, region_around
from screenlore.models.yes_no import yes_or_no

_DEFAULT_CROP = 0.4
_REACH = 24  # pixels: the radius of the ring round a bare point, and how far a second point may fall from it
_WORDING = {
    "verify": "This is part of a screen, with one spot marked in red. Is the marked thing this: {query}? "
    "Begin your answer with yes or no.",
}


class Verify(Route):
    def __init__(
        self,
        name: str,
        finder: Model,
        checker: Model,
        crop: float | None = None,
        prompts: Mapping[str, Path] | None = None,
    ) -> None:
        super().__init__(name, [finder] if checker is finder else [finder, checker])
        self.prompts = Prompts(_WORDING, prompts or {})
        self._finder = finder
        self._checker = checker
        self._crop = crop or _DEFAULT_CROP

    def resolve(self, request: Request[Any], calls: CallLog) -> Answer:
        if not isinstance(request, Locate):
            return cast(Answer, calls.ask(self._finder, request))
        answer = calls.ask(self._finder, request)
        rejected = tuple(match for match in answer.matches if not self._holds(match, request, calls))
        kept = tuple(match for match in answer.matches if match not in rejected)
        # The finder singled out only its best match. If that is rejected, the rest are tied.
        ambiguous = len(kept) > 1 and (answer.ambiguous or answer.matches[0] in rejected)
        return replace(answer, matches=kept, ambiguous=ambiguous, nearest=rejected + answer.nearest)

    def _holds(self, match: Match, request: Locate, calls: CallLog) -> bool:
        region = region_around(match, request.image.size, self._crop)
        close, claim = cast(Locate, cropped_request(region, request)), match.shifted(-region.x1, -region.y1)
        target = f"the input for {request.query}" if request.wants_field else request.query
        question = Ask(_marked(close.image, claim), self.prompts.fill("verify", query=target))
        try:
            verdict = yes_or_no(calls.ask(self._checker, question, f"check of {match}").text)
        except Unsupported:
            verdict = None
        if verdict is not None:
            return verdict
        # A model that can only point confirms by pointing at the same place.
        second = calls.ask(self._checker, close, f"second look at {match}")
        return any(_agree(claim, other) for other in second.matches)


def _marked(picture: Picture, match: Match) -> Picture:
    image = picture.to_pil()
    pen = ImageDraw.Draw(image)
    # A white edge keeps the mark visible on red.
    for colour, edge in (("white", 2), ("red", 0)):
        if match.box:
            pen.rectangle(match.box.grown(7 + edge), outline=colour, width=3 + 2 * edge)
            continue
        # Arcs above and below, since a whole ring would strike through the label.
        ring = Box(*match.point, *match.point).grown(_REACH + edge)
        for start in (40, 220):
            pen.arc(ring, start, start + 100, colour, 3 + 2 * edge)
    return Picture(np.asarray(image))


def _agree(one: Match, other: Match) -> bool:
    inside = (one.box and one.box.contains(other.point)) or (other.box and other.box.contains(one.point))
    return bool(inside) or math.dist(one.point, other.point) <= _REACH
