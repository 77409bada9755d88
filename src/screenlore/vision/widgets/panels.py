"""Cards, dialogs and table rows: the regions that a border or a background makes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, holds, level
from screenlore.vision.arrays import above
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.widgets.shapes import shapes_of

_TOUCHING = 5  # pixels between the insides of two cells that share a border


def enclosing_panel(picture: Picture, box: Box) -> Box | None:
    """The smallest card, dialog, table row or fieldset that holds `box`, and more than that text alone."""
    layout = picture.derived("layout", lambda: _Layout(picture))
    slack = 0.6 * box.height
    candidates = [one for one in layout.outlines.beside(box, slack) if holds(one, box, slack)]
    candidates += filter(None, [_between_rules(picture, box), _under_legend(picture, box)])
    titles = [top for top in layout.title_bars if top.height < 5 * box.height]
    candidates = [panel for panel in candidates if not any(panel.iou(title) > 0.8 for title in titles)]
    for panel in sorted(map(layout.row_of, candidates), key=lambda panel: panel.area):
        is_whole_screen = panel.area >= 0.97 * picture.size.box.area
        if not is_whole_screen and _holds_more(
            panel, box, layout.regions.beside(panel, _TOUCHING), layout.shapes.beside(panel)
        ):
            return Box.around([panel, box])
    return None


class _Layout:
    """What is the same for every box on a screen. It is kept, as a query may ask for every cell's panel."""

    def __init__(self, picture: Picture) -> None:
        boxes = [shape.box for shape in shapes_of(picture)]
        stacks = _stacks_of(boxes)
        self.regions = HeightIndex((region.box for region in regions_of(picture)), lambda box: box)
        self.shapes = shapes = HeightIndex(boxes, lambda box: box)
        self.outlines = HeightIndex([*boxes, *map(Box.around, stacks)], lambda box: box)
        self.title_bars = [top for top, body, *_ in stacks if body.height > 1.5 * top.height]
        self.row_of = cache(lambda cell: _whole_row(cell, shapes.beside(cell, _TOUCHING)))


def _holds_more(panel: Box, box: Box, regions: Sequence[Box], shapes: Sequence[Box]) -> bool:
    inside = [region for region in regions if holds(panel, region) and not region.overlaps(box)]
    if any(not level(other, box) and other.width > 1.5 * other.height for other in inside):
        return True
    controls = [
        s for s in shapes if holds(panel, s, -2) and s.width > 2.5 * box.height and not s.overlaps(box)
    ]
    # An icon beside a button's label or a cross on a title strip does not make a row of it.
    return bool(controls) or any(other.width > 1.6 * other.height for other in inside)


def _whole_row(cell: Box, shapes: Sequence[Box]) -> Box:
    """A table's cell stands for its row. Cards in a line have gaps between them, and stay apart."""
    row = cell
    peers = [shape for shape in shapes if abs(shape.y1 - cell.y1) <= 2 and abs(shape.y2 - cell.y2) <= 2]
    is_in_grid = any(
        abs(shape.x1 - cell.x1) <= 2
        and abs(shape.x2 - cell.x2) <= 2
        and min(abs(shape.y1 - cell.y2), abs(shape.y2 - cell.y1)) <= _TOUCHING
        for shape in shapes
    )
    if is_in_grid:
        for peer in sorted(peers, key=lambda peer: abs(peer.x1 - cell.x1)):
            if peer.x1 - row.x2 <= _TOUCHING and row.x1 - peer.x2 <= _TOUCHING:
                row = Box.around([row, peer])
    return row


def _rule_at(picture: Picture, x: int, y: int) -> tuple[int, int]:
    """The ends of the level edge that passes through a point."""
    row = edges_of(picture).down[y] > 3
    gaps = np.flatnonzero(~row)
    index = int(np.searchsorted(gaps, x))
    return int(gaps[index - 1]) + 1 if index else 0, int(gaps[index]) if index < len(gaps) else len(row)


def _between_rules(picture: Picture, box: Box) -> Box | None:
    """A row of a table or a list that has lines between its rows and none at its sides."""
    x1, y1, x2, y2 = box.on_grid(picture.size)
    reach = int(8 * box.height)
    top = max(y1 - reach, 0)
    is_crossed = (edges_of(picture).down[top : y2 + reach + 1, x1:x2] > 3).all(axis=1)
    crossing = (top + np.flatnonzero(is_crossed)).tolist()

    def first_rule(rows: list[int]) -> Box | None:
        for y in rows:
            left, right = _rule_at(picture, x1, y)
            if right - left > box.width + 8 * box.height:
                return Box(left, y, right, y)
        return None

    over = first_rule([y for y in reversed(crossing) if y <= y1])
    under = first_rule([y for y in crossing if y >= y2])
    if over and under and abs(over.x1 - under.x1) + abs(over.x2 - under.x2) <= 2 * box.height:
        return Box.around([over, under])
    rule = min(filter(None, [over, under]), key=lambda rule: abs(rule.y1 - box.center.y), default=None)
    if rule and abs(rule.y1 - box.center.y) <= 3 * box.height and _repeats(picture, rule, box):
        # The first or the last row, which has a rule on one side only.
        return Box.around([rule, rule.shifted(0, 2 * (box.center.y - rule.y1))]).intersection(
            picture.size.box
        )
    return None


def _repeats(picture: Picture, rule: Box, box: Box) -> bool:
    """Whether there is another such rule one row further from the text."""
    y = round(rule.y1 + 2 * (rule.y1 - box.center.y))
    slack = round(box.height)
    band = edges_of(picture).down[max(y - slack, 0) : max(y + slack, 0), int(rule.x1) : int(rule.x2)]
    return bool(band.size and ((band > 3).mean(axis=1) > 0.95).any())


def _under_legend(picture: Picture, box: Box) -> Box | None:
    """A fieldset's border is open where its legend stands, so it is followed from beside the legend."""
    _, y1, x2, y2 = box.on_grid(picture.size)
    beside = edges_of(picture).down[y1:y2, x2 + round(box.height) : x2 + round(3 * box.height)]
    rows = np.flatnonzero((beside > 3).all(axis=1)).tolist() if beside.size else []
    if not rows:
        return None
    mask = above(edges_of(picture).strength(), 3)
    found = cv2.floodFill(mask, None, (x2 + round(box.height), y1 + rows[0]), 2, flags=8)[3]
    panel = Box.from_xywh(*found)
    return panel if panel.x1 <= box.x1 and panel.height > 3 * box.height else None


def _stacks_of(shapes: Sequence[Box]) -> list[list[Box]]:
    """Sections of one width that touch, as a dialog's title, body and buttons do."""
    stacks: list[list[Box]] = []
    for shape in sorted((shape for shape in shapes if shape.width >= 120), key=lambda shape: shape.y1):
        for stack in stacks:
            last = stack[-1]
            if max(abs(last.x1 - shape.x1), abs(last.x2 - shape.x2), abs(last.y2 - shape.y1)) <= 6:
                stack.append(shape)
                break
        else:
            stacks.append([shape])
    return [stack for stack in stacks if len(stack) > 1]
