"""Which script a line is written in, by a small network. training/ocr/ trains it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from screenlore.core.images import Pixels
from screenlore.vision.arrays import as_pixels
from screenlore.vision.memo import PixelMemo, each
from screenlore.vision.networks import Network
from screenlore.vision.ocr.regions import TextRegion

HEIGHT, WIDTH = 24, 96
# "Latin" stands for all that the built-in recogniser reads, so for digits, Chinese and Japanese too.
LATIN, UPSIDE_DOWN, NOT_TEXT, OTHER = "Latin", "upside down", "not text", "other script"
SCRIPTS = ("Cyrillic", "Greek", "Hangul", "Arabic", "Hebrew", "Thai", "Devanagari")
CLASSES = (LATIN, UPSIDE_DOWN, NOT_TEXT, OTHER, *SCRIPTS)
_NETWORK = Network("screenlore", "vision/weights/script_id.onnx")


def scaled(coverage: Pixels) -> Pixels:
    """The line at the height that the network sees, padded to at least the width of one window."""
    height, width = coverage.shape
    columns = max(round(width * HEIGHT / height), 1)
    method = cv2.INTER_AREA if height > HEIGHT else cv2.INTER_LINEAR
    line = cv2.resize(coverage, (columns, HEIGHT), interpolation=method)
    return as_pixels(cv2.copyMakeBorder(line, 0, 0, 0, max(WIDTH - columns, 0), cv2.BORDER_CONSTANT, value=0))


def _identify(coverage: Pixels) -> Mapping[str, float]:
    """The chance of each class. One word in another script is enough for a line to need its recogniser."""
    line = scaled(coverage)
    starts = np.linspace(0, line.shape[1] - WIDTH, -(-line.shape[1] // WIDTH)).astype(int)
    windows = np.stack([line[None, :, start : start + WIDTH] for start in starts])
    chances = _NETWORK.run(windows.astype(np.float32) / np.float32(255))
    return {
        name: float(column.max() if name in SCRIPTS else column.mean())
        for name, column in zip(CLASSES, chances.T, strict=True)
    }


script_chances = PixelMemo(each(_identify), capacity=8192)


def like_text(regions: Sequence[TextRegion]) -> list[TextRegion]:
    """The lines among `regions` that are worth reading."""
    lines = [region for region in regions if region.is_line]
    chances = script_chances.map([line.coverage for line in lines])
    return [line for line, chance in zip(lines, chances, strict=True) if chance[NOT_TEXT] < 0.5]
