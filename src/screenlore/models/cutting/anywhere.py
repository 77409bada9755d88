"""`builtin` with detectors beside it, for a picture that may be a screen or a photograph."""

from __future__ import annotations

from dataclasses import replace

from screenlore.core.answers import LocateAnswer
from screenlore.core.requests import Locate, Read
from screenlore.models.base import Model
from screenlore.models.detector import FIXED_VOCABULARY, OPEN_VOCABULARY, Detector
from screenlore.models.routes.first import First
from screenlore.models.runtimes.local import Checkpoint
from screenlore.vision.masks.subject import standing_out
from screenlore.vision.photos import texture_of

_PHOTO_SHARE = 0.5  # with more of it textured than this, the picture is a photograph
_SCREEN_SPANS = 3  # with fewer runs of text than this, it is no screen


def locate_anywhere(request: Locate, builtin: Model, device: str) -> LocateAnswer:
    """`builtin` knows text, controls and icons, so its "absent" says nothing of what a photograph shows."""
    # The fixed vocabulary is the surer where it has the word, and passes on what it has not.
    members = [
        Detector(f"hf:{name}", Checkpoint(name), device) for name in (FIXED_VOCABULARY, OPEN_VOCABULARY)
    ]
    detectors = First("the detectors", members, next_on=())
    texture = texture_of(request.image)
    if texture.cells.mean() > _PHOTO_SHARE:
        detected = detectors.answer(request)
        return detected or builtin.answer(request) or detected
    if (found := builtin.answer(request)) or standing_out(request.image) is None:
        return found
    if len(builtin.answer(Read(request.image)).spans) < _SCREEN_SPANS:
        return detectors.answer(request)
    if not texture.regions:
        return found
    # On a screen, a detector is believed only about the photographs in it.
    detected = detectors.answer(request)
    kept = [match for match in detected.matches if any(box.contains(match.point) for box in texture.regions)]
    return replace(detected, matches=tuple(kept), ambiguous=len(kept) > 1)
