"""What is on a screen, in the terms that queries use."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from screenlore.core.answers import Span
from screenlore.core.geometry import Box, Size
from screenlore.core.layout import HeightIndex
from screenlore.core.tree import State
from screenlore.query.text import Passage

Kind: TypeAlias = Literal[
    "text", "heading", "link", "button", "field", "select", "checkbox", "radio", "switch",
    "tab", "item", "row", "icon", "group",
]  # fmt: skip

FIELDS: frozenset[Kind] = frozenset({"field", "select"})
TOGGLES: frozenset[Kind] = frozenset({"checkbox", "radio", "switch"})
CONTAINERS: frozenset[Kind] = frozenset({"group", "row"})
WORDLESS: frozenset[Kind] = CONTAINERS | {"icon"}  # their names are not drawn
PRESSABLE: frozenset[Kind] = TOGGLES | {"button", "link", "tab", "item", "icon"}


@dataclass(frozen=True, eq=False)
class Element:
    """`box` is the whole control, and `label` the text that names it, in it or beside it.

    `name` is what the app calls it, which need not be drawn. `value` is what a field holds, or None where
    that cannot be told. `states` are known to hold, and those in `unknown` cannot be told either way.
    `covered_by` says what would take a click that is meant for it, as in "a backdrop".

    An icon has `drawings`, the chance of each thing that it may show, and `has_caption` where text beside
    or under it says what it is for. A sentence may hold `links`.
    """

    kind: Kind
    box: Box
    label: Span | None = None
    states: frozenset[State] = frozenset()
    _: KW_ONLY
    name: str = ""
    value: str | None = None
    unknown: frozenset[State] = frozenset()
    covered_by: str = ""
    source: Literal["pixels", "tree"] = "pixels"
    colours: frozenset[str] = frozenset()
    drawings: Mapping[str, float] = field(default_factory=dict)
    has_caption: bool = False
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
    def is_named_field(self) -> bool:
        """A tree names a field by its label. From pixels, a field's text is what it holds."""
        return self.kind in FIELDS and self.text_box == self.box


@dataclass(frozen=True)
class Scene:
    """`panel_around` gives the card, dialog or row that a box is part of. `icons` takes time to call."""

    size: Size
    elements: Sequence[Element]
    panel_around: Callable[[Box], Box | None]
    icons: Callable[[], Sequence[Element]] | None = None

    @cached_property
    def texts(self) -> HeightIndex[Element]:
        worded = (element for element in self.elements if element.kind not in WORDLESS)
        return HeightIndex(worded, lambda element: Box.around([element.box, element.text_box]))
