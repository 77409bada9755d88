"""Which of several masks is the main subject: large, central, clear of the edges, and unlike the backdrop."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Point
from screenlore.core.images import Picture

_SIDE = 64
_RIM = 3
_LEAST_CONTRAST = 4.0  # in Lab units; under this a picture is blank


def standing_out(picture: Picture) -> NDArray[np.float32] | None:
    """A square map, 0 to 1, of how unlike the top and the sides each part is. None for a blank picture."""
    small = cv2.resize(picture.pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    # The bottom is left out: a portrait's subject runs into it.
    rim = np.concatenate([part.reshape(-1, 3) for part in (lab[:_RIM], lab[:, :_RIM], lab[:, -_RIM:])])
    distances = np.linalg.norm(lab.reshape(-1, 1, 3) - rim[::3], axis=2)
    contrast = np.quantile(distances, 0.1, axis=1).reshape(_SIDE, _SIDE)
    if contrast.max() < _LEAST_CONTRAST:
        return None
    across = np.exp(-(np.linspace(-1, 1, _SIDE) ** 2))
    weighted = np.sqrt(contrast) * np.outer(across, across)
    return np.asarray(weighted / weighted.max(), np.float32)


def likely_points(picture: Picture, salience: NDArray[np.float32], count: int) -> list[Point]:
    """The peaks of the map, well apart."""
    remaining = np.asarray(cv2.GaussianBlur(salience, (0, 0), 1.5))
    points = []
    for _ in range(count):
        row, column = divmod(int(remaining.argmax()), _SIDE)
        points.append(Point(column + 0.5, row + 0.5).scaled(*(side / _SIDE for side in picture.size)))
        cv2.circle(remaining, (column, row), _SIDE // 6, 0, -1)
    return points


def prominence(logits: NDArray[np.float32], salience: NDArray[np.float32]) -> float:
    """How well a mask, on any grid over the picture, would do as the main subject."""
    inside = cv2.resize(logits, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) > 0
    if not inside.any() or inside.all():
        return 0.0
    on_rim = np.concatenate([inside[1], inside[:, 1], inside[:, -2]]).mean() + 0.3 * inside[-2].mean()
    lead = salience[inside].mean() / (salience[inside].mean() + salience[~inside].mean())
    return float(np.sqrt(inside.mean()) * _stability(logits) ** 2 * max(1 - 2 * on_rim, 0.01) * lead**2)


def soundness(logits: NDArray[np.float32]) -> float:
    """How well a mask would do for a thing that fills the picture: crisp, whole, and clear of the frame."""
    inside = logits > 0
    on_rim = np.concatenate([inside[1], inside[-2], inside[:, 1], inside[:, -2]]).mean()
    extent = inside.any(axis=0).mean() * inside.any(axis=1).mean()
    return float(np.sqrt(_stability(logits)) * (1 - on_rim) * extent)


def _stability(logits: NDArray[np.float32]) -> float:
    return float((logits > 1).sum() / max((logits > -1).sum(), 1))


def outline_strength(logits: NDArray[np.float32], picture: Picture) -> float:
    """How many times stronger edges are on a mask's outline than elsewhere. Where it is 1, nothing ends."""
    small = cv2.resize(picture.pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    inside = cv2.resize(logits, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) > 0
    edges, outline = (
        cv2.morphologyEx(each, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        for each in (small, inside.view(np.uint8))
    )
    return float((edges[outline > 0].mean() + 1) / (np.median(edges) + 1)) if outline.any() else 0.0
