"""Lone signs, told by their shape: with no letters around them the recogniser cannot judge their size."""

from __future__ import annotations

import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.lines import stretches

_LARGEST = 48


def as_sign(coverage: Pixels) -> str | None:
    solid = coverage > 110
    rows, columns = np.nonzero(solid)
    if not len(rows) or max(coverage.shape) > _LARGEST:
        return None
    solid = solid[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    height, width = solid.shape
    across, down = solid.mean(axis=1), solid.mean(axis=0)
    if solid.mean() >= 0.7:
        if width >= max(3, 1.7 * height) and height <= 7:
            return "-"
        if height <= 8 and abs(width - height) <= 1 + height // 4:
            return "."
    bars, is_squat = stretches(across >= 0.75), 0.7 <= width / height <= 1.4
    if len(bars) == 2 and len(stretches(across > 0)) == 2 and width >= max(height, 5):
        return "="
    if len(bars) == 1 and is_squat and width >= 5 and abs(sum(bars[0]) - height) <= 2:
        stems = stretches(
            np.delete(solid, np.s_[max(bars[0][0] - 1, 0) : bars[0][1] + 1], axis=0).any(axis=0)
        )
        if len(stems) == 1 and abs(sum(stems[0]) - width) <= 2 and stems[0][1] - stems[0][0] <= 0.45 * width:
            return "+" if down.max() == 1 else "÷" if len(stretches(across > 0)) == 3 else None
    is_one_stroke = across.max() <= 0.6 and across.min() > 0
    if (
        height >= max(7, 1.3 * width)
        and width >= 3
        and is_one_stroke
        and np.corrcoef(rows, columns)[0, 1] < -0.8
    ):
        return "/"
    return None
