"""What every dialect does. A family's file states its prompts and scale, and reads its replies."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, cast

from screenlore.core.answers import Answer, CountAnswer, LocateAnswer, Match, ReadAnswer, Span, TextAnswer
from screenlore.core.errors import UnreadableReply
from screenlore.core.geometry import Size
from screenlore.core.layout import in_reading_order
from screenlore.core.limits import MAX_REPLY_CHARS
from screenlore.core.requests import AnswerT, Ask, Count, Describe, Locate, Patch, Read, Request
from screenlore.models.dialects.context import stacked, tree_as_text
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Malformed
from screenlore.models.dialects.markup import split_reasoning
from screenlore.models.dialects.sizing import Sizing
from screenlore.models.messages import Chat, Message, system, user
from screenlore.models.prompts import Prompts, VendorPrompts

Scale = float | Literal["pixels"]

_NAMES_A_FIELD = re.compile(r"\b(?:field|input|text ?box|search (?:box|bar)|drop-?down)\b", re.IGNORECASE)
_MAX_PATCHES = 16
_EXCERPT_CHARS = 80


@dataclass(frozen=True)
class Options:
    """The user's changes to a dialect. None keeps what the family has."""

    prompts: Mapping[str, Path] = field(default_factory=dict)
    vendor: VendorPrompts | None = None
    min_pixels: int | None = None
    max_pixels: int | None = None
    scale: Scale | None = None
    y_first: bool = False
    show_tree: bool = True


class Dialect:
    """Pure: a request becomes messages, and a reply becomes an answer. Provisional."""

    name: ClassVar[str]
    # Matched against a model's id, in lower case and with hyphens for underscores and spaces.
    id_pattern: ClassVar[str]
    kinds: ClassVar[tuple[str, ...]] = ("ask", "describe")
    # A number is the coordinate of the far edges; "pixels" are those of the image as it was sent.
    default_scale: ClassVar[Scale] = 1000
    default_sizing: ClassVar[Sizing]
    max_tokens: ClassVar[Mapping[str, int]] = {"locate": 1024, "ask": 1024, "describe": 1024}
    special_tokens: ClassVar[bool] = False
    wording: ClassVar[Mapping[str, str]] = {
        "system": "",
        "ask": "{question}",
        "field": "input field for {query}",
        "tree": "The accessibility tree lists these elements (role, name, state, box):\n{tree}",
        "changes": "Picture 1 is a screen. Each later one is a part of it that then changed:\n{changes}",
        "describe": "Say in one or two sentences what happened on the screen, quoting any new text.",
    }

    def __init__(self, options: Options | None = None) -> None:
        self.options = options = options or Options()
        self.prompts = Prompts(self.wording, options.prompts, options.vendor)
        self.scale = options.scale or self.default_scale
        floor = options.min_pixels or self.default_sizing.min_pixels
        ceiling = options.max_pixels or max(self.default_sizing.max_pixels, floor)
        self.sizing = replace(self.default_sizing, min_pixels=min(floor, ceiling), max_pixels=ceiling)

    def render(self, request: Request[Any], max_images: int | None = None) -> Chat:
        if isinstance(request, Describe):
            return self.render_changes(request, max_images)
        text = self.with_tree(request, self.instruction(request, request.kind))
        if isinstance(request, Ask) and request.text_only:
            return self.chat(request, user(text))
        return self.chat(request, user(self.sizing.resized(request.image), text))

    def parse(self, request: Request[AnswerT], reply: str, speaker: str = "the model") -> AnswerT:
        """Of the request's image, only the size is used."""
        try:
            if len(reply) > MAX_REPLY_CHARS:
                raise Malformed(f"it is over {MAX_REPLY_CHARS:,} characters long")
            reasoning, text = split_reasoning(reply)
            if not text:
                raise Malformed("it is empty")
            return cast(AnswerT, replace(self.answer(request, text, reasoning), raw=reply))
        except Malformed as fault:
            excerpt = reply if len(reply) <= _EXCERPT_CHARS else "..." + reply[-_EXCERPT_CHARS:]
            raise UnreadableReply(
                f"The reply of {speaker}, {excerpt!r}, cannot be read as {self.name}: {fault}.\n"
                "Run screenlore doctor --model with this model to check its dialect and scale.",
                reply,
            ) from None

    def answer(self, request: Request[Any], text: str, reasoning: str) -> Answer:
        """Read a reply that is not empty and has had its reasoning taken off. Raises Malformed."""
        if isinstance(request, Ask | Describe):
            return TextAnswer(text)
        grid = self.grid(request.image.size)
        if isinstance(request, Read):
            spans = _spans(self.matches(text, grid))
            return ReadAnswer(tuple(in_reading_order(spans, lambda span: span.box)))
        assert isinstance(request, Locate | Count)
        matches = _distinct(self.matches(text, grid), request.query)
        if isinstance(request, Count):
            return CountAnswer(len(matches), matches)
        return LocateAnswer(matches, ambiguous=len(matches) > 1)

    def matches(self, text: str, grid: Grid) -> list[Match]:
        """What a reply points at. An empty list must mean that the model said "not there"."""
        raise Malformed("this dialect has no way to give a position")

    def grid(self, size: Size) -> Grid:
        right, bottom = self.sizing.size_for(size) if self.scale == "pixels" else (self.scale, self.scale)
        return Grid(size, right, bottom, self.options.y_first)

    def grid_slots(self, grid: Grid) -> dict[str, str]:
        """Slots that any prompt with coordinates in it may use."""
        point, box = ("y, x", "y1, x1, y2, x2") if grid.y_first else ("x, y", "x1, y1, x2, y2")
        return {"width": f"{grid.right:g}", "height": f"{grid.bottom:g}", "point": point, "box": box}

    def chat(self, request: Request[Any], *messages: Message) -> Chat:
        if messages[0].role != "system" and (opening := self.prompts.fill("system")):
            messages = (system(opening), *messages)
        return Chat(messages, self.max_tokens.get(request.kind, 4096), special_tokens=self.special_tokens)

    def with_tree(self, request: Request[Any], text: str) -> str:
        if request.tree is None or not self.options.show_tree:
            return text
        listing = tree_as_text(request.tree, self.grid(request.image.size))
        return f"{self.prompts.fill('tree', tree=listing)}\n\n{text}".strip() if listing else text

    def render_changes(self, request: Describe, max_images: int | None) -> Chat:
        patches = evenly(request.patches, _MAX_PATCHES)
        pictures = [request.image, *(patch.image for patch in patches)]
        if max_images is not None and len(pictures) > max_images:
            pictures[max_images - 1 :] = [stacked(pictures[max_images - 1 :])]
        text = self.question(request)
        if patches:
            changes = "\n".join(_caption(number, patch) for number, patch in enumerate(patches, 2))
            text = f"{self.prompts.fill('changes', changes=changes)}\n\n{text}"
        return self.chat(request, user(*map(self.sizing.resized, pictures), self.with_tree(request, text)))

    def question(self, request: Describe) -> str:
        if request.question:
            return self.prompts.fill("ask", question=request.question)
        return self.prompts.fill("describe")

    def instruction(self, request: Request[Any], prompt: str) -> str:
        slots = self.grid_slots(self.grid(request.image.size))
        if isinstance(request, Ask):
            slots["question"] = request.question
        elif isinstance(request, Locate | Count):
            # Prompts put their own full stop after the query.
            slots["query"] = query = request.query.strip().removesuffix(".") or "."
            if isinstance(request, Locate) and request.wants_field and not _NAMES_A_FIELD.search(query):
                slots["query"] = self.prompts.fill("field", query=query)
        return self.prompts.fill(prompt, **slots)


def evenly(items: Sequence[Any], most: int) -> list[Any]:
    """At most `most` evenly spaced `items`, including the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(step * (len(items) - 1) / (most - 1))] for step in range(most)]


def _caption(number: int, patch: Patch) -> str:
    x1, y1, x2, y2 = map(round, patch.box)
    return f"Picture {number}: at {patch.time:.2f} s, pixels ({x1}, {y1}) to ({x2}, {y2})."


def _distinct(matches: list[Match], query: str) -> tuple[Match, ...]:
    """Small models repeat themselves; a thing listed twice is still one thing."""
    by_place: dict[object, Match] = {}
    for match in matches:
        by_place.setdefault((match.point, match.box), replace(match, label=match.label or query))
    return tuple(by_place.values())


def _spans(matches: list[Match]) -> list[Span]:
    spans = [Span(match.label.strip(), match.box) for match in matches if match.box and match.label.strip()]
    if matches and not spans:
        raise Malformed("no entry has both a text and a box")
    return list(dict.fromkeys(spans))
