"""Where an accessibility tree has its tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from screenlore.core.layout import shared_width
from screenlore.core.tables import Extent, Grid
from screenlore.core.tree import Node, Tree

_TABLES = ("table", "grid", "treegrid", "tree")
_CELLS = ("cell", "gridcell", "columnheader", "rowheader")


def tree_grids(tree: Tree) -> list[Grid]:
    """Cells are placed by their boxes, since a tree leaves out the empty ones, and may have no rows."""
    tables: list[list[Node]] = []
    for table in (node for node in tree.walk() if node.role in _TABLES):
        if not (cells := list(_cells_in(table))):
            continue
        # A kit that keeps a header in view makes it a table of its own.
        head = tables[-1] if tables and all(cell.role == "columnheader" for cell in tables[-1]) else None
        if head and shared_width(head[0].box, table.box) > 0 and abs(head[0].box.y2 - table.box.y1) < 8:
            head += cells
        else:
            tables.append(cells)
    grids = (_grid(cells) for cells in tables)
    return [grid for grid in grids if len(grid.columns) > 1]


def _cells_in(holder: Node) -> Iterator[Node]:
    """Not those that hold a table, which only lay a page out."""
    for node in holder.children:
        if node.role in _CELLS:
            if not any(inner.role in _TABLES for inner in Tree(node.children).walk()):
                yield node
        elif node.role not in _TABLES:
            yield from _cells_in(node)


def _grid(cells: Sequence[Node]) -> Grid:
    titles = [cell for cell in cells if cell.role == "columnheader"]
    columns = _extents((cell.box.x1, cell.box.x2) for cell in cells)
    body = _extents((cell.box.y1, cell.box.y2) for cell in cells if cell.role != "columnheader")
    if not titles:
        return Grid(columns, body, None)
    head = max(_extents((cell.box.y1, cell.box.y2) for cell in titles[:1] + titles[-1:]))
    below = [(max(top, head[1]), bottom) for top, bottom in body if (top + bottom) / 2 > head[1]]
    return Grid(columns, [head, *below], True)


def _extents(spans: Iterable[Extent]) -> list[Extent]:
    """The lanes that `spans` lie in, in order. A cell that spans several lanes widens none."""
    lanes: list[Extent] = []
    for start, end in sorted(set(spans), key=lambda span: span[1] - span[0]):
        met = [lane for lane in lanes if min(end, lane[1]) - max(start, lane[0]) > (lane[1] - lane[0]) / 2]
        if len(met) <= 1:
            lanes = [*(lane for lane in lanes if lane not in met), (start, end)]
    return sorted(lanes)
