"""How strongly each control is drawn, as the numbers that the network for `disabled` weighs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle, islice
from typing import get_args

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.vision.colours import chroma
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.controls import Control, ControlKind, controls_of
from screenlore.vision.widgets.detector import widgets_of
from screenlore.vision.widgets.maps import Prediction

_PEERS = 8
LOGITS = [7, 8, 9, 10, 19, 25, 31, 37]  # where the detector's own answers stand among the numbers
_KINDS = get_args(ControlKind)
_STATES = ("disabled", "placeholder", "covered", "checked")
_RIM = 3  # pixels on either side of a box's edge, within which its outline lies
_FURTHEST = 12  # of a label, in heights of its control


def strength_of(picture: Picture, text: TextRegion) -> float:
    """As a share of the strength of the screen's ordinary text."""

    def ordinary() -> float:
        return float(np.percentile([_strength(line) for line in _lines(picture)] or [1], 80))

    return _strength(text) / picture.derived("ordinary strength", ordinary)


def tones_of(picture: Picture) -> NDArray[np.float32]:
    """For each control, its own numbers and then those of its peers: the nearest, and of its kind first."""
    controls, lines = controls_of(picture), _lines(picture)
    held = {region for control in controls for region in control.contents}
    free = [line for line in lines if line not in held]
    places = np.array([line.box for line in free], float).reshape(-1, 4)
    own = np.array([_numbers(picture, control, free, places) for control in controls], np.float32)
    corners = np.array([control.box[:2] for control in controls], float)
    kinds = np.array([_KINDS.index("field" if each.kind == "select" else each.kind) for each in controls])
    rows = []
    for index, corner in enumerate(corners):
        distances = np.abs(corners - corner) @ (2, 1) + 1e6 * (kinds != kinds[index])
        nearest = [other for other in distances.argsort()[: _PEERS + 1].tolist() if other != index]
        rows.append([index, *islice(cycle(nearest or [index]), _PEERS)])
    return own[rows]


def _numbers(
    picture: Picture, control: Control, lines: Sequence[TextRegion], places: NDArray[np.float64]
) -> list[float]:
    box, inner = control.box, max(control.contents, key=lambda one: one.box.width, default=None)
    numbers = [
        *(float(control.kind == kind) for kind in _KINDS),
        *(_logit(control.prediction, state) for state in _STATES),
        *_surface(picture, box),
        *_text(picture, inner),
    ]
    # Its label may be after it, before it or above it, and many kits grey that too.
    x1, y1, x2, y2 = places.T
    is_level, is_flush = (y1 < box.center.y) & (box.center.y < y2), np.abs(x1 - box.x1) <= box.height
    for gaps, is_placed in ((x1 - box.x2, is_level), (box.x1 - x2, is_level), (box.y1 - y1, is_flush)):
        gaps = np.where(is_placed & (gaps >= -2), gaps / box.height / _FURTHEST, 1)
        gap = float(gaps.min(initial=1))
        numbers += [abs(gap) ** 0.5, *_text(picture, lines[int(gaps.argmin())] if gap < 1 else None)]
    return numbers


def _surface(picture: Picture, box: Box) -> list[float]:
    """Its paper; how far its fill, its rim and its strongest part stand out from that; and its colour."""
    x1, y1, x2, y2 = box.grown(_RIM).on_grid(picture.size)
    pixels = picture.pixels[y1:y2, x1 : min(x2, x1 + 6 * (y2 - y1))]
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    paper = _quantiles(np.concatenate([grey[0], grey[-1], grey[:, 0]]), 0.5)[0]
    darker = (paper - grey) * (1 if paper > 0.5 else -1)
    rim = np.maximum(np.abs(darker[: 2 * _RIM]).max(axis=0), np.abs(darker[-2 * _RIM :]).max(axis=0))
    middle = np.s_[len(grey) // 4 : len(grey) - len(grey) // 4, _RIM:] if x2 - x1 > _RIM else np.s_[:]
    chromas = (pixels[::2].max(axis=2) - pixels[::2].min(axis=2)) / np.float32(255)
    shades = [
        *_quantiles(darker[middle], 0.05, 0.5, 0.95),
        *_quantiles(rim, 0.5),
        *_quantiles(chromas, 0.5, 0.95),
    ]
    # The root makes a faint tint count.
    return [paper, *(float(np.sign(shade)) * abs(shade) ** 0.5 for shade in shades)]


def _text(picture: Picture, text: TextRegion | None) -> list[float]:
    if text is None:
        return [0] * 5
    said, strength = widgets_of(picture).predict(text.box), min(strength_of(picture, text), 1.5)
    return [1, _logit(said, "disabled"), strength, text.contrast / 255, chroma(text.colour) / 255]


def _logit(said: Prediction, state: str) -> float:
    chance = min(max(said.states[state], 0.001), 0.999)
    return float(np.log(chance / (1 - chance))) / 4


def _quantiles(values: NDArray[np.floating], *shares: float) -> list[float]:
    ordered = np.sort(values, axis=None)
    return [float(ordered[int(share * len(ordered))]) for share in shares]


def _lines(picture: Picture) -> list[TextRegion]:
    return [region for region in regions_of(picture) if region.is_line]


def _strength(text: TextRegion) -> float:
    """How far it goes from its paper towards black or white, so that dark and light themes compare."""
    is_dark = sum(text.colour) < sum(text.paper)
    return text.contrast / max(max(text.paper) if is_dark else 255 - min(text.paper), 1)
