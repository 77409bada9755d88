"""All that can be told of each ink and control without reading it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, distance, holds, level
from screenlore.core.tree import State
from screenlore.models.builtin.selection import Selection
from screenlore.models.builtin.values import entries_of, is_masked
from screenlore.models.builtin.wrapping import blocks
from screenlore.query.elements import FIELDS, TOGGLES, Element, Kind
from screenlore.vision.colours import chroma, names_of
from screenlore.vision.controls import Control, controls_of, text_height
from screenlore.vision.covers import cover_of
from screenlore.vision.greying import greying_of
from screenlore.vision.ink import Ink
from screenlore.vision.ocr import inks_of

_CHECKED = {"on": True, "off": False, "mixed": False, None: False}


def appearance_of(picture: Picture) -> Appearance:
    return picture.derived("appearance", lambda: Appearance(picture))


class Appearance:
    def __init__(self, picture: Picture) -> None:
        inks = inks_of(picture)
        self._picture = picture
        self.controls = controls_of(picture)
        self.owners = {ink: control for control in reversed(self.controls) for ink in control.contents}
        self._unit = text_height(inks)
        toggles = [control for control in self.controls if control.kind in TOGGLES]
        index = HeightIndex(inks, lambda ink: ink.box)
        self._outlines = {
            ink for toggle in toggles for ink in index.beside(toggle.box, 3) if holds(toggle.box, ink.box, 3)
        }
        self._outlines.update(
            ink
            for field in self.controls
            if field.kind == "field" and field.box.width < 2 * field.box.height
            for ink in index.beside(field.box)
            if holds(ink.box, field.box, 2) and ink.box.height <= field.box.height + 4
        )
        holders = defaultdict(list)
        for toggle in toggles:
            for ink in index.beside(toggle.box):
                if ink.is_line and holds(ink.box, toggle.box, 2) and not toggle.contents:
                    holders[ink].append(toggle.box)
        self._pieces = {ink: pieces for ink, held in holders.items() if (pieces := _between(ink, held))}
        self.labelled = dict(_labels_of(toggles, self.readable(inks)))
        self._toggle_labels = {toggle: ink for ink, toggle in self.labelled.items()}
        self._selection = Selection(picture, inks, self.owners)
        free = [ink for ink in self.readable(inks) if ink.is_line and not self.button_of(ink)]
        self.blocks = list(blocks(free, {ink: toggle.box.x1 for ink, toggle in self.labelled.items()}))

    def readable(self, inks: Sequence[Ink]) -> list[Ink]:
        return [piece for ink in inks if ink not in self._outlines for piece in self._pieces.get(ink, [ink])]

    def with_rest_of_labels(self, inks: Sequence[Ink]) -> list[Ink]:
        """With each line that may be part of one label with them, so that no part passes for a whole."""
        given = set(inks)
        buttons = dict.fromkeys(filter(None, map(self.button_of, inks)))
        groups = [*(button.contents for button in buttons), *filter(given.intersection, self.blocks)]
        return list(dict.fromkeys([*inks, *self.readable([ink for group in groups for ink in group])]))

    def button_of(self, ink: Ink) -> Control | None:
        owner = self.owners.get(ink)
        return owner if owner and owner.kind == "button" and ink not in self._selection.tabs else None

    def is_link(self, ink: Ink) -> bool:
        return "blue" in names_of(ink.colour) and chroma(ink.colour) > 90

    def element(self, ink: Ink | None, label: Span | None, control: Control | None) -> Element:
        """Of an ink, a control, or both."""
        if ink in self._selection.tabs:
            control = None
        elif control and not ink and control.kind not in TOGGLES:
            ink = max(control.contents, key=lambda one: one.box.width, default=None)
        box = Box(*(control.box if control else label.box if label else ink.box if ink else ()))
        colours = names_of(control.fill) if control else frozenset[str]()
        if ink and (not control or chroma(ink.colour) > 60):
            colours |= names_of(ink.colour)
        cover = cover_of(self._picture, box)
        mark = control.mark if control else None
        facts: dict[State, bool | None] = {
            "checked": _CHECKED.get(mark),
            "mixed": None if mark == "doubtful" else mark == "mixed",
            "selected": self._selection.selected.get(ink) if ink else None,
            "disabled": None if cover else self._is_greyed(ink, control),
            "password": bool(control and control.kind == "field" and is_masked(control)),
        }
        return Element(
            self._kind(ink, label, control),
            box,
            label,
            frozenset(state for state, answer in facts.items() if answer),
            unknown=frozenset(state for state, answer in facts.items() if answer is None),
            colours=colours,
            covered_by=cover,
        )

    def _is_greyed(self, ink: Ink | None, control: Control | None) -> bool | None:
        greying = greying_of(self._picture)
        if control and control.kind in TOGGLES:
            return greying.toggle(control, self._toggle_labels)
        # A menu or a list box passes for a field of many lines.
        if control and control.kind in FIELDS and not (ink and self._is_one_of_many(ink, control)):
            return greying.field(
                control, max(entries_of(control), key=lambda one: one.box.width, default=None)
            )
        if not ink:
            return None
        if control and control.kind == "button":
            return greying.button(control, ink)
        # The tabs that are not selected may be as pale as any greyed text.
        is_greyed = greying.text(ink)
        return None if is_greyed and ink in self._selection.tabs else is_greyed

    def _is_one_of_many(self, ink: Ink, field: Control) -> bool:
        return sum(other.is_line and not level(other.box, ink.box) for other in field.contents) >= 2

    def _kind(self, ink: Ink | None, label: Span | None, control: Control | None) -> Kind:
        if control:
            return control.kind
        if ink in self._selection.tabs:
            return "tab"
        if not ink or (not label and not ink.is_line):
            return "icon"
        # The box of a line on a photograph is too loose to give its size.
        if ink.capital_height >= 1.08 * self._unit and ink.is_line and ink.photo is None:
            return "heading"
        return "link" if self.is_link(ink) else "text"


def _between(line: Ink, toggles: Sequence[Box]) -> list[Ink]:
    """The labels of toggles that stand so close to them that all pass for one line."""
    inside = sorted(toggles)
    left, pieces = line.box.x1, []
    for start, end in pairwise([-math.inf, *(box.center.x for box in inside), math.inf]):
        blobs = [
            (x1, x2)
            for x1, x2 in line.blobs
            if start < left + x1 < end and not any(box.x1 - 1 <= left + x1 < box.x2 for box in inside)
        ]
        if blobs:
            columns = line.coverage[:, blobs[0][0] : blobs[-1][1]]
            top, bottom = np.flatnonzero(columns.max(axis=1) > 40)[[0, -1]].tolist()
            box = Box.from_xywh(left + blobs[0][0], line.box.y1 + top, columns.shape[1], bottom + 1 - top)
            pieces.append(replace(line, box=box, coverage=np.ascontiguousarray(columns[top : bottom + 1])))
    return pieces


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
