"""All that can be told of each text region and control without reading it."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex, distance, holds, level, shared_width
from screenlore.core.roles import Kind
from screenlore.core.tree import State
from screenlore.models.builtin.selection import Selection
from screenlore.models.builtin.values import is_masked
from screenlore.models.builtin.wrapping import blocks
from screenlore.query.elements import FIELDS, TOGGLES, Element
from screenlore.vision.colours import chroma, names_of
from screenlore.vision.ocr.reader import regions_of
from screenlore.vision.ocr.readings import read_lines
from screenlore.vision.ocr.regions import TextRegion
from screenlore.vision.ocr.words import SURE
from screenlore.vision.widgets.controls import Control, controls_of, is_outline_of, text_height
from screenlore.vision.widgets.detector import widgets_of
from screenlore.vision.widgets.greying import is_disabled, is_greyed
from screenlore.vision.widgets.layers import layers_of

_SURELY_WRITTEN = 0.97
_IS_DRAWN_SO = re.compile("[<>›»VvOo口\\u2190-\\u2bff]")  # what arrows and shapes are read as
_FLAT: tuple[Kind, ...] = ("item", "button")  # they may have no outline


def appearance_of(picture: Picture) -> Appearance:
    return picture.derived("appearance", lambda: Appearance(picture))


class Appearance:
    def __init__(self, picture: Picture) -> None:
        regions = regions_of(picture)
        self.controls = controls_of(picture)  # first, since it runs the networks side by side
        self._picture, self._widgets = picture, widgets_of(picture)
        self.owners = {region: control for control in reversed(self.controls) for region in control.contents}
        self._unit = text_height(regions)
        toggles = [control for control in self.controls if control.kind in TOGGLES]
        index = HeightIndex(regions, lambda region: region.box)
        self._outlines = {
            region
            for toggle in toggles
            for region in index.beside(toggle.box, 3)
            if holds(toggle.box, region.box, 3)
        }
        small = [
            each for each in self.controls if each.kind == "field" and each.box.width < 2 * each.box.height
        ]
        wordless = [control.box for control in self.controls if control.kind in (*TOGGLES, "slider")]
        self.expanders = _unwritten(
            [
                (box, region)
                for region in regions
                if (box := _leading_mark(region)) and self._widgets.predict(box).kind == "expander"
            ]
        )
        wordless += self.expanders
        wordless += _unwritten(
            [
                (box, region)
                for box in self._widgets.icons()
                for region in index.beside(box)
                if _is_at_an_end(box, region) and not any(map(box.overlaps, wordless))
            ]
        )
        holders = defaultdict(list)
        for box in wordless:
            for region in index.beside(box):
                if region.box.contains(box.center) and not holds(box, region.box, 3):
                    holders[region].append(box)
        # A small field's outline passes for a letter, and may join its label and its value in one line.
        values, known = defaultdict[TextRegion, list[TextRegion]](list), set(regions)
        for field in small:
            for region in index.beside(field.box):
                if is_outline_of(region, field.box):
                    holders[region].append(field.box)
                    values[region] += [each for each in field.contents if each not in known]
        self._pieces = {
            region: [*_between(region, held), *values[region]] for region, held in holders.items()
        }
        self.labelled = dict(_labels_of(toggles, self.readable(regions)))
        free = [region for region in self.readable(regions) if region.is_line and not self.button_of(region)]
        self._selection = Selection(picture, free, self.owners)
        self.blocks = list(blocks(free, {region: toggle.box.x1 for region, toggle in self.labelled.items()}))

    def readable(self, regions: Sequence[TextRegion]) -> list[TextRegion]:
        return [
            piece
            for region in regions
            if region not in self._outlines
            for piece in self._pieces.get(region, [region])
        ]

    def with_rest_of_labels(self, regions: Sequence[TextRegion]) -> list[TextRegion]:
        """With each line that may be part of one label with them, so that no part passes for a whole."""
        given = set(regions)
        buttons = dict.fromkeys(filter(None, map(self.button_of, regions)))
        groups = [*(button.contents for button in buttons), *filter(given.intersection, self.blocks)]
        return list(
            dict.fromkeys([*regions, *self.readable([region for group in groups for region in group])])
        )

    def button_of(self, region: TextRegion) -> Control | None:
        owner = self.owners.get(region)
        return owner if owner and owner.kind == "button" else None

    def is_link(self, region: TextRegion) -> bool:
        return self._widgets.predict(region.box).kind == "link"

    def element(self, region: TextRegion | None, label: Span | None, control: Control | None) -> Element:
        """The element of a text region, a control, or both."""
        if region in self._selection.tabs:
            control = None
        elif control and not region and control.kind not in TOGGLES:
            region = max(control.contents, key=lambda one: one.box.width, default=None)
        box = Box(*(control.box if control else label.box if label else region.box if region else ()))
        colours = names_of(control.fill) if control else frozenset[str]()
        if region and (not control or chroma(region.colour) > 60):
            colours |= names_of(region.colour)
        cover = layers_of(self._picture).cover_of(box)
        facts: dict[State, bool | None] = {
            "checked": control.prediction.has("checked") if control and control.kind in TOGGLES else False,
            "mixed": control.prediction.has("mixed") if control and control.kind == "checkbox" else False,
            "selected": self._selection.selected.get(region) if region else None,
            "disabled": self._is_greyed(region, control) if cover == "" else None,
            "password": bool(control and control.kind == "field" and is_masked(control)),
        }
        return Element(
            self._kind(region, label, control),
            box,
            label,
            frozenset(state for state, answer in facts.items() if answer),
            unknown=frozenset(state for state, answer in facts.items() if answer is None),
            colours=colours,
            covered_by=cover,
        )

    def _is_greyed(self, region: TextRegion | None, control: Control | None) -> bool | None:
        # A menu or a list box may pass for a field of many lines.
        if control and not (control.kind in FIELDS and region and self._is_one_of_many(region, control)):
            return is_disabled(self._picture, control, region)
        return is_greyed(self._picture, region) if region else None

    def _is_one_of_many(self, region: TextRegion, field: Control) -> bool:
        return sum(other.is_line and not level(other.box, region.box) for other in field.contents) >= 2

    def _kind(self, region: TextRegion | None, label: Span | None, control: Control | None) -> Kind:
        if control:
            return control.kind
        if region in self._selection.tabs:
            return "tab"
        if not region or (not label and not region.is_line):
            return "icon"
        # The box of a line on a photograph is too loose to give its size.
        if region.capital_height >= 1.08 * self._unit and region.is_line and region.photo is None:
            return "heading"
        if self.is_link(region):
            return "link"
        # A step prefers an item to plain text of the same name, so a mere guess must not settle a tie.
        said = self._widgets.predict(region.box)
        return next((kind for kind in _FLAT if said.is_surely(kind)), "text")


def _leading_mark(line: TextRegion) -> Box | None:
    """Its first mark, if a space follows that."""
    (start, end), *rest = line.blobs or [(0, 0)]
    if not 4 <= end - start <= 2 * line.box.height or (rest and rest[0][0] - end < 0.3 * line.box.height):
        return None
    return line.box._replace(x1=line.box.x1 + start, x2=line.box.x1 + end)


def _is_at_an_end(icon: Box, line: TextRegion) -> bool:
    is_inside = line.box.contains(icon.center) and line.box.width > icon.width + 1.5 * line.box.height
    return is_inside and min(abs(icon.x1 - line.box.x1), abs(icon.x2 - line.box.x2)) <= 3


def _unwritten(marks: Sequence[tuple[Box, TextRegion]]) -> list[Box]:
    """The marks where the recogniser has no word. It outranks the detector, to which a 1 may be an arrow."""
    readings = read_lines([line for _, line in marks])
    return [
        mark
        for (mark, line), reading in zip(marks, readings, strict=True)
        if not _is_written(mark, reading.placed(line.place).words)
    ]


def _is_written(mark: Box, words: Sequence[Span]) -> bool:
    return any(
        (word.score or 0) >= _SURELY_WRITTEN and not _IS_DRAWN_SO.fullmatch(word.text)
        if len(word.text) == 1
        else word.box.x1 < mark.center.x < word.box.x2 and (word.score or 0) >= SURE
        for word in words
        if shared_width(word.box, mark) > 1
    )


def _between(line: TextRegion, controls: Sequence[Box]) -> list[TextRegion]:
    """The labels of small controls, where they stand so close that all of them pass for one line."""
    inside = sorted(controls)
    left, pieces = line.box.x1, []
    for start, end in pairwise([-math.inf, *(box.center.x for box in inside), math.inf]):
        blobs = [
            (x1, x2)
            for x1, x2 in line.blobs
            if start < left + x1 < end and not any(box.x1 - 3 <= left + x1 < box.x2 - 1 for box in inside)
        ]
        if blobs:
            columns = line.coverage[:, blobs[0][0] : blobs[-1][1]]
            top, bottom = np.flatnonzero(columns.max(axis=1) > 40)[[0, -1]].tolist()
            box = Box.from_xywh(left + blobs[0][0], line.box.y1 + top, columns.shape[1], bottom + 1 - top)
            pieces.append(replace(line, box=box, coverage=np.ascontiguousarray(columns[top : bottom + 1])))
    return pieces


def _labels_of(
    toggles: Sequence[Control], regions: Sequence[TextRegion]
) -> Iterator[tuple[TextRegion, Control]]:
    """A label follows its toggle closely, or else starts the row that the toggle ends."""
    region_index = HeightIndex(regions, lambda region: region.box)
    toggle_index = HeightIndex(toggles, lambda toggle: toggle.box)
    for toggle in toggles:
        box = toggle.box
        row = [
            region for region in region_index.beside(box) if level(region.box, box) and region.box.height >= 6
        ]
        after = [region for region in row if -2 <= region.box.x1 - box.x2 <= 1.8 * box.height]
        before = [
            region for region in row if region.is_line and -2 <= box.x1 - region.box.x2 <= 40 * box.height
        ]
        if candidates := after or before:
            label = min(candidates, key=lambda region: distance(region.box, box))
            is_taken = any(
                level(other.box, box) and 0 <= label.box.x1 - other.box.x2 <= 1.8 * box.height
                for other in toggle_index.beside(box)
            )
            if after or not is_taken:
                yield label, toggle
