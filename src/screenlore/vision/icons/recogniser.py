"""What an icon is a drawing of and what it may mean, by small networks. training/icons/ trains it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.images import Pixels
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.networks import Network
from screenlore.vision.sentences import embed

SIDE = 24
_NETWORK = Network("screenlore", "vision/weights/icons.onnx")
_PHRASES = Network("screenlore", "vision/weights/icon_phrases.onnx")

Vector: TypeAlias = NDArray[np.float32]


class Recognition(NamedTuple):
    """The chance of each drawing that has a chance, and the icon's place in the space of phrases."""

    drawings: Mapping[str, float]
    vector: Vector

    @property
    def sureness(self) -> float:
        return max(self.drawings.values(), default=0)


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
    """Less the network's last two classes, which are "some other icon" and "text"."""
    return _NETWORK.metadata("drawings").split()[:-2]


def phrase_vector(phrase: str) -> Vector | None:
    """Its product with an icon's is the log of how much likelier the phrase is for that icon than for any.

    A phrase with no word in Latin letters has none.
    """
    embedding = embed([phrase])
    return _PHRASES.run(embedding)[0] if embedding.any() else None


def _recognise(coverage: Pixels) -> Recognition:
    [row] = _NETWORK.run(tile_of(coverage)[None, None].astype(np.float32) / np.float32(255))
    names = drawings()
    likely = np.flatnonzero(row[: len(names)] >= 0.02).tolist()
    return Recognition({names[index]: float(row[index]) for index in likely}, row[len(names) + 2 :].copy())


icon_recogniser = PixelMemo(each(_recognise), capacity=8192)
