"""A soft matte from a rough mask: closed-form matting (Levin et al., 2008) in a band round its edge.

PyMatting has this too, but compiles for over a minute when first imported, and solves for the whole picture.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import cv2
import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import NDArray

from screenlore.core.images import Pixels

Alpha: TypeAlias = NDArray[np.float32]

# A larger picture is solved smaller, and its own colours sharpen the result.
_MOST_PIXELS = 1_000_000
# How far inside and outside the rough edge the true one may lie, in cells of the grid that it came on.
# A narrow band suits a sharp edge and a wide one suits fur, so each pixel takes the median of three.
_BANDS = ((0.5, 1.3), (1.0, 2.5), (2.0, 5.0))
_SURELY_OUT, _SURELY_IN = -6.5, 4.0  # logits that are believed in the widest band
_SPECK = 0.002  # of the mask's area
# The pull towards the rough mask, which decides where the colours on both sides are alike.
_PULL = 1e-3
_LEAN = 0.7  # SAM draws its edge a little inside a soft one
_NOISE = 1e-4  # variation in colour below this explains nothing
_WINDOWS_AT_ONCE = 50_000


def soft_alpha(pixels: Pixels, logits: Alpha, cell: float) -> Alpha:
    """`logits` are at the size of `pixels` and positive inside; they came on a grid of `cell` pixels."""
    height, width = logits.shape
    scale = min(1.0, (_MOST_PIXELS / logits.size) ** 0.5)
    if scale == 1:
        return _solved(pixels, logits, cell)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    small = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    alpha = _solved(small, _resized(logits, size), cell * scale)
    return _enlarged(alpha, small, pixels)


def tidied(logits: Alpha) -> Alpha:
    """Without the stray specks and pinholes that a segmenter leaves."""
    logits, least = logits.copy(), _SPECK * np.count_nonzero(logits > 0)
    for sign in (1, -1):
        _, labels, stats, _ = cv2.connectedComponentsWithStats((sign * logits > 0).view(np.uint8))
        logits[(stats[:, cv2.CC_STAT_AREA] < least)[labels.astype(np.intp)] & (labels > 0)] *= -1
    return logits


def reach(cell: float) -> float:
    """How far outside the rough mask a matte can be other than clear."""
    return _BANDS[-1][1] * max(cell, 1) + 3


def _solved(pixels: Pixels, logits: Alpha, cell: float) -> Alpha:
    inside = logits > 0
    if inside.all() or not inside.any() or min(inside.shape) < 3:
        return inside.astype(np.float32)
    cell = max(cell, 1)
    depth = (_distance(inside) - _distance(~inside)) / cell
    unknowns = []
    for inward, outward in _BANDS:
        # A limb thinner than the band keeps its middle, or nothing near would say what its colour is.
        ridge = depth >= 0.9 * cv2.dilate(depth, np.ones((2 * round(inward * cell) + 1,) * 2, np.uint8))
        unknowns.append((depth <= max(inward, 1 / cell)) & (depth >= -outward) & ~(ridge & (logits > 2)))
    unknowns[-1] &= unknowns[0] | ((logits > _SURELY_OUT) & (logits < _SURELY_IN))
    laplacian = _laplacian(pixels, np.logical_or.reduce(unknowns))
    return _snapped(np.median([_filled(laplacian, logits, unknown) for unknown in unknowns], axis=0))


def _filled(laplacian: Any, logits: Alpha, unknown: NDArray[np.bool_]) -> Alpha:
    alpha, free = (logits > 0).astype(np.float32).ravel(), unknown.ravel()
    if free.any():
        rows, prior = laplacian[free], 0.5 + 0.5 * np.tanh((logits[unknown] + _LEAN) / 2)
        system = rows[:, free] + _PULL * scipy.sparse.identity(len(prior))
        target = _PULL * prior - rows @ np.where(free, 0, alpha)
        jacobi = scipy.sparse.diags(1 / system.diagonal())
        alpha[free] = scipy.sparse.linalg.cg(system, target, x0=prior, rtol=1e-4, maxiter=500, M=jacobi)[0]
    return alpha.reshape(logits.shape)


def _laplacian(pixels: Pixels, unknown: NDArray[np.bool_]) -> Any:
    """The cost of alpha not being linear in colour, over each 3 x 3 window that is partly unknown."""
    count, width = unknown.size, unknown.shape[1]
    touched = cv2.dilate(unknown.view(np.uint8), np.ones((3, 3), np.uint8))
    touched[[0, -1]] = touched[:, [0, -1]] = 0
    centres = np.flatnonzero(touched).astype(np.int32)
    steps = np.add.outer([-width, 0, width], [-1, 0, 1]).ravel().astype(np.int32)
    total = scipy.sparse.csr_array((count, count))
    for start in range(0, len(centres), _WINDOWS_AT_ONCE):
        windows = centres[start : start + _WINDOWS_AT_ONCE, None] + steps
        colours = pixels.reshape(-1, 3)[windows] / 255
        colours -= colours.mean(axis=1, keepdims=True)
        across = colours.transpose(0, 2, 1)
        costs = np.eye(9) - 1 / 9 - colours @ np.linalg.inv(across @ colours + _NOISE * np.eye(3)) @ across
        places = np.repeat(windows, 9, axis=1).ravel(), np.tile(windows, 9).ravel()
        total += scipy.sparse.csr_array((costs.ravel(), places), shape=(count, count))
    return total


def _enlarged(alpha: Alpha, small: Pixels, pixels: Pixels) -> Alpha:
    """A guided filter (He et al., 2010): locally, alpha is one linear function of colour at both sizes."""
    size = (pixels.shape[1], pixels.shape[0])
    colours = small.astype(np.float32) / 255
    mean, level = _blurred(colours), _blurred(alpha)
    edge = (level > 1e-4) & (level < 1 - 1e-4)
    spread = np.stack(
        [(_blurred(colours * colours[..., [c]]) - mean * mean[..., [c]])[edge] for c in range(3)], 1
    )
    tie = (_blurred(colours * alpha[..., None]) - mean * level[..., None])[edge]
    slope = np.zeros_like(colours)
    slope[edge] = np.linalg.solve(spread + 1e-4 * np.eye(3), tie[..., None])[..., 0]
    full = _resized(alpha - (slope * colours).sum(axis=2), size)
    for channel in range(3):
        full += _resized(slope[..., channel] / 255, size) * pixels[..., channel]
    return _snapped(full)


def _snapped(alpha: NDArray[Any]) -> Alpha:
    """Noise leaves a faint veil round the subject and faint holes in it."""
    stretched = (alpha.astype(np.float32) - 0.04) / 0.92
    return np.asarray(np.clip(stretched, 0, 1, out=stretched), np.float32)


def _distance(mask: NDArray[np.bool_]) -> Alpha:
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5), np.float32)


def _blurred(values: NDArray[Any]) -> Alpha:
    return np.asarray(cv2.blur(values, (5, 5)), np.float32)


def _resized(values: NDArray[Any], size: tuple[int, int]) -> Alpha:
    return np.asarray(
        cv2.resize(np.ascontiguousarray(values), size, interpolation=cv2.INTER_LINEAR), np.float32
    )
