"""Whether something is greyed, by comparison with the rest of the screen."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.vision.colours import chroma
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.detector import widgets_of

# As a share of the strength of ordinary text. Themes grey to between a quarter and a half, and set
# secondary text from 0.45 up.
_GREYED, _SECONDARY, _IN_USE = 0.38, 0.45, 0.55
_VIVID = 60  # chroma
_FADED = 0.72  # of its full colour; kits fade a disabled control to between 0.3 and 0.65


def is_greyed(picture: Picture, region: TextRegion) -> bool | None:
    """The detector sees only what is near, so grey text is also held against the whole screen's text."""
    said = widgets_of(picture).predict(region.box).has("disabled")
    if region.photo is not None or max(chroma(region.colour), chroma(region.paper)) > _VIVID:
        return said
    strength = _strength(region) / _ordinary_strength(picture)
    if strength < (_SECONDARY if said else _GREYED):
        return True
    return None if said or strength < _IN_USE else said


def is_faded(picture: Picture, box: Box, others: Iterable[Box]) -> bool:
    """Whether a control is filled with a paler shade of the colour that fills one of the `others`."""

    def tint_of(one: Box) -> NDArray[np.float64] | None:
        return picture.derived(("tint", one), lambda: _tint(picture, one))

    if (own := tint_of(box)) is None:
        return False
    strength = np.linalg.norm(own)
    tints = (tint for tint in map(tint_of, others) if tint is not None)
    return any(
        strength <= _FADED * (full := np.linalg.norm(tint)) and own @ tint >= 0.97 * strength * full
        for tint in tints
    )


def _tint(picture: Picture, box: Box) -> NDArray[np.float64] | None:
    """How its colour departs from grey. None unless it is a fill, since a codec pales thin lines."""
    pixels = picture.crop(box).pixels.reshape(-1, 3)
    chromas = np.ptp(pixels, axis=1)
    most = np.percentile(chromas, 90)
    coloured = pixels[chromas >= 0.8 * most]
    if most < _VIVID / 1.5 or len(coloured) < len(pixels) / 4:
        return None
    colour: NDArray[np.float64] = coloured.mean(axis=0)
    return colour - float(colour.mean())


def _ordinary_strength(picture: Picture) -> float:
    def compute() -> float:
        strengths = [_strength(region) for region in regions_of(picture) if region.is_line]
        return float(np.percentile(strengths or [1], 80))

    return picture.derived("ordinary strength", compute)


def _strength(region: TextRegion) -> float:
    """How far it goes from its paper towards black or white, so that dark and light themes compare."""
    is_dark = sum(region.colour) < sum(region.paper)
    return region.contrast / max(max(region.paper) if is_dark else 255 - min(region.paper), 1)
