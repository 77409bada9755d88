"""The rules of tables and spreadsheets, which are taken out before the text that touches them is found."""

from __future__ import annotations

import cv2
import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.arrays import closed, grown, outlines, runs

_THICKEST_RULE = 4
_LARGEST_SPECK = 7
_SMALLEST_CELL = 11
_SHORTEST_RULE = 41
_SMALLEST_GRID = 96  # 田 is a grid too, but its strokes are thicker than rules by the time it is this large


def erase_grids(mask: Pixels, across: Pixels, down: Pixels) -> Pixels:
    """Set `mask` to 0 on the grids among the edges `across` and `down`, and return their upright rules."""
    rules, uprights = _find_grids(across, down)
    if not cv2.countNonZero(rules):
        return uprights
    level = rules - uprights
    # The corners go too, since the handle of a selected cell would touch the text beside it.
    mask &= 1 - (rules | (grown(uprights, 5, 3) & grown(level, 5, 3)))
    rects = outlines(mask)[0]
    for x1, y1, x2, y2 in rects[rects[:, 2] - rects[:, 0] <= _SMALLEST_CELL].tolist():
        reach = max(2, (y2 - y1) // 6)  # a taller cell has rounder corners
        around = np.s_[max(y1 - reach, 0) : y2 + reach, max(x1 - reach, 0) : x2 + reach]
        if not cv2.countNonZero(near := level[around]):
            continue
        # Rounded cells leave specks in their corners, and narrow sides that reach from rule to rule.
        is_speck = max(x2 - x1, y2 - y1) <= _LARGEST_SPECK and uprights[around].any()
        is_side = y2 - y1 > 2 * (x2 - x1) and near[: reach + 1].any() and near[-reach - 1 :].any()
        if is_side:
            uprights[y1:y2, x1:x2] |= mask[y1:y2, x1:x2]
        if is_speck or is_side:
            mask[y1:y2, x1:x2] = 0
    return uprights


def _find_grids(across: Pixels, down: Pixels) -> tuple[Pixels, Pixels]:
    """All rules that are joined to an upright one that meets three level ones, and the upright among them.

    A rule has no edges where another crosses it, so each is followed over those gaps.
    """
    level = _level_rules(across, down)
    rules, uprights = level.copy(), np.zeros_like(level)
    seeds = []
    for x, top, bottom, crossings in _uprights(across, level):
        rules[top:bottom, x] = uprights[top:bottom, x] = 1
        if crossings >= 3:
            seeds.append((x, top))
    grids = np.zeros_like(level)
    for x, y in seeds:
        if rules[y, x]:
            left, top, width, height = cv2.floodFill(rules, None, (x, y), 2, flags=8)[3]
            window = np.s_[top : top + height, left : left + width]
            if max(width, height) >= _SMALLEST_GRID:
                grids[window] |= rules[window] >> 1
            rules[window] &= 1
    return grids, uprights & grids


def _level_rules(across: Pixels, down: Pixels) -> Pixels:
    """Long level edges, with the gaps in them and between a thick rule's two sides filled."""
    level = np.zeros_like(down)
    rows = np.flatnonzero(cv2.reduce(down, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) >= _SHORTEST_RULE)
    if len(rows):
        # Only pieces that are the same all along are joined up, or the feet of letters would be too.
        pieces = runs(down[rows] & (1 - across[rows]), _SMALLEST_CELL, 1)
        whole = runs(down[rows] | closed(pieces, _THICKEST_RULE + 1, 1), _SHORTEST_RULE, 1)
        # It stops short of the edges of the outermost upright rules, which it has to meet.
        level[rows] = grown(whole, _THICKEST_RULE + 1, 1)
    return closed(level, 1, _THICKEST_RULE + 1)


def _uprights(across: Pixels, level: Pixels) -> list[list[int]]:
    """Each upright edge that joins level rules: its column, top and bottom, and how many it meets."""
    # Few columns have an edge that hangs from a level rule.
    columns = np.flatnonzero(((across[1:] > level[1:]) & level[:-1]).any(axis=0))
    crossing, edge = (np.pad(mask[:, columns].T, ((0, 0), (1, 0))) for mask in (level, across))
    # The columns are laid end to end, with a blank between them.
    ends = np.flatnonzero(np.diff((crossing | edge).ravel(), append=np.uint8(0))).reshape(-1, 2)
    meetings = np.flatnonzero(crossing.ravel()[1:] > crossing.ravel()[:-1])
    crossings = np.diff(np.searchsorted(meetings, ends))[:, 0]
    index, tops = np.divmod(ends[:, 0], crossing.shape[1])
    lengths = ends[:, 1] - ends[:, 0]
    found = np.stack([columns[index], tops, tops + lengths, crossings], axis=1)
    return list(found[(crossings >= 2) & (lengths > _SMALLEST_CELL * (crossings - 1))].tolist())
