"""Text on photographs and patterns, where edges tell nothing and PP-OCR's detector has to look."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.vision.arrays import above, as_pixels, components, runs
from screenlore.vision.edges import edges_of
from screenlore.vision.memo import PixelMemo
from screenlore.vision.networks import Network, on_all_cores

_NETWORK = Network("rapidocr", "models/PP-OCRv6_det_small.onnx")
_PHOTO_SHARE = 0.5  # with more of a picture textured than this, it is a photograph
SCREEN_SPANS = 3  # with fewer runs of text than this, it is no screen
_CELL = 8
_MOST_PIXELS = 600_000  # a larger region is scaled down: about a second of one core
_TALLEST_STRIP = 1600


class Texture(NamedTuple):
    """`cells` is 1 for each square of `_CELL` pixels that lies in one of the `regions`."""

    cells: Pixels
    regions: list[Box]


def texture_of(picture: Picture) -> Texture:
    def compute() -> Texture:
        width, height = picture.size
        moving = above(edges_of(picture).strength(), 1) * np.uint8(255)
        padded = cv2.copyMakeBorder(moving, 0, -height % _CELL, 0, -width % _CELL, cv2.BORDER_REFLECT)
        share = as_pixels(cv2.resize(padded, None, fx=1 / _CELL, fy=1 / _CELL, interpolation=cv2.INTER_AREA))
        # Even close text leaves flat paper between its lines, so only wide stretches with none count.
        cells = runs(above(share, 150), 5, 5)
        cells = as_pixels(cv2.morphologyEx(cells, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)))
        labels, rects, areas = components(cells)
        is_large = areas >= 100
        regions = [Box(*rect).scaled(_CELL, _CELL).grown(3 * _CELL) for rect in rects[is_large].tolist()]
        return Texture(np.concatenate([[False], is_large])[labels].view(np.uint8), _joined(regions))

    return picture.derived("texture", compute)


def is_photograph(picture: Picture) -> bool:
    return bool(texture_of(picture).cells.mean() > _PHOTO_SHARE)


def erase_photos(mask: Pixels, picture: Picture) -> None:
    """Set `mask`, which is of the picture's size, to 0 wherever the picture is textured."""
    texture = texture_of(picture)
    if texture.regions:
        height, width = mask.shape
        mask &= 1 - texture.cells.repeat(_CELL, axis=0).repeat(_CELL, axis=1)[:height, :width]


def _joined(regions: list[Box]) -> list[Box]:
    joined: list[Box] = []
    for region in regions:
        while touching := [other for other in joined if other.overlaps(region)]:
            joined = [other for other in joined if other not in touching]
            region = Box.around([region, *touching])
        joined.append(region)
    return joined


def detect_lines(picture: Picture) -> list[Box]:
    """The lines of text in the picture's textured regions."""
    windows = []
    for region in texture_of(picture).regions:
        x1, y1, x2, y2 = region.on_grid(picture.size)
        windows += [(x1, top, x2, min(top + _TALLEST_STRIP, y2)) for top in range(y1, y2, _TALLEST_STRIP)]
    found = _DETECTIONS.map([picture.pixels[y1:y2, x1:x2] for x1, y1, x2, y2 in windows])
    return [box.shifted(x, y) for (x, y, _, _), boxes in zip(windows, found, strict=True) for box in boxes]


def _detect(crop: Pixels) -> tuple[Box, ...]:
    height, width = crop.shape[:2]
    scale = min(1, (_MOST_PIXELS / (height * width)) ** 0.5)
    columns, rows = (max(round(length * scale / 32), 1) * 32 for length in (width, height))
    scaled = cv2.resize(crop, (columns, rows), interpolation=cv2.INTER_AREA)
    tensor = scaled[:, :, ::-1].transpose(2, 0, 1)[None].astype(np.float32) / np.float32(127.5) - 1
    likelihood = _NETWORK.run(np.ascontiguousarray(tensor))[0, 0]
    boxes = []
    for x1, y1, x2, y2 in components(np.greater(likelihood, 0.3).view(np.uint8))[1].tolist():
        core = Box(x1, y1, x2, y2)
        if core.height >= 3 and core.width >= 1.5 * core.height and likelihood[y1:y2, x1:x2].mean() >= 0.5:
            # The network marks a shrunken core of each line, by a share of its area over its perimeter.
            margin = 0.65 * core.area / (core.width + core.height)
            boxes.append(core.grown(margin).scaled(width / columns, height / rows))
    return tuple(boxes)


_DETECTIONS = PixelMemo(partial(on_all_cores, _detect), capacity=256)
