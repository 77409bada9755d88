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


@dataclass(frozen=True, slots=True)
class CocoMask:
    """The union of COCO `segmentation` values, kept as JSON text: a tenth of the memory of the lists."""

    segmentations: str
    size: Size

    def decode(self) -> NDArray[np.float32]:
        with needs_extra("coco", "Scoring COCO masks"):
            from pycocotools import mask as coco

        width, height = self.size
        runs: list[Any] = []
        for shape in json.loads(self.segmentations):
            if isinstance(shape, list):
                runs += coco.frPyObjects(shape, height, width)
            elif isinstance(shape["counts"], list):
                runs.append(coco.frPyObjects(shape, height, width))
            else:
                runs.append(shape)
        try:
            return np.asarray(coco.decode(coco.merge(runs)), dtype=np.float32)
        except ValueError as error:
            raise InputError(f"A COCO mask is damaged ({error}). Download the annotations again.") from error


def load_alpha(source: Path | CocoMask) -> NDArray[np.float32]:
    """0..1, shaped (height, width). A file is a grey image, white where the thing is."""
    if isinstance(source, CocoMask):
        return source.decode()
    grey = load_image(source).pixels.max(axis=2)
    # Masks are often saved as 0 and 1, which no matte is.
    return np.asarray(grey / (1 if grey.max() == 1 else 255), dtype=np.float32)
