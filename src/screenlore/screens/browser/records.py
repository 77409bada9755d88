"""What our scripts say of a page, in pixels of the frame."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point
from screenlore.core.limits import MAX_NESTING, MAX_TREE_NODES
from screenlore.core.tree import Line, Node
from screenlore.screens.base import Pane
from screenlore.screens.browser.scripts import script

READ_TREE = script("dom", "aria", "covers", "text", "tree")
TREE_LIMITS = {"maxNodes": MAX_TREE_NODES, "maxDepth": MAX_NESTING}
LIST_PANES = script("dom", "panes")
SCROLL_PANE = """([id, left, top]) =>
  window.__screenlorePanes?.[id]?.scrollTo({left, top, behavior: "instant"})"""


class Projection(NamedTuple):
    """How a document maps to the frame: its corner, frame pixels per CSS pixel, and what shows of it."""

    corner: Point
    scale: float
    clip: Box

    def box(self, edges: Iterable[float]) -> Box | None:
        return Box(*edges).scaled(self.scale, self.scale).shifted(*self.corner).intersection(self.clip)

    def inside(self, frame: Record, box: Box) -> Projection:
        """The projection of an iframe's document. `frame` has its content's `corner`, and its `scale`."""
        corner = Point(*frame["corner"]).scaled(self.scale, self.scale).shifted(*self.corner)
        return Projection(corner, self.scale * frame["scale"], box)

    def node(self, record: Record, box: Box, children: tuple[Node, ...]) -> Node:
        placed = ((text, self.box(edges)) for text, edges in record["lines"])
        lines = tuple(Line(text, shown) for text, shown in placed if shown)
        is_struck = record.get("isStruck", False)
        if len(children) == 1 and children[0].role == "text" and children[0].name == record["name"]:
            lines, is_struck, children = (
                children[0].lines,
                children[0].is_struck,
                (),
            )
        return Node(
            "img" if record["role"] == "canvas" else record["role"],
            box,
            record["name"],
            record.get("value", ""),
            frozenset(record["states"]),
            children,
            record.get("placeholder", ""),
            record.get("description", ""),
            lines,
            record.get("passwordLength"),
            is_canvas=record["role"] == "canvas",
            is_struck=is_struck,
            unknown=frozenset(record.get("unknown", ())),
        )

    def panes(self, records: Iterable[Record], document: Hashable) -> list[Pane]:
        """The key of each is its document, its number there, and the scale."""
        return [
            Pane(
                box,
                (document, each["id"], self.scale),
                Point(*each["offset"]).scaled(self.scale, self.scale),
                None if each["needsWheel"] else Box(*each["range"]).scaled(self.scale, self.scale),
                each["hasText"],
            )
            for each in records
            if (box := self.box(each["box"]))
        ]
