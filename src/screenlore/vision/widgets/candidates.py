"""Which of the detector's boxes are controls. A doubtful one needs other evidence from the screen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, holds
from screenlore.vision.ocr.reader import marks_of, read_regions, regions_of
from screenlore.vision.ocr.words import SURE
from screenlore.vision.widgets.detector import Detection, widgets_of
from screenlore.vision.widgets.encoding import CONTROLS
from screenlore.vision.widgets.layers import layers_of
from screenlore.vision.widgets.maps import Prediction
from screenlore.vision.widgets.shapes import fill_of, shapes_of

_SURE, _DOUBTFUL = 0.5, 0.3
_SMALL_TOGGLES = ("checkbox", "radio")


def detections_of(picture: Picture) -> list[Detection]:
    widgets = widgets_of(picture)
    scored = widgets.controls()
    found = [Detection(box, widgets.predict(box)) for box, score in scored if score >= _SURE]
    doubtful = [box for box, score in scored if _DOUBTFUL <= score < _SURE]
    for propose in (partial(_borne_out, picture, doubtful), partial(_twins, picture)):
        for candidate in propose([each for each in found if each.prediction.kind in _SMALL_TOGGLES]):
            if not any(other.box.iou(candidate.box) > 0.3 for other in found):
                found.append(candidate)
    # Close up, a small dialog on a backdrop looks like a field on a grey page.
    dialogs = layers_of(picture).sure_dialogs
    found = [each for each in found if all(each.box.iou(dialog) < 0.7 for dialog in dialogs)]
    return [_like_its_row(picture, each, found) for each in found]


def _borne_out(picture: Picture, boxes: Sequence[Box], toggles: Sequence[Detection]) -> Iterator[Detection]:
    """Those that have a drawn outline, and the toggles that a label follows."""
    widgets, shapes = widgets_of(picture), HeightIndex(shapes_of(picture), lambda shape: shape.box)
    for box in boxes:
        said = widgets.predict(box)
        outlines = (each.box for each in shapes.beside(box) if _starts(Detection(box, said), each.box))
        if (drawn := max(outlines, key=box.iou, default=None)) is None:
            if any(map(said.is_surely, _SMALL_TOGGLES)) and _leads_a_label(picture, box):
                yield Detection(box, said)
        elif not any(holds(drawn, toggle.box) for toggle in toggles):  # which would be a focus ring
            # The middle of a long, empty field is out of sight of its ends.
            said = whole if (whole := widgets.predict(drawn)).kind in CONTROLS else said
            if said.kind in ("field", "select", "checkbox"):
                yield Detection(drawn, said)


def _twins(picture: Picture, toggles: Sequence[Detection]) -> Iterator[Detection]:
    """Marks of a toggle's very size in its row. In a tight row the detector takes them for letters."""
    widgets, marks = widgets_of(picture), marks_of(picture)
    for toggle, said in toggles:
        near = marks[np.abs(marks - toggle).max(axis=1) <= toggle.height / 3]
        if not len(near):
            continue
        x1, y1, x2, y2 = near[0]
        is_alike = (marks[:, 1] == y1) & (marks[:, 3] == y2) & (abs(marks[:, 2] - marks[:, 0] - x2 + x1) <= 1)
        for box in (Box(*mark) for mark in marks[is_alike].tolist()):
            if any(other.box.overlaps(box) for other in toggles):
                continue
            own = widgets.predict(box)
            if own.kinds["text"] < _SURE and _leads_a_label(picture, box):
                states = own.states if own.kind == said.kind else {**own.states, "checked": 0.5}
                yield Detection(box, Prediction(said.kinds, states))


def _like_its_row(picture: Picture, one: Detection, detections: Sequence[Detection]) -> Detection:
    """A box with a digit in it may be a pager's button or part of a code. The rest of its row settles it."""
    box, said = one
    if min(said.kinds["button"], said.kinds["field"]) < _DOUBTFUL:
        return one
    row = [
        other.prediction.kinds
        for other in detections
        if max(abs(other.box.y1 - box.y1), abs(other.box.y2 - box.y2), abs(other.box.width - box.width)) <= 2
        and fill_of(picture, other.box) == fill_of(picture, box)
    ]
    kinds = {kind: fmean(each[kind] for each in row) for kind in said.kinds}
    return Detection(box, Prediction(kinds, said.states))


def _starts(part: Detection, whole: Box) -> bool:
    """The detector may see only one end of a long field, or one corner of a large one."""
    left, top, right, bottom = (abs(a - b) <= 4 for a, b in zip(part.box, whole, strict=True))
    is_corner = left and part.prediction.kind not in _SMALL_TOGGLES and whole.height > 2 * part.box.height
    return top and ((bottom and (left or right)) or is_corner)


def _leads_a_label(picture: Picture, box: Box) -> bool:
    """Whether text follows `box` closely, and no word is surely read in it."""
    near = box._replace(x2=box.x2 + box.height)
    lines = [region for region in regions_of(picture) if region.is_line and region.box.overlaps(near)]
    words = [word for text in read_regions(lines) for word in text.span.words]
    is_written = any(word.box.contains(box.center) and (word.score or 0) >= SURE for word in words)
    return not is_written and any(word.box.overlaps(near) and word.box.x2 > near.x2 for word in words)
