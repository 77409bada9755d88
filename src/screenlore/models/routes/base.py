"""What routes share: asking members, and saying afterwards who answered and what was tried."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from screenlore.core.answers import (
    Answer,
    Attempt,
    CountAnswer,
    LocateAnswer,
    Match,
    ReadAnswer,
    SegmentAnswer,
    Usage,
)
from screenlore.core.errors import ScreenloreError, UnreadableReply, Unsupported
from screenlore.core.geometry import Box, Size
from screenlore.core.requests import AnswerT, Request
from screenlore.models.base import Model, wants_tree

_SMALLEST_CROP = 448  # less than this leaves a model too little of the surroundings


def outcome_of(answer: Answer) -> str:
    match answer:
        case (
            LocateAnswer(matches=()) | CountAnswer(count=0) | ReadAnswer(spans=()) | SegmentAnswer(alpha=None)
        ):
            return "absent"
        case LocateAnswer(ambiguous=ambiguous):
            return "ambiguous" if ambiguous else "found"
    return "answered"


def cause_of(error: ScreenloreError) -> str:
    """An error's first line; the second is its remedy."""
    return str(error).partition("\n")[0]


def _outcome_of_error(error: ScreenloreError) -> str:
    if isinstance(error, Unsupported):
        return "unsupported"
    return "unreadable" if isinstance(error, UnreadableReply) else "error"


class CallLog:
    """Calls a route's members, and records the attempts and the usage of one answer."""

    def __init__(self, fetched_tree: bool) -> None:
        self.attempts: list[Attempt] = []
        self._usages: list[Usage] = []
        self._fetched_tree = fetched_tree

    def ask(self, model: Model, request: Request[AnswerT], purpose: str = "") -> AnswerT:
        if self._fetched_tree and request.tree and not wants_tree(model):
            # The tree was fetched for another member, and would change this member's prompt.
            request = replace(request, tree=None)
        started = time.perf_counter()
        try:
            answer = model.answer(request)
        except ScreenloreError as error:
            seconds = round(time.perf_counter() - started, 4)
            self.attempts.append(Attempt(model.name, _outcome_of_error(error), cause_of(error), seconds))
            raise
        own = Attempt(model.name, outcome_of(answer), purpose, round(answer.seconds, 4))
        self.attempts += answer.attempts or [own]
        self._usages += [answer.usage] if answer.usage else []
        return answer

    @property
    def usage(self) -> Usage | None:
        def total(name: str) -> Any:
            figures = [figure for usage in self._usages if (figure := getattr(usage, name)) is not None]
            return sum(figures) if figures else None

        if not self._usages:
            return None
        first_token = self._usages[0].first_token_seconds
        return Usage(total("prompt_tokens"), total("completion_tokens"), first_token, total("cost"))


class Route:
    """An answer's `model` is the member that gave it. Time and tokens are those of all the calls."""

    def __init__(self, name: str, members: Sequence[Model]) -> None:
        self.name = name
        self.members = tuple(members)
        self.uses_tree = any(map(wants_tree, members))
        limits = [limit for member in members if (limit := getattr(member, "max_pixels", None))]
        self.max_pixels: int | None = min(limits, default=None)

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        started, calls = time.perf_counter(), CallLog(self.uses_tree)
        answer = self.resolve(request, calls)
        seconds = time.perf_counter() - started
        return cast(
            AnswerT, replace(answer, seconds=seconds, usage=calls.usage, attempts=tuple(calls.attempts))
        )

    def resolve(self, request: Request[Any], calls: CallLog) -> Answer:
        raise NotImplementedError


def cropped_request(region: Box, request: Request[AnswerT]) -> Request[AnswerT]:
    """The same request about a crop. The case id is dropped, as the image is no longer that case's."""
    x1, y1, x2, y2 = region
    image = request.image.derived(("crop", x1, y1, x2, y2), lambda: request.image.crop(region))
    return replace(request, image=image, tree=request.tree and request.tree.cropped(region), case_id=None)


def region_around(match: Match, size: Size, share: float) -> Box:
    """A crop round the match, as far as the edges allow: `share` of each side, or more to hold it all."""
    box = match.box or Box(*match.point, *match.point)

    def span(centre: float, extent: float, side: int) -> tuple[int, int]:
        length = min(round(max(side * share, extent * 1.25, _SMALLEST_CROP)), side)
        start = min(max(round(centre - length / 2), 0), side - length)
        return start, start + length

    x1, x2 = span(box.center.x, box.width, size.width)
    y1, y2 = span(box.center.y, box.height, size.height)
    return Box(x1, y1, x2, y2)
