"""The elements of a screen, from its accessibility tree."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from screenlore.core.answers import Span
from screenlore.core.geometry import Box, Size
from screenlore.core.layout import HeightIndex, distance, holds, level
from screenlore.core.roles import CONTROL_ROLES, DIALOG_ROLES, FIELD_ROLES, KIND_OF_ROLE, Kind
from screenlore.core.tree import Line, Node, State, Tree
from screenlore.models.builtin.tree_tables import tree_grids
from screenlore.query.elements import FIELDS, PRESSABLE, TOGGLES, WORDLESS, Element, Scene
from screenlore.query.phrases import same_words

_ROLE_WORD = re.compile(r" (?:icon|button|field)$", re.IGNORECASE)
_LONGEST_LABEL = 100
# Apps say whether these are selected. A link or a button may be so by its style alone.
_SELECTABLE: frozenset[Kind] = TOGGLES | {"tab", "item", "row"}


def tree_scene(tree: Tree, size: Size) -> Scene:
    elements = list(_Reader(tree).elements())
    panels = [
        node.box
        for node in tree.walk()
        if node.children
        and (node.role not in KIND_OF_ROLE or node.role in ("row", "listitem", *DIALOG_ROLES))
    ]
    boxes = HeightIndex([element.box for element in elements if not element.covered], lambda box: box)
    by_size = HeightIndex(sorted(panels, key=lambda box: box.area), lambda box: box)
    return Scene(size, elements, partial(_panel_around, by_size, boxes), grids=partial(tree_grids, tree))


def _panel_around(panels: HeightIndex[Box], elements: HeightIndex[Box], box: Box) -> Box | None:
    for panel in panels.beside(box):
        if holds(panel, box) and any(holds(panel, e) and not e.overlaps(box) for e in elements.beside(panel)):
            return panel
    return None


def has_lines(tree: Tree) -> bool:
    """Whether it says where its text is drawn. In any other tree, a name is presumed to fill its node."""
    return any(node.lines for node in tree.walk())


class _Reader:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._has_lines = has_lines(tree)
        self._texts = {node.name for node in tree.walk() if node.role == "text"}

    def elements(self) -> Iterator[Element]:
        for root in self._tree.roots:
            yield from self._below(root)
        for node, cover in self._tree.covered:
            for element in self._below(node):  # whether its text shows through is for the pixels to say
                yield replace(
                    element, label=None, name=element.title, aliases=element.names, covered_by=cover
                )

    def _below(self, root: Node) -> Iterator[Element]:
        """A button and the text in it say "Save" once between them."""
        stack: list[tuple[Node, Element | None]] = [(root, None)]
        while stack:
            node, parent = stack.pop()
            kind = KIND_OF_ROLE.get(node.role, "group")
            if not self._is_said_by(parent, node, kind):
                is_heading = parent and parent.kind == "heading" and kind == "text"
                element = self._element(node, "heading" if is_heading else kind)
                is_header = kind == "row" and any(child.role == "columnheader" for child in node.children)
                if (
                    element.names or node.role in CONTROL_ROLES or kind in ("row", "dialog") or node.is_canvas
                ) and not is_header:
                    yield element
                if kind in FIELDS and (value := self._drawn_value(node)):
                    yield Element("text", node.box, value, node.states & {"disabled"}, source="tree")
                if kind not in ("group", "dialog") and not (
                    kind == "text" and parent and parent.kind in PRESSABLE
                ):
                    parent = element
            stack.extend((child, parent) for child in reversed(node.children))

    def _is_said_by(self, parent: Element | None, node: Node, kind: Kind) -> bool:
        if parent is None or kind not in ("text", "heading", "icon"):
            return False
        if self._has_lines:
            return parent.kind in PRESSABLE and (
                kind != "icon" or not parent.label or node.name in parent.name
            )
        return bool(node.name) and (node.name in parent.name or node.name == parent.value)

    def _element(self, node: Node, kind: Kind) -> Element:
        name = " ".join(node.name.split())
        if node.children and kind in ("text", "heading", "row") and _has_name_below(node):
            name = ""  # it is only its children's, run together
        runs = self._runs(node, kind, name)
        label = _span(runs)
        parts = [Span(run.name, run.box) for run in runs if _stands_apart(run, runs)] if len(runs) > 1 else []
        if kind in TOGGLES | FIELDS:
            parts += [Span(text, node.box) for text in self._less_badge(name)]
        hints = [
            Span(text, node.box) for text in (node.placeholder, node.description) if text and text != name
        ]
        if kind in PRESSABLE | FIELDS and not label:  # a button named "delete icon" is called "delete"
            said = [_ROLE_WORD.sub("", name), *(child.name for child in node.children if child.role == "img")]
            hints += [Span(text, node.box) for text in dict.fromkeys(said) if text and text != name]
        is_cut = any(not same_words(run.name, " ".join(line.text for line in run.lines)) for run in runs)
        unknown: set[State] = set() if kind in _SELECTABLE else {"selected"}
        return Element(
            kind,
            node.box,
            label,
            node.states,
            name=name,
            aliases=(*parts, *hints),
            is_cut=is_cut and bool(name),
            value=node.value if node.role in FIELD_ROLES and "password" not in node.states else None,
            unknown=(node.unknown | unknown) - node.states,
            source="tree",
        )

    def _less_badge(self, name: str) -> list[str]:
        """The label "Alerts", where a badge or a caption beside it makes the name "Alerts New"."""
        cuts = ((name[: gap.start()], name[gap.end() :]) for gap in re.finditer(" ", name[:_LONGEST_LABEL]))
        is_whole = name in self._texts or not self._has_lines
        return [] if is_whole else [head for head, rest in cuts if {head, rest} <= self._texts]

    def _runs(self, node: Node, kind: Kind, name: str) -> list[Node]:
        """The pieces of text that make up its label, each as a node with its lines."""
        if kind in (*FIELDS, "slider"):
            return []
        if not self._has_lines:
            is_drawn = name and kind not in WORDLESS and not (kind in TOGGLES and name in self._texts)
            return [Node("text", node.box, name, lines=(Line(name, node.box),))] if is_drawn else []
        if node.lines:
            return [node]
        return list(_text_in(node)) if kind in PRESSABLE else []

    def _drawn_value(self, field: Node) -> Span | None:
        if self._has_lines:
            return _span([field])
        return Span(field.value, field.box) if field.value.strip() else None


def _stands_apart(run: Node, runs: Sequence[Node]) -> bool:
    """The title of a card names it, and so does "Inbox" beside a count. "Archive" beside "all" does not."""
    worded = (other.box for other in runs if other is not run and any(map(str.isalpha, other.name)))
    return not any(level(box, run.box) and distance(box, run.box) < run.box.height for box in worded)


def _span(runs: Sequence[Node]) -> Span | None:
    words = tuple(
        Span(text, box, void="struck out" if run.is_struck else "") for run in runs for text, box in run.lines
    )
    if len(words) < 2:
        return words[0] if words else None
    return Span(" ".join(word.text for word in words), Box.around(word.box for word in words), words=words)


def _text_in(control: Node) -> Iterator[Node]:
    for child in control.children:
        if child.role not in CONTROL_ROLES:
            yield from [child] if child.lines else _text_in(child)


def _has_name_below(node: Node) -> bool:
    return any(below.name for below in Tree(node.children).walk())
