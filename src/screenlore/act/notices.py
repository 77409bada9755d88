"""Words by which a screen that keeps still says that it is at work."""

from __future__ import annotations

import re

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.vision.ink import Ink
from screenlore.vision.ocr import inks_of, read_inks

_AT_WORK = re.compile(
    r"\W*(?:(?:re|up|down)?loading|saving|searching|processing|sending|submitting|fetching|refreshing|updating"
    r"|deleting|(?:re)?connecting|working|preparing|(?:signing|logging) in|please wait"
    r"|lädt|laden|wird geladen|chargement|cargando|carregando|caricamento|加载中|正在加载)\b",
    re.IGNORECASE,
)
_MOST_WORDS = 5
_DOTS_WIDTH = 0.6  # of a capital's height: wider than a full stop, and narrower than three


def notices(picture: Picture, region: Box | None = None) -> set[str]:
    """Such as "Loading…". Without its dots, "Processing" is as likely to be the status of an order."""
    inks = [ink for ink in inks_of(picture) if _trails_off(ink) and (not region or region.overlaps(ink.box))]
    texts = (text.span.text.strip(".·… ") for text in read_inks(inks))
    return {text for text in texts if _AT_WORK.match(text) and len(text.split()) <= _MOST_WORDS}


def _trails_off(ink: Ink) -> bool:
    """Told from its shape, so that the rest of the screen need not be read."""
    if not ink.is_line:
        return False
    top = ink.coverage[: max(round(0.6 * ink.capital_height), 1)]
    return bool(top[:, -max(round(_DOTS_WIDTH * ink.capital_height), 1) :].max() < 64)
