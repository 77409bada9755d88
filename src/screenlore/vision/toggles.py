"""Checkboxes, radio buttons and switches, and whether they are on."""

from __future__ import annotations

from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.core.layout import holds
from screenlore.vision.colours import Colour, chroma, difference, middle_colour
from screenlore.vision.shapes import Shape

Mark: TypeAlias = Literal["on", "off", "mixed", "doubtful"]
Toggle: TypeAlias = tuple[Literal["checkbox", "radio", "switch"], Mark]


# A tick's two strokes, in shares of its own width and height.
_TICK = np.concatenate(
    [np.linspace((0.05, 0.55), (0.35, 0.92), 6), np.linspace((0.35, 0.92), (0.95, 0.08), 12)]
)


def as_toggle(picture: Picture, shape: Shape, text_height: float, *, has_label: bool) -> Toggle | None:
    width, height = shape.box.width, shape.box.height
    if not 0.65 * text_height <= height <= 3 * text_height:
        return None
    if _is_on_a_track(picture, shape.box):
        return None
    if 1.45 <= width / height <= 2.6 and shape.fullness < 1 - 0.12 * height / width:
        return _as_switch(picture, shape.box)
    if abs(width - height) > 1 + 0.08 * height or height > 2.3 * text_height:
        return None
    # A dozen pixels make a rough disc, so between the two a dot in the middle decides.
    radio = _as_radio(picture, shape.box) if shape.fullness < 0.93 else None
    if shape.fullness < 0.86 or (radio and radio[1] == "on"):
        return radio
    variation = _variation(_part(picture, shape.box, 0.27, 0.27, 0.73, 0.73))
    is_plain = variation <= 35  # but for the tick of a disabled box, which is fainter still
    if variation > 15 and (mark := _mark_in(picture, shape.box, any_sign=has_label)):
        return "checkbox", mark if mark != "doubtful" or not is_plain else "off"
    if not is_plain:
        return None
    # A box that is all one colour is a swatch, or is checked in a theme that draws no tick.
    fill, around = _at(picture, shape.box, 0.5, 0.5), _at(picture, shape.box.grown(3), 0, 0.5)
    return "checkbox", "doubtful" if chroma(fill) > 60 or max(fill) < min(around) - 70 else "off"


def _is_on_a_track(picture: Picture, box: Box) -> bool:
    """A slider's knob has a thin, even line that runs on from its middle."""
    size = box.height
    for left in (box.x1 - 2.5 * size, box.x2 + 0.3 * size):
        side = Box(left, box.y1, left + 2.2 * size, box.y2)
        if not holds(picture.size.box, side, 0):
            continue
        pixels = _part(picture, side, 0, 0, 1, 1).astype(np.int16)
        if np.abs(pixels - pixels[:, :1]).max() <= 6:
            top, middle, bottom = pixels[[0, len(pixels) // 2, -1], 0]
            if min(np.abs(middle - top).max(), np.abs(middle - bottom).max()) > 8:
                return True
    return False


def _mark_in(picture: Picture, box: Box, *, any_sign: bool) -> Mark | None:
    """A tick; with `any_sign`, a cross, a dash or a block too. Most squares with a picture are icons."""
    inside = _part(picture, box, 0.2, 0.2, 0.8, 0.8).astype(np.int16)
    fill = np.median(np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]]), axis=0)
    contrast = np.abs(inside - fill).mean(axis=2)
    drawn = contrast >= contrast.max() / 2
    _, labels, stats, _ = cv2.connectedComponentsWithStats(drawn.view(np.uint8))
    largest = 1 + int(stats[1:, cv2.CC_STAT_AREA].argmax())
    x, y, width, height, area = stats[largest]
    if area < 0.75 * np.count_nonzero(drawn):
        return None
    mark = labels[y : y + height, x : x + width] == largest
    if _is_tick(mark):
        return "on"
    if not any_sign or np.mean(mark == mark[::-1, ::-1]) < 0.8:
        return None
    if mark.mean() >= 0.8:  # a block means checked in some themes, and mixed in others
        is_dash = width >= 2 * height and abs(2 * y + height - len(drawn)) <= 0.4 * len(drawn)
        return "mixed" if is_dash else "doubtful"
    is_plus = mark[height // 2].all() and mark[:, width // 2].all()
    is_cross = mark[height // 2, width // 2] and not mark[0, width // 2] and min(width, height) >= 5
    return None if is_plus else "on" if is_cross else "doubtful"


def _is_tick(mark: NDArray[np.bool_]) -> bool:
    """It keeps close to the two strokes, and runs all along them."""
    places = (np.argwhere(mark)[:, ::-1] + 0.5) / mark.shape[::-1]
    distances = np.linalg.norm(places[:, None] - _TICK, axis=2)
    return bool(np.mean(distances.min(axis=1) <= 0.25) >= 0.92 and distances.min(axis=0).max() <= 0.2)


def _as_radio(picture: Picture, box: Box) -> Toggle | None:
    """Rings around one centre. A disc with a picture in it is an icon."""
    core = _part(picture, box, 0.42, 0.42, 0.58, 0.58)
    if _variation(core) > 60:
        return None
    centre = middle_colour(core)
    for radius in (0.2, 0.27, 0.33):
        angles = np.arange(8) * np.pi / 4
        ring = [_at(picture, box, 0.5 + radius * np.cos(a), 0.5 + radius * np.sin(a)) for a in angles]
        if sum(difference(colour, centre) > 35 for colour in ring) >= 7:
            return "radio", "on"
    inner = _part(picture, box, 0.3, 0.3, 0.7, 0.7)
    is_solid = difference(centre, _at(picture, box, 0.02, 0.02)) > 70 and min(centre) < 240
    if _variation(inner) > 35 or is_solid:
        return None  # a solid dot is a bullet or a status light
    return "radio", "off"


def _as_switch(picture: Picture, box: Box) -> Toggle | None:
    """One end holds a knob, and the other is the colour of the track."""
    end = 0.5 * box.height / box.width
    left, right = (
        middle_colour(_part(picture, box, x - 0.4 * end, 0.3, x + 0.4 * end, 0.7)) for x in (end, 1 - end)
    )
    if difference(left, right) < 10:
        return None
    track = _at(picture, box, 0.5, 0.16)
    is_on = difference(left, track) < difference(right, track)
    bare = end if is_on else 1 - end
    if _variation(_part(picture, box, bare - 0.4 * end, 0.3, bare + 0.4 * end, 0.7)) > 40:
        return None
    # One end must clearly be the track, and a coloured track seldom means off.
    near, far = sorted((difference(left, track), difference(right, track)))
    if near > 0.5 * far or (not is_on and chroma(track) > 90):
        return "switch", "doubtful"
    return "switch", "on" if is_on else "off"


def _part(picture: Picture, box: Box, left: float, top: float, right: float, bottom: float) -> Pixels:
    """The four sides are shares of the box's width and height."""
    part = Box(left, top, right, bottom).scaled(box.width, box.height).shifted(box.x1, box.y1)
    x1, y1, x2, y2 = part.on_grid(picture.size)
    return picture.pixels[y1:y2, x1:x2]


def _at(picture: Picture, box: Box, x: float, y: float) -> Colour:
    return middle_colour(_part(picture, box, x, y, x, y))


def _variation(pixels: Pixels) -> int:
    """The widest range that any channel has."""
    return int(np.ptp(pixels.reshape(-1, 3), axis=0).max())
