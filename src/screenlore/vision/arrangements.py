"""What only a line of neighbours shows: which tab or item is selected, and where a table's rows are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, holds, in_rows, level
from screenlore.vision.colours import Colour, chroma, difference
from screenlore.vision.ink import Ink
from screenlore.vision.shapes import shapes_of

T = TypeVar("T")

_MOST_COMPARED = 40  # each is compared with every other


def tab_strips(picture: Picture, inks: Sequence[Ink]) -> Iterator[tuple[list[Ink], Ink, bool]]:
    """Labels side by side of which one stands out, that one, and whether a bar under it is what marks it."""

    def are_apart(a: Ink, b: Ink) -> bool:
        return b.box.x1 - a.box.x2 > 7 * a.capital_height or not _same_size(a, b)

    for row in in_rows([ink for ink in inks if ink.is_line], lambda ink: ink.box):
        for strip in (strip for near in _split(row, are_apart) for strip in _evenly_spaced(near)):
            if len(strip) < 2:
                continue
            barred = [ink for ink in strip if _has_bar(picture, ink, strip)]
            if len(barred) == 1:
                yield strip, barred[0], True
                continue
            odd = _odd_one(strip, lambda ink: ink.colour, 50)
            stressed = odd if odd and _is_stressed(odd, strip) else None
            if chosen := _odd_one(strip, lambda ink: ink.paper, 6) or stressed:
                yield strip, chosen, False


def _evenly_spaced(inks: Sequence[Ink]) -> list[list[Ink]]:
    """What merely stands in the same row is much further from the tabs than they are from each other."""
    usual = np.median([b.box.x1 - a.box.x2 for a, b in pairwise(inks)] or [0])
    return _split(inks, lambda a, b: b.box.x1 - a.box.x2 > 1.6 * usual + a.capital_height)


def _is_stressed(odd: Ink, strip: Sequence[Ink]) -> bool:
    """The faint one of a strip is greyed, and the coloured one at the end of a row is its link or status."""
    other = next(ink for ink in strip if ink is not odd)
    if chroma(odd.colour) > chroma(other.colour) + 50:
        return odd is not strip[-1]
    return odd.contrast >= 0.9 * other.contrast or chroma(other.colour) > chroma(odd.colour) + 50


def highlighted_items(inks: Sequence[Ink]) -> Iterator[tuple[list[Ink], Ink]]:
    """Each list or menu in which one item's background differs from the rest, and that item."""
    columns: dict[float, list[Ink]] = defaultdict(list)
    for ink in sorted(inks, key=lambda ink: ink.box.y1):
        if ink.is_line:
            column = next((x for x in columns if abs(x - ink.box.x1) <= 2), ink.box.x1)
            columns[column].append(ink)
    for column_inks in columns.values():
        for items in _split(column_inks, lambda a, b: b.box.y1 - a.box.y2 > 4 * a.capital_height):
            odd = _odd_one(items, lambda ink: ink.paper, 10)
            if odd and _keeps_step(odd, items) and not (odd is items[0] and _is_header(odd, inks)):
                yield items, odd


def _keeps_step(item: Ink, items: Sequence[Ink]) -> bool:
    """Whether it is as far from a neighbour as the others are, which a title is not."""
    steps = {pair: pair[1].baseline - pair[0].baseline for pair in pairwise(items)}
    own = [step for pair, step in steps.items() if item in pair]
    others = [step for pair, step in steps.items() if item not in pair] or own[:1]
    return any(abs(step - other) <= 0.12 * other for step in own for other in others)


def _is_header(first: Ink, inks: Sequence[Ink]) -> bool:
    """A table's header has a grey of its own too, with more than one name on it."""
    beside = (ink for ink in inks if ink is not first and ink.is_line and level(ink.box, first.box))
    return chroma(first.paper) < 30 and any(difference(ink.paper, first.paper) <= 3 for ink in beside)


def table_rows(picture: Picture, inks: Sequence[Ink]) -> Iterator[list[list[Ink]]]:
    """Each table, as three rows or more whose cells line up. Tables in cards side by side stay apart."""
    shapes = HeightIndex(shapes_of(picture), lambda shape: shape.box)
    cards = defaultdict(list)
    for ink in inks:
        if ink.box.height >= 6:
            tall = (shape for shape in shapes.beside(ink.box) if shape.box.height > 6 * ink.box.height)
            cards[next((shape for shape in tall if holds(shape.box, ink.box)), None)].append(ink)
    for card in cards.values():
        rows = [row for row in in_rows(card, lambda ink: ink.box) if len(row) >= 2]
        yield from (table for table in _split(rows, lambda a, b: not _line_up(a, b)) if len(table) >= 3)


def _line_up(upper: list[Ink], lower: list[Ink]) -> bool:
    def in_line(a: Box, b: Box) -> bool:
        return min(abs(a.x1 - b.x1), abs(a.x2 - b.x2), abs(a.center.x - b.center.x)) <= 0.3 * a.height

    columns = sum(any(in_line(a.box, b.box) for b in lower) for a in upper)
    is_near = lower[0].box.y1 - upper[0].box.y2 <= 6 * upper[0].box.height
    return (
        is_near and columns >= max(2, min(len(upper), len(lower)) / 2) and any(ink.is_line for ink in lower)
    )


def _split(things: Sequence[T], are_apart: Callable[[T, T], bool]) -> list[list[T]]:
    groups = [list(things[:1])]
    for before, thing in pairwise(things):
        if are_apart(before, thing):
            groups.append([])
        groups[-1].append(thing)
    return groups


def _same_size(a: Ink, b: Ink) -> bool:
    return abs(a.capital_height - b.capital_height) <= 1 + 0.25 * a.capital_height


def _odd_one(inks: Sequence[Ink], colour_of: Callable[[Ink], Colour], least: int) -> Ink | None:
    """The only one, of three or more, whose colour is over `least` from the one that all the others have."""
    colours = [colour_of(ink) for ink in inks[:_MOST_COMPARED]]
    odd = [
        i for i, a in enumerate(colours) if sum(difference(a, b) > least for b in colours) == len(colours) - 1
    ]
    if len(odd) != 1 or len(inks) < 3:
        return None
    rest = np.delete(colours, odd[0], axis=0)
    return inks[odd[0]] if np.ptp(rest, axis=0).max() <= max(least, 20) else None


def _has_bar(picture: Picture, ink: Ink, strip: Sequence[Ink]) -> bool:
    """A short band of one colour under this label, with none over it as a border would have."""
    x1, top, x2, bottom = ink.box.on_grid(picture.size)
    reach = 3 * ink.capital_height
    rows = picture.pixels[bottom + 1 : bottom + reach].astype(np.int16)
    under = rows[:, x1:x2]
    is_even = np.ptp(under, axis=1).max(axis=1) <= 12
    neighbours = rows[:, [int(other.box.center.x) for other in strip[:_MOST_COMPARED] if other is not ink]]
    is_its_own = (np.abs(neighbours - under[:, :1]).max(axis=2) > 50).all(axis=1)
    bar = (is_even & is_its_own & (np.abs(under[:, 0] - ink.paper).max(axis=1) > 60)).nonzero()[0]
    # The borders of two fields, one over the other, are no bar. What lies further down does not count.
    bar = np.split(bar, np.flatnonzero(np.diff(bar) > 1) + 1)[0]
    if not 2 <= len(bar) <= 0.6 * ink.capital_height or not is_even[: bar[0]].all():
        return False
    colour = under[bar[len(bar) // 2], 0]
    length = (np.abs(rows[bar[0], max(x1 - 4 * reach, 0) : x2 + 4 * reach] - colour).max(axis=1) < 30).sum()
    over = picture.pixels[max(top - reach, 0) : max(top - 1, 0), x1:x2]
    return bool(length < x2 - x1 + 4 * reach and not (np.abs(over - colour).max(axis=(1, 2)) < 30).any())
