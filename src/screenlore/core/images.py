"""Images as a person sees them: upright, opaque, eight-bit RGB."""

from __future__ import annotations

import hashlib
import io
import os
import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from screenlore.core.errors import InputError
from screenlore.core.files import read_bytes
from screenlore.core.geometry import Box, Size
from screenlore.core.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS

Pixels: TypeAlias = NDArray[np.uint8]
T = TypeVar("T")

# Pillow knows more, but some of those (EPS) run an outside program on the file.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "AVIF", "PPM", "ICO")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Picture:
    """An immutable RGB image, which caches whatever is derived from it.

    `profile` is the ICC profile that its file gave these RGB values, if any.
    """

    def __init__(self, pixels: Pixels, profile: bytes | None = None) -> None:
        self.profile = profile
        self.pixels = pixels.view()
        self.pixels.flags.writeable = False
        self._derived: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def __repr__(self) -> str:
        return f"Picture({self.size.width}x{self.size.height})"

    def __reduce__(self) -> tuple[type[Picture], tuple[Pixels, bytes | None]]:
        return Picture, (self.pixels, self.profile)

    @property
    def size(self) -> Size:
        height, width = self.pixels.shape[:2]
        return Size(width, height)

    @property
    def digest(self) -> str:
        """Equal for equal pixels, whatever file they came from."""

        def compute() -> str:
            hashed = hashlib.sha256(repr(tuple(self.size)).encode())
            hashed.update(np.ascontiguousarray(self.pixels).data)
            return hashed.hexdigest()

        return self.derived("digest", compute)

    def derived(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Remember `compute()` under `key` for as long as this picture lives."""
        with self._locks.setdefault(key, threading.Lock()):  # other keys may be worked out meanwhile
            if key not in self._derived:
                self._derived[key] = compute()
            return cast(T, self._derived[key])

    def crop(self, box: Box) -> Picture:
        """A copy of the pixels `box.on_grid(self.size)`, which does not keep this picture alive."""
        x1, y1, x2, y2 = box.on_grid(self.size)
        return Picture(self.pixels[y1:y2, x1:x2].copy())

    def to_pil(self) -> Image.Image:
        return Image.fromarray(self.pixels)

    def to_png(self) -> bytes:
        def encode() -> bytes:
            buffer = io.BytesIO()
            self.to_pil().save(buffer, "PNG", compress_level=1)
            return buffer.getvalue()

        return self.derived("png", encode)


class DeferredPicture(Picture):
    """A picture whose pixels are computed on first use. Most crops of a video are never used."""

    def __init__(self, size: Size, draw: Callable[[], Pixels]) -> None:
        self.profile, self._size, self._draw = None, size, draw
        self._derived, self._locks = {}, {}

    @property
    def size(self) -> Size:
        return self._size

    @cached_property
    def pixels(self) -> Pixels:  # type: ignore[override]
        pixels = Picture(self._draw()).pixels
        self._draw = lambda: pixels  # frees the source of the pixels
        return pixels


ImageLike: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any] | Picture


def load_image(image: ImageLike, *, name: str | None = None) -> Picture:
    """Take a path, encoded bytes, a Pillow image or an RGB array. Errors call a file or bytes by `name`."""
    if isinstance(image, Picture):
        return image
    if isinstance(image, Image.Image):
        return _normalised(image, "The image")
    if isinstance(image, np.ndarray):
        return _from_array(image)
    if isinstance(image, bytes | bytearray | memoryview):
        return _decode(bytes(image), name or "The image data")
    if not isinstance(image, str | os.PathLike):
        raise InputError(
            f"An image is a path, bytes, a Pillow image or an RGB array, not {type(image).__name__}."
        )
    return _decode(read_bytes(Path(image), "image", MAX_IMAGE_BYTES), name or os.fspath(image))


def _decode(data: bytes, name: str) -> Picture:
    try:
        opened = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except UnidentifiedImageError as error:
        if data[4:12] in (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftyphevc"):
            raise InputError(
                f"{name} is a HEIC image, which cannot be read.\n"
                "Export it as JPEG or PNG, or convert it: heif-convert IN.heic OUT.png"
            ) from error
        raise InputError(
            f"{name} is not an image that can be read. Save it as PNG, JPEG, WebP, BMP, TIFF or GIF."
        ) from error
    except Exception as error:  # each decoder has errors of its own
        raise _damaged(name, error) from error
    with opened:
        return _normalised(opened, name)


def _from_array(array: NDArray[Any]) -> Picture:
    has_channels = array.ndim == 3 and array.shape[2] in (3, 4)
    if array.dtype != np.uint8 or not (has_channels or array.ndim == 2):
        raise InputError(
            f"An image array must be uint8 and shaped (height, width, 3), not {array.dtype} {array.shape}."
        )
    return _normalised(Image.fromarray(array), "The image array")


def _normalised(image: Image.Image, name: str) -> Picture:
    if image.width * image.height > MAX_IMAGE_PIXELS:
        raise _too_large(name)
    if not image.width or not image.height:
        raise InputError(f"{name} has no pixels.")
    try:
        image.load()
    except Exception as error:
        raise _damaged(name, error) from error
    turn, profile = _turn_upright(image), image.info.get("icc_profile")
    profile = profile if isinstance(profile, bytes) else b""
    if image.mode == "CMYK" and profile:
        image = _cmyk_to_rgb(image, profile)
    if image.mode[0] in "IF":
        image = _to_eight_bits(image)
    if image.has_transparency_data:
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
        del layer
    image = image if image.mode == "RGB" else image.convert("RGB")
    image = image if turn is None else image.transpose(turn)
    return Picture(np.asarray(image), profile if profile[16:20] == b"RGB " else None)


def _turn_upright(image: Image.Image) -> Image.Transpose | None:
    """Not ImageOps.exif_transpose, which copies every image and fails on EXIF that it cannot write back."""
    try:
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # ignore broken EXIF, as viewers do
        return None


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Scale deep grey to eight bits. Pillow would clip sixteen bits to white, and floats to black."""
    levels = np.nan_to_num(np.asarray(image))
    white = 1 if image.mode == "F" and levels.max() <= 1 else 255
    if image.mode.startswith("I;16") or levels.max() > 255:
        white = 65_535
    return Image.fromarray(np.rint(levels.clip(0, white) * np.float32(255 / white)).astype(np.uint8))


def _cmyk_to_rgb(image: Image.Image, profile: bytes) -> Image.Image:
    from PIL import ImageCms

    try:
        screen = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, io.BytesIO(profile), screen, outputMode="RGB") or image
    except ImageCms.PyCMSError:
        return image


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is damaged ({error}). Save or copy it again.")


def _too_large(name: str) -> InputError:
    return InputError(f"{name} has more than {MAX_IMAGE_PIXELS:,} pixels. Crop it or scale it down.")
