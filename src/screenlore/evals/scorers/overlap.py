"""Overlap of boxes, masks and mattes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box

THRESHOLDS = np.arange(50, 100, 5) / 100


def box_rates(
    true: Sequence[Box], found: Sequence[Box | None], allowed: NDArray[np.bool_] | None = None
) -> NDArray[np.float64]:
    """Precision and recall at each threshold, shaped (2, thresholds).

    As Rex-Omni scores it: each true box in turn takes the best box not yet taken. `allowed[true, found]`
    limits the pairs, and a thing found with no box matches nothing.
    """
    if not (true and found):
        return np.full((2, len(THRESHOLDS)), float(not true and not found))
    candidates = np.array([box or (0, 0, 0, 0) for box in found], float)
    free = np.ones((len(THRESHOLDS), len(found)), bool)
    for index, box in enumerate(true):
        offered = _overlaps(box, candidates) * (allowed is None or allowed[index]) * free
        best = offered.argmax(axis=1)
        taken = offered.max(axis=1) >= THRESHOLDS - 1e-9
        free[taken, best[taken]] = False
    matched = (~free).sum(axis=1)
    return np.stack([matched / len(found), matched / len(true)])


def mean_f1(rates: NDArray[np.float64]) -> float:
    precision, recall = rates
    return float((2 * precision * recall / np.maximum(precision + recall, 1e-12)).mean())


def shared_and_joint(true: NDArray[Any], found: NDArray[Any]) -> tuple[float, float]:
    """The intersection and union of two masks, or of two mattes as fuzzy sets."""
    return float(np.minimum(true, found).sum(dtype=float)), float(np.maximum(true, found).sum(dtype=float))


def iou(shared: float, joint: float) -> float:
    """An empty answer for an empty truth scores 1."""
    return shared / joint if joint else 1.0


def _overlaps(true: Box, found: NDArray[np.float64]) -> NDArray[np.float64]:
    shared = (np.minimum(true[2:], found[:, 2:]) - np.maximum(true[:2], found[:, :2])).clip(0).prod(axis=1)
    joint = true.area + (found[:, 2:] - found[:, :2]).prod(axis=1) - shared
    return np.asarray(shared / np.maximum(joint, 1e-12))
