"""One list of a screen's elements, each with the plainest query that finds it alone."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point, coordinates_json
from screenlore.core.layout import HeightIndex, distance, holds, in_reading_order, level, shared_width
from screenlore.core.roles import Kind
from screenlore.core.tree import State
from screenlore.query.answering import match_of
from screenlore.query.elements import CONTAINERS, FIELDS, PRESSABLE, TOGGLES, Element, Scene
from screenlore.query.engine import Search
from screenlore.query.icons import names_of
from screenlore.query.labels import Hit, bare
from screenlore.query.parse import PART
from screenlore.query.tables import address_of, tables_of
from screenlore.query.vocabulary import ORDINALS

_INPUTS = FIELDS | {"slider"}
_NOUNS: dict[Kind, str] = {"select": "dropdown", "radio": "radio button", "item": "item"}
_LONGEST_LABEL, _WORDS_OF_A_PART = 80, 6
_MOST_TRIES = 30
_QUOTED_CHARS = 300
_ORDINAL_OF = {place: word for word, place in ORDINALS.items() if place >= 0}


@dataclass(frozen=True)
class NamedElement:
    """`name` finds it alone, and `point` is where a click on it goes. A field's `text` is its value."""

    name: str
    kind: str
    box: Box
    point: Point
    text: str
    states: frozenset[State]

    def __str__(self) -> str:
        """Its kind, its name as a JSON string, a field's value and its states."""
        value = [f"value={_quoted(self.text)}"] if self.text and self.kind in _INPUTS else []
        text = [f"text={_quoted(self.text)}"] if self.name.startswith(PART) else []
        return " ".join([self.kind, _quoted(self.name), *value, *text, *sorted(self.states)])

    def to_json(self) -> Record:
        place = {"box": coordinates_json(self.box), "point": coordinates_json(self.point)}
        return {
            "name": self.name,
            "kind": self.kind,
            **place,
            "text": self.text,
            "states": sorted(self.states),
        }


class Listing:
    """Names are tried on the engine that steps use, and only when asked for. `may_say` can veto a name."""

    def __init__(self, scene: Scene, may_say: Callable[[str], bool] = lambda words: True) -> None:
        self._scene, self._may_say = scene, may_say
        self._searches = {flag: Search(scene, wants_field=flag, exact=True) for flag in (False, True)}
        self._named: dict[tuple[Element, bool], NamedElement | None] = {}
        self._icon_in: dict[Element, Element] = {}

    @cached_property
    def elements(self) -> list[Element]:
        """Each control, text and icon that is not covered, once, in reading order."""
        shown = [each for each in self._scene.elements if not (each.covered or each.is_speck)]
        shown = [
            each for each in shown if each.kind not in CONTAINERS and (each.names or each.kind != "icon")
        ]
        is_control = {each: each.kind in PRESSABLE | _INPUTS for each in shown}
        # A button with a badge or a caption has several labels, of which the longest names it.
        by_box = {each.box: each for each in sorted(filter(is_control.get, shown), key=lambda e: len(e.text))}
        controls = HeightIndex(by_box.values(), area_of)
        texts = [e for e in shown if not is_control[e] and e.names and not _is_part_of_any(e, controls)]
        texts = [each for each in texts if not (each.text and each.text in "-–—_")]  # most are bits of a rule
        listed = [*by_box.values(), *texts, *(link for each in texts for link in each.links)]
        listed += _lines_in_fields(shown)
        for icon in self._scene.icons() if self._scene.icons else ():
            holders = (each for each in controls.beside(icon.box) if holds(each.box, icon.box, 3))
            holder = min(holders, key=lambda each: each.box.area, default=None)
            if holder and not holder.names and holder.kind == "button":
                self._icon_in.setdefault(holder, icon)
            elif not (icon.covered or icon.has_caption) and (holder is None or holder.kind == "field"):
                listed += [] if any(text.text_box.overlaps(icon.box) for text in texts) else [icon]
        return in_reading_order(listed, area_of)

    def at(self, point: Point) -> Element | None:
        """The smallest element there."""
        here = (
            each
            for each in self._index.beside(Box(*point, *point), 2)
            if area_of(each).grown(2).contains(point)
        )
        return min(here, key=lambda each: area_of(each).area, default=None) or self._toggle_labelled_at(point)

    def all(self) -> list[NamedElement]:
        """What no words can tell from the rest, such as one of several unknown icons, is left out."""
        return list(filter(None, map(self.named, self.elements)))

    def named(self, element: Element, *, as_field: bool = False) -> NamedElement | None:
        """With `as_field`, the name is one for the `into` of a step."""
        if (element, as_field) not in self._named:
            wordings = islice(dict.fromkeys(self._wordings(element, as_field)), _MOST_TRIES)
            found = (self._try(words, element, as_field) for words in wordings if self._may_say(words))
            self._named[element, as_field] = next(filter(None, found), None)
        return self._named[element, as_field]

    def cell_name(self, point: Point) -> tuple[str, str] | None:
        """The name of the cell at `point`, by its column and another cell of its row, and its value."""
        for table in tables_of(self._scene):
            for row in table.rows:
                for title, cell in zip(table.header, row, strict=False):
                    keys = (other.text for other in row if other is not cell and other.text)
                    for key in islice(keys, 3) if cell.box.contains(point) else ():
                        found = self._searches[False].cells(words := f"{title.text} in the row of {key}")
                        if [each.box for each in found] == [cell.box] and self._may_say(
                            f"{words} {cell.value}"
                        ):
                            return words, cell.value
        return None

    def blank_name(self, point: Point) -> str | None:
        """For the blank part of a cell: its text, if that is all it holds, or else its address in a sheet."""
        for table in tables_of(self._scene):
            addresses = {cell: place for place, cell in table.addresses.items()}
            cells = (*table.header, *(cell for row in table.rows for cell in row), *addresses)
            for cell in (cell for cell in cells if cell.box.contains(point)):
                only = self.at(cell.elements[0].text_box.center) if len(cell.elements) == 1 else None
                if only and only.kind == "text" and not only.links and (named := self.named(only)):
                    return named.name
                if cell in addresses:
                    return address_of(*addresses[cell])
        return None

    def places_of(self, box: Box) -> Iterator[str]:
        """Ways to say where `box` is, as in "right of INV-1014", the sturdiest first."""
        others = sorted(
            (each for each in self._anchors if not each.text_box.overlaps(box)),
            key=lambda each: distance(each.text_box, box),
        )
        row = [each for each in others if level(each.text_box, box)]
        left = [each for each in row if each.text_box.x1 < box.x1]
        above = (e for e in others if e.text_box.y2 <= box.y1 + 2 and shared_width(e.text_box, box) > 0)
        # A row's first cell names it, whereas the nearest cell may only be an amount.
        yield from (f"right of {_label(each)}" for each in [*left[::-1][:2], *left[:1]])
        yield from (f"left of {_label(each)}" for each in [each for each in row if each not in left][:1])
        yield from (f"below {_label(each)}" for each in islice(above, 2))
        yield from (f"next to {_label(each)}" for each in others[:1])

    @cached_property
    def _index(self) -> HeightIndex[Element]:
        return HeightIndex(self.elements, area_of)

    @cached_property
    def _anchors(self) -> list[Element]:
        worded = [e for e in self.elements if e.kind not in _INPUTS and 1 < len(e.text) <= _LONGEST_LABEL]
        counts = Counter(_label(each).casefold() for each in worded)
        return [each for each in worded if counts[_label(each).casefold()] == 1 and self._may_say(each.text)]

    def _toggle_labelled_at(self, point: Point) -> Element | None:
        """A tree has a toggle and its label apart."""
        texts = [each for each in self._scene.elements if each.text and each.text_box.contains(point)]
        toggles = (each for each in self._index.beside(Box(*point, *point), 2) if each.kind in TOGGLES)
        return next((each for each in toggles if any(text.text == each.name for text in texts)), None)

    def _try(self, words: str, element: Element, as_field: bool) -> NamedElement | None:
        hits = self._searches[as_field].run(words).hits
        if len(hits) != 1 or not self._is_on(hits[0], element):
            return None
        text = (element.value or "") if element.kind in _INPUTS else element.title
        states = element.states - {"focused", "checkable", "scrollable"}
        return NamedElement(words, element.kind, area_of(element), match_of(hits[0]).point, text, states)

    def _is_on(self, hit: Hit, element: Element) -> bool:
        return hit.element is element or self.at(match_of(hit).point) is element

    def _wordings(self, element: Element, as_field: bool) -> Iterator[str]:
        noun, labels = _NOUNS.get(element.kind, element.kind), self._labels(element)
        if element.kind in _INPUTS:
            names = [label if as_field else f"{label} {noun}" for label in labels]
            yield from names
            yield from (f'"{label}" {noun}' for label in labels[:2])
        else:
            yield from (names := labels)
            for label in labels[:1]:
                yield from (f'"{label}"', f"{label} {noun}", f'"{label}" {noun}')
        bare_noun = [] if names and element.kind not in _INPUTS | TOGGLES else [noun]
        places = list(self.places_of(area_of(element)))
        yield from (f"{name} {place}" for name in [*names[:1], *bare_noun] for place in places)
        for name in [*names[:1], *(f'"{label}"' for label in labels[:1]), *bare_noun * (noun in _INPUTS)]:
            hits = self._searches[as_field].run(name).hits
            for place in (place for place, hit in enumerate(hits) if self._is_on(hit, element)):
                yield f"{_ordinal(place)} {name}"

    def _labels(self, element: Element) -> list[str]:
        """What it might be called, the likeliest first."""
        own = [bare(" ".join(name.text.split())) for name in element.names]
        if element.kind in _INPUTS:
            box = element.box
            texts = (e for e in self._index.beside(box, 3 * box.height) if e.kind not in _INPUTS and e.text)
            texts = (each for each in texts if any(map(str.isalpha, each.text)))
            before = [e for e in texts if e.text_box.x1 < box.x2 and e.text_box.y1 < box.y2]
            before.sort(key=lambda each: distance(each.text_box, box))
            # A sentence above a field is seldom its label, and may not be there the next time.
            nearest = sorted(before[:3], key=lambda each: not each.text.endswith(":"))
            near = [_label(e) for e in nearest if level(e.text_box, box) or not _is_sentence(e.text)]
            near += [element.value] if element.kind == "select" and element.value else []
            # From pixels, the text in a field may be its value, which will change.
            is_hint = element.source == "tree" or (element.label and element.label.void)
            own = [*own[:1], *near, *own[1:]] if element.source == "tree" else [*near, *own * bool(is_hint)]
        elif not own:
            own = [f"{name} icon" for name in names_of(self._icon_in.get(element, element))[:2]]
        return [
            text if len(text) <= _LONGEST_LABEL else PART + " ".join(text.split()[:_WORDS_OF_A_PART])
            for text in dict.fromkeys(filter(None, own))
        ]


def area_of(element: Element) -> Box:
    """A toggle's label takes a click too."""
    return Box.around([element.box, element.text_box])


def _lines_in_fields(elements: Sequence[Element]) -> list[Element]:
    """From pixels, a menu or a list box may pass for a field of several lines. Each is listed by its text."""
    lines = [each for each in elements if each.kind in FIELDS and each.source == "pixels" and each.text]
    return [
        replace(line, kind="text", box=line.text_box, value=None)
        for line in lines
        if any(other.box == line.box and not level(other.text_box, line.text_box) for other in lines)
    ]


def _quoted(text: str) -> str:
    return json.dumps(text[:_QUOTED_CHARS], ensure_ascii=False)


def _label(element: Element) -> str:
    return bare(element.title)


def _is_sentence(text: str) -> bool:
    return len(text.split()) > 4 and not text.rstrip().endswith((":", "?"))


def _is_part_of_any(text: Element, controls: HeightIndex[Element]) -> bool:
    """Whether it is a control's value, its caption or, for a toggle, its label."""
    return any(
        (control.kind != "icon" and holds(control.box, text.text_box, 2))
        or (control.kind in TOGGLES and control.name == text.text and level(control.box, text.text_box))
        for control in controls.beside(text.text_box)
    )


def _ordinal(place: int) -> str:
    suffix = {0: "st", 1: "nd", 2: "rd"}.get(place % 10 if place % 100 > 12 else -1, "th")
    return _ORDINAL_OF.get(place, f"{place + 1}{suffix}")
