"""What a box can snap to, so that most boxes take two keys or one click."""

from __future__ import annotations

from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.core.tree import Node
from screenlore.evals.suites import Shot
from screenlore.perceive.verbs import read

_FEWEST_USABLE = 4  # a canvas app's tree holds little but the canvas and the window's title
_LARGEST_SHARE = 0.2
_MOST = 26 * 26  # each gets two letters


def elements_of(shot: Shot) -> list[Record]:
    """The tree's elements, or where it has next to none, the text that OCR finds."""
    picture, tree = shot.load_image(), shot.load_tree()
    largest = _LARGEST_SHARE * picture.size.box.area
    found = [
        _element(node.box, node.name, from_tree=True)
        for node in _controls(tree.roots if tree else ())
        if 0 < node.box.area < largest
    ]
    if len(found) < _FEWEST_USABLE:
        found += [
            _element(span.box, span.text, from_tree=False) for span in read(picture, model="builtin").spans
        ]
    return found[:_MOST]


def _controls(roots: tuple[Node, ...]) -> list[Node]:
    """Leaves, and in place of a mere caption, the control that it names."""
    controls, waiting = [], list(reversed(roots))
    while waiting:
        node = waiting.pop()
        if all(child.role == "text" and child.name == node.name for child in node.children):
            controls.append(node)
        else:
            waiting += reversed(node.children)
    return controls


def _element(box: Box, name: str, *, from_tree: bool) -> Record:
    return {"box": [round(edge) for edge in box], "name": name, "from_tree": from_tree}
