"""What `builtin` cannot see, and so must not call absent."""

from __future__ import annotations

from screenlore.core.errors import Unsupported
from screenlore.core.images import Picture
from screenlore.models.detector import OPEN_VOCABULARY
from screenlore.query.neighbours import placement_in
from screenlore.query.parse import readings
from screenlore.vision.ocr.photos import SCREEN_SPANS, is_photograph, texture_of
from screenlore.vision.ocr.reader import read_spans
from screenlore.vision.ocr.tesseract import require_recogniser

_PICTURE_WORDS = {"photo", "photograph", "picture", "image"}


def refuse_if_unknowable(query: str, picture: Picture, *, is_label: bool) -> None:
    """Raises an error if a query found nothing only because `builtin` cannot see such things.

    A step's label is never refused over a photograph, since a wallpaper may be all that shows while an app
    starts.
    """
    require_recogniser(query)
    if not is_label and _is_about_a_photograph(query, picture):
        raise Unsupported(
            f"The builtin model knows text and controls, and cannot tell if a photograph shows {query!r}.\n"
            f"Name a detector, as in --model hf:{OPEN_VOCABULARY}, or quote the words to look for text."
        )


def _is_about_a_photograph(query: str, picture: Picture) -> bool:
    """A label is quoted or has a capital, and a control has a kind. Anything else may name a thing."""
    texture = texture_of(picture)
    is_control = placement_in(query) or any(each.is_quoted or each.kind for each in readings(query))
    if is_control or not texture.regions:
        return False
    words = query.split()
    is_description = words[0].islower() or words[0] in ("The", "A", "An")
    if is_description and (is_photograph(picture) or ("of" in words and _PICTURE_WORDS & {*words})):
        return True
    return sum(len(span.text) > 1 for span in read_spans(picture)) < SCREEN_SPANS
