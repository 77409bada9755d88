"""What is on a screen, in the terms that queries use."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from screenlore.core.answers import Match, Span
from screenlore.core.geometry import Box, Size
from screenlore.core.layout import HeightIndex, in_reading_order
from screenlore.core.roles import Kind
from screenlore.core.tables import Grid
from screenlore.core.tree import State
from screenlore.query.text import Passage, lines_of

FIELDS: frozenset[Kind] = frozenset({"field", "select"})
TOGGLES: frozenset[Kind] = frozenset({"checkbox", "radio", "switch"})
CONTAINERS: frozenset[Kind] = frozenset({"group", "row", "dialog"})
WORDLESS: frozenset[Kind] = CONTAINERS | {"icon"}  # their names are not drawn
PRESSABLE: frozenset[Kind] = TOGGLES | {"button", "link", "tab", "item", "icon"}
_SURE_OF_A_CHARACTER = 0.7


@dataclass(frozen=True, eq=False)
class Element:
    """`box` is the whole control, and `label` the text that is drawn in it or beside it.

    `name` is what the app calls it, which need not be drawn, and `aliases` are its other whole names, such as
    a placeholder or a tooltip. With `is_cut`, the label shows only the start of the name.

    `value` is what a field holds, or None where that cannot be told. `states` are known to hold, and those
    in `unknown` cannot be told either way. `covered_by` says what would take a click that is meant for it,
    as in "a backdrop", or is None where that cannot be told. A dialog that `is_doubtful` may as well be a
    card, and is never found.

    An icon has `drawings`, the chance of each thing that it may show, a `vector` for `Meanings`, and
    `has_caption` where text beside or under it says what it is for. `guesses` are the learnt names that it
    may have, where its picture does not settle that. A sentence may hold `links`.
    """

    kind: Kind
    box: Box
    label: Span | None = None
    states: frozenset[State] = frozenset()
    _: KW_ONLY
    name: str = ""
    aliases: tuple[Span, ...] = ()
    is_cut: bool = False
    value: str | None = None
    unknown: frozenset[State] = frozenset()
    covered_by: str | None = ""
    is_doubtful: bool = False
    source: Literal["pixels", "tree", "learnt"] = "pixels"
    colours: frozenset[str] = frozenset()
    drawings: Mapping[str, float] = field(default_factory=dict)
    vector: NDArray[np.float32] | None = field(default=None, repr=False)
    has_caption: bool = False
    guesses: tuple[str, ...] = ()
    links: tuple[Element, ...] = ()

    @cached_property
    def passage(self) -> Passage:
        return Passage([self.label] if self.label else [])

    @property
    def covered(self) -> bool:
        return bool(self.covered_by)

    @property
    def text(self) -> str:
        return self.passage.text

    @property
    def text_box(self) -> Box:
        return self.label.box if self.label else self.box

    @property
    def title(self) -> str:
        """What to call it."""
        return self.name if self.name and (self.is_cut or not self.text) else self.text

    @cached_property
    def names(self) -> tuple[Span, ...]:
        """Each text that it answers to, the drawn one first."""
        drawn = [self.label] if self.label and not self.is_cut else []
        # A name that lacks the words on its control is stale, or is of something else.
        words = re.findall(r"[^\W\d_]{3,}", self.text.casefold())
        is_true = self.is_cut or (
            self.name != self.text
            and all(word in re.findall(r"[^\W\d_]+", self.name.casefold()) for word in words)
        )
        stated = [Span(self.name, self.text_box)] if self.name and is_true else []
        return (*drawn, *stated, *self.aliases)

    @property
    def is_icon(self) -> bool:
        """Whether it is known by a name, and shows no text."""
        return self.kind in PRESSABLE - TOGGLES and bool(self.name) and not self.label

    @property
    def is_speck(self) -> bool:
        """Whether its text is more likely an icon or a smudge that was read as a character or two."""
        if self.source != "pixels" or not self.label or self.kind not in ("text", "heading", "link", "item"):
            return False
        is_sign = len(self.text) == 1 and not self.text.isalnum() and self.text not in "-–—$€£%?"
        return is_sign or (len(self.text) <= 2 and (self.label.score or 0) < _SURE_OF_A_CHARACTER)

    @property
    def is_named_field(self) -> bool:
        """A tree names a field by its label. From pixels, a field's text is what it holds."""
        return self.kind in FIELDS and self.source == "tree" and bool(self.names)


def has_state(thing: Element | Match, state: State) -> bool | None:
    """None where it cannot be told, or has no meaning: a heading is neither checked nor unchecked."""
    is_toggle = thing.kind in TOGGLES or "checkable" in thing.states
    if state == "selected" and is_toggle and state not in thing.states:
        state = "checked"
    if state in thing.states:
        return True
    if state in thing.unknown or (state == "checked" and ("mixed" in thing.states or not is_toggle)):
        return None
    return False


class Meanings(Protocol):
    def of_texts(self, phrase: str, texts: Sequence[str]) -> list[float]:
        """The cosine of each text's meaning with the phrase's."""

    def of_icons(self, phrase: str, icons: Sequence[Element]) -> list[float]:
        """For each icon, the log of how much likelier the phrase is for it than for any icon."""


@dataclass(frozen=True)
class Scene:
    """`panel_around` gives the card, dialog or row that a box is part of. `icons` and `meanings` take time.

    `same_style` says whether the text in two boxes has one colour, size and weight. `grids` are its tables.
    """

    size: Size
    elements: Sequence[Element]
    panel_around: Callable[[Box], Box | None]
    icons: Callable[[], Sequence[Element]] | None = None
    same_style: Callable[[Box, Box], bool] = lambda first, second: True
    meanings: Meanings | None = None
    grids: Callable[[], Sequence[Grid]] = tuple

    def shown(self) -> Scene:
        """Less what a tree lists under a cover through which the pixels do not show it."""
        kept = [each for each in self.elements if each.label or not each.covered or each.source == "pixels"]
        return self if len(kept) == len(self.elements) else replace(self, elements=kept)

    def within(self, region: Box) -> Scene:
        """Only what lies in `region`. Unlike a crop, this cuts no label short and loses no backdrop."""

        def inside(elements: Sequence[Element]) -> list[Element]:
            return [element for element in elements if region.contains(element.text_box.center)]

        icons = self.icons
        return replace(
            self,
            elements=inside(self.elements),
            icons=icons and (lambda: inside(icons())),
            grids=lambda: [grid for grid in self.grids() if grid.box.overlaps(region)],
        )

    @cached_property
    def spans(self) -> list[Span]:
        """The text that is drawn, in reading order."""
        drawn = {
            span.box: span for element in self.elements if element.label for span in lines_of(element.label)
        }
        return in_reading_order(drawn.values(), lambda span: span.box)

    @cached_property
    def texts(self) -> HeightIndex[Element]:
        worded = (element for element in self.elements if element.kind not in WORDLESS)
        return HeightIndex(worded, lambda element: Box.around([element.box, element.text_box]))
