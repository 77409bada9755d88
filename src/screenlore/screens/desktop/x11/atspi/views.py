"""Item views: lists, trees and tables, which may claim millions of children."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from screenlore.core.geometry import Box, Point
from screenlore.core.tree import Node
from screenlore.screens.desktop.nodes import visible_parts
from screenlore.screens.desktop.x11.atspi.bus import Accessible

_MOST_CELLS = 400  # a view that shows more is left to the pixels
_MOST_HEADERS = 64
_STEP = 8  # less than any row's height
_EXPANDER = 20
_SCROLL_BAR = 18  # as thick as the usual styles draw one
_HEADERS = ("columnheader", "rowheader")


async def children_in_view(view: Accessible, area: Box) -> list[Accessible]:
    """The headers, and the items that hit tests find in `area`, which is in the app's coordinates."""
    columns = await view.get("Table.NColumns")
    # The headers come first: a corner, one for each column, and that of the first row.
    firsts = range(min(columns + 2, _MOST_HEADERS) if columns else 0)
    found = await asyncio.gather(*(view.find("Accessible.GetChildAtIndex", "i", n) for n in firsts))
    rows = await _scan(view, area, area.center.x, axis=1) or await _scan(view, area, area.x1 + 4 * _STEP, 1)
    across = await _scan(view, area, rows[len(rows) // 2], axis=0) if rows else []
    if len(rows) * len(across) <= _MOST_CELLS:
        found += await asyncio.gather(*(view.at(Point(x, y)) for y in rows for x in across))
    return list(dict.fromkeys(filter(None, found)))


async def _scan(view: Accessible, area: Box, line: float, axis: int) -> list[float]:
    """A coordinate within each item that a line meets. The line runs along `axis`."""
    hits = []
    position, end = area[axis] + 1, area[axis + 2]
    while position < end:
        item = await view.at(Point(line, position) if axis else Point(position, line))
        box = await item.box() if item else None
        if box and box.area and box[axis + 2] > position:
            hits.append((max(box[axis], position) + min(box[axis + 2], end)) / 2)
            position = box[axis + 2] + 1
        else:
            position += _STEP
    return hits


def clear_of_headers(children: Sequence[Node], view: Box) -> tuple[Node, ...]:
    """Clip cells that have scrolled under the headers, as they still report their full boxes."""
    left = max((each.box.x2 for each in children if each.role == "rowheader"), default=view.x1)
    top = max((each.box.y2 for each in children if each.role == "columnheader"), default=view.y1)
    body = view._replace(x1=left, y1=top)
    return tuple(
        part
        for child in children
        for part in (visible_parts([child], body) if child.role not in _HEADERS else [child])
    )


def with_expander_room(children: Sequence[Node], view: Box, scale: float) -> tuple[Node, ...]:
    """GTK 3 takes an expander's width off the cells of one column, even in a list that draws none."""
    widened = []
    for before, child in zip((None, *children), children, strict=False):
        edge = before.box.x2 if before and before.box.y1 == child.box.y1 else view.x1
        if child.role == "cell" and edge < child.box.x1:
            child = replace(child, box=child.box._replace(x1=max(edge, child.box.x1 - _EXPANDER * scale)))
        widened.append(child)
    return tuple(widened)


async def without_stale_headers(view: Accessible, children: Sequence[Node]) -> tuple[Node, ...]:
    """Drop the headers of a view that has scrolled, as Qt reports them where they were before."""
    if not any(child.role in _HEADERS for child in children):
        return tuple(children)

    async def box_of(method: str, *numbers: int) -> Box | None:
        found = await view.find(f"Table.{method}", "i" * len(numbers), *numbers)
        return await found.box() if found else None

    cell, column, row = await asyncio.gather(
        box_of("GetAccessibleAt", 0, 0), box_of("GetColumnHeader", 0), box_of("GetRowHeader", 0)
    )
    stale = {
        "columnheader": cell and column and cell.x1 < column.x1 - 1,
        "rowheader": cell and row and cell.y1 < row.y1 - 1,
    }
    return tuple(child for child in children if not stale.get(child.role))


async def overflow(view: Accessible, box: Box) -> tuple[bool, bool]:
    """Whether the first or last item reaches beyond `box` sideways, and up or down."""
    rows, columns = await asyncio.gather(view.get("Table.NRows"), view.get("Table.NColumns"))
    whole = box
    for corner in ((0, 0), (rows - 1, columns - 1)) if rows and columns else ():
        item = await view.find("Table.GetAccessibleAt", "ii", *corner)
        if item and (place := await item.box()) and place.area:
            whole = Box.around([whole, place])
    return whole.width > box.width + 1, whole.height > box.height + 1


def clear_of_scroll_bars(
    children: Sequence[Node], view: Box, scale: float, *, below: bool, beside: bool
) -> tuple[Node, ...]:
    """Qt's item views do not list their scroll bars, and do list the items that lie under them."""
    bar = _SCROLL_BAR * scale
    return tuple(visible_parts(children, view._replace(x2=view.x2 - bar * beside, y2=view.y2 - bar * below)))
