"""Long straight edges: a table's lines, and the sides of its stripes."""

from __future__ import annotations

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import above, as_pixels, components
from screenlore.vision.edges import edges_of

_FAINTEST = 2
_CROSSING = 7  # pixels; where two rules cross, neither has an edge
_THICKEST = 8


def level_rules(picture: Picture, text_height: float) -> list[Box]:
    """From the top."""
    rules = _rules(edges_of(picture).down, round(2 * text_height), 8 * text_height)
    return sorted(rules, key=lambda rule: rule.y1)


def upright_rules(picture: Picture, area: Box, text_height: float) -> list[Box]:
    """Those in `area` that are longer than any stroke of a letter, from the left."""
    x1, y1, x2, y2 = area.on_grid(picture.size)
    turned = as_pixels(cv2.transpose(edges_of(picture).across[y1:y2, x1:x2]))
    rules = _rules(turned, round(1.15 * text_height), 0)
    return sorted(Box(top, left, bottom, right).shifted(x1, y1) for left, top, right, bottom in rules)


def _rules(edges: Pixels, unbroken: int, shortest: float) -> list[Box]:
    mask = cv2.morphologyEx(above(edges, _FAINTEST), cv2.MORPH_OPEN, np.ones((1, unbroken | 1), np.uint8))
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((1, _CROSSING), np.uint8))
    boxes = (Box(*rect) for rect in components(as_pixels(mask))[1].tolist())
    return [box for box in boxes if box.width >= shortest and box.height <= _THICKEST]
