"""Cutting a thing out of an image."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from screenlore.core.answers import Match, SegmentAnswer
from screenlore.core.errors import InputError, TargetAbsent
from screenlore.core.files import Record, write_atomic
from screenlore.core.geometry import parse_box, parse_point
from screenlore.core.images import ImageLike, Picture, load_image
from screenlore.core.requests import Segment
from screenlore.models.loading import ModelLike, load_model


@dataclass(frozen=True)
class Cutout:
    """What `cutout` gives. False when the thing is absent."""

    _image: Picture = field(repr=False)
    answer: SegmentAnswer
    _as_mask: bool

    def __bool__(self) -> bool:
        return self.alpha is not None

    @property
    def status(self) -> Literal["found", "absent"]:
        return "found" if self else "absent"

    @property
    def alpha(self) -> NDArray[np.float32] | None:
        """0 to 1 for each pixel of the image; only 0 and 1 for a mask."""
        return self.answer.alpha

    @property
    def matches(self) -> tuple[Match, ...]:
        return self.answer.matches

    @property
    def method(self) -> str:
        """Which models did what, in words."""
        return self.answer.method

    def to_pil(self) -> Image.Image:
        """The RGBA cut-out with the image's colour profile, or the mask in black and white."""
        from screenlore.vision.matting.foreground import cut_out

        if self.alpha is None:
            raise TargetAbsent(
                "The thing is absent, so there is no cut-out. Test the result before using it."
            )
        if self._as_mask:
            return Image.fromarray((self.alpha > 0.5).astype(np.uint8) * 255)
        image = Image.fromarray(cut_out(self._image.pixels, self.alpha))
        if self._image.profile:
            image.info["icc_profile"] = self._image.profile
        return image

    def to_png(self) -> bytes:
        buffer = io.BytesIO()
        self.to_pil().save(buffer, "PNG", compress_level=4)
        return buffer.getvalue()

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomic(png_path(path), self.to_png())

    def to_json(self) -> Record:
        return self.answer.to_json()


def cutout(
    image: ImageLike,
    query: str | None = None,
    *,
    box: Sequence[float] | None = None,
    point: Sequence[float] | None = None,
    mask: bool = False,
    model: ModelLike = None,
    segmenter: str | None = None,
    device: str | None = None,
) -> Cutout:
    """Cut out what `query` names, what lies in `box` or at `point`, or else the main subject.

    The edge is a soft matte, unless `mask` asks for a binary mask. `model` finds a phrase; `segmenter` is a
    SAM 2 checkpoint, by id or folder; `device` is where PyTorch runs them.
    """
    from screenlore.models.cutting.cutter import Cutter

    request = Segment(
        load_image(image),
        query,
        None if box is None else parse_box(box),
        None if point is None else parse_point(point),
        soft=not mask,
    )
    cutter = Cutter(load_model(model, device=device), segmenter=segmenter, device=device or "auto")
    return Cutout(request.image, cutter.answer(request), mask)


def png_path(path: str | os.PathLike[str]) -> Path:
    if Path(path).suffix.lower() != ".png":
        raise InputError(f"A cut-out is a PNG, so {os.fspath(path)} must end in .png.")
    return Path(path)
