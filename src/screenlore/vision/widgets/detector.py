"""Runs the network on a screenshot, at the scale that it was trained at."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import as_pixels
from screenlore.vision.memo import PixelMemo
from screenlore.vision.networks import Network, on_all_cores
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.widgets.encoding import COARSE, CONTROLS, MULTIPLE, planes_of
from screenlore.vision.widgets.maps import Maps, Outline, Prediction

_NETWORK = Network("screenlore", "vision/weights/widgets.onnx")
# Bands run side by side, bound the memory that a tall page takes, and are remembered until they change.
_BAND, _OVERLAP = 544, 64
# The height of capitals from which a screen is shrunk by each factor. The network knows 7 to 17 pixels.
_SHRINKING = ((38, 4), (27, 3), (19, 2), (14.5, 1.5), (13, 1.25))


class Detection(NamedTuple):
    box: Box
    prediction: Prediction


def widgets_of(picture: Picture) -> Widgets:
    return picture.derived("widgets", lambda: Widgets(picture, _shrinking(picture)))


class Widgets:
    def __init__(self, picture: Picture, shrinking: float) -> None:
        self._shrinking, self._frame = shrinking, picture.size.box
        if shrinking != 1:
            share = 1 / shrinking
            picture = Picture(as_pixels(cv2.resize(picture.pixels, None, None, share, share, cv2.INTER_AREA)))
        self._maps = Maps(_output_for(planes_of(picture)))
        self._predictions: dict[Box, Prediction] = {}

    def predict(self, box: Box) -> Prediction:
        """What lies in a box that is known some other way, as that of a line of text is."""
        if box not in self._predictions:
            self._predictions[box] = self._maps.predict(box.scaled(1 / self._shrinking, 1 / self._shrinking))
        return self._predictions[box]

    def controls(self) -> list[tuple[Box, float]]:
        """The box of each that may have an outline, and how sure the network is that it is one."""
        return [
            (box, score * sum(said.kinds[kind] for kind in CONTROLS))
            for box, score, said in self._placed(self._maps.controls())
            if said.kind in CONTROLS
        ]

    def icons(self) -> list[Box]:
        return [box for box, _, _ in self._placed(self._maps.icons())]

    def _placed(self, outlines: list[Outline]) -> Iterator[tuple[Box, float, Prediction]]:
        for outline in outlines:
            if box := Box(*(round(side * self._shrinking) for side in outline.box)).intersection(self._frame):
                yield box, outline.score, self.predict(box)


def _shrinking(picture: Picture) -> float:
    """It goes by the smaller text, since a sparse page may be mostly headings."""
    heights = [region.capital_height for region in regions_of(picture) if region.is_line]
    usual = np.percentile(heights, 30, method="lower") if heights else 0
    return next((factor for least, factor in _SHRINKING if usual >= least), 1)


def _output_for(planes: Pixels) -> NDArray[np.float32]:
    _, height, width = planes.shape
    padded = np.empty((4, height + -height % MULTIPLE, width + -width % MULTIPLE), np.uint8)
    padded[:2] = np.pad(planes[:2], ((0, 0), (0, -height % MULTIPLE), (0, -width % MULTIPLE)), "edge")
    padded[2:] = 0
    padded[2:, :height, :width] = planes[2:]
    tops = range(0, max(padded.shape[1] - _OVERLAP, 1), _BAND)
    outputs = _BANDS.map([padded[:, max(top - _OVERLAP, 0) : top + _BAND + _OVERLAP] for top in tops])
    kept = [output[:, min(top, _OVERLAP) // COARSE :] for top, output in zip(tops, outputs, strict=True)]
    return np.concatenate([*(output[:, : _BAND // COARSE] for output in kept[:-1]), kept[-1]], axis=1)


def _run(band: Pixels) -> NDArray[np.float32]:
    output: NDArray[np.float32] = _NETWORK.run(np.subtract(band[None], 64, dtype=np.float32))[0]
    return output


_BANDS = PixelMemo(lambda bands: on_all_cores(_run, bands), capacity=8)
