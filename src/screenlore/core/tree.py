"""Accessibility trees, in the same coordinates as the screenshot they go with."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, get_args

from screenlore.core.errors import InputError
from screenlore.core.files import Format, Record, read_text
from screenlore.core.geometry import Box, coordinates_json
from screenlore.core.limits import MAX_STORED_TREE_DEPTH, MAX_STORED_TREE_NODES

State: TypeAlias = Literal[
    "checkable", "checked", "disabled", "expanded", "focused", "mixed", "password", "readonly", "scrollable",
    "selected",
]  # fmt: skip

_FORMAT = Format("tree", version=1)


class Line(NamedTuple):
    text: str
    box: Box


@dataclass(frozen=True)
class Node:
    """One visible element. `role` is an ARIA role ("button", "textbox"), or "text" for plain text.

    `box` is the part that is on the screen. A password field never has a `value`.

    A browser also gives `lines`, the node's own text where it is drawn, and a `password_length`. It marks
    with `is_canvas` what draws things that are in no node, and with `is_struck` text that has a line through
    it. `unknown` are the states that the page leaves open. None of these is stored.
    """

    role: str
    box: Box
    name: str = ""
    value: str = ""
    states: frozenset[State] = frozenset()
    children: tuple[Node, ...] = ()
    placeholder: str = ""
    description: str = ""
    lines: tuple[Line, ...] = field(default=(), repr=False, compare=False)
    password_length: int | None = field(default=None, repr=False, compare=False)
    is_canvas: bool = field(default=False, repr=False, compare=False)
    is_struck: bool = field(default=False, repr=False, compare=False)
    unknown: frozenset[State] = field(default=frozenset(), repr=False, compare=False)

    def to_json(self) -> Record:
        optional = {
            "name": self.name,
            "value": self.value,
            "placeholder": self.placeholder,
            "description": self.description,
            "states": sorted(self.states),
            "children": [child.to_json() for child in self.children],
        }
        stated = {key: value for key, value in optional.items() if value}
        return {"role": self.role, "box": coordinates_json(self.box), **stated}


class Covered(NamedTuple):
    """A node that is in view but takes no click. `by` names what is in the way, as in "the dialog 'Save'"."""

    node: Node
    by: str


@dataclass(frozen=True)
class Tree:
    """What a screen says that it shows. Hidden and off-screen elements are left out.

    So are those that something covers. A live screen lists them in `covered`, which is not stored.
    """

    roots: tuple[Node, ...]
    title: str = ""
    app: str = ""
    covered: tuple[Covered, ...] = field(default=(), repr=False, compare=False)

    def walk(self) -> Iterator[Node]:
        """Every node, parents first, in document order."""
        stack = list(reversed(self.roots))
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))

    def cropped(self, region: Box) -> Tree:
        """The tree of a crop: the nodes whose centre is in `region`, measured from its corner."""

        def keep(nodes: tuple[Node, ...]) -> Iterator[Node]:
            for node in nodes:
                children = tuple(keep(node.children))
                part = node.box.intersection(region)
                if part and region.contains(node.box.center):
                    lines = tuple(Line(text, box.shifted(-region.x1, -region.y1)) for text, box in node.lines)
                    yield replace(
                        node, box=part.shifted(-region.x1, -region.y1), children=children, lines=lines
                    )
                else:
                    yield from children

        covered = tuple(Covered(kept, by) for node, by in self.covered for kept in keep((node,)))
        return replace(self, roots=tuple(keep(self.roots)), covered=covered)

    def to_json(self) -> Record:
        roots = [root.to_json() for root in self.roots]
        return {"version": _FORMAT.version, "title": self.title, "app": self.app, "roots": roots}

    @classmethod
    def from_json(cls, record: Record, where: str = "The tree") -> Tree:
        """`where` names the tree in errors."""
        try:
            record = _FORMAT.upgrade({**record}, where)
            _check_size(record["roots"], where)
            return cls(tuple(map(_node, record["roots"])), _text(record, "title"), _text(record, "app"))
        except KeyError as error:
            raise _not_a_tree(where, f"{error} is missing") from error
        except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise _not_a_tree(where, str(error)[:80]) from error


def read_tree(path: Path) -> Tree:
    try:
        return Tree.from_json(json.loads(read_text(path, "tree")), str(path))
    except (ValueError, RecursionError) as error:
        raise _not_a_tree(str(path), str(error)) from error


def _check_size(level: list[Record], where: str) -> None:
    nodes = 0
    for _ in range(MAX_STORED_TREE_DEPTH):
        nodes += len(level)
        if nodes > MAX_STORED_TREE_NODES:
            raise InputError(f"{where} has over {MAX_STORED_TREE_NODES:,} nodes. Keep the visible ones.")
        level = [child for node in level for child in node.get("children") or ()]
    if level:
        raise InputError(f"{where} is nested over {MAX_STORED_TREE_DEPTH} deep. Flatten it.")


def _node(record: Record) -> Node:
    edges, states = record["box"], record.get("states") or []
    if isinstance(edges, str) or len(edges) != 4 or not all(abs(float(edge)) < 1e12 for edge in edges):
        raise ValueError("a box is not four finite numbers")
    if not isinstance(states, list | tuple):
        raise ValueError("states is not a list")
    return Node(
        role=str(record["role"]),
        box=Box(*map(float, edges)),
        name=_text(record, "name"),
        value=_text(record, "value"),
        states=frozenset(state for state in states if state in get_args(State)),
        children=tuple(map(_node, record.get("children") or ())),
        placeholder=_text(record, "placeholder"),
        description=_text(record, "description"),
    )


def _text(record: Record, key: str) -> str:
    return "" if record.get(key) is None else str(record[key])


def _not_a_tree(where: str, cause: str) -> InputError:
    return InputError(
        f"{where} is not an accessibility tree ({cause}).\n"
        "Capture it again, or save one as the JSON of session.tree().to_json()."
    )
