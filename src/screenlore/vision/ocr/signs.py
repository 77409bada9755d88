"""Lone signs, told by their shape. With no letters around them, the recogniser cannot judge their size."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from screenlore.core.images import Pixels
from screenlore.vision.arrays import components, stretches

_LARGEST = 48


def as_sign(coverage: Pixels) -> str | None:
    if max(coverage.shape) > _LARGEST or coverage.shape[1] > 2.6 * coverage.shape[0] > 21:
        return None
    solid = coverage > 110
    rows, columns = np.nonzero(solid)
    if not len(rows):
        return None
    solid = solid[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    height, width = solid.shape
    across, down = solid.mean(axis=1), solid.mean(axis=0)
    bars, bands = stretches(across >= 0.75), len(stretches(across > 0))
    is_squat, fullness = 0.7 <= width / height <= 1.4, len(rows) / solid.size
    if len(bars) == bands in (2, 3) and width >= max(height, 5):
        return "=" if bands == 2 else "≡"
    if (
        fullness >= (0.7 if height <= 3 else 0.9)
        and width >= max(3, 1.7 * height)
        and height <= 7
        and down.all()
    ):
        return "-"
    if fullness >= (0.5 if height <= 3 else 0.7) and height <= 8 and abs(width - height) <= 1 + height // 4:
        return "."
    if len(bars) == 1 and is_squat and width >= 5 and abs(sum(bars[0]) - height) <= 2:
        stems = stretches(
            np.delete(solid, np.s_[max(bars[0][0] - 1, 0) : bars[0][1] + 1], axis=0).any(axis=0)
        )
        if len(stems) == 1 and abs(sum(stems[0]) - width) <= 2 and stems[0][1] - stems[0][0] <= 0.45 * width:
            return "+" if down.max() == 1 else "÷" if bands == 3 else None
    if height >= max(7, 1.3 * width) and width >= 3 and across.max() <= 0.75 and bands == 1:
        return _as_stroke(solid)
    return "*" if is_squat and _is_star(solid) else None


def _as_stroke(solid: NDArray[np.bool_]) -> str | None:
    """A slash or a parenthesis: one run of ink in each row, which leans or bows."""
    height, width = solid.shape
    if ((solid[:, 1:] & ~solid[:, :-1]).sum(axis=1) + solid[:, 0] > 1).any():
        return None
    middles = (solid * np.arange(width)).sum(axis=1) / solid.sum(axis=1)
    top, waist, bottom = middles[:2].mean(), middles[height // 2], middles[-2:].mean()
    if (
        top - bottom >= 0.55 * (width - 1)
        and np.abs(middles - np.linspace(top, bottom, height)).max() <= 0.6 + 0.1 * width
    ):
        return "/"
    if height >= 2.8 * width and abs(top - bottom) <= 0.2 * width and abs(top - waist) >= 0.3 * width:
        return "(" if waist < top else ")"
    return None


def _is_star(solid: NDArray[np.bool_]) -> bool:
    """Five or six arms, one of them upright, that meet in the middle."""
    height, width = solid.shape
    if not 5 <= height <= 24 or solid.mean() > 0.65 or len(components(solid.view(np.uint8))[1]) > 1:
        return False
    stem = solid[: height // 2 + 1, (width - 1) // 2 : width // 2 + 1]
    if not stem.any(axis=1).all() or solid[0].mean() > 0.45 or solid[-1].mean() > 0.5:
        return False
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    for radius in (0.7, 0.85):
        rows = ((1 + radius * np.sin(angles)) * height / 2).astype(int)
        ring = solid[rows, ((1 + radius * np.cos(angles)) * width / 2).astype(int)]
        if (ring & ~np.roll(ring, 1)).sum() in (5, 6):
            return True
    return False
