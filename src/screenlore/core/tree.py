"""Accessibility trees, in the same coordinates as the screenshot they go with."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

from screenlore.core.files import Format, Record
from screenlore.core.geometry import Box, coordinates_json

State: TypeAlias = Literal["checked", "disabled", "expanded", "focused", "password", "selected"]

_FORMAT = Format("tree", version=1)

FIELD_ROLES = frozenset({"combobox", "listbox", "searchbox", "slider", "spinbutton", "textbox"})


@dataclass(frozen=True)
class Node:
    """One visible element. `role` is an ARIA role ("button", "textbox"), or "text" for plain text.

    `box` is the part that is on the screen. A password field never has a `value`.
    """

    role: str
    box: Box
    name: str = ""
    value: str = ""
    states: frozenset[State] = frozenset()
    children: tuple[Node, ...] = ()

    def to_json(self) -> Record:
        optional = {
            "name": self.name,
            "value": self.value,
            "states": sorted(self.states),
            "children": [child.to_json() for child in self.children],
        }
        stated = {key: value for key, value in optional.items() if value}
        return {"role": self.role, "box": coordinates_json(self.box), **stated}

    @classmethod
    def from_json(cls, record: Record) -> Node:
        if not all(abs(float(str(edge))) < 1e12 for edge in record["box"]):
            raise ValueError("a box is not four finite numbers")
        return cls(
            role=str(record["role"]),
            box=Box(*map(float, record["box"])),
            name=str(record.get("name", "")),
            value=str(record.get("value", "")),
            states=frozenset(state for state in record.get("states", ()) if state in get_args(State)),
            children=tuple(map(cls.from_json, record.get("children", ()))),
        )


@dataclass(frozen=True)
class Tree:
    """What a screen says that it shows. Hidden and off-screen elements are left out."""

    roots: tuple[Node, ...]
    title: str = ""
    app: str = ""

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
                    yield replace(node, box=part.shifted(-region.x1, -region.y1), children=children)
                else:
                    yield from children

        return replace(self, roots=tuple(keep(self.roots)))

    def to_json(self) -> Record:
        roots = [root.to_json() for root in self.roots]
        return {"version": _FORMAT.version, "title": self.title, "app": self.app, "roots": roots}

    @classmethod
    def from_json(cls, record: Record) -> Tree:
        record = _FORMAT.upgrade({**record}, "The tree")
        roots = tuple(map(Node.from_json, record["roots"]))
        return cls(roots, title=str(record.get("title", "")), app=str(record.get("app", "")))
