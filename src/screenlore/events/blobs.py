"""Patches of change, and how near ones are grouped."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from screenlore.core.geometry import Box

T = TypeVar("T")

FAINT = 24  # levels: a shimmer or a hover tint changes by less, and legible text by more
SMUDGE = 100  # a codec's crumbs, as around the pointer before it comes or after it has gone, are weaker


@dataclass(frozen=True)
class Blob:
    """`strength` is its largest difference, in levels of 255, and `cells` is how many it covers."""

    box: Box
    strength: int
    cells: int

    @property
    def faint(self) -> bool:
        return self.strength < FAINT


def holds(outer: Box, inner: Box) -> bool:
    return outer.x1 <= inner.x1 and outer.y1 <= inner.y1 and inner.x2 <= outer.x2 and inner.y2 <= outer.y2


def mostly_in(inner: Box, outer: Box, share: float = 0.7) -> bool:
    shared = inner.intersection(outer.grown(4))
    return shared is not None and shared.area >= share * inner.area


def clusters(items: Sequence[T], box_of: Callable[[T], Box], gap_x: float, gap_y: float) -> list[list[T]]:
    """Group the items whose boxes, or whose groups' boxes, come within a gap of each other."""
    groups: list[tuple[Box, list[T]]] = []
    for item in items:
        (x1, y1, x2, y2), members = box_of(item), [item]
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


def merged(blobs: Sequence[Blob]) -> Blob:
    box = Box.around(blob.box for blob in blobs)
    return Blob(box, max(blob.strength for blob in blobs), sum(blob.cells for blob in blobs))


def joined(blobs: Sequence[Blob], scale: float, most: int = 8) -> list[Blob]:
    """Join letters into lines and lines into panels, and go on until there are `most` at most."""
    gap = 12 * scale
    while True:
        blobs = [merged(group) for group in clusters(blobs, lambda blob: blob.box, 1.5 * gap, gap)]
        if len(blobs) <= most:
            return blobs
        gap *= 2
