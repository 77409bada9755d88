"""The ways in which models write a position, and a list of things with positions."""

from __future__ import annotations

import re
from typing import Any

from screenlore.core.answers import Match
from screenlore.models.dialects.grid import Grid, is_refusal
from screenlore.models.dialects.literals import Malformed, parse_value
from screenlore.models.dialects.markup import answer_body

_BOX_MARKERS = re.compile(r"<\|box_(?:start|end)\|>|</?(?:point|bbox)>")
_SEPARATORS = re.compile(r"[\s,()\[\]]++")
_DECIMAL = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]++)?")
_BRACKETED = re.compile(r"[\[(].*[\])]", re.DOTALL)
_POSITION_KEYS = ("bbox_2d", "box_2d", "bbox", "box", "point_2d", "point", "coordinate", "coordinates")
_LABEL_KEYS = ("text_content", "text", "label")


def numbers_of(position: Any) -> list[float]:
    """The numbers of `[1, 2]`, `[[1, 2], [3, 4]]`, `"(1,2)"` or `"<point>1 2</point>"`."""
    if isinstance(position, float):
        return [position]
    if isinstance(position, list):
        return [number for item in position for number in numbers_of(item)]
    if isinstance(position, str):
        words = [word for word in _SEPARATORS.split(_BOX_MARKERS.sub(" ", position)) if word]
        if all(map(_DECIMAL.fullmatch, words)):
            return list(map(float, words))
    raise Malformed("a position is not made of numbers")


def bare_position(text: str, grid: Grid) -> list[Match]:
    """A reply that is one position and nothing else. Numbers amid prose may mean anything."""
    body = answer_body(text).removesuffix(".")
    if not _BRACKETED.fullmatch(body):
        raise Malformed("it is not a position such as [x,y]")
    numbers = numbers_of(parse_value(f"[{body}]"))
    return [] if is_refusal(numbers) else [grid.match(numbers)]


def listed_positions(text: str, grid: Grid) -> list[Match]:
    """A JSON list of objects, each with a position and perhaps a label. An empty list is a refusal."""
    body = answer_body(text)
    if re.fullmatch(r"\[\s*+\]\.?", body):
        return []
    if "{" not in body:
        return bare_position(body, grid)
    # Objects with these keys cannot be mistaken for prose, so prose may surround them.
    start, end = body.index("{"), body.rfind("}") + 1
    if body[:start].rstrip().endswith("[") and not body[end:].lstrip(", \t\r\n").startswith("]"):
        raise Malformed("its list never ends")
    items = parse_value(f"[{body[start:end]}]")
    return [match for item in items if (match := _listed(item, grid))]


def _listed(item: Any, grid: Grid) -> Match | None:
    key = next((key for key in _POSITION_KEYS if key in item), None) if isinstance(item, dict) else None
    if key is None:
        raise Malformed("an entry has no position")
    numbers = numbers_of(item[key])
    label = next((item[key] for key in _LABEL_KEYS if isinstance(item.get(key), str)), "")
    return None if is_refusal(numbers) else grid.match(numbers, label)
