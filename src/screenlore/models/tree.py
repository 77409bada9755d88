"""The model that answers from the accessibility tree, by the same rules as builtin does from pixels."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from screenlore.core.answers import Answer, ReadAnswer, Span
from screenlore.core.errors import Unsupported
from screenlore.core.geometry import Box, Size
from screenlore.core.layout import holds, in_reading_order
from screenlore.core.requests import AnswerT, Ask, Count, Locate, Read, Request
from screenlore.core.tree import FIELD_ROLES, Node, Tree
from screenlore.query.answering import cannot_serve, count, hangs_on_colour, locate
from screenlore.query.asking import ask
from screenlore.query.elements import FIELDS, Element, Kind, Scene
from screenlore.query.titles import stated_titles

_ROLES: dict[Kind, str] = {
    "field": " ".join(FIELD_ROLES),
    "select": "combobox listbox",
    "text": "text paragraph label cell gridcell listitem caption legend status alert tooltip term definition",
    "heading": "heading columnheader rowheader",
    "link": "link",
    "button": "button",
    "checkbox": "checkbox menuitemcheckbox",
    "radio": "radio menuitemradio",
    "switch": "switch",
    "tab": "tab",
    "item": "menuitem option treeitem",
    "row": "row",
    "icon": "img image",
}
_KINDS = {role: kind for kind, roles in _ROLES.items() for role in roles.split()}


class TreeModel:
    """It never looks at the pixels, so it knows no colours."""

    name = "tree"
    uses_tree = True

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        started = time.perf_counter()
        answer = self._answer(request)
        return cast(AnswerT, replace(answer, model=self.name, seconds=time.perf_counter() - started))

    def _answer(self, request: Request[Any]) -> Answer:
        if not isinstance(request, Read | Count | Locate | Ask):
            raise cannot_serve(self.name, request.kind)
        if request.tree is None:
            raise Unsupported(
                "The tree model needs an accessibility tree, and none came with this image.\n"
                "Give one with --tree, or use --model builtin, which works from pixels."
            )
        if isinstance(request, Read):
            return ReadAnswer(tuple(in_reading_order(_shown(request.tree), lambda span: span.box)))
        scene = _scene(request.tree, request.image.size)
        if isinstance(request, Ask):
            titles = stated_titles(request.tree)
            return ask(self.name, request, lambda: (scene, titles))
        if hangs_on_colour(request.query, scene):
            raise Unsupported(
                "The tree model knows no colours. Leave the colour out, or use --model builtin."
            )
        if isinstance(request, Count):
            return count(request.query, scene)
        return locate(request.query, scene, wants_field=request.wants_field)


def _named(tree: Tree) -> Iterator[tuple[Node, Kind, str]]:
    """Each node with the name that is its own: a button and the text in it say "Save" once between them."""
    stack = [(node, "") for node in reversed(tree.roots)]
    while stack:
        node, said = stack.pop()
        kind, name = _KINDS.get(node.role, "group"), " ".join(node.name.split())
        if node.children and kind in ("text", "heading", "row") and (kind != "heading" or _has_control(node)):
            name = "" if _has_name_below(node) else name
        elif kind in ("text", "icon") and name in said:
            name = ""
        yield node, kind, name
        said = said if kind == "group" else f"{said}\n{name}\n{node.value}"
        stack.extend((child, said) for child in reversed(node.children))


def _has_name_below(node: Node) -> bool:
    return any(below.name for below in Tree(node.children).walk())


def _has_control(node: Node) -> bool:
    return any(below.role in ("link", "button") for below in Tree(node.children).walk())


def _shown(tree: Tree) -> Iterator[Span]:
    nodes = list(_named(tree))
    texts = {name for _, kind, name in nodes if kind == "text"}
    for node, kind, name in nodes:
        # A field's name is its label's text over again, and the name of a group or an image is not drawn.
        is_drawn = kind not in (*FIELDS, "group", "icon") and not (
            kind in ("checkbox", "radio", "switch") and name in texts
        )
        text = " ".join(node.value.split()) if kind in FIELDS else name if is_drawn else ""
        if text:
            yield Span(text, node.box)


def _scene(tree: Tree, size: Size) -> Scene:
    nodes = list(_named(tree))
    dialogs = [node for node, _, _ in nodes if node.role in ("dialog", "alertdialog")]
    in_front = {id(node) for node in Tree(tuple(dialogs[-1:])).walk()}
    elements = []
    for node, kind, name in nodes:
        if kind == "row" and any(child.role == "columnheader" for child in node.children):
            continue  # "first row" means the first of the data
        cover = "a dialog" if dialogs and id(node) not in in_front else ""
        if name or kind not in ("text", "heading", "group", "icon"):
            elements.append(
                Element(kind, node.box, Span(name, node.box) if name else None, node.states, covered_by=cover)
            )
        if kind in FIELDS and node.value.strip():
            elements.append(
                Element("text", node.box, Span(node.value, node.box), node.states, covered_by=cover)
            )
    panels = [
        node.box
        for node, kind, _ in nodes
        if node.children and (kind in ("group", "row") or node.role == "listitem")
    ]
    return Scene(size, elements, partial(_panel_around, sorted(panels, key=lambda box: box.area), elements))


def _panel_around(panels: Sequence[Box], elements: Sequence[Element], box: Box) -> Box | None:
    others = [element.box for element in elements if not element.box.overlaps(box)]
    around = (panel for panel in panels if holds(panel, box))
    return next((panel for panel in around if any(holds(panel, other) for other in others)), None)
