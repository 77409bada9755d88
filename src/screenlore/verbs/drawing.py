"""An answer, drawn on the image that it is about."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from screenlore.core.answers import Answer, CountAnswer, LocateAnswer, Match, ReadAnswer, SegmentAnswer
from screenlore.core.errors import InputError
from screenlore.core.files import write_atomic
from screenlore.core.geometry import Box
from screenlore.core.images import Picture

_FOUND, _NEAREST = (230, 0, 126), (110, 110, 110)  # few interfaces are magenta
_MOST_AVOIDED = 500
_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}


def check_drawing_path(path: Path | None, *inputs: Path | None) -> None:
    """Refuses, before any work is done, a drawing that cannot be saved or would replace an input."""
    if path is None:
        return
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot draw to {path}. Give a file that ends in .png, .jpg or .webp.")
    if path.exists() and any(one and one.exists() and path.samefile(one) for one in inputs):
        raise InputError(f"Drawing to {path} would replace the image itself. Give another name.")


def save_drawing(path: Path, picture: Picture, answer: Answer) -> None:
    check_drawing_path(path)
    buffer = io.BytesIO()
    drawn(picture, answer).save(
        buffer, _FORMATS[path.suffix.lower()], icc_profile=picture.profile, quality=92
    )
    write_atomic(path, buffer.getvalue())


def drawn(picture: Picture, answer: Answer) -> Image.Image:
    """Matches are boxed and numbered, near misses are grey, and a mask is tinted."""
    image = picture.to_pil()
    if isinstance(answer, SegmentAnswer) and answer.alpha is not None:
        _tint(image, answer.alpha)
    matches = answer.matches if isinstance(answer, LocateAnswer | CountAnswer | SegmentAnswer) else ()
    nearest = answer.nearest if isinstance(answer, LocateAnswer) else ()
    pen = _Pen(image, [*matches, *nearest])
    if isinstance(answer, ReadAnswer):
        for span in answer.spans:
            pen.frame(span.box, _FOUND, thin=True)
    for match in nearest:
        pen.mark(match, _NEAREST, "nearest")
    for number, match in enumerate(matches, 1):
        pen.mark(match, _FOUND, str(number) if len(matches) > 1 else "")
    return image


def _tint(image: Image.Image, alpha: NDArray[np.float32]) -> None:
    image.paste(_FOUND, mask=Image.fromarray((alpha * 110).astype(np.uint8)))
    solid = Image.fromarray((alpha >= 0.5).astype(np.uint8) * 255)
    image.paste(_FOUND, mask=solid.filter(ImageFilter.FIND_EDGES))


class _Pen:
    def __init__(self, image: Image.Image, matches: Sequence[Match]) -> None:
        self._draw = ImageDraw.Draw(image)
        self._width = max(2, round(min(image.size) / 500))
        self._font = ImageFont.load_default(6 * self._width + 1)
        self._whole = Box(0, 0, *image.size)
        self._taken = list(map(self._box_of, matches[:_MOST_AVOIDED]))

    def frame(self, box: Box, colour: tuple[int, int, int], *, thin: bool = False) -> None:
        width = self._width // 2 if thin else self._width
        x1, y1, x2, y2 = box.grown(width + 1)
        self._draw.rectangle((x1, y1, max(x2 - 1, x1), max(y2 - 1, y1)), outline=colour, width=width)

    def mark(self, match: Match, colour: tuple[int, int, int], caption: str) -> None:
        if match.box:
            self.frame(match.box, colour)
        else:
            self._draw.circle(match.point, 5 * self._width, outline=colour, width=self._width)
            self._draw.circle(match.point, self._width, fill=colour)
        if caption:
            tag = self._room_for(caption, self._box_of(match).grown(self._width + 1))
            self._draw.rectangle(tag, fill=colour)
            self._draw.text(tag.center, caption, "white", self._font, "mm")

    def _box_of(self, match: Match) -> Box:
        return match.box or Box(*match.point, *match.point).grown(5 * self._width)

    def _room_for(self, caption: str, box: Box) -> Box:
        """A place for the caption beside `box`, and clear of other matches if possible."""
        width, height = self._draw.textlength(caption, self._font) + 2 * self._width, 8 * self._width
        corners = (box.x1, box.y1 - height), (box.x1 - width, box.y1), (box.x2, box.y1), (box.x1, box.y2)
        places = [Box.from_xywh(max(x, 0), y, width, height) for x, y in corners]
        inside = [tag for tag in places if tag.intersection(self._whole) == tag] or places
        return min(inside, key=lambda tag: any(map(tag.overlaps, self._taken)))
