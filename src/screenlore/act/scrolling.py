"""Scrolling to look for something that is off the screen."""

from __future__ import annotations

import time
from collections.abc import Iterator

from screenlore.act.deadline import Deadline
from screenlore.act.differences import changed_regions
from screenlore.act.stage import Stage
from screenlore.core.actions import Hover, Scroll
from screenlore.core.geometry import Box, Point

DIRECTIONS = {"down": (0, 1), "up": (0, -1), "right": (1, 0), "left": (-1, 0)}

# Successive views overlap, so that a line cut by one edge is whole in the next.
PAGE_FRACTION = 0.7
# The first stroke is short: until something has moved, we do not know how small the scrolling pane is.
_PROBE_FRACTION = 0.12
_MOST_PAGES = 60  # a feed may never end
_LONGEST_FIRST_ROUND_SECONDS = 60
_SCROLL_BAR_FRACTION = 0.02
# Where the wheel is turned, as fractions of the area, round by round: a pane only scrolls under the pointer.
_SPOTS = (
    ((0.5, 0.5),),
    ((0.1, 0.5), (0.85, 0.5), (0.5, 0.2), (0.5, 0.8)),
    ((0.5, 0.5), (0.15, 0.2), (0.85, 0.2), (0.15, 0.8), (0.85, 0.8)),
)


def sweep(stage: Stage, area: Box, deadline: Deadline, round_number: int) -> Iterator[bool]:
    """Scroll through `area`, and yield at each new view.

    The first round may overrun the deadline: a timeout is for waiting, not for the length of a page.
    """
    is_first = round_number == 0
    overtime = Deadline(_LONGEST_FIRST_ROUND_SECONDS if is_first else 0)
    spots = _SPOTS[round_number % len(_SPOTS)]
    if stage.screen.platform != "browser":  # the wheel changes the value of a native slider or spin button
        spots = _SPOTS[0]
    for x, y in spots:
        point = Point(area.x1 + x * area.width, area.y1 + y * area.height)
        sideways = ("right", "left") if (x, y) == (0.5, 0.5) and stage.screen.platform == "browser" else ()
        for direction in ("down", "up", *sideways):
            if deadline.passed and overtime.passed:
                return
            for _ in pages(stage, area, point, direction, deadline):
                began = time.monotonic()
                yield True
                if not overtime.passed:
                    deadline.extend(time.monotonic() - began)
                elif deadline.passed:
                    return


def pages(stage: Stage, area: Box, point: Point, direction: str, deadline: Deadline) -> Iterator[bool]:
    """Scroll one way from `point` until nothing moves, and yield at each new view."""
    across, down = DIRECTIONS[direction]
    full = area.height if down else area.width
    stride, moved = full * _PROBE_FRACTION, None
    for _ in range(_MOST_PAGES):
        before = stage.last_seen.picture
        stage.send(Scroll(across * stride, down * stride, point))
        if stage.screen.platform == "desktop" and area == before.size.box:
            stage.send(Hover(Point(area.center.x, 1)))  # left on the content, it would raise a tooltip
        after = stage.ready(deadline).frame.picture
        restless = (*stage.background, *stage.tickers)
        changes = [box for box in changed_regions(before, after, ignoring=restless) if box.overlaps(area)]
        if not changes:
            return
        yield True
        moved = Box.around([*changes, moved] if moved else changes)
        edge, size = (moved.x2, after.size.width) if down else (moved.y2, after.size.height)
        has_page_scroll_bar = edge >= size * (1 - _SCROLL_BAR_FRACTION)
        pane = full if has_page_scroll_bar else min(moved.height if down else moved.width, full)
        stride = max(pane * PAGE_FRACTION, full * _PROBE_FRACTION / 2)
