"""Which text is a tab, and which tab or item is selected. That shows only beside others that are not."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence

from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, level
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.detector import widgets_of


class Selection:
    """`selected` has only the lines whose state can be told. Those `in_controls` are no tabs."""

    def __init__(
        self, picture: Picture, lines: Sequence[TextRegion], in_controls: Collection[TextRegion]
    ) -> None:
        said = {line: widgets_of(picture).predict(line.box) for line in lines}
        tabs = {line for line in lines if said[line].kind == "tab" and line not in in_controls}
        self.tabs: set[TextRegion] = set()
        self.selected: dict[TextRegion, bool] = {}
        index = HeightIndex(lines, lambda line: line.box)
        for chosen in (line for line in lines if said[line].has("selected") is not False):
            if chosen in self.selected:
                continue
            near = index.beside(chosen.box, 40 * chosen.box.height)
            group = _run_from(chosen, (line for line in near if _are_aligned(chosen, line)), _are_in_list)
            if chosen in tabs:
                row = _run_from(chosen, tabs.intersection(index.beside(chosen.box)), _are_in_row)
                group = max(row, _run_from(chosen, tabs.intersection(group), _are_in_list), key=len)
            # A line over a rule, or beside a field, can look like a selected tab. But it stands alone.
            if len(group) > 1:
                self.tabs.update(group if chosen in tabs else ())
                states = {line: said[line].has("selected") for line in group}
                self.selected |= {line: state for line, state in states.items() if state is not None}


def _run_from(
    first: TextRegion, lines: Iterable[TextRegion], are_next: Callable[[TextRegion, TextRegion], bool]
) -> list[TextRegion]:
    """Those that can be reached from `first` by going from one neighbour to the next."""
    run, rest = [first], set(lines) - {first}
    for line in run:
        found = {other for other in rest if are_next(line, other)}
        run += found
        rest -= found
    return run


def _are_in_row(a: TextRegion, b: TextRegion) -> bool:
    return level(a.box, b.box) and max(a.box.x1 - b.box.x2, b.box.x1 - a.box.x2) <= 12 * a.capital_height


def _are_aligned(a: TextRegion, b: TextRegion) -> bool:
    return min(abs(a.box.x1 - b.box.x1), abs(a.box.center.x - b.box.center.x)) <= 3


def _are_in_list(a: TextRegion, b: TextRegion) -> bool:
    return abs(a.baseline - b.baseline) <= 6 * a.capital_height
