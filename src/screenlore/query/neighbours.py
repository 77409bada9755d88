"""Guesses at a thing that is described only by what it stands next to."""

from __future__ import annotations

import re
from typing import NamedTuple

from screenlore.core.geometry import Box
from screenlore.core.layout import shared_height, shared_width
from screenlore.core.roles import Kind
from screenlore.query.elements import CONTAINERS, Element, Scene
from screenlore.query.engine import Search
from screenlore.query.guessing import guesses
from screenlore.query.parse import QUOTED, readings
from screenlore.query.vocabulary import KINDS, RELATIONS, Relation

# The axis along which each leads, and which way.
_DIRECTIONS: dict[Relation, tuple[int, int]] = {
    "left": (0, -1),
    "right": (0, 1),
    "above": (1, -1),
    "below": (1, 1),
}
_MOST_ANCHORS = 3


class Placement(NamedTuple):
    kind: Kind | None
    direction: Relation
    anchor: str


def placement_in(query: str) -> Placement | None:
    """What "the icon right of print directly" asks for. With the anchor in quotes, the wording is free."""
    if len(quotes := list(QUOTED.finditer(query))) == 1:
        words = re.findall(r"\w+", query.replace(quotes[0][0], " ").lower())
        directions = {RELATIONS.get(word) or RELATIONS.get(f"{word} of") for word in words} & {*_DIRECTIONS}
        kinds = [KINDS[word] for word in words if word in KINDS]
        if len(directions) == 1 and kinds and (direction := directions.pop()):
            return Placement(kinds[0], direction, quotes[0][1] or quotes[0][2])
    for target in readings(query):
        if not target.label and len(target.relations) == 1 and target.relations[0][0] in _DIRECTIONS:
            return Placement(target.kind, *target.relations[0])
    return None


def neighbours(placement: Placement, scene: Scene) -> list[Element]:
    """The next thing along from each of the likeliest anchors."""
    anchors = [hit.element for hit in Search(scene).run(placement.anchor).hits]
    anchors = anchors or [guess.element for guess in guesses(placement.anchor, scene)]
    icons = scene.icons() if scene.icons else ()
    others = (each for each in scene.elements if each.kind not in CONTAINERS and not each.is_speck)
    things = [each for each in (*icons, *others) if placement.kind in (None, each.kind)]
    found = (_next_along(anchor.box, placement.direction, things) for anchor in anchors[:_MOST_ANCHORS])
    return [each for each in found if each]


def _next_along(anchor: Box, direction: Relation, things: list[Element]) -> Element | None:
    axis, sign = _DIRECTIONS[direction]
    shared = shared_width if axis else shared_height
    edge = anchor[axis + 1 + sign]
    ahead = (
        each for each in things if sign * (each.box.center[axis] - edge) > 0 and shared(each.box, anchor) > 0
    )
    return min(ahead, key=lambda each: sign * each.box[axis + 1 - sign], default=None)
