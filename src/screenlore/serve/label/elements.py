"""What a box can snap to, so that most boxes take two keys or one click."""

from __future__ import annotations

from collections.abc import Iterator

from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import in_reading_order
from screenlore.core.tree import Node
from screenlore.evals.datasets import Shot
from screenlore.evals.datasets.drafting.click import NOUNS as CONTROL_ROLES
from screenlore.models.builtin.scene import full_scene
from screenlore.query.elements import CONTAINERS
from screenlore.vision.widgets.shapes import shapes_of

_FEWEST_USABLE = 4  # a canvas app's tree holds little but the canvas and the window's title
_LARGEST_SHARE = 0.2
_MOST = 26 * 26  # each gets two letters


def elements_of(shot: Shot) -> list[Record]:
    """The tree's elements and, if the tree has almost none, those that the pixels show."""
    picture, tree = shot.load_image(), shot.load_tree()
    largest = _LARGEST_SHARE * picture.size.box.area
    nodes = [node for node in _targets(tree.roots if tree else ()) if 0 < node.box.area < largest]
    found = [_element(node.box, node.name, from_tree=True) for node in nodes]
    if len(nodes) < _FEWEST_USABLE:
        found += [
            _element(box, name, from_tree=False)
            for box, name in _drawn(picture, largest)
            if box.area < largest and not any(node.box.contains(box.center) for node in nodes)
        ]
    return found[:_MOST]


def _targets(nodes: tuple[Node, ...], in_control: bool = False) -> Iterator[Node]:
    """Controls, and leaves outside them. A click on a glyph or a caption goes to its control."""
    for node in nodes:
        is_captioned = all(child.role == "text" and child.name == node.name for child in node.children)
        is_target = node.role in CONTROL_ROLES or (is_captioned and not in_control)
        if is_target:
            yield node
        yield from _targets(node.children, in_control or is_target)


def _drawn(picture: Picture, largest: float) -> list[tuple[Box, str]]:
    """Elements in reading order. One that is alone in an outline, as on a key, takes that outline's box."""
    scene = full_scene(picture)
    elements = [element for element in scene.elements if element.kind not in CONTAINERS]
    icons = scene.icons() if scene.icons else ()
    elements += [icon for icon in icons if not any(other.box.contains(icon.box.center) for other in elements)]
    boxes = [element.box for element in elements]
    bare = {place for place, element in enumerate(elements) if element.kind in ("text", "icon")}
    outlines = [shape.box for shape in shapes_of(picture) if shape.box.area < largest]
    for outline in sorted(outlines, key=lambda box: box.area):
        inside = [place for place, box in enumerate(boxes) if outline.contains(box.center)]
        if len(inside) != 1 or inside[0] not in bare:
            continue
        box = boxes[inside[0]]
        if outline.area > box.area and abs(box.center.x - outline.center.x) < outline.width / 4:
            boxes[inside[0]] = outline
            bare.remove(inside[0])
    named = [(box, element.text) for box, element in zip(boxes, elements, strict=True)]
    return in_reading_order(named, lambda each: each[0])


def _element(box: Box, name: str, *, from_tree: bool) -> Record:
    return {"box": [round(edge) for edge in box], "name": name, "from_tree": from_tree}
