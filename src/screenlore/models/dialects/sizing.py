"""Resizing on the client, to a size that the server will leave alone."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from screenlore.core.geometry import Size
from screenlore.core.images import Picture

_MAX_ASPECT = 200  # Qwen's image processor refuses anything thinner


@dataclass(frozen=True)
class Sizing:
    """Qwen's rule: sides are multiples of `factor`, and the area lies between the two bounds."""

    factor: int
    min_pixels: int
    max_pixels: int

    def size_for(self, size: Size) -> Size:
        factor, area = self.factor, size.width * size.height
        width, height = (round(side / factor) * factor for side in size)
        if width * height > self.max_pixels:
            shrink = math.sqrt(area / self.max_pixels)
            width, height = (max(math.floor(side / shrink / factor), 1) * factor for side in size)
        elif width * height < self.min_pixels:
            grow = math.sqrt(self.min_pixels / area)
            width, height = (math.ceil(side * grow / factor) * factor for side in size)
        # A very thin image is squeezed and not refused, as coordinates can be scaled back.
        return Size(min(width, height * _MAX_ASPECT), min(height, width * _MAX_ASPECT))

    def resized(self, picture: Picture) -> Picture:
        """The result is cached for each picture and size, and shared between models."""
        size = self.size_for(picture.size)
        if size == picture.size:
            return picture
        return picture.derived(
            ("resized", size),
            lambda: Picture(np.asarray(picture.to_pil().resize(size, Image.Resampling.BICUBIC))),
        )
