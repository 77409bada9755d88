"""What a screen calls itself."""

from __future__ import annotations

import re
from dataclasses import dataclass

from screenlore.core.layout import in_rows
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
    dialogs = [node.name for node in tree.walk() if node.role in ("dialog", "alertdialog")]
    windows = [node.name for node in tree.roots if node.role == "window" and node.name]
    # While a dialog has the focus, the tree's title is the dialog's.
    window = windows[-1] if windows and tree.title not in windows else tree.title
    return Titles(window, dialogs[-1] if dialogs else "", tree.app)


def seen_titles(scene: Scene) -> Titles:
    """A title is at the top: of the screen, or of what is left clear when the rest is covered."""
    worded = [element for element in scene.elements if sum(map(str.isalpha, element.text)) >= 3]
    worded = [element for element in worded if element.kind not in CONTAINERS]
    clear = [element for element in worded if not element.covered]
    if len(clear) in (0, len(worded)):
        return Titles(_topmost(worded))
    return Titles(_topmost([element for element in worded if element.covered]), _topmost(clear))


def _topmost(elements: list[Element]) -> str:
    rows = in_rows(elements, lambda element: element.text_box)[:_TOP_ROWS]
    in_parts = (element.text for row in rows for element in row if len(title_parts(element.text)) > 1)
    tallest = max(rows[0], key=lambda element: element.text_box.height).text if rows else ""
    return next(in_parts, tallest)
