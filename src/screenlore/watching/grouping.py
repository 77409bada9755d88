"""Joining changes that lie near each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from screenlore.core.geometry import Box
from screenlore.watching.diff import Change

_MOST_PLACES = 6  # with more in one frame, the screen is being redrawn, zoomed or panned


def merged(changes: Sequence[Change]) -> Change:
    if len(changes) == 1:
        return changes[0]
    times, boxes, strengths = zip(*changes, strict=True)
    return Change(max(times), Box.around(boxes), max(strengths))


def clustered(changes: Iterable[Change], gap_x: float, gap_y: float) -> list[list[Change]]:
    """Group the changes whose boxes, or whose groups' boxes, come within a gap of each other."""
    groups: list[tuple[Box, list[Change]]] = []
    for change in changes:
        (x1, y1, x2, y2), members = change.box, [change]
        index = 0
        while index < len(groups):
            box, others = groups[index]
            if x1 - gap_x < box.x2 and box.x1 < x2 + gap_x and y1 - gap_y < box.y2 and box.y1 < y2 + gap_y:
                x1, y1, x2, y2 = min(x1, box.x1), min(y1, box.y1), max(x2, box.x2), max(y2, box.y2)
                members = others + members
                del groups[index]
                index = 0
            else:
                index += 1
        groups.append((Box(x1, y1, x2, y2), members))
    return [members for _, members in groups]


def joined(changes: Sequence[Change], scale: float) -> list[Change]:
    """Join the pieces of one frame: letters into lines, lines into panels, and many panels into one."""
    gap = 12 * scale
    while True:
        changes = [merged(group) for group in clustered(changes, 1.5 * gap, gap)]
        if len(changes) <= _MOST_PLACES:
            return changes
        gap *= 2
