"""Cutting a run of lines into a table's rows and columns."""

from __future__ import annotations

from bisect import bisect, insort
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import TypeAlias

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import shared_height, shared_width
from screenlore.core.tables import Grid
from screenlore.vision.arrays import stretches
from screenlore.vision.colours import difference
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.controls import controls_of
from screenlore.vision.widgets.detector import widgets_of
from screenlore.vision.widgets.rules import upright_rules

_Line: TypeAlias = list[TextRegion]
_SPILLING = 0.15  # the share of lines that may run from one column into the next
_NARROWEST = 0.4  # heights of text, of a lane between columns
_MANY_ROWS = 4  # the side of a button is as tall as fewer
_FULL = 0.6  # the share of columns that a whole row fills


def grid_of(
    picture: Picture, lines: Sequence[_Line], rules: Sequence[Box], ruled: Box | None, unit: float
) -> Grid | None:
    """None if the lines make no table. `ruled` is the area that a series of `rules` spans."""
    extent = _extent([piece for line in lines for piece in line])
    levels = [rule.center.y for rule in rules if shared_width(rule, extent) >= 0.8 * extent.width]
    rows = _trimmed(picture, _rows(lines, lanes(lines, _NARROWEST * unit), levels), levels, ruled, unit)
    if len(rows) < 2:
        return None
    extent = _extent([piece for row in rows for piece in row])
    left, right = (ruled.x1, ruled.x2) if ruled else (extent.x1 - 2, extent.x2 + 2)
    xs = [left, *_separators(picture, rows, unit), right]
    # Any two rows of a form line up, so two are a table only if they look like one.
    if len(xs) < 3 or (len(rows) == 2 and not ruled and not _are_cells(picture, rows)):
        return None
    boxes, ys = list(map(_extent, rows)), [extent.y1 - 2]
    for upper, lower in pairwise(boxes):
        ys.append(next((y for y in levels if upper.y2 - 2 <= y <= lower.y1 + 2), (upper.y2 + lower.y1) / 2))
    return Grid(list(pairwise(xs)), list(pairwise([*ys, extent.y2 + 2])), _is_styled(rows) or None)


def _extent(pieces: Sequence[TextRegion]) -> Box:
    return Box.around(piece.box for piece in pieces)


def lanes(lines: Sequence[_Line], narrowest: float) -> list[float]:
    """The middle of each upright lane that few lines cross, or none."""
    counts = np.zeros(int(max(piece.box.x2 for line in lines for piece in line)) + 1, int)
    for line in lines:
        inked = np.zeros(len(counts), bool)
        for piece in line:
            inked[int(piece.box.x1) : int(piece.box.x2)] = True
        counts += inked
    gaps = []
    for start, end in stretches(counts <= _SPILLING * len(lines)):
        lane = counts[start:end]
        # A lane may hold a column that is nearly empty, between two stretches that are quite clear.
        clear = [(start + x1, start + x2) for x1, x2 in stretches(lane == lane.min())]
        clear = clear if lane.min() == 0 else clear[-1:]
        gaps += [(x1 + x2) / 2 for x1, x2 in clear if x1 > 0 and x2 < len(counts) and x2 - x1 >= narrowest]
    return gaps


def _filled(pieces: Sequence[TextRegion], gaps: Sequence[float]) -> set[int]:
    return {bisect(gaps, piece.box.center.x) for piece in pieces}


def _rows(lines: Sequence[_Line], gaps: Sequence[float], levels: Sequence[float]) -> list[_Line]:
    """Join the lines of cells that wrap. Rules decide, if most rows have one, and else the spacing does."""
    filled = [_filled(line, gaps) for line in lines]
    usual = sorted(map(len, filled))[3 * (len(lines) - 1) // 4]
    is_whole = [len(each) >= max(usual, 2) for each in filled]
    middles = [median(piece.baseline - piece.capital_height / 2 for piece in line) for line in lines]
    steps = list(pairwise(middles))
    has_rule = [any(upper < y < lower for y in levels) for upper, lower in steps]
    ruled = [index for index, rule in enumerate(has_rule) if rule]
    starts_row = [
        0 in each and (whole or len(each) > 2) for whole, each in zip(is_whole, filled, strict=True)
    ]
    is_frame = len(ruled) == 2 and sum(starts_row[ruled[0] + 1 : ruled[1] + 1]) >= 3  # round all the rows
    is_ruled = len(ruled) >= max(2, _FULL * (sum(starts_row) - 1)) and not is_frame
    pitch = sorted(lower - upper for upper, lower in steps)[3 * (len(steps) - 1) // 4] if steps else 0
    over_rule = min((steps[index][1] - steps[index][0] for index in ruled), default=0)
    rows = [list(lines[0])]
    for index, (upper, lower) in enumerate(steps):
        height = max(piece.capital_height for piece in lines[index + 1])
        may_wrap = lower - upper <= 2.6 * height and not (
            usual > 2 and is_whole[index] and is_whole[index + 1]
        )
        if is_ruled and ruled[0] < index < ruled[-1]:
            # A highlight may hide the rule between two rows.
            are_two = starts_row[index] and starts_row[index + 1] and lower - upper >= 0.96 * over_rule
            wraps = not (has_rule[index] or are_two)
        else:
            wraps = (
                may_wrap
                and not has_rule[index]
                and lower - upper < (0.96 * over_rule if is_ruled else 0.87 * pitch)
            )
        if not wraps:
            rows.append([])
        rows[-1] += lines[index + 1]
    return rows


def _trimmed(
    picture: Picture, rows: list[_Line], levels: Sequence[float], ruled: Box | None, unit: float
) -> list[_Line]:
    """Less the title, toolbar and footnote that happen to be in line with the columns."""
    gaps = lanes(rows, _NARROWEST * unit)
    usual = median(len(_filled(row, gaps)) for row in rows)
    fields = [
        control.box
        for control in controls_of(picture)
        if control.kind in ("field", "select")
        # A sorted title has an arrow as a list has, but reaches from rule to rule.
        if not all(any(abs(edge - y) <= 3 for y in levels) for edge in (control.box.y1, control.box.y2))
    ]
    buttons = [control.box for control in controls_of(picture) if control.kind == "button"]

    def has_field(row: _Line) -> bool:
        """A tinted header may pass for one field, which holds all its titles."""
        return any(0 < sum(field.contains(piece.box.center) for piece in row) < len(row) for field in fields)

    def is_toolbar(row: _Line) -> bool:
        """Cells may pass for buttons too, but start where those above them do."""
        starts = [piece.box.x1 for other in rows[-4:-1] for piece in other]
        in_line = sum(any(abs(piece.box.x1 - x) <= 0.2 * unit for x in starts) for piece in row)
        are_buttons = all(any(button.contains(piece.box.center) for button in buttons) for piece in row)
        return (are_buttons or has_field(row)) and 2 * in_line <= len(row)

    def is_stray(row: _Line, *, is_first: bool) -> bool:
        box, count = _extent(row), len(_filled(row, gaps))
        if is_first and has_field(row) and not any(map(has_field, rows[-2:])):
            return True
        if not is_first and is_toolbar(row):
            return True
        if ruled and not is_first and ruled.y1 <= box.center.y <= ruled.y2:
            return False
        if ruled and len(rows) > 2:  # a header may have no rule, and a highlight may hide the next
            reach = 2 if count >= usual else 1
            pitch = median(b.center.y - a.center.y for a, b in pairwise(map(_extent, rows)))
            step = abs(_extent(rows[1 if is_first else -2]).center.y - box.center.y)
            if count >= max(_FULL * usual, 3) and step <= 1.2 * pitch:
                return False
            if max(ruled.y1 - box.center.y, box.center.y - ruled.y2) > max(pitch, box.height + unit) * reach:
                return True
        return count < max(min(2, usual), _FULL * usual * is_first)

    while rows and is_stray(rows[0], is_first=True):
        rows = rows[1:]
    while rows and is_stray(rows[-1], is_first=False):
        rows = rows[:-1]
    return rows


def _separators(picture: Picture, rows: Sequence[_Line], unit: float) -> list[float]:
    """Where the columns part: at upright rules in the first row or down the rest, and else in lanes."""
    gaps, head = lanes(rows, _NARROWEST * unit), _extent(rows[0])
    extent = _extent([piece for row in rows for piece in row])
    taken = [piece.box.grown(1) for piece in rows[0]]
    taken += [
        control.box.grown(2)
        for control in controls_of(picture)
        if control.kind == "field" and control.box.width < extent.width / 2
    ]
    drawn: list[float] = []
    for rule in upright_rules(picture, Box(extent.x1, head.y1 - unit, extent.x2, head.y2 + unit), unit):
        is_new = not drawn or rule.x1 - drawn[-1] > unit
        if (
            is_new
            and shared_height(rule, head) > 0.5 * min(head.height, unit)
            and not any(map(rule.overlaps, taken))
        ):
            drawn.append(rule.center.x)
    body = extent._replace(y1=head.y2)
    for rule in upright_rules(picture, body, unit) if len(rows) >= _MANY_ROWS else ():
        if rule.height >= _FULL * body.height and all(abs(rule.center.x - x) > unit for x in drawn):
            insort(drawn, rule.center.x)
    pieces = [piece for row in rows for piece in row]

    def is_served(gap: float) -> bool:
        return any(not any(min(gap, x) < piece.box.center.x < max(gap, x) for piece in pieces) for x in drawn)

    unserved = [gap for gap in gaps if not is_served(gap)]
    titled = _filled(rows[0], drawn)
    if drawn and len(rows[0]) <= 1.3 * len(titled):  # the rules part all the titles
        return drawn
    separators = sorted([*drawn, *unserved])
    for gap in unserved:
        if _parts_one_column(rows, separators, gap):
            separators.remove(gap)
    return separators


def _parts_one_column(rows: Sequence[_Line], separators: Sequence[float], gap: float) -> bool:
    """Whether `gap` only parts a title from its cells, as a left-aligned one from right-aligned numbers."""
    left = separators.index(gap)
    head, *body = (_filled(row, separators) & {left, left + 1} for row in rows)
    return len(head) == 1 and not any(head & each for each in body) and any(body)


def _is_styled(rows: Sequence[_Line]) -> bool:
    """Whether the first row has its own paper, colour or weight. Two rows are compared, for stripes."""
    head, *following = ([piece for piece in row if piece.is_line] or row for row in rows[:3])

    def differs(row: _Line) -> bool:
        strokes = [median(piece.stroke for piece in each) for each in (head, row)]
        has_other_ink = all(difference(a.colour, b.colour) > 40 for a in head[:3] for b in row)
        return difference(head[0].paper, row[0].paper) > 2 or has_other_ink or strokes[0] > 1.15 * strokes[1]

    return all(map(differs, following))


def _are_cells(picture: Picture, rows: Sequence[_Line]) -> bool:
    kinds = [widgets_of(picture).predict(piece.box).kind for row in rows for piece in row]
    return 2 * kinds.count("cell") >= len(kinds)
