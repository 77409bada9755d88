"""Buttons, fields, toggles and sliders, each with the text regions that it holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal, TypeAlias, cast

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, holds
from screenlore.vision.colours import Colour
from screenlore.vision.edges import edges_of
from screenlore.vision.networks import side_by_side
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.ocr.regions import TextRegion, lift
from screenlore.vision.widgets.candidates import detections_of
from screenlore.vision.widgets.detector import widgets_of
from screenlore.vision.widgets.layers import layers_of
from screenlore.vision.widgets.maps import Prediction
from screenlore.vision.widgets.shapes import fill_of, shapes_of

ControlKind: TypeAlias = Literal["button", "field", "select", "checkbox", "radio", "switch", "slider"]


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
        side_by_side(lambda: widgets_of(picture), lambda: (shapes_of(picture), layers_of(picture)))
        icons = widgets_of(picture).icons()
        for found, said in sorted(detections_of(picture), key=lambda each: each.box.area):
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
    """A field that is only a line has no top to see, so its box may take in its label."""
    texts = [region for region in _contents(box, regions) if region.is_line]
    if len(texts) != 1:
        return box
    [text], room = texts, box.y2 - texts[0].baseline
    if room > 2.2 * text.capital_height:
        return box._replace(y1=text.box.y2 + 2)
    return None if _is_separator(box, text, regions) else box


def _is_separator(line: Box, text: TextRegion, regions: HeightIndex[TextRegion]) -> bool:
    """A menu's is as near to the next item as to its own. So may a field's be to the next label.

    But a separator juts out before the text, or ends a run of evenly spaced items.
    """
    column = [
        other
        for other in regions.beside(text.box, 8 * text.capital_height)
        if abs(other.box.x1 - text.box.x1) <= 2 and abs(other.capital_height - text.capital_height) <= 1
    ]
    if not any(0 < other.box.y1 - line.y2 <= line.y2 - text.baseline + 2 for other in column):
        return False
    rises = sorted(text.baseline - other.baseline for other in column if other.box.y2 <= text.box.y1)
    return text.box.x1 - line.x1 > 4 or (len(rises) > 1 and abs(rises[1] - 2 * rises[0]) <= 2)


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
