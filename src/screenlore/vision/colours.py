"""Colours as people name and see them."""

from __future__ import annotations

import colorsys
from typing import TypeAlias

import numpy as np

from screenlore.core.images import Pixels

Colour: TypeAlias = tuple[int, int, int]

# Ranges of hue, in degrees. They overlap, because people disagree about the colours in between.
_HUES = {
    "red": (340, 375),
    "orange": (13, 44),
    "yellow": (42, 68),
    "green": (68, 175),
    "teal": (160, 198),
    "blue": (188, 252),
    "purple": (242, 305),
    "pink": (300, 352),
}


def middle_colour(pixels: Pixels) -> Colour:
    flat = pixels.reshape(-1, 3)
    red, green, blue = np.sort(flat, axis=0)[len(flat) // 2].tolist()
    return red, green, blue


def difference(a: Colour, b: Colour) -> int:
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]), abs(a[2] - b[2]))


def chroma(colour: Colour) -> int:
    return max(colour) - min(colour)


def names_of(colour: Colour) -> frozenset[str]:
    hue, _, value = colorsys.rgb_to_hsv(*(channel / 255 for channel in colour))
    if chroma(colour) < 32:
        shades = {"black": value < 0.25, "grey": 0.18 < value < 0.96, "white": value > 0.93}
        return frozenset(name for name, fits in shades.items() if fits)
    names = {name for name, (low, high) in _HUES.items() if (hue * 360 - low) % 360 <= high - low}
    return frozenset(names | {"brown"} if "orange" in names and value < 0.65 else names)
