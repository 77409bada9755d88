"""Whether something is greyed, by comparison with the rest of the screen."""

from __future__ import annotations

from screenlore.core.images import Picture
from screenlore.vision.colours import chroma
from screenlore.vision.networks import Network
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.controls import Control, controls_of
from screenlore.vision.widgets.detector import widgets_of
from screenlore.vision.widgets.tones import strength_of, tones_of

_NETWORK = Network("screenlore", "vision/weights/greying.onnx")
_YES, _NO = 0.8, 0.25
# As a share of the strength of ordinary text. Themes grey to between a quarter and a half, and set
# secondary text from 0.45 up.
_GREYED, _SECONDARY, _IN_USE = 0.38, 0.45, 0.55
_VIVID = 60  # chroma


def is_disabled(picture: Picture, control: Control, label: TextRegion | None) -> bool | None:
    """What is pale in one kit is usual in another, so a network holds it against its labels and its peers."""
    seen, is_field = control.prediction, control.kind in ("field", "select")
    # A button need not match its peers: a grey one is the lesser choice of two, or is pressed.
    if control.kind == "button" or seen.may_be_veiled:
        return seen.has("disabled")

    def chances() -> dict[Control, float]:
        return dict(zip(controls_of(picture), _NETWORK.run(tones_of(picture)).tolist(), strict=True))

    chance = picture.derived("chances of disabled", chances)[control]
    if chance <= _NO:
        return False
    # Many kits draw every empty toggle pale, and a step does not click one that is in doubt.
    if not is_field and chance < 0.5 and label and is_greyed(picture, label) is False:
        return False
    # A step will not even try a disabled field. So both networks must agree, and a placeholder is as pale.
    is_sure = chance >= _YES and seen.has("disabled") and not (is_field and seen.has("placeholder"))
    return True if is_sure else None


def is_greyed(picture: Picture, region: TextRegion) -> bool | None:
    """The detector sees only what is near, so grey text is also held against the whole screen's text."""
    said = widgets_of(picture).predict(region.box).has("disabled")
    if region.photo is not None or max(chroma(region.colour), chroma(region.paper)) > _VIVID:
        return said
    strength = strength_of(picture, region)
    if strength < (_SECONDARY if said else _GREYED):
        return True
    return None if said or strength < _IN_USE else said
