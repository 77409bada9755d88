"""WeVisOne-VL: boxes, points, counts and OCR, with each coordinate a token of its own.

answer = block (", " block)* ["Total number: " N "."]
block  = "<ref>" label "</ref>" ("<box>" (boxes | "none") "</box>" | "<point>" points "</point>")
box    = <x1><y1><x2><y2> ["<OBJ>"]
point  = <x><y>
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from screenlore.core.answers import Answer, CountAnswer, Match
from screenlore.core.requests import Count, Request
from screenlore.models.dialects.base import Dialect
from screenlore.models.dialects.grid import Grid
from screenlore.models.dialects.literals import Malformed
from screenlore.models.dialects.sizing import Sizing

_TOTAL = re.compile(r"Total number: *+([0-9]{1,9})\.?\Z")
# The closing tag may be missing, or belong to the other kind.
_GEOMETRY = re.compile(r"<(box|point)>(.*?)(?:</(?:box|point)>)?[,.]?", re.DOTALL)
_SHAPE = re.compile(r"((?:<[0-9]{1,9}>)++)(?:<OBJ>)?")


class WeVisOne(Dialect):
    name = "wevisone"
    id_pattern = r"we-?vis-?one"
    kinds = ("locate", "read", "count", *Dialect.kinds)
    default_sizing = Sizing(32, 16_384, 2_073_600)
    special_tokens = True
    wording: ClassVar[Mapping[str, str]] = {
        **Dialect.wording,
        "system": "You are a helpful assistant.",
        "locate": "Locate the instances that fit this description: {query}.",
        "count": "How many {query} does the image show? Count them with boxes.",
        "read": "detect each word in the image, in box format.",
    }

    def answer(self, request: Request[Any], text: str, reasoning: str) -> Answer:
        if not isinstance(request, Count) or not (total := _TOTAL.search(text)):
            return super().answer(request, text, reasoning)
        blocks = text[: total.start()].strip()
        matches = self.matches(blocks, self.grid(request.image.size)) if blocks else []
        # The model's points are more reliable than its total, but it may not point at everything it counts.
        distinct = tuple(dict.fromkeys(matches))
        return CountAnswer(max(int(total[1]) - len(matches) + len(distinct), len(distinct)), distinct)

    def matches(self, text: str, grid: Grid) -> list[Match]:
        text = _TOTAL.sub("", text).strip()
        if text.removesuffix(".").lower() == "none":
            return []
        before, *blocks = text.split("<ref>")
        if not blocks:
            raise Malformed(
                'it has no <ref> tags. If the server strips special tokens, set server = "vllm" or "sglang", '
                "or start llama.cpp with --special"
            )
        if before.strip():
            raise Malformed("it has prose before its first <ref>")
        return [match for block in blocks for match in _block(block, grid)]


def _block(block: str, grid: Grid) -> list[Match]:
    label, closed, rest = block.partition("</ref>")
    if not closed or not (geometry := _GEOMETRY.fullmatch("".join(rest.split()))):
        raise Malformed("a <ref> has no <box> or <point> after it")
    kind, shapes = geometry.groups()
    if shapes.lower() == "none":
        return []
    matches = []
    for shape in shapes.split(","):
        tokens = _SHAPE.fullmatch(shape)
        numbers = [float(number) for number in tokens[1][1:-1].split("><")] if tokens else []
        if len(numbers) != (4 if kind == "box" else 2):
            raise Malformed(f"a {kind} has {len(numbers)} coordinates")
        matches.append(grid.match(numbers, label.strip()))
    return matches
