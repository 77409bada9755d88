"""Buttons, fields, toggles and sliders, each with the text regions that it holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median_low
from typing import Literal, TypeAlias, cast

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, holds
from screenlore.vision.colours import Colour
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.reader import read_regions, regions_of
from screenlore.vision.ocr.regions import TextRegion, lift
from screenlore.vision.ocr.words import SURE
from screenlore.vision.widgets.detector import Detection, widgets_of
from screenlore.vision.widgets.encoding import CONTROLS
from screenlore.vision.widgets.maps import Prediction
from screenlore.vision.widgets.shapes import fill_of, shapes_of

ControlKind: TypeAlias = Literal["button", "field", "select", "checkbox", "radio", "switch", "slider"]

_SURE, _DOUBTFUL = 0.5, 0.3


@dataclass(frozen=True, eq=False)
class Control:
    kind: ControlKind
    box: Box
    fill: Colour
    contents: tuple[TextRegion, ...]
    prediction: Prediction


def text_height(regions: Sequence[TextRegion]) -> float:
    """The height of ordinary text on this screen, descenders included, which stands in for its scale."""
    heights = [region.capital_height for region in regions if region.is_line]
    return 1.2 * median_low(heights) if heights else 14.0


def controls_of(picture: Picture) -> list[Control]:
    """Smallest first."""

    def compute() -> list[Control]:
        regions = HeightIndex(regions_of(picture), lambda region: region.box)
        controls: list[Control] = []
        icons = widgets_of(picture).icons()
        detections = sorted(_detections(picture), key=lambda each: each.box.area)
        for found, said in (_like_its_row(picture, each, detections) for each in detections):
            if said.kind in ("field", "select"):
                found = _up_to_button(found, [each.box for each in controls if each.kind == "button"])
            is_line = said.kind == "field" and not _has_top_edge(picture, found)
            if box := _over_line(found, regions) if is_line else found:
                kind = cast(ControlKind, said.kind)
                contents = _contents(box, regions)
                if kind == "field":
                    contents = _less_trailing_icons(contents, box, icons)
                    if not contents and any(is_outline_of(region, box) for region in regions.beside(box)):
                        contents = tuple(lift(picture, [box.grown(-4).on_grid(picture.size)]))
                controls.append(Control(kind, box, fill_of(picture, box), contents, said))
        return controls

    return picture.derived("controls", compute)


def is_outline_of(region: TextRegion, field: Box) -> bool:
    return holds(region.box, field, 2) and region.box.height <= field.height + 4


def _detections(picture: Picture) -> Iterator[Detection]:
    """A doubtful control counts if a drawn outline bears it out, or for a toggle if a label follows it."""
    widgets, shapes = widgets_of(picture), HeightIndex(shapes_of(picture), lambda shape: shape.box)
    scored = widgets.controls()
    taken = [box for box, score in scored if score >= _SURE]
    yield from (Detection(box, widgets.predict(box)) for box in taken)
    toggles = [box for box in taken if widgets.predict(box).kind in ("checkbox", "radio")]
    for box in (box for box, score in scored if _DOUBTFUL <= score < _SURE):
        drawn = max(
            (each.box for each in shapes.beside(box) if _starts(box, each.box)), key=box.iou, default=None
        )
        if drawn and any(holds(drawn, toggle) for toggle in toggles):
            continue  # a focus ring
        said = widgets.predict(drawn or box)
        if said.kind not in CONTROLS:  # the middle of a long, empty field is out of sight of its ends
            said = widgets.predict(box)
        is_borne_out = (
            said.kind in ("field", "select", "checkbox")
            if drawn
            else (said.is_surely("checkbox") or said.is_surely("radio")) and _leads_a_label(picture, box)
        )
        if is_borne_out and not any(other.iou(drawn or box) > 0.3 for other in taken):
            taken.append(drawn or box)
            yield Detection(drawn or box, said)


def _like_its_row(picture: Picture, one: Detection, detections: Sequence[Detection]) -> Detection:
    """A box with a digit in it may be a pager's button or part of a code. Its twins in the row settle it."""
    box, said = one
    if min(said.kinds["button"], said.kinds["field"]) < _DOUBTFUL:
        return one
    twins = [
        other.prediction.kinds
        for other in detections
        if max(abs(other.box.y1 - box.y1), abs(other.box.y2 - box.y2), abs(other.box.width - box.width)) <= 2
        and fill_of(picture, other.box) == fill_of(picture, box)
    ]
    kinds = {kind: fmean(twin[kind] for twin in twins) for kind in said.kinds}
    return Detection(box, Prediction(kinds, said.states))


def _starts(part: Box, whole: Box) -> bool:
    """The detector may see only one end of a long field, or one corner of a large one."""
    left, top, right, bottom = (abs(a - b) <= 4 for a, b in zip(part, whole, strict=True))
    return top and ((bottom and (left or right)) or (left and whole.height > 2 * part.height))


def _leads_a_label(picture: Picture, box: Box) -> bool:
    """Whether text follows `box` closely, and no word is surely read in it."""
    near = box._replace(x2=box.x2 + box.height)
    lines = [region for region in regions_of(picture) if region.is_line and region.box.overlaps(near)]
    words = [word for text in read_regions(lines) for word in text.span.words]
    is_written = any(word.box.contains(box.center) and (word.score or 0) >= SURE for word in words)
    return not is_written and any(word.box.overlaps(near) and word.box.x2 > near.x2 for word in words)


def _up_to_button(field: Box, buttons: Sequence[Box]) -> Box:
    """A frame round a field and its button passes for a field, whose middle may then lie beyond both."""
    inside = (
        each.x1
        for each in buttons
        if holds(field, each) and field.x1 + 3 * each.height < each.x1 < field.center.x
    )
    return field._replace(x2=min(inside, default=field.x2))


def _has_top_edge(picture: Picture, box: Box) -> bool:
    x1, y1, x2, _ = box.on_grid(picture.size)
    return bool(((edges_of(picture).down[max(y1 - 3, 0) : y1 + 5, x1:x2] > 1).mean(axis=1) > 0.6).any())


def _over_line(box: Box, regions: HeightIndex[TextRegion]) -> Box | None:
    """A field that is only a line has no top to see, so its box may take in its label.

    It is no field if it is a menu's separator, which is as near to the next item as to its own.
    """
    texts = [region for region in _contents(box, regions) if region.is_line]
    if len(texts) != 1:
        return box
    [text], room = texts, box.y2 - texts[0].baseline
    if room > 2.2 * text.capital_height:
        return box._replace(y1=text.box.y2 + 2)
    is_separator = any(
        abs(other.box.x1 - text.box.x1) <= 2
        and abs(other.capital_height - text.capital_height) <= 1
        and box.y2 < other.box.y1 <= box.y2 + room + 2
        for other in regions.beside(text.box, 2 * room + 2)
    )
    return None if is_separator else box


def _contents(box: Box, regions: HeightIndex[TextRegion]) -> tuple[TextRegion, ...]:
    """Not a label on the top border, nor small controls in a row that pass for one line of text."""
    return tuple(
        region
        for region in regions.beside(box)
        if box.contains(region.box.center)
        and region.box.y1 >= box.y1 - 2
        and region.box.width < box.width + box.height
    )


def _less_trailing_icons(
    contents: Sequence[TextRegion], field: Box, icons: Sequence[Box]
) -> tuple[TextRegion, ...]:
    """Buttons at the far end of a field, such as an eye or a cross, are no part of what it holds."""
    ends = [icon for icon in icons if field.contains(icon.center) and icon.x1 > field.center.x]
    return tuple(
        region
        for region in contents
        if sum(part.area for part in map(region.box.intersection, ends) if part) < 0.5 * region.box.area
    )
