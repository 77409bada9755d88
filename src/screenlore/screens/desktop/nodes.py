"""The rules for nodes that hold on every desktop, whichever accessibility API they come from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from screenlore.core.geometry import Box
from screenlore.core.tree import Node
from screenlore.screens.desktop.layout import uncovered

MAX_DEPTH = 200  # toolkits nest many boxes for each node that we keep
MAX_TEXT_CHARS = 20_000  # an editor's value is its whole file

_NEEDS_A_NAME = frozenset({"document", "group", "img", "separator", "text"})
_SLIVER = 8  # a thinner visible strip of an element is too little to recognise it by
_MASKS = "•●∙*"


def without_structure(node: Node) -> tuple[Node, ...]:
    """The node, or its children if it only lays them out."""
    if node.role in _NEEDS_A_NAME and not node.name and "scrollable" not in node.states:
        return node.children
    # A control's label only repeats its name, but a group's is the title that shows.
    if node.role != "group" and all((each.role, each.name) == ("text", node.name) for each in node.children):
        return (replace(node, children=()),)
    return (node,)


def visible_parts(nodes: Iterable[Node], area: Box, covers: Sequence[Box] = ()) -> Iterator[Node]:
    """The nodes, cut down to what lies in `area` and under none of `covers`."""
    for node in nodes:
        children = tuple(visible_parts(node.children, area, covers))
        parts = uncovered(filter(None, [node.box.intersection(area)]), covers)
        parts = [part for part in parts if not is_sliver(part, node.box)]
        if parts:
            box = Box.around(parts) if children else max(parts, key=lambda part: part.area)
            yield replace(node, box=box, children=children)
        else:
            yield from children


def is_sliver(part: Box, whole: Box) -> bool:
    return part.width < min(_SLIVER, whole.width / 2) or part.height < min(_SLIVER, whole.height / 2)


def is_masked(text: str) -> bool:
    return bool(text) and not text.strip(_MASKS)


def tidy(text: str | None) -> str:
    # U+FFFC stands in for each child that is embedded in a text.
    return " ".join((text or "")[:MAX_TEXT_CHARS].replace("\ufffc", " ").split())


def number_text(number: float | None) -> str:
    return "" if number is None else f"{number:.12g}"
