"""True masks and mattes, decoded when they are scored."""

from __future__ import annotations

import json
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from screenlore.core.errors import InputError
from screenlore.core.extras import needs_extra
from screenlore.core.geometry import Size
from screenlore.core.images import load_image

_PACKED_COUNTS = re.compile("[0-o]*[0-O]")  # a character past O means that another follows


@dataclass(frozen=True, slots=True)
class CocoMask:
    """The union of COCO `segmentation` values, kept as JSON text: a tenth of the memory of the lists."""

    segmentations: str
    size: Size

    def decode(self) -> NDArray[np.float32]:
        with needs_extra("coco", "Scoring COCO masks"):
            from pycocotools import mask as coco

        width, height = self.size
        decoded = np.zeros((height, width), bool)
        try:
            with warnings.catch_warnings():
                # NumPy 2 warns of how pycocotools hands it each mask, which no user can mend.
                warnings.filterwarnings("ignore", "__array__ implementation", DeprecationWarning)
                for shape in json.loads(self.segmentations):
                    for runs in self._runs(coco, shape):
                        decoded |= coco.decode([runs])[..., 0] == 1
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"A COCO mask is damaged ({error}). Export the annotations again.") from error
        return decoded.astype(np.float32)

    def _runs(self, coco: Any, shape: Any) -> list[Any]:
        """Validate the shape first, since pycocotools is C and trusts the sizes that it is given."""
        width, height = self.size
        if isinstance(shape, list):
            reach = 2 * max(width, height)
            outlines = [
                np.clip(np.nan_to_num(flat), -reach, reach).tolist() for flat in shape if len(flat) >= 6
            ]
            return list(coco.frPyObjects(outlines, height, width)) if outlines else []
        counts = shape["counts"]
        if shape["size"] != [height, width] or (isinstance(counts, list) and sum(counts) != width * height):
            raise ValueError("it is not the size of its image")
        if isinstance(counts, list):
            return [coco.frPyObjects(shape, height, width)]
        if not _PACKED_COUNTS.fullmatch(counts):
            raise ValueError("its counts are cut short")
        return [shape]


def load_alpha(source: Path | CocoMask) -> NDArray[np.float32]:
    """0..1, shaped (height, width). A file is a grey image, white where the thing is."""
    if isinstance(source, CocoMask):
        return source.decode()
    grey = load_image(source).pixels.max(axis=2)
    # Masks are often saved as 0 and 1, which no matte is.
    return np.asarray(grey / (1 if grey.max() == 1 else 255), dtype=np.float32)
