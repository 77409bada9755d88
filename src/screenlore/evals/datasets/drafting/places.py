"""Saying where a thing is, by a text that nothing else on the screen has: its row, column or neighbour."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from screenlore.core.layout import level, shared_width
from screenlore.evals.datasets.drafting.visible_tree import VisibleNode, VisibleTree, is_quotable

_ROWS = ("row", "listitem")
_TABLES = ("table", "grid", "treegrid")  # a desktop's table may hold its cells with no rows between
_CELLS = ("cell", "gridcell", "rowheader")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def anchor(visible: VisibleTree, label: VisibleNode, *own: VisibleNode) -> str:
    """The label's words, if they are seen and name nothing else."""
    name = label.bare_name
    is_usable = is_quotable(name) and visible.shows_name(label) and visible.is_unique(name, label, *own)
    return name if is_usable else ""


def row_of(visible: VisibleTree, item: VisibleNode) -> list[VisibleNode]:
    """All that is in the same row of a table or a list, `item` included."""
    holder = next((each for each in reversed(item.parents) if each.node.role in _ROWS + _TABLES), None)
    inside = visible.inside(holder) if holder else []
    if holder and holder.node.role in _ROWS:
        return inside
    return [each for each in inside if level(each.node.box, item.node.box)]


def row_name(visible: VisibleTree, item: VisibleNode) -> str:
    """The first text of its row that names the row alone. A bare number could be a row's own number."""
    others = (each for each in row_of(visible, item) if not each.is_related(item) and not each.is_container)
    worded = (
        each for each in others if any(map(str.isalpha, each.name)) and level(each.node.box, item.node.box)
    )
    return next(filter(None, (anchor(visible, each) for each in worded)), "")


def named_cells(visible: VisibleTree) -> Iterator[tuple[str, VisibleNode]]:
    """Each cell that shows its text, with words such as: "Price" in the row of "Washer"."""
    headers = [item for item in visible.front if item.node.role == "columnheader"]
    for cell in (item for item in visible.front if item.node.role in _CELLS and item.name):
        box = cell.node.box
        above = [
            header
            for header in headers
            if shared_width(header.node.box, box) > 0.6 * box.width and header.node.box.y2 <= box.y1 + 1
        ]
        title = _title(visible, above[0], headers) if len(above) == 1 else ""
        if title and visible.shows_name(cell) and (row := row_name(visible, cell)):
            yield f'"{title}" in the row of "{row}"', cell


def _title(visible: VisibleTree, header: VisibleNode, headers: Sequence[VisibleNode]) -> str:
    """A header's name may also hold those of its sorting buttons, so the drawn part is taken."""
    drawn = (each for each in (header, *visible.inside(header)) if each.name and visible.shows_name(each))
    title = next((each.bare_name for each in drawn), "")
    is_alone = sum(other.name == header.name for other in headers) == 1
    return title if is_alone and is_quotable(title) else ""


def neighbours(visible: VisibleTree, items: Sequence[VisibleNode]) -> Iterator[tuple[str, VisibleNode]]:
    """Each item that follows another closely, with words such as: directly below "Open"."""
    for one, following in itertools.pairwise(items):
        a, b = one.node.box, following.node.box
        is_right = level(a, b) and -1 <= b.x1 - a.x2 <= a.height
        is_below = shared_width(a, b) > 0.8 * a.width and -1 <= b.y1 - a.y2 <= 0.5 * a.height
        is_next = one.parents[-1:] == following.parents[-1:] and (is_right or is_below)
        if is_next and visible.shows_name(following) and (name := anchor(visible, one)):
            yield f'directly {"to the right of" if is_right else "below"} "{name}"', following


def ordinal_of(item: VisibleNode, alike: Sequence[VisibleNode]) -> tuple[str, str] | None:
    """As in ("second", "from the top"), if they all stand in one column or one row."""
    box = item.node.box
    for axis, side, is_in_line in (
        (1, "from the top", all(shared_width(each.node.box, box) > 0 for each in alike)),
        (0, "from the left", all(level(each.node.box, box) for each in alike)),
    ):
        place = sum(each.node.box[axis] < box[axis] for each in alike)
        if is_in_line and place < len(_ORDINALS):
            return _ORDINALS[place], side
    return None
