"""The elements of a screenshot, from its pixels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex
from screenlore.core.tables import Grid
from screenlore.models.builtin.appearance import Appearance, appearance_of
from screenlore.models.builtin.icons import icons_of
from screenlore.models.builtin.links import with_links
from screenlore.models.builtin.meanings import EmbeddedMeanings
from screenlore.models.builtin.strikes import with_strikes
from screenlore.models.builtin.values import shows_placeholder, value_of
from screenlore.models.builtin.wrapping import is_one_label, joined, labels_in_button
from screenlore.query.elements import FIELDS, Element, Scene
from screenlore.query.tables import tables_of
from screenlore.vision.focus_rings import without_focus_rings
from screenlore.vision.ocr.lengths import likely_to_say
from screenlore.vision.ocr.reader import Text, all_regions_of, read_regions, regions_of
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.widgets.controls import Control
from screenlore.vision.widgets.layers import layers_of
from screenlore.vision.widgets.panels import enclosing_panel
from screenlore.vision.widgets.tables import grids_of


def full_scene(picture: Picture, unread: Sequence[Box] = ()) -> Scene:
    """Text whose centre is in one of the `unread` boxes is there but blank, unless it labels a toggle."""
    picture = without_focus_rings(picture)

    def grids() -> list[Grid]:
        regions = appearance_of(picture).readable(regions_of(picture))
        return picture.derived("grids", lambda: grids_of(picture, regions))

    def compute() -> list[Element]:
        regions, seen = all_regions_of(picture), appearance_of(picture)
        known = HeightIndex(unread, lambda box: box)
        wanted = [
            region
            for region in seen.readable(regions)
            if region in seen.labelled
            or not any(box.contains(region.box.center) for box in known.beside(region.box))
        ]
        texts = read_regions(seen.with_rest_of_labels(wanted))
        elements = list(_elements(picture, regions, texts))
        return [*elements, *_rows(Scene(picture.size, elements, lambda _: None, grids=grids))]

    elements = picture.derived(("elements", tuple(unread)), compute)
    return Scene(
        picture.size,
        elements,
        partial(enclosing_panel, picture),
        partial(icons_of, picture, unread),
        meanings=EmbeddedMeanings(),
        grids=grids,
    )


def likely_scene(picture: Picture, labels: Collection[str], *, with_photos: bool) -> Scene:
    """With only the text that could be one of `labels`. The rest is there, but blank."""
    picture = without_focus_rings(picture)
    regions, seen = (all_regions_of if with_photos else regions_of)(picture), appearance_of(picture)
    likely = likely_to_say(seen.readable([region for region in regions if region.photo is None]), labels)
    texts = read_regions(
        seen.with_rest_of_labels([*likely, *(region for region in regions if region.photo is not None)])
    )
    return Scene(picture.size, list(_elements(picture, regions, texts)), partial(enclosing_panel, picture))


def _elements(picture: Picture, regions: Sequence[TextRegion], texts: Sequence[Text]) -> Iterator[Element]:
    seen = appearance_of(picture)
    spans: dict[TextRegion, list[Span]] = {}
    for text in texts:
        spans.setdefault(text.region, []).append(text.span)

    def element(region: TextRegion | None, label: Span | None, control: Control | None) -> Element:
        made = seen.element(region, label, control)
        if control and made.kind in FIELDS and "password" not in made.states:
            if label and shows_placeholder(control):
                made = replace(made, label=replace(label, void="a placeholder"))
            return replace(made, value=value_of(picture, control, spans))
        return made

    shown: set[Control | None] = set()
    for lines in _labels(seen, texts, spans):
        region, label = lines[0].region, with_strikes(picture, joined(lines))
        toggle = seen.labelled.get(region)
        control = toggle if toggle and toggle not in shown else seen.owners.get(region)
        if label.text != "." or (control and control.kind == "button"):
            shown.add(control)
            made = element(region, label, control)
            yield made if control else with_links(made, [line.region for line in lines], picture)
    for region in seen.readable(regions):
        if region not in spans and region not in seen.owners and region.box.height >= 6:
            yield element(region, None, None)
    for control in seen.controls:
        if control not in shown:
            yield element(None, None, control)
    for dialog in layers_of(picture).dialogs:
        yield Element("dialog", dialog.box, is_doubtful=not dialog.is_sure)


def _labels(
    seen: Appearance, texts: Sequence[Text], spans: Mapping[TextRegion, Sequence[Span]]
) -> list[list[Text]]:
    """The texts, with those that make one label put together."""
    in_buttons = defaultdict(list)
    for text in texts:
        if button := seen.button_of(text.region):
            in_buttons[button].append(text)
    labels = [label for held in in_buttons.values() for label in labels_in_button(held)]
    for block in seen.blocks:
        if all(len(spans.get(region, ())) == 1 for region in block):
            lines = [Text(spans[region][0], region) for region in block]
            if is_one_label(lines, names_a_control=block[0] in seen.labelled or seen.is_link(block[0])):
                labels.append(lines)
    label_of = {text: label for label in labels for text in label}
    return [label for text in texts if (label := label_of.get(text, [text]))[0] == text]


def _rows(scene: Scene) -> Iterator[Element]:
    for table in tables_of(scene):
        for row in table.rows:
            if words := [word.box for cell in row for word in cell.words]:
                yield Element("row", Box.around(words)._replace(x1=table.box.x1, x2=table.box.x2))
