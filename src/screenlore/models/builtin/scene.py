"""The elements of a screenshot, from its pixels."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, distance, holds, level
from screenlore.core.tree import State
from screenlore.models.builtin.icons import icons_of
from screenlore.models.builtin.links import with_links
from screenlore.query.elements import TOGGLES, Element, Kind, Scene
from screenlore.vision.arrangements import highlighted_items, tab_strips, table_rows
from screenlore.vision.colours import chroma, contrast_ratio, names_of
from screenlore.vision.controls import Control, controls_of, text_height
from screenlore.vision.covers import cover_of
from screenlore.vision.ink import Ink
from screenlore.vision.lengths import likely_to_say
from screenlore.vision.ocr import Text, all_inks_of, inks_of, read_inks
from screenlore.vision.panels import enclosing_panel

_GREYED = 3.2  # a contrast ratio; guidelines ask 4.5 of text in use, and themes grey to 3 or less


def full_scene(picture: Picture, unread: Sequence[Box] = ()) -> Scene:
    """Text whose centre is in one of the `unread` boxes is there but blank, unless it labels a toggle."""

    def compute() -> list[Element]:
        inks, seen = all_inks_of(picture), _appearance(picture)
        known = HeightIndex(unread, lambda box: box)
        wanted = [
            ink
            for ink in seen.readable(inks)
            if ink in seen.labelled or not any(box.contains(ink.box.center) for box in known.beside(ink.box))
        ]
        texts = read_inks(wanted)
        return [*_elements(picture, inks, texts), *_rows(picture, texts)]

    elements = picture.derived(("elements", tuple(unread)), compute)
    return Scene(picture.size, elements, partial(enclosing_panel, picture), partial(icons_of, picture))


def likely_scene(picture: Picture, labels: Collection[str]) -> Scene:
    """With only the text that could be one of `labels`. The rest is there, but blank."""
    inks = inks_of(picture)
    likely = likely_to_say(_appearance(picture).readable(inks), labels)
    return Scene(
        picture.size, list(_elements(picture, inks, read_inks(likely))), partial(enclosing_panel, picture)
    )


class _Appearance:
    """All that can be told of each ink without reading it."""

    def __init__(self, picture: Picture) -> None:
        inks = inks_of(picture)
        self.controls = controls_of(picture)
        self.owners = {ink: control for control in reversed(self.controls) for ink in control.contents}
        self._picture = picture
        self._unit = text_height(inks)
        self._full_contrast = max((ink.contrast for ink in inks if ink.is_line), default=0)
        toggles = [control for control in self.controls if control.kind in TOGGLES]
        index = HeightIndex(inks, lambda ink: ink.box)
        self._in_toggles = {
            ink for toggle in toggles for ink in index.beside(toggle.box, 3) if holds(toggle.box, ink.box, 3)
        }
        self.labelled = dict(_labels_of(toggles, self.readable(inks)))
        self._tabs: set[Ink] = set()
        self._selected = set(highlighted_items(inks))
        for strip, chosen, has_bar in tab_strips(picture, inks):
            self._selected.add(chosen)
            if has_bar and not (chosen in self.owners and self.owners[chosen].kind == "button"):
                self._tabs.update(strip)

    def readable(self, inks: Sequence[Ink]) -> list[Ink]:
        return [ink for ink in inks if ink not in self._in_toggles]

    def element(self, ink: Ink, span: Span | None, control: Control | None) -> Element:
        control = None if ink in self._tabs else control
        box = control.box if control else span.box if span else ink.box
        colours = names_of(ink.colour)
        if control:
            colours = names_of(control.fill) | (colours if chroma(ink.colour) > 60 else frozenset())
        facts: dict[State, bool] = {
            "checked": bool(control and control.checked),
            "selected": ink in self._selected,
            "disabled": self._is_greyed(ink) and not (control and control.kind == "field"),
        }
        states = frozenset(state for state, holds_true in facts.items() if holds_true)
        cover = cover_of(self._picture, box)
        return Element(self._kind(ink, span, control), box, span, states, colours=colours, covered_by=cover)

    def _is_greyed(self, ink: Ink) -> bool:
        # White on a vivid orange or green is as faint as greyed text, but is how such buttons look.
        is_on_vivid = chroma(ink.paper) > 0.62 * max(ink.paper) and max(ink.colour) > 230
        if is_on_vivid or chroma(ink.colour) > 150 or cover_of(self._picture, ink.box):
            return False
        ratio = contrast_ratio(ink.colour, ink.paper)
        # On black, half the contrast of the other text still makes a fair ratio.
        return ratio < _GREYED or (ratio < 4.5 and ink.contrast < 0.5 * self._full_contrast)

    def _kind(self, ink: Ink, span: Span | None, control: Control | None) -> Kind:
        if ink in self._tabs:
            return "tab"
        if control:
            return control.kind
        if not span and not ink.is_line:
            return "icon"
        if ink.capital_height >= 1.08 * self._unit and ink.is_line:
            return "heading"
        return "link" if "blue" in names_of(ink.colour) and chroma(ink.colour) > 90 else "text"


def _appearance(picture: Picture) -> _Appearance:
    return picture.derived("appearance", lambda: _Appearance(picture))


def _labels_of(toggles: Sequence[Control], inks: Sequence[Ink]) -> Iterator[tuple[Ink, Control]]:
    """A label follows its toggle closely, or else starts the row that the toggle ends."""
    ink_index = HeightIndex(inks, lambda ink: ink.box)
    toggle_index = HeightIndex(toggles, lambda toggle: toggle.box)
    for toggle in toggles:
        box = toggle.box
        row = [ink for ink in ink_index.beside(box) if level(ink.box, box) and ink.box.height >= 6]
        after = [ink for ink in row if -2 <= ink.box.x1 - box.x2 <= 1.8 * box.height]
        before = [ink for ink in row if ink.is_line and -2 <= box.x1 - ink.box.x2 <= 40 * box.height]
        if candidates := after or before:
            label = min(candidates, key=lambda ink: distance(ink.box, box))
            is_taken = any(
                level(other.box, box) and 0 <= label.box.x1 - other.box.x2 <= 1.8 * box.height
                for other in toggle_index.beside(box)
            )
            if after or not is_taken:
                yield label, toggle


def _elements(picture: Picture, inks: Sequence[Ink], texts: Sequence[Text]) -> Iterator[Element]:
    seen = _appearance(picture)
    shown: set[Control | None] = set()
    for text in texts:
        toggle = seen.labelled.get(text.ink)
        control = toggle if toggle and toggle not in shown else seen.owners.get(text.ink)
        if text.span.text != "." or (control and control.kind == "button"):
            shown.add(control)
            element = seen.element(text.ink, text.span, control)
            yield element if control else with_links(element, text.ink, picture)
    read = {text.ink for text in texts}
    for ink in seen.readable(inks):
        if ink not in read and ink not in seen.owners and ink.box.height >= 6:
            yield seen.element(ink, None, None)
    for control in seen.controls:
        if control in shown:
            continue
        if control.contents and control.kind not in TOGGLES:
            yield seen.element(max(control.contents, key=lambda ink: ink.box.width), None, control)
        else:
            states: frozenset[State] = frozenset({"checked"} if control.checked else ())
            cover = cover_of(picture, control.box)
            yield Element(
                control.kind, control.box, None, states, colours=names_of(control.fill), covered_by=cover
            )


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
