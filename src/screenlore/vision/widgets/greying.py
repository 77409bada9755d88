"""Whether text or an icon that has no frame is greyed."""

from __future__ import annotations

import numpy as np

from screenlore.core.images import Picture
from screenlore.vision.colours import chroma
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.detector import widgets_of

# As a share of the strength of ordinary text. Themes grey to between a quarter and a half, and set
# secondary text from 0.45 up.
_GREYED, _SECONDARY, _IN_USE = 0.38, 0.45, 0.55
_VIVID = 60  # chroma


def is_greyed(picture: Picture, region: TextRegion) -> bool | None:
    """The detector sees only what is near, so grey text is also held against the whole screen's text."""
    said = widgets_of(picture).predict(region.box).has("disabled")
    if region.photo is not None or max(chroma(region.colour), chroma(region.paper)) > _VIVID:
        return said
    strength = _strength(region) / _ordinary_strength(picture)
    if strength < (_SECONDARY if said else _GREYED):
        return True
    return None if said or strength < _IN_USE else said


def _ordinary_strength(picture: Picture) -> float:
    def compute() -> float:
        strengths = [_strength(region) for region in regions_of(picture) if region.is_line]
        return float(np.percentile(strengths or [1], 80))

    return picture.derived("ordinary strength", compute)


def _strength(region: TextRegion) -> float:
    """How far it goes from its paper towards black or white, so that dark and light themes compare."""
    is_dark = sum(region.colour) < sum(region.paper)
    return region.contrast / max(max(region.paper) if is_dark else 255 - min(region.paper), 1)
