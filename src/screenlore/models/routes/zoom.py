"""`zoom`: a look at the whole screen, then a closer one; and tiles for a screen too large to see at once."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, cast

from screenlore.core.answers import Answer, CountAnswer, LocateAnswer, Match, ReadAnswer
from screenlore.core.errors import UnreadableReply
from screenlore.core.geometry import Box, Size
from screenlore.core.layout import in_reading_order
from screenlore.core.requests import AnswerT, Count, Locate, Read, Request
from screenlore.models.base import Model
from screenlore.models.routes.base import Route, Trail, about, region_around
from screenlore.models.routes.tiles import Tile, tiles

_DEFAULT_CROP = 0.5
_SLIGHT_SHRINK = 1.05  # of the area: not worth a tile's extra calls
_SAME_PLACE = 24  # pixels between two tiles' points for one thing


class Zoom(Route):
    def __init__(
        self, name: str, model: Model, crop: float | None = None, max_pixels: int | None = None
    ) -> None:
        super().__init__(name, [model])
        self._model = model
        self._crop = crop or _DEFAULT_CROP
        self._limit = max_pixels or self.max_pixels
        self.max_pixels = None  # whatever holds this route need not tile for it

    def resolve(self, request: Request[Any], trail: Trail) -> Answer:
        area = request.image.size.box.area
        limit = self._limit if self._limit and area > self._limit * _SLIGHT_SHRINK else None
        if isinstance(request, Locate):
            return self._locate(request, trail, limit)
        if limit and isinstance(request, Read):
            return self._read(request, trail, limit)
        if limit and isinstance(request, Count):
            return self._count(request, trail, limit)
        return cast(Answer, trail.ask(self._model, request))

    def _locate(self, request: Locate, trail: Trail, limit: int | None) -> LocateAnswer:
        size = request.image.size
        coarse = trail.ask(self._model, request, "whole screen")
        if coarse.ambiguous:
            return coarse
        if coarse:
            share = min(self._crop, math.sqrt(limit / size.box.area)) if limit else self._crop
            region = region_around(coarse.matches[0], size, share)
            if region == size.box:
                return coarse
            try:
                close = trail.ask(self._model, about(region, request), _named("crop", region))
            except UnreadableReply:
                return coarse
            whole = [match for match in close.shifted(*region[:2]).matches if not _cut(match, region, size)]
            if whole:
                # The crop may have lost what told look-alikes apart; the first look had it.
                best = min(whole, key=lambda match: math.dist(match.point, coarse.matches[0].point))
                return replace(close, matches=(best,), ambiguous=False, nearest=())
        # A crop can lose what the query refers to, so its "absent" counts only against a shrunken first look.
        return self._search(request, trail, limit) if limit else coarse

    def _search(self, request: Locate, trail: Trail, limit: int) -> LocateAnswer:
        answers = self._on_tiles(request, trail, tiles(request.image.size, limit))
        sightings = [
            (not tile.owns(match.point), match)
            for tile, answer in answers
            for match in answer.shifted(tile.region.x1, tile.region.y1).matches
        ]
        matches: list[Match] = []
        for _, match in sorted(sightings, key=lambda sighting: (sighting[0], -(sighting[1].score or 0))):
            if not any(_same(match, other) for other in matches):
                matches.append(match)
        speaker = next((answer for _, answer in answers if answer), answers[-1][1])
        return replace(speaker, matches=tuple(matches), ambiguous=len(matches) > 1, nearest=())

    def _read(self, request: Read, trail: Trail, limit: int) -> ReadAnswer:
        answers = self._on_tiles(request, trail, tiles(request.image.size, limit, whole_lines=True))
        placed = [(tile, span.shifted(*tile.region[:2])) for tile, answer in answers for span in answer.spans]
        spans = [span for tile, span in placed if tile.owns(span.box.center)]
        return replace(answers[-1][1], spans=tuple(in_reading_order(spans, lambda span: span.box)), raw=None)

    def _count(self, request: Count, trail: Trail, limit: int) -> CountAnswer:
        answers = self._on_tiles(request, trail, tiles(request.image.size, limit))
        if any(answer.count != len(answer.matches) for _, answer in answers):
            # Bare totals cannot be added up: what lies in an overlap would count twice.
            return trail.ask(self._model, request, "whole screen")
        placed = [
            (tile, match.shifted(*tile.region[:2])) for tile, answer in answers for match in answer.matches
        ]
        matches = tuple(match for tile, match in placed if tile.owns(match.point))
        return replace(answers[-1][1], count=len(matches), matches=matches, raw=None)

    def _on_tiles(
        self, request: Request[AnswerT], trail: Trail, parts: list[Tile]
    ) -> list[tuple[Tile, AnswerT]]:
        return [
            (tile, trail.ask(self._model, about(tile.region, request), _named("tile", tile.region)))
            for tile in parts
        ]


def _named(what: str, region: Box) -> str:
    return f"{what} {','.join(f'{edge:g}' for edge in region)}"


def _cut(match: Match, region: Box, size: Size) -> bool:
    """Whether its box runs into an edge that the crop made, so that its centre is not the thing's."""
    edges = zip(match.box or (), region, size.box, strict=False)
    return any(abs(own - crop) < 1 and crop != screen for own, crop, screen in edges)


def _same(one: Match, other: Match) -> bool:
    if one.box and other.box:
        return one.box.overlaps(other.box)
    return math.dist(one.point, other.point) <= _SAME_PLACE
