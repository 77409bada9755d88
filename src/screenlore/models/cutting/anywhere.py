"""`builtin` with detectors beside it, for a picture that may be a screen or a photograph."""

from __future__ import annotations

from dataclasses import replace

from screenlore.core.answers import LocateAnswer
from screenlore.core.errors import Unsupported
from screenlore.core.requests import Locate, Read
from screenlore.models.base import Model
from screenlore.models.detector import FIXED_VOCABULARY, OPEN_VOCABULARY, Detector
from screenlore.models.routes.first import First
from screenlore.models.runtimes.local import Checkpoint
from screenlore.vision.matting.subject import standing_out
from screenlore.vision.ocr.photos import SCREEN_SPANS, is_photograph, texture_of


def locate_anywhere(request: Locate, builtin: Model, device: str) -> LocateAnswer:
    """`builtin` knows text, controls and icons, so its "absent" says nothing of what a photograph shows."""
    # The fixed vocabulary is more reliable for the words that it has, and passes the others on.
    members = [
        Detector(f"hf:{name}", Checkpoint(name), device) for name in (FIXED_VOCABULARY, OPEN_VOCABULARY)
    ]
    detectors = First("the detectors", members, next_on=())
    texture = texture_of(request.image)
    if is_photograph(request.image):
        detected = detectors.answer(request)
        return detected or _answer_if_known(builtin, request) or detected
    if (found := _answer_if_known(builtin, request)) or standing_out(request.image) is None:
        return found
    if len(builtin.answer(Read(request.image)).spans) < SCREEN_SPANS:
        return detectors.answer(request)
    if not texture.regions:
        return found
    # On a screen, a detector is believed only about the photographs in it.
    detected = detectors.answer(request)
    kept = [match for match in detected.matches if any(box.contains(match.point) for box in texture.regions)]
    return replace(detected, matches=tuple(kept), ambiguous=len(kept) > 1)


def _answer_if_known(builtin: Model, request: Locate) -> LocateAnswer:
    try:
        return builtin.answer(request)
    except Unsupported:
        return LocateAnswer(model=builtin.name)
