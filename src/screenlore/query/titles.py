"""What a screen calls itself."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from screenlore.core.layout import in_rows
from screenlore.core.roles import DIALOG_ROLES
from screenlore.core.tree import Tree
from screenlore.query.elements import CONTAINERS, Element, Scene

_SEPARATOR = re.compile(r"\s+[-–—|·•]\s+|\s*[—|]\s*|\s+::\s+")
_TOP_ROWS = 3


@dataclass(frozen=True)
class Titles:
    """Each is empty where it is not known."""

    window: str = ""
    dialog: str = ""
    app: str = ""


def title_parts(title: str) -> list[str]:
    """By custom the document comes first and the app last, as in "*notes.txt - Mousepad"."""
    return [part for piece in _SEPARATOR.split(title) if (part := piece.strip(" *•"))]


def stated_titles(tree: Tree) -> Titles:
    dialogs = [node.name for node in tree.walk() if node.role in DIALOG_ROLES]
    windows = [node.name for node in tree.roots if node.role == "window" and node.name]
    # While a dialog has the focus, the tree's title is the dialog's.
    window = windows[-1] if windows and tree.title not in windows else tree.title
    return Titles(window, dialogs[-1] if dialogs else "", tree.app)


def seen_titles(scene: Scene) -> Titles:
    """A title is at the top: of a dialog, or of the rest of the screen."""
    dialogs = [each for each in scene.elements if each.kind == "dialog" and not each.is_doubtful]
    outside = [e for e in scene.elements if not any(each.box.contains(e.box.center) for each in dialogs)]
    rows = _worded_rows(outside)[:_TOP_ROWS]
    in_parts = (element.text for row in rows for element in row if len(title_parts(element.text)) > 1)
    window = next(in_parts, _tallest(rows[0]).text if rows else "")
    return Titles(window, title_of(dialogs[-1], scene) if dialogs else "")


def heading_of(dialog: Element, scene: Scene) -> Element | None:
    inside = [e for e in scene.elements if dialog.box.contains(e.text_box.center) and not e.covered]
    rows = _worded_rows(inside)
    return _tallest(rows[0]) if rows else None


def title_of(dialog: Element, scene: Scene) -> str:
    return dialog.name or (heading_of(dialog, scene) or dialog).text


def _worded_rows(elements: Sequence[Element]) -> list[list[Element]]:
    worded = (e for e in elements if e.kind not in CONTAINERS and sum(map(str.isalpha, e.text)) >= 3)
    return in_rows(worded, lambda element: element.text_box)


def _tallest(row: Sequence[Element]) -> Element:
    return max(row, key=lambda element: element.text_box.height)
