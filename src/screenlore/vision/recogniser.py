"""One line of ink to its characters, with PP-OCR's recogniser."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.memo import PixelMemo
from screenlore.vision.networks import Network

_NETWORK = Network("rapidocr", "models/PP-OCRv6_rec_small.onnx")
_HEIGHT = 48
_STRIDE = 8  # input columns for each step of the output
_INK_HEIGHT = 30
_SQUEEZE = 0.8
_MARGIN = 8


class Character(NamedTuple):
    text: str
    x: float
    score: float


@cache
def _alphabet() -> list[str]:
    return ["", *_NETWORK.metadata("character").removesuffix("\n").split("\n"), " "]


def _recognise(ink: Pixels) -> tuple[Character, ...]:
    height, width = ink.shape
    scaled_width = max(round(width * _INK_HEIGHT / height * _SQUEEZE), 2)
    smoothing = cv2.INTER_AREA if height > _INK_HEIGHT else cv2.INTER_CUBIC
    scaled = cv2.resize(ink, (scaled_width, _INK_HEIGHT), interpolation=smoothing)
    columns = -(-(scaled_width + 2 * _MARGIN) // _STRIDE) * _STRIDE
    sheet = np.ones((1, 3, _HEIGHT, columns), np.float32)
    top = (_HEIGHT - _INK_HEIGHT) // 2
    sheet[:, :, top : top + _INK_HEIGHT, _MARGIN : _MARGIN + scaled_width] -= scaled / np.float32(127.5)

    steps = _NETWORK.run(sheet)[0]
    best = steps.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    return tuple(
        Character(
            _alphabet()[best[start]],
            ((start + end) / 2 * _STRIDE - _MARGIN) * width / scaled_width,
            float(steps[start:end, best[start]].max()),
        )
        for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(best)], strict=True)
        if best[start]
    )


# Takes ink, 0 for paper to 255, cut close. The same word in any colours is the same crop.
recogniser = PixelMemo(_recognise, capacity=8192)
