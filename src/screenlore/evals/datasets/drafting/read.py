"""Read cases: a visible text, and a question that identifies it uniquely."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from screenlore.core.files import Record
from screenlore.core.layout import distance, holds, level
from screenlore.core.roles import FIELD_ROLES
from screenlore.evals.datasets.drafting.click import NOUNS
from screenlore.evals.datasets.drafting.places import anchor, named_cells, neighbours
from screenlore.evals.datasets.drafting.states import singled_out
from screenlore.evals.datasets.drafting.visible_tree import (
    TEXTS,
    VisibleNode,
    VisibleTree,
    is_quotable,
    key_of,
)

_LABEL = re.compile(r"[^\W\da-z][^:.,\d]{1,30}")
_STATEMENT = re.compile(rf"({_LABEL.pattern}): +((?:(?!: ).)+)")
_PLAIN = frozenset({"text", "term", "definition", "label"})
_IN_SENTENCES = _PLAIN | {"link"}
_MOST_LINES = 200
_ENTRIES = {role: noun for role, noun in NOUNS.items() if noun in ("tab", "menu item", "option", "item")}

_Found = Iterator[tuple[str, str]]


def read_drafts(visible: VisibleTree) -> Iterator[Record]:
    values = [("value", find) for find in (_fields, _statements, _pairs)]
    for rule, find in (*values, ("cell", _cells), ("relation", _neighbours), ("state", _states)):
        for question, text in find(visible):
            answer = text.strip().rstrip(" .…:")
            # A reply need only contain the answer, so a very short answer could match by chance.
            is_telling = sum(map(str.isalnum, answer)) >= 2 and key_of(answer) not in key_of(question)
            if is_telling and is_quotable(answer):
                yield {"kind": "read", "question": question, "answer": answer, "tags": {"rule": rule}}


def _fields(visible: VisibleTree) -> _Found:
    fields = [item for item in visible.items if item.node.role in FIELD_ROLES]
    for item in fields:
        node, label = item.node, visible.label_of(item)
        # GTK names a drop-down by what is chosen in it.
        is_choice = node.role == "combobox" and label and key_of(label.name) != key_of(item.name)
        value = node.value or (item.name if is_choice else "")
        if item in visible.front and node.role != "slider" and visible.shows(value, node.box):
            if label and (name := anchor(visible, label, item)):
                yield f'What is in the "{name}" field?', value
            elif len(fields) == 1 and node.role == "textbox":
                yield "What is in the text field?", value


def _statements(visible: VisibleTree) -> _Found:
    """Lines such as "Total: $12.50", in a text or in an editor."""
    for item in visible.front:
        text = item.name if item.node.role in TEXTS and not item.node.children else item.node.value
        for line in text.splitlines()[:_MOST_LINES]:
            said = _STATEMENT.fullmatch(line.strip())
            is_alone = said and is_quotable(said[1]) and len(visible.places(said[1])) == 1
            if said and is_alone and any(holds(item.node.box, at.box, 3) for at in visible.places(line)):
                yield f'What is given for "{said[1].strip()}"?', said[2]


def _pairs(visible: VisibleTree) -> _Found:
    """A text with its value after it or under it, known by a colon or by the value's digits."""
    leaves = [item for item in visible.front if not item.node.children]
    for label, value in itertools.pairwise(leaves):
        if not {label.node.role, value.node.role} <= _PLAIN or not _LABEL.fullmatch(label.name.rstrip(":")):
            continue
        is_value = _has_digit(value.name) or label.name.endswith(":")
        if is_value and value.name.strip(":") == value.name and _stand_alone(label, value, visible):
            name = anchor(visible, label)
            if name and visible.shows_name(value):
                yield f'What is given for "{name}"?', value.name


def _stand_alone(label: VisibleNode, value: VisibleNode, visible: VisibleTree) -> bool:
    """Whether the two are next to each other, and no part of a sentence."""
    a, b = label.node.box, value.node.box
    is_after = level(a, b) and a.x2 <= b.x1 + 1
    is_under = (
        abs(a.x1 - b.x1) < a.height and -1 <= b.y1 - a.y2 <= 0.6 * a.height and value.name.count(" ") < 2
    )
    if not (is_after or is_under):
        return False
    others = (item for item in visible.front if item.name and not item.node.children)
    touching = (other for other in others if other not in (label, value) and other.node.role in _IN_SENTENCES)
    gaps = [
        distance(other.node.box, box) for other in touching for box in (a, b) if level(other.node.box, box)
    ]
    return min(gaps, default=a.height) > 0.5 * a.height


def _cells(visible: VisibleTree) -> _Found:
    return ((f"What is the {words}?", cell.name) for words, cell in named_cells(visible))


def _neighbours(visible: VisibleTree) -> _Found:
    for words, item in neighbours(visible, [item for item in visible.front if item.node.role in _ENTRIES]):
        yield f"Which {_ENTRIES[item.node.role]} is {words}?", item.name


def _states(visible: VisibleTree) -> _Found:
    for word, item in singled_out(visible):
        if visible.shows_name(label := visible.label_of(item) or item):
            yield f"Which {NOUNS[item.node.role]} is {word}?", label.name


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
