"""A tree checked against its screenshot. Trees list things that are hidden, covered or somewhere else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

import numpy as np
from rapidfuzz import fuzz

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import distance, holds, in_reading_order, level
from screenlore.core.roles import DIALOG_ROLES, FIELD_ROLES
from screenlore.core.tree import Node, Tree
from screenlore.query.phrases import tidy
from screenlore.query.text import find_text
from screenlore.vision.ocr.reader import read_spans, regions_of

TEXTS = frozenset(
    {"text", "heading", "label", "cell", "gridcell", "columnheader", "rowheader", "term", "definition"}
)

_ALWAYS_WORDED = TEXTS | {"menuitem", "tab", "option"}
_LIKENESS = 85  # OCR only has to confirm the tree's text, so it may be inexact
_LEAST_AGREEMENT = 0.5
_UNREAD_LETTER = re.compile(r"[\u0400-\u1dff\uac00-\ud7af]")  # from Cyrillic to the scripts of Asia; Hangul
_LONGEST_NAME = 48
_SLACK = 3  # pixels
_OVERLAP = 0.2  # of an item's area; a smaller overlap is only a neighbour's edge
_SMALLEST_ICON = 8  # pixels
_FAINTEST_ICON = 48  # levels, from its darkest to its lightest


def is_quotable(name: str) -> bool:
    """Whether `name` can stand between quotes in a question."""
    return 0 < len(name) <= _LONGEST_NAME and name.isprintable() and not re.search('["“”•]', name)


@lru_cache(maxsize=2**14)
def key_of(text: str) -> str:
    """Equal for labels that a person would take for the same."""
    return tidy(text).casefold().strip(" .:*") or text.strip()


@dataclass(frozen=True, eq=False)
class VisibleNode:
    node: Node
    parents: tuple[VisibleNode, ...]

    @property
    def name(self) -> str:
        return " ".join(self.node.name.split())

    @property
    def bare_name(self) -> str:
        """Without the colon, star or dots that follow a label."""
        return self.name.rstrip(" :*.…")

    @property
    def is_container(self) -> bool:
        """Whether its name is only that of its children, as a cell's is of the link in it."""
        return any(child.name for child in self.node.children)

    def is_related(self, other: VisibleNode) -> bool:
        return self is other or self in other.parents or other in self.parents


class VisibleTree:
    """Nothing in an `unsure` region, which was moving or is blanked, counts as visible."""

    def __init__(self, picture: Picture, tree: Tree, unsure: Sequence[Box] = ()) -> None:
        self.picture, self.tree, self.unsure = picture, tree, unsure
        self.spans = read_spans(picture)
        self.items = list(_items(tree.roots, ()))
        self._words = [word for span in self.spans for word in span.words or (span,)]
        self._word_centres = np.array([word.box.center for word in self._words]).reshape(-1, 2)
        self._leaves = [item for item in self.items if item.name and not item.node.children]
        self._leaf_boxes = np.array([item.node.box for item in self._leaves]).reshape(-1, 4)
        self._keys = Counter(key_of(item.name) for item in self.items if not _repeats_parent(item))

    @cached_property
    def agrees(self) -> bool:
        """Whether most of the text that the tree lists is where it says."""
        worded = [item for item in self._leaves if item.node.role in _ALWAYS_WORDED and len(item.name) > 2]
        worded = [item for item in worded if not any(map(item.node.box.overlaps, self.unsure))]
        found = sum(self._reads_as(item.name, item.node.box) for item in worded)
        return found >= _LEAST_AGREEMENT * len(worded)

    @cached_property
    def has_content(self) -> bool:
        """False for a canvas, a game or a remote desktop, whose tree has only a window and a title."""
        frames = ("window", "dialog", "document", "img")
        return any(n.role not in frames and (n.name or n.value or n.states) for n in self.tree.walk())

    @property
    def is_usable(self) -> bool:
        return self.has_content and self.agrees

    @cached_property
    def front(self) -> list[VisibleNode]:
        """The usable items: with a dialog open, only its own. Empty if the tree does not match the pixels."""
        dialogs = [item for item in self.items if item.node.role in DIALOG_ROLES]
        inside = [item for item in self.items if not dialogs or item.is_related(dialogs[-1])]
        return inside if self.agrees else []

    def inside(self, holder: VisibleNode) -> list[VisibleNode]:
        start = self.items.index(holder) + 1
        return list(takewhile(lambda item: holder in item.parents, self.items[start:]))

    def text_in(self, box: Box) -> str:
        x1, y1, x2, y2 = box.grown(_SLACK)
        xs, ys = self._word_centres.T
        inside = np.flatnonzero((x1 <= xs) & (xs <= x2) & (y1 <= ys) & (ys <= y2))
        words = in_reading_order((self._words[index] for index in inside), lambda word: word.box)
        return " ".join(word.text for word in words)

    def shows(self, text: str, box: Box) -> bool:
        """Whether all of `text` is drawn in `box`."""
        return not any(map(box.overlaps, self.unsure)) and self._reads_as(text, box)

    def shows_name(self, item: VisibleNode) -> bool:
        return self.shows(item.name, item.node.box) and self.is_clear(item)

    def shows_icon(self, item: VisibleNode) -> bool:
        """Whether something other than a word is drawn in the middle of `item`."""
        box = item.node.box
        short, long = sorted((box.width, box.height))
        if short < _SMALLEST_ICON or short < 0.45 * long:
            return False
        if any(map(box.overlaps, self.unsure)) or re.search(r"\w{2}", self.text_in(box.grown(-_SLACK))):
            return False
        middle = self.picture.crop(box.grown(-0.25 * short)).pixels
        return bool(np.ptp(middle, axis=(0, 1)).max() >= _FAINTEST_ICON) and self.is_clear(item)

    def places(self, text: str) -> list[Span]:
        return [p for p in find_text(self.spans, text) if not any(map(p.box.overlaps, self.unsure))]

    def is_clear(self, item: VisibleNode) -> bool:
        """Whether `item` is wholly on the screen, and overlaps no unrelated item."""
        box = item.node.box
        if not holds(self.picture.size.box, box) or box.area <= 0:
            return False
        x1, y1, x2, y2 = self._leaf_boxes.T
        widths = np.minimum(x2, box.x2) - np.maximum(x1, box.x1)
        heights = np.minimum(y2, box.y2) - np.maximum(y1, box.y1)
        shared = widths.clip(0) * heights.clip(0)
        met = (self._leaves[index] for index in np.flatnonzero(shared > _OVERLAP * box.area))
        return all(other.is_related(item) or other.name in item.name for other in met)

    def is_unique(self, name: str, *own: VisibleNode) -> bool:
        """Whether only `own` bear this name, in the tree and in the pixels."""
        key = key_of(name)
        bearers = sum(key_of(item.name) == key and not _repeats_parent(item) for item in own)
        alike = (span for span in self.spans if key_of(span.text) == key)
        return self._keys[key] <= max(bearers, 1) and all(
            any(item.node.box.grown(_SLACK).contains(span.box.center) for item in own) for span in alike
        )

    def label_of(self, control: VisibleNode) -> VisibleNode | None:
        """The drawn text that names a control: the same as its name, or else a "Label:" just left of it."""
        texts = [item for item in self._leaves if item.node.role in TEXTS and not item.is_related(control)]
        near = [item for item in texts if key_of(item.name) == key_of(control.name)]
        if not near and control.node.role in FIELD_ROLES:
            near = [item for item in texts if self._leads(item, control.node.box)]
        if not near and len(places := self.places(control.name)) == 1:
            # Chromium leaves out the text of a label that is wrapped round its checkbox.
            box, own = places[0].box, control.node.box
            if level(box, own) and 0 < distance(box, own) <= 2 * own.height:
                return VisibleNode(Node("text", box, control.name), ())
        return near[0] if len(near) == 1 and self.shows_name(near[0]) else None

    def _leads(self, label: VisibleNode, field: Box) -> bool:
        box = label.node.box
        gap = Box(box.x2, box.y1, field.x1, box.y2)
        is_level = field.y1 <= box.center.y <= field.y2 and field.height <= 3 * box.height
        if not (label.name.endswith(":") and is_level and -_SLACK <= gap.width <= 4 * field.height):
            return False
        return not any(not i.node.children and gap.contains(i.node.box.center) for i in self.items)

    def _reads_as(self, text: str, box: Box) -> bool:
        wanted, seen = (key_of(part).replace(" ", "") for part in (text, self.text_in(box)))
        if _UNREAD_LETTER.search(wanted):
            return self._has_line_as_long_as(text, box)
        # A misread letter is allowed, but a missing end is not, since it means that the text is cut off.
        fit = fuzz.partial_ratio_alignment(wanted, seen) if len(seen) >= len(wanted) > 0 else None
        return bool(fit and fit.score >= _LIKENESS and not seen.endswith("…"))

    def _has_line_as_long_as(self, text: str, box: Box) -> bool:
        """For a script that OCR cannot read, check only that the line has a plausible length."""
        regions = [region.box for region in regions_of(self.picture) if holds(box, region.box, _SLACK)]
        is_one_line = bool(regions) and all(level(regions[0], region) for region in regions)
        return is_one_line and 0.3 <= (line := Box.around(regions)).width / line.height / len(text) <= 1.2


def _items(nodes: Sequence[Node], parents: tuple[VisibleNode, ...]) -> Iterator[VisibleNode]:
    for node in nodes:
        yield (item := VisibleNode(node, parents))
        yield from _items(node.children, (*parents, item))


def _repeats_parent(item: VisibleNode) -> bool:
    return any(key_of(parent.name) == key_of(item.name) for parent in item.parents[-2:] if _is_small(parent))


def _is_small(item: VisibleNode) -> bool:
    """Whether `item` is no container. A "Save" dialog and its Save button count as two things."""
    return item.node.role not in (*DIALOG_ROLES, "window", "document", "group", "region", "form", "menu")
