"""What an icon is a drawing of, by a small network. scripts/icons/ trains it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

import cv2
import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.networks import Network

SIDE = 24
_NETWORK = Network("screenlore", "vision/weights/icons.onnx")


def tile_of(coverage: Pixels) -> Pixels:
    """The ink, in proportion, in the middle of the square that the network sees."""
    height, width = coverage.shape
    scale = (SIDE - 2) / max(height, width)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    tile = np.zeros((SIDE, SIDE), np.uint8)
    top, left = (SIDE - height) // 2, (SIDE - width) // 2
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    tile[top : top + height, left : left + width] = cv2.resize(
        coverage, (width, height), interpolation=method
    )
    return tile


@cache
def drawings() -> list[str]:
    """Less the network's last two answers, which are "some other icon" and "text"."""
    return _NETWORK.metadata("drawings").split()[:-2]


def _recognise(coverage: Pixels) -> Mapping[str, float]:
    """The chance of each drawing that has a chance."""
    chances = _NETWORK.run(tile_of(coverage)[None, None].astype(np.float32) / np.float32(255))[0, :-2]
    return {drawings()[index]: float(chances[index]) for index in np.flatnonzero(chances >= 0.02).tolist()}


icon_recogniser = PixelMemo(each(_recognise), capacity=8192)
