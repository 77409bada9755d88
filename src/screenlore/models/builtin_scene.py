"""The elements of a screenshot, from its pixels."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from screenlore.core.answers import Span
from screenlore.core.images import Picture
from screenlore.core.tree import State
from screenlore.models.query.elements import TOGGLES, Element, Kind, Scene
from screenlore.vision.colours import chroma, contrast_ratio, names_of
from screenlore.vision.controls import Control, controls_of, text_height
from screenlore.vision.ink import Ink
from screenlore.vision.layout import level
from screenlore.vision.ocr import Text, inks_of, read_inks
from screenlore.vision.panels import dimmed_inks, enclosing_panel


def scene_of(picture: Picture, labels: Collection[str] | None = None) -> Scene:
    inks = inks_of(picture)
    controls = controls_of(picture)
    owners = {ink: control for control in reversed(controls) for ink in control.contents}
    texts = read_inks([ink for ink in inks if not (ink in owners and owners[ink].kind in TOGGLES)])
    dimmed, unit = dimmed_inks(picture), text_height(inks)
    named = dict(_toggle_labels(controls, texts))
    elements = []
    used = set()
    for text in texts:
        control = named.get(text.span) or owners.get(text.ink)
        used.add(control)
        elements.append(_element(text.span, text.ink, control, unit, text.ink in dimmed))
    for control in controls:
        if control not in used:
            states: frozenset[State] = frozenset({"checked"} if control.checked else ())
            elements.append(Element(control.kind, control.box, None, states, names_of(control.fill)))
    return Scene(picture.size, elements, partial(enclosing_panel, picture))


def _toggle_labels(controls: Sequence[Control], texts: Sequence[Text]) -> Iterator[tuple[Span, Control]]:
    for control in controls:
        if control.kind in TOGGLES:
            row = [
                text.span for text in texts if level(text.span.box, control.box) and len(text.span.text) > 1
            ]
            box = control.box
            after = [span for span in row if 0 <= span.box.x1 - box.x2 + 2 <= 2 * box.height]
            before = [span for span in row if span.box.x2 <= box.x1]
            if after:
                yield min(after, key=lambda span: span.box.x1), control
            elif before:
                yield max(before, key=lambda span: span.box.x1), control


def _element(span: Span, ink: Ink, control: Control | None, unit: float, dimmed: bool) -> Element:
    states: set[State] = set()
    if contrast_ratio(ink.colour, ink.paper) < 3.2 and chroma(ink.paper) < 140:
        states.add("disabled")
    if control and control.checked:
        states.add("checked")
    kind: Kind = "text"
    colours = names_of(ink.colour)
    if control:
        kind = control.kind
        colours = names_of(control.fill) | (colours if chroma(ink.colour) > 60 else frozenset())
    elif span.box.height >= 1.35 * unit:
        kind = "heading"
    elif "blue" in colours and chroma(ink.colour) > 90:
        kind = "link"
    return Element(kind, control.box if control else span.box, span, frozenset(states), colours, dimmed)
