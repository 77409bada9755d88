"""A window's three buttons, which mean what they do only by standing together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from screenlore.core.layout import in_rows
from screenlore.query.elements import Element


def with_window_buttons(icons: Sequence[Element]) -> list[Element]:
    roles: dict[Element, str] = {}
    for first, second, third in _evenly_spaced(icons):
        colours = ("red" in first.colours, second.colours & {"yellow", "orange"}, "green" in third.colours)
        if all(colours) and all(_shows(icon, "circle") for icon in (first, second, third)):
            roles |= {first: "cross", second: "minimise", third: "maximise"}
        elif (
            first.box.width >= 3 * first.box.height and _shows(third, "cross") and not _shows(second, "plus")
        ):
            roles |= {first: "minimise", second: "maximise"}
    return [replace(i, drawings={roles[i]: 1.0}, has_caption=False) if i in roles else i for i in icons]


def _evenly_spaced(icons: Sequence[Element]) -> Iterator[tuple[Element, Element, Element]]:
    for row in in_rows(icons, lambda icon: icon.box.grown(2)):
        for a, b, c in zip(row, row[1:], row[2:], strict=False):
            step = b.box.center.x - a.box.center.x
            if abs(c.box.center.x - b.box.center.x - step) <= 0.15 * step and step <= 6 * c.box.width:
                yield a, b, c


def _shows(icon: Element, drawing: str) -> bool:
    return icon.drawings.get(drawing, 0) >= 0.3
