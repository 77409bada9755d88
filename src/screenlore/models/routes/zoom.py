"""`zoom`: asking about the whole screen and then a crop, or about tiles if the screen is too large."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, cast

from screenlore.core.answers import Answer, CountAnswer, LocateAnswer, Match, ReadAnswer
from screenlore.core.errors import UnreadableReply
from screenlore.core.geometry import Box, Point, Size
from screenlore.core.layout import in_reading_order
from screenlore.core.requests import AnswerT, Count, Locate, Read, Request
from screenlore.models.base import Model
from screenlore.models.routes.base import CallLog, Route, cropped_request, region_around

_DEFAULT_CROP = 0.5
_SLIGHT_SHRINK = 1.05  # of the area: not worth a tile's extra calls
_SAME_PLACE = 24  # pixels between two tiles' points for one thing
_OVERLAP = 160  # anything up to this size is whole in the tile that owns its centre
_THINNEST_BAND = 3 * _OVERLAP


class Zoom(Route):
    def __init__(
        self, name: str, model: Model, crop: float | None = None, max_pixels: int | None = None
    ) -> None:
        super().__init__(name, [model])
        self._model = model
        self._crop = crop or _DEFAULT_CROP
        self._limit = max_pixels or self.max_pixels
        self.max_pixels = None  # an outer route need not tile for this one

    def resolve(self, request: Request[Any], calls: CallLog) -> Answer:
        area = request.image.size.box.area
        limit = self._limit if self._limit and area > self._limit * _SLIGHT_SHRINK else None
        if isinstance(request, Locate):
            return self._locate(request, calls, limit)
        if limit and isinstance(request, Read):
            return self._read(request, calls, limit)
        if limit and isinstance(request, Count):
            return self._count(request, calls, limit)
        return cast(Answer, calls.ask(self._model, request))

    def _locate(self, request: Locate, calls: CallLog, limit: int | None) -> LocateAnswer:
        size = request.image.size
        coarse = calls.ask(self._model, request, "whole screen")
        if coarse.ambiguous:
            return coarse
        if coarse:
            share = min(self._crop, math.sqrt(limit / size.box.area)) if limit else self._crop
            region = region_around(coarse.matches[0], size, share)
            if region == size.box:
                return coarse
            try:
                close = calls.ask(self._model, cropped_request(region, request), _named("crop", region))
            except UnreadableReply:
                return coarse
            whole = [match for match in close.shifted(*region[:2]).matches if not _cut(match, region, size)]
            if whole:
                # The crop may have lost the context that told look-alikes apart, so follow the first answer.
                best = min(whole, key=lambda match: math.dist(match.point, coarse.matches[0].point))
                return replace(close, matches=(best,), ambiguous=False, nearest=())
        # A crop can lose what the query refers to, so its "absent" counts only if the screen was shrunk.
        return self._search(request, calls, limit) if limit else coarse

    def _search(self, request: Locate, calls: CallLog, limit: int) -> LocateAnswer:
        answers = self._on_tiles(request, calls, tiles(request.image.size, limit))
        found = [
            (not tile.owns(match.point), match)
            for tile, answer in answers
            for match in answer.shifted(tile.region.x1, tile.region.y1).matches
        ]
        matches: list[Match] = []
        for _, match in sorted(found, key=lambda each: (each[0], -(each[1].score or 0))):
            if not any(_same(match, other) for other in matches):
                matches.append(match)
        source = next((answer for _, answer in answers if answer), answers[-1][1])
        return replace(source, matches=tuple(matches), ambiguous=len(matches) > 1, nearest=())

    def _read(self, request: Read, calls: CallLog, limit: int) -> ReadAnswer:
        answers = self._on_tiles(request, calls, tiles(request.image.size, limit, whole_lines=True))
        placed = [(tile, span.shifted(*tile.region[:2])) for tile, answer in answers for span in answer.spans]
        spans = [span for tile, span in placed if tile.owns(span.box.center)]
        return replace(answers[-1][1], spans=tuple(in_reading_order(spans, lambda span: span.box)), raw=None)

    def _count(self, request: Count, calls: CallLog, limit: int) -> CountAnswer:
        answers = self._on_tiles(request, calls, tiles(request.image.size, limit))
        if any(answer.count != len(answer.matches) for _, answer in answers):
            # Bare totals cannot be added up: what lies in an overlap would count twice.
            return calls.ask(self._model, request, "whole screen")
        placed = [
            (tile, match.shifted(*tile.region[:2])) for tile, answer in answers for match in answer.matches
        ]
        matches = tuple(match for tile, match in placed if tile.owns(match.point))
        return replace(answers[-1][1], count=len(matches), matches=matches, raw=None)

    def _on_tiles(
        self, request: Request[AnswerT], calls: CallLog, parts: list[Tile]
    ) -> list[tuple[Tile, AnswerT]]:
        return [
            (tile, calls.ask(self._model, cropped_request(tile.region, request), _named("tile", tile.region)))
            for tile in parts
        ]


def _named(what: str, region: Box) -> str:
    return f"{what} {','.join(f'{edge:g}' for edge in region)}"


def _cut(match: Match, region: Box, size: Size) -> bool:
    """Whether the match's box is cut off by the crop's edge, which would shift its centre."""
    edges = zip(match.box or (), region, size.box, strict=False)
    return any(abs(own - crop) < 1 and crop != screen for own, crop, screen in edges)


def _same(one: Match, other: Match) -> bool:
    if one.box and other.box:
        return one.box.overlaps(other.box)
    return math.dist(one.point, other.point) <= _SAME_PLACE


@dataclass(frozen=True)
class Tile:
    """The `core`s of all tiles cover the screen with no overlap."""

    region: Box
    core: Box

    def owns(self, point: Point) -> bool:
        return self.core.x1 <= point.x < self.core.x2 and self.core.y1 <= point.y < self.core.y2


def tiles(size: Size, max_pixels: int, *, whole_lines: bool = False) -> list[Tile]:
    """With `whole_lines`, bands of the full width where they fit, so that no line of text is cut in two."""
    side = math.isqrt(max_pixels)
    if size.width <= side or (whole_lines and size.width * _THINNEST_BAND <= max_pixels):
        widest = size.width
    else:
        widest = max_pixels // min(size.height, side)
    columns = _spans(size.width, widest)
    rows = _spans(size.height, max_pixels // max(end - start for start, end, _, _ in columns))
    return [
        Tile(Box(x1, y1, x2, y2), Box(left, top, right, bottom))
        for y1, y2, top, bottom in rows
        for x1, x2, left, right in columns
    ]


def _spans(side: int, longest: int) -> list[tuple[int, int, float, float]]:
    """The fewest equal spans that cover `side`: each one's start and end, and those of its core."""
    overlap = min(_OVERLAP, longest // 3)
    count = 1 if side <= longest else math.ceil((side - overlap) / (longest - overlap))
    length = math.ceil((side + (count - 1) * overlap) / count)
    starts = [round(place * (side - length) / max(count - 1, 1)) for place in range(count)]
    borders = [0, *((start + length + following) / 2 for start, following in pairwise(starts)), side + 1]
    return [(start, start + length, *core) for start, core in zip(starts, pairwise(borders), strict=True)]
