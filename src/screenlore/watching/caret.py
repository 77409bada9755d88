"""Telling a text caret from a change."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.watching.diff import Noise, compare, gray, window
from screenlore.watching.strokes import INK

_VISIBLE = Noise(floor=13)
_TALLEST = 100  # pixels


def changed_regions(before: Picture, after: Picture, *, ignoring: Sequence[Box] = ()) -> list[Box]:
    """Boxes round what visibly changed, less a caret and whatever lies inside `ignoring`."""
    if before is after:
        return []
    if before.size != after.size:
        return [after.size.box]
    old, new = before.pixels, after.pixels.copy() if ignoring else after.pixels
    for box in ignoring:
        part = window(Box(*box.on_grid(after.size)))
        new[part] = old[part]

    def looks(box: Box) -> tuple[Pixels, Pixels]:
        return gray(before.crop(box).pixels), gray(after.crop(box).pixels)

    boxes = (change.box for change in compare([old], [new], _VISIBLE))
    return [box for box in boxes if not (box.height >= 5 * box.width and is_caret(box, looks))]


def is_caret(box: Box, looks: Callable[[Box], tuple[Pixels, Pixels]], *, lossy: bool = False) -> bool:
    """Whether what changed in `box` is a bar, a block or an underscore. `looks` gives before and after."""
    width, height = box.width, box.height
    is_bar = 9 <= height <= _TALLEST and width <= (max(3, height / 3.4) if lossy else max(2, height / 5))
    is_block = 12 <= height <= _TALLEST and width <= 0.65 * height
    is_underscore = height <= 3 and 7 <= width <= 16  # a minus is shorter
    if not (is_bar or is_block or is_underscore):
        return False
    wider = [look.astype(np.int16) for look in looks(Box(box.x1 - 4, box.y1 - 2, box.x2 + 4, box.y2 + 2))]
    before, after = (look[:, 2:-2] if look.shape[1] == width + 8 else look for look in wider)
    difference = np.abs(after - before)
    is_solid = np.count_nonzero(difference * 2 > difference.max()) >= 0.85 * box.area
    # The tip of a progress bar has a caret's shape, but the bar lies on one side of it.
    rows = after[difference.max(axis=1) * 2 >= difference.max()]
    stands_alone = np.sort(np.abs(rows[:, 0] - rows[:, -1]))[len(rows) // 7] <= difference.max() / 2
    # A 6 becomes an 8 by one upright stroke, but that stroke is joined to the rest at both ends.
    # The sides are taken apart, since a field's border may run close along one of them.
    halves = [half for look in wider for half in (look[:, 3:], look[:, :-3]) if half.size]
    has_a_free_end = any(
        np.ptp(half[rows], axis=1).min() < 2 * INK for half in halves for rows in (np.s_[:2], np.s_[-2:])
    )
    return bool((is_bar or is_solid) and stands_alone and has_a_free_end)
