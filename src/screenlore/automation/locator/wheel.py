"""Scrolling by the wheel, which also zooms a map, moves a slider and changes a drop-down list."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.core.actions import Hover, Scroll
from screenlore.core.geometry import Box, Point
from screenlore.core.images import Picture
from screenlore.core.layout import holds
from screenlore.screens.base import has_menu_open
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.widgets.controls import controls_of
from screenlore.watching.caret import changed_regions

# Successive views overlap, so that a line cut by one edge is whole in the next.
PAGE_FRACTION = 0.7
# The first stroke is short: until something has moved, we do not know how small the pane is.
_FIRST_STROKE = 40
_LEAST_LINES = 3
_MOST_SPOTS = 4
_GUTTER = 3
_SCROLL_BAR = 24
_SIGNATURE = 96  # columns to which a row of pixels is shrunk, to be compared with all others
_SAME_LEVEL, _LEAST_ROWS = 8, 4
_MOST_BARE_VIEWS = 2
_LEAST_PIXELS_PER_TURN = 0.5  # less than this, and the first stroke has met the end of the content


def wheel_spots(context: Context, area: Box) -> list[Point]:
    """Where the wheel can do nothing but scroll: on a scroll bar, or at the edge of a column of text."""
    if context.screen.platform == "mobile":  # a swipe scrolls, whatever it starts on
        return [area.center]
    picture = context.waiter.last_seen.picture
    tree = context.observer.tree_of(picture)
    # In Tk, which has no tree, a turn of the wheel picks the item of a menu that is under the pointer.
    if has_menu_open(context.screen) and not (
        tree and any(node.role in ("menuitem", "listitem") for node in tree.walk())
    ):
        return []
    nodes = [node for node in tree.walk() if holds(area, node.box, _GUTTER)] if tree else []
    bars = [
        node.box.center for node in nodes if node.role == "scrollbar" and node.box.height > node.box.width
    ]
    if bars:
        return bars
    takes_wheel = [node.box for node in nodes if node.role in ("combobox", "slider", "spinbutton", "tab")]
    takes_wheel += [
        each.box
        for each in controls_of(picture)
        if each.kind == "select" or (each.kind == "field" and len(each.contents) < _LEAST_LINES)
    ]
    columns: dict[int, list[Box]] = defaultdict(list)
    for region in regions_of(picture):
        if region.is_line and area.contains(region.box.center):
            start = next((x for x in columns if abs(x - region.box.x1) <= _GUTTER), int(region.box.x1))
            columns[start].append(region.box)
    spots = []
    for lines in sorted(columns.values(), key=len, reverse=True):
        middle = sorted(lines, key=lambda box: box.y1)[len(lines) // 2]
        # Just left of the text, the pointer is clear of controls that are aligned with it.
        spot = Point(max(min(box.x1 for box in lines) - _GUTTER, area.x1 + 1), middle.center.y)
        if len(lines) >= _LEAST_LINES and not any(box.grown(_GUTTER).contains(spot) for box in takes_wheel):
            spots.append(spot)
    return spots[:_MOST_SPOTS]


class Wheel:
    """Turns the wheel at one spot, learns how far that scrolls, and can undo it. `pane` is what has moved."""

    def __init__(self, context: Context, deadline: Deadline, area: Box, spot: Point) -> None:
        self._context, self._deadline, self._area, self._spot = context, deadline, area, spot
        self._start = context.waiter.last_seen.picture
        self._offset = 0.0
        self._pixels_per_turn = 1.0
        self.pane: Box | None = None

    def views(self, most: int) -> Iterator[bool]:
        """Yield each view down to the end, then up to the start, scrolling back after each direction."""
        for sign in (1, -1):
            bare_views = 0
            for _ in islice(self.pages(sign), most):
                yield True
                bare_views = 0 if self._shows_words() else bare_views + 1
                if bare_views > _MOST_BARE_VIEWS:
                    break
            self.put_back()

    def pages(self, sign: int) -> Iterator[float]:
        """Scroll on until nothing moves, and yield how far each stroke went."""
        while True:
            offset = self._offset
            stride = PAGE_FRACTION * self.pane.height / self._pixels_per_turn if self.pane else _FIRST_STROKE
            if not self._stroke(sign * max(stride, _FIRST_STROKE)):
                return
            yield self._offset - offset

    def nudge(self, distance: float) -> bool:
        if moved := self._stroke(math.copysign(_FIRST_STROKE, distance)):
            self._stroke(
                math.copysign(max(abs(distance) / self._pixels_per_turn - _FIRST_STROKE, 1), distance)
            )
        return moved

    def put_back(self) -> None:
        """Scroll back. A wheel turns in whole notches, so the remainder is measured and corrected."""
        if not self._offset:
            return
        now = self._turn(-self._offset / self._pixels_per_turn)
        self._offset = 0
        if self.pane and (
            left := _shift(self._start, now, self.pane, -self.pane.height / 2, self.pane.height / 2)
        ):
            self._turn(-left / self._pixels_per_turn)

    def _stroke(self, amount: float) -> bool:
        """Turn the wheel, and return whether the content scrolled. Any other effect is undone."""
        before = self._context.waiter.last_seen.picture
        after = self._turn(amount)
        restless = (*self._context.waiter.background, *self._context.waiter.tickers)
        changes = [
            box for box in changed_regions(before, after, ignoring=restless) if box.overlaps(self._area)
        ]
        moved = changes and Box.around([*changes, self.pane] if self.pane else changes).intersection(
            self._area
        )
        if not moved:
            return False
        # At the end of the content, a stroke goes less far than it was meant to.
        expected = amount * self._pixels_per_turn if self.pane else math.copysign(moved.height, amount)
        shift = _shift(before, after, moved, *sorted((0, 1.3 * expected)))
        if self.pane is None:
            if not shift:
                self._turn(-amount)
                return False
            self._pixels_per_turn = max(shift / amount, _LEAST_PIXELS_PER_TURN)
        self.pane, self._offset = moved, self._offset + (shift or expected)
        return True

    def _shows_words(self) -> bool:
        """Whether the pane shows words. Past its data, a spreadsheet scrolls for ever with only numbers."""
        lines = (
            region.box
            for region in regions_of(self._context.waiter.last_seen.picture)
            if region.box.width > 3 * region.box.height
        )
        return self.pane is None or any(self.pane.contains(line.center) for line in lines)

    def _turn(self, amount: float) -> Picture:
        self._context.input.send(Scroll(0, amount, self._spot))
        if self._context.screen.platform == "desktop" and self._area == self._start.size.box:
            self._context.input.send(
                Hover(Point(self._area.center.x, 1))
            )  # a pointer left on the content would raise a tooltip
        return self._context.waiter.ready(self._deadline).frame.picture


def _shift(before: Picture, after: Picture, pane: Box, least: float, most: float) -> int:
    """How far the content of `pane` has moved up. 0 if it has not, or is no longer the same content."""
    if before.size != after.size:
        return 0
    content = pane._replace(x2=max(pane.x2 - _SCROLL_BAR, pane.center.x))
    old, new = (cv2.cvtColor(each.crop(content).pixels, cv2.COLOR_RGB2GRAY) for each in (before, after))
    moving = cv2.absdiff(old, new).max(axis=0) > _SAME_LEVEL  # a side bar stays where it is
    if not moving.any():
        return 0
    height = len(old)
    old, new = (
        cv2.resize(each[:, moving], (_SIGNATURE, height), interpolation=cv2.INTER_AREA) for each in (old, new)
    )
    # A blank row matches anywhere, so only rows that differ from the row above are counted.
    rows = 1 + np.flatnonzero(cv2.absdiff(old[1:], old[:-1]).max(axis=1) > _SAME_LEVEL)
    votes = np.zeros(2 * height, int)
    for row in rows:
        differences = np.abs(new.astype(np.int16) - old[row]).max(axis=1)
        votes[height + row - np.flatnonzero(differences <= _SAME_LEVEL)] += 1
    votes[: max(height + math.floor(least), 0)] = votes[height + math.ceil(most) + 1 :] = 0
    shift = int(votes.argmax()) - height
    still_in_view = np.count_nonzero((rows >= shift) & (rows < height + shift))
    return shift if votes.max() > max(_LEAST_ROWS, still_in_view / 2) else 0
