"""Lone signs, told by their shape: with no letters around them the recogniser cannot judge their size."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from screenlore.core.images import Pixels
from screenlore.vision.lines import stretches

_LARGEST = 48


def as_sign(coverage: Pixels) -> str | None:
    if max(coverage.shape) > _LARGEST:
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
    if len(bars) == bands == 2 and width >= max(height, 5):
        return "="
    if fullness >= 0.7 and width >= max(3, 1.7 * height) and height <= 7:
        return "-"
    if fullness >= (0.5 if height <= 3 else 0.7) and height <= 8 and abs(width - height) <= 1 + height // 4:
        return "."
    if len(bars) == 1 and is_squat and width >= 5 and abs(sum(bars[0]) - height) <= 2:
        stems = stretches(
            np.delete(solid, np.s_[max(bars[0][0] - 1, 0) : bars[0][1] + 1], axis=0).any(axis=0)
        )
        if len(stems) == 1 and abs(sum(stems[0]) - width) <= 2 and stems[0][1] - stems[0][0] <= 0.45 * width:
            return "+" if down.max() == 1 else "÷" if bands == 3 else None
    is_one_stroke = across.max() <= 0.6 and across.min() > 0
    if (
        height >= max(7, 1.3 * width)
        and width >= 3
        and is_one_stroke
        and np.corrcoef(rows, columns)[0, 1] < -0.8
    ):
        return "/"
    return "*" if is_squat and _is_star(solid) else None


def _is_star(solid: NDArray[np.bool_]) -> bool:
    """Five or six arms, alike to the left and the right, that meet in the middle."""
    height, width = solid.shape
    if not 5 <= height <= 24 or solid.mean() > 0.65 or (solid == solid[:, ::-1]).mean() < 0.75:
        return False
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    rows = ((1 + 0.8 * np.sin(angles)) * height / 2).astype(int)
    ring = solid[rows, ((1 + 0.8 * np.cos(angles)) * width / 2).astype(int)]
    return bool(
        solid[: height // 2 + 1, (width - 1) // 2 : width // 2 + 1].any(axis=1).all()
        and (ring & ~np.roll(ring, 1)).sum() in (5, 6)
    )
