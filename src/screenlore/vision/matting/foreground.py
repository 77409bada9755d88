"""The subject's own colours at a soft edge, without the background that showed through it."""

from __future__ import annotations

import cv2
import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.matting.alpha import Alpha

_MOST_PIXELS = 1_000_000
_MARGIN = 16
_BLURS = (91, 31, 7)


def cut_out(pixels: Pixels, alpha: Alpha) -> Pixels:
    """RGBA. Opaque pixels are untouched, and clear ones are black so that the file hides nothing."""
    opacity = np.rint(alpha * 255).astype(np.uint8)
    rgba = np.dstack([pixels * (opacity > 0)[..., None], opacity])
    partial = (opacity > 0) & (opacity < 255)
    if partial.any():
        x, y, width, height = cv2.boundingRect(partial.view(np.uint8))
        near = np.s_[max(y - _MARGIN, 0) : y + height + _MARGIN, max(x - _MARGIN, 0) : x + width + _MARGIN]
        rgba[near][partial[near], :3] = _unmixed(pixels[near], alpha[near], *np.nonzero(partial[near]))
    return rgba


def _unmixed(pixels: Pixels, alpha: Alpha, rows: np.ndarray, columns: np.ndarray) -> Pixels:
    """Blur fusion (Forte and Pitié, 2021): both layers vary slowly, and together must explain the picture."""
    height, width = alpha.shape
    scale = min(1.0, (_MOST_PIXELS / alpha.size) ** 0.5)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    seen = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    share = cv2.resize(np.ascontiguousarray(alpha), size, interpolation=cv2.INTER_AREA)[..., None]
    front = back = seen
    for side in _BLURS:
        # High powers, so that each layer is learnt from where it is nearly alone.
        front, back = _spread(front, share**4, side), _spread(back, (1 - share) ** 4, side)
        unexplained = seen - share * front - (1 - share) * back
        front, back = front + share * unexplained, back + (1 - share) * unexplained
    nearest = rows * size[1] // height, columns * size[0] // width
    front, back, share = front[nearest], back[nearest], alpha[rows, columns, None]
    front += share * (pixels[rows, columns] - share * front - (1 - share) * back)
    return np.asarray(np.rint(np.clip(front, 0, 255)), np.uint8)


def _spread(layer: np.ndarray, weight: np.ndarray, side: int) -> np.ndarray:
    weight = weight + 1e-4
    return np.asarray(cv2.blur(layer * weight, (side, side)) / cv2.blur(weight, (side, side))[..., None])
