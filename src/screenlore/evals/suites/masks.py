"""True masks and mattes, decoded when they are scored."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from screenlore.core.errors import InputError
from screenlore.core.extras import needs_extra
from screenlore.core.geometry import Size
from screenlore.core.images import load_image
from screenlore.core.limits import MAX_IMAGE_PIXELS


@dataclass(frozen=True, slots=True)
class CocoMask:
    """The union of COCO `segmentation` values, kept as JSON text: a tenth of the memory of the lists."""

    segmentations: str
    size: Size

    def decode(self) -> NDArray[np.float32]:
        with needs_extra("coco", "Scoring COCO masks"):
            from pycocotools import mask as coco

        width, height = self.size
        try:
            runs = [run for shape in json.loads(self.segmentations) for run in self._runs(coco, shape)]
            decoded = coco.decode([coco.merge(runs)])[..., 0] if runs else np.zeros((height, width))
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"A COCO mask is damaged ({error}). Export the annotations again.") from error
        return np.asarray(decoded, dtype=np.float32)

    def _runs(self, coco: Any, shape: Any) -> list[Any]:
        """The library is C, and trusts the sizes that it is given."""
        width, height = self.size
        if width * height > MAX_IMAGE_PIXELS:
            raise ValueError("its image is too large")
        if isinstance(shape, list):
            reach = 2 * max(width, height)
            outlines = [
                np.clip(np.nan_to_num(flat), -reach, reach).tolist() for flat in shape if len(flat) >= 6
            ]
            return list(coco.frPyObjects(outlines, height, width)) if outlines else []
        if shape["size"] != [height, width]:
            raise ValueError("it is not the size of its image")
        return [coco.frPyObjects(shape, height, width) if isinstance(shape["counts"], list) else shape]


def load_alpha(source: Path | CocoMask) -> NDArray[np.float32]:
    """0..1, shaped (height, width). A file is a grey image, white where the thing is."""
    if isinstance(source, CocoMask):
        return source.decode()
    grey = load_image(source).pixels.max(axis=2)
    # Masks are often saved as 0 and 1, which no matte is.
    return np.asarray(grey / (1 if grey.max() == 1 else 255), dtype=np.float32)
