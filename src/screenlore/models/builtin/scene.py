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
from screenlore.models.builtin.appearance import Appearance, appearance_of
from screenlore.models.builtin.icons import icons_of
from screenlore.models.builtin.links import with_links
from screenlore.models.builtin.strikes import with_strikes
from screenlore.models.builtin.values import shows_placeholder, value_of
from screenlore.models.builtin.wrapping import is_one_label, joined, labels_in_button
from screenlore.query.elements import FIELDS, Element, Scene
from screenlore.vision.arrangements import table_rows
from screenlore.vision.controls import Control
from screenlore.vision.ink import Ink
from screenlore.vision.lengths import likely_to_say
from screenlore.vision.ocr import Text, all_inks_of, inks_of, read_inks
from screenlore.vision.panels import enclosing_panel


def full_scene(picture: Picture, unread: Sequence[Box] = ()) -> Scene:
    """Text whose centre is in one of the `unread` boxes is there but blank, unless it labels a toggle."""

    def compute() -> list[Element]:
        inks, seen = all_inks_of(picture), appearance_of(picture)
        known = HeightIndex(unread, lambda box: box)
        wanted = [
            ink
            for ink in seen.readable(inks)
            if ink in seen.labelled or not any(box.contains(ink.box.center) for box in known.beside(ink.box))
        ]
        texts = read_inks(seen.with_rest_of_labels(wanted))
        return [*_elements(picture, inks, texts), *_rows(picture, texts)]

    elements = picture.derived(("elements", tuple(unread)), compute)
    return Scene(
        picture.size, elements, partial(enclosing_panel, picture), partial(icons_of, picture, unread)
    )


def likely_scene(picture: Picture, labels: Collection[str], *, with_photos: bool) -> Scene:
    """With only the text that could be one of `labels`. The rest is there, but blank."""
    inks, seen = (all_inks_of if with_photos else inks_of)(picture), appearance_of(picture)
    likely = likely_to_say(seen.readable([ink for ink in inks if ink.photo is None]), labels)
    texts = read_inks(seen.with_rest_of_labels([*likely, *(ink for ink in inks if ink.photo is not None)]))
    return Scene(picture.size, list(_elements(picture, inks, texts)), partial(enclosing_panel, picture))


def _elements(picture: Picture, inks: Sequence[Ink], texts: Sequence[Text]) -> Iterator[Element]:
    seen = appearance_of(picture)
    spans: dict[Ink, list[Span]] = {}
    for text in texts:
        spans.setdefault(text.ink, []).append(text.span)

    def element(ink: Ink | None, label: Span | None, control: Control | None) -> Element:
        made = seen.element(ink, label, control)
        if control and made.kind in FIELDS and "password" not in made.states:
            if label and shows_placeholder(picture, control):
                made = replace(made, label=replace(label, void="a placeholder"))
            return replace(made, value=value_of(picture, control, spans))
        return made

    shown: set[Control | None] = set()
    for lines in _labels(seen, texts, spans):
        ink, label = lines[0].ink, with_strikes(picture, joined(lines))
        toggle = seen.labelled.get(ink)
        control = toggle if toggle and toggle not in shown else seen.owners.get(ink)
        if label.text != "." or (control and control.kind == "button"):
            shown.add(control)
            made = element(ink, label, control)
            yield made if control else with_links(made, [line.ink for line in lines], picture)
    for ink in seen.readable(inks):
        if ink not in spans and ink not in seen.owners and ink.box.height >= 6:
            yield element(ink, None, None)
    for control in seen.controls:
        if control not in shown:
            yield element(None, None, control)


def _labels(seen: Appearance, texts: Sequence[Text], spans: Mapping[Ink, Sequence[Span]]) -> list[list[Text]]:
    """The texts, with those that make one label put together."""
    in_buttons = defaultdict(list)
    for text in texts:
        if button := seen.button_of(text.ink):
            in_buttons[button].append(text)
    labels = [label for held in in_buttons.values() for label in labels_in_button(held)]
    for block in seen.blocks:
        if all(len(spans.get(ink, ())) == 1 for ink in block):
            lines = [Text(spans[ink][0], ink) for ink in block]
            if is_one_label(lines, names_a_control=block[0] in seen.labelled or seen.is_link(block[0])):
                labels.append(lines)
    label_of = {text: label for label in labels for text in label}
    return [label for text in texts if (label := label_of.get(text, [text]))[0] == text]


def _rows(picture: Picture, texts: Sequence[Text]) -> Iterator[Element]:
    """The rows of each table, less its header: a first row in other colours, or without the next's digits."""
    with_digits = {text.ink for text in texts if any(map(str.isdigit, text.span.text))}
    for table in table_rows(picture, list(dict.fromkeys(text.ink for text in texts))):
        first, *following = ((row[0].colour, row[0].paper) for row in table[:3])
        is_plain = not with_digits.intersection(table[0]) and bool(with_digits.intersection(table[1]))
        is_styled = first not in following
        extent = Box.around(ink.box for row in table for ink in row)
        for row in table[1:] if is_plain or is_styled else table:
            yield Element("row", Box.around(ink.box for ink in row)._replace(x1=extent.x1, x2=extent.x2))
