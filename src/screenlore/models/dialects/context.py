"""What a model is shown besides the screenshot: the tree as text, and the changes after an anchor frame."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np

from screenlore.core.geometry import Point
from screenlore.core.images import Picture
from screenlore.core.roles import FIELD_ROLES
from screenlore.core.tree import Node, Tree
from screenlore.models.dialects.grid import Grid

_MAX_TREE_CHARS = 12_000  # about 5,000 tokens: with a screenshot, that fits a context of 8,192
_MAX_NAME_CHARS = 200
_SHEET_GAP = 8


def inert(screen_text: str) -> str:
    """Escape text from a screen, so that it cannot pass for the chat template's own tokens."""
    return screen_text.replace("<|", "< |").replace("<image>", "< image>")


def tree_as_text(tree: Tree, grid: Grid) -> str:
    """One line for each element, with boxes on the model's own scale. The window's title is left out."""
    nodes = [
        node
        for node in tree.walk()
        if (node.name or node.value or node.role in FIELD_ROLES) and not _is_window(node, tree)
    ]
    lines: list[str] = []
    room = _MAX_TREE_CHARS
    for node in nodes:
        line = _line(node, grid)
        room -= len(line) + 1
        if room < 0:
            lines.append(f"({len(nodes) - len(lines)} more elements are not listed)")
            break
        lines.append(line)
    return inert("\n".join(lines))


def _is_window(node: Node, tree: Tree) -> bool:
    return bool(node.children and node.name) and node.name in (tree.title, tree.app)


def _line(node: Node, grid: Grid) -> str:
    def quoted(text: str) -> str:
        return json.dumps(text[:_MAX_NAME_CHARS], ensure_ascii=False)

    corners = [*grid.numbers(Point(*node.box[:2])), *grid.numbers(Point(*node.box[2:]))]
    value = [f"value={quoted(node.value)}"] if node.value and "password" not in node.states else []
    return " ".join([node.role, quoted(node.name), *value, *sorted(node.states), str(corners)])


def stacked(pictures: Sequence[Picture]) -> Picture:
    """Several pictures as one, top to bottom, for a server that takes few images."""
    width = max(picture.size.width for picture in pictures)
    rows = [
        np.pad(
            picture.pixels, ((0, _SHEET_GAP), (0, width - picture.size.width), (0, 0)), constant_values=128
        )
        for picture in pictures
    ]
    return Picture(np.concatenate(rows)[:-_SHEET_GAP])
