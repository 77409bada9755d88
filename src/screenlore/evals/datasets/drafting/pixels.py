"""A tree made of what `builtin` sees, so that a screen with no tree gets drafts by the same rules."""

from __future__ import annotations

from dataclasses import replace

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import in_reading_order
from screenlore.core.roles import role_of
from screenlore.core.tree import Node, Tree
from screenlore.models.spec import built_in
from screenlore.query.elements import FIELDS, TOGGLES, WORDLESS, Element
from screenlore.query.tables import Cell, tables_of

_SURE = 0.95  # the score of a reading that can stand as an answer


def tree_from_pixels(picture: Picture, stated: Tree) -> Tree:
    """It keeps the title and the app of the `stated` tree."""
    scene = built_in("builtin").scene(picture, None)
    tables = [table for table in tables_of(scene) if table.header]
    nodes = [
        Node("table", table.box, children=(*(_cell(cell, "columnheader") for cell in table.header), *cells))
        for table in tables
        if (cells := [_cell(cell, "cell") for row in table.rows for cell in row])
    ]
    loose = (
        each for each in scene.elements if not any(table.box.contains(each.box.center) for table in tables)
    )
    nodes += filter(None, map(_node, in_reading_order(loose, lambda element: element.box)))
    return replace(stated, roots=tuple(nodes))


def _cell(cell: Cell, role: str) -> Node:
    controls = tuple(filter(None, (_node(each) for each in cell.elements if each.kind != "text")))
    return Node(role, cell.box, cell.text * all(map(_is_sure, cell.elements)), children=controls)


def _node(element: Element) -> Node | None:
    if element.kind in WORDLESS or element.covered or element.is_speck or not _is_sure(element):
        return None
    # A field's text may be its value or a hint, and the box of a toggle leaves its label out.
    name = "" if element.kind in FIELDS else element.text
    box = (
        element.box
        if element.kind in TOGGLES or element.kind in FIELDS
        else Box.around([element.box, element.text_box])
    )
    return Node(role_of(element.kind), box, name, states=element.states, unknown=element.unknown)


def _is_sure(element: Element) -> bool:
    return not element.label or (element.label.score or 0) >= _SURE
