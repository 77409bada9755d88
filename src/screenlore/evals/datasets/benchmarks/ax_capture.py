"""ax-capture folders: a window's PNG and its elements. They hold no cases, so these are drafted by rule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.core.geometry import Box, Size
from screenlore.core.limits import MAX_TREE_NODES
from screenlore.core.tree import Node, State, Tree
from screenlore.evals.datasets import values
from screenlore.evals.datasets.benchmarks.entries import load_json
from screenlore.evals.datasets.benchmarks.roles import aria_role
from screenlore.evals.datasets.cases import Case
from screenlore.evals.datasets.folder import Folder
from screenlore.evals.datasets.records import case_from_row
from screenlore.evals.datasets.suite import Suite

KEYS = frozenset({"process_name", "image_width", "image_height", "elements"})

_NOTE = "ax-capture folders hold no cases, so these were drafted from their elements."


def read_ax_capture(path: Path, files: Sequence[Path], folder: Folder) -> Suite:
    from screenlore.evals.datasets.drafting import drafts_of, usual_share  # loads the OCR engine
    from screenlore.evals.datasets.drafting.visible_tree import VisibleTree

    rows: list[Record] = []
    cases: list[Case] = []
    for file in files:
        if isinstance(record := load_json(folder.file(file.name)), dict) and record.keys() >= KEYS:
            try:
                size = Size(*(values.whole(record[key], key) for key in ("image_width", "image_height")))
                tree = _tree(record, size)
            except (InputError, LookupError, TypeError, AttributeError, ZeroDivisionError) as error:
                raise InputError(f"{file} is not a whole capture ({error}). Delete it.") from error
            shot = folder.shot(f"{file.stem}.png", size, tree if tree.roots else None)
            chosen = usual_share(drafts_of(VisibleTree(shot.load_image(), tree), shot.name), rows)
            rows += chosen
            cases += (replace(case_from_row(row, folder), shot=shot) for row in chosen)
    return Suite(path, "ax-capture", tuple(cases), (("app",), ("target",)), (_NOTE,))


def _tree(record: Record, size: Size) -> Tree:
    """Frames are in points of the whole screen, and the image is the window alone, at its own scale."""
    window = _frame(record["window_frame"]) if record.get("window_frame") else size.box
    nodes = []
    for element in record["elements"][:MAX_TREE_NODES]:
        if element.get("frame"):
            box = _frame(element["frame"]).shifted(-window.x1, -window.y1)
            if shown := box.scaled(size.width / window.width, size.height / window.height).intersection(
                size.box
            ):
                nodes.append(_node(element, shown))
    return Tree(
        tuple(nodes), values.text(record, "window_title", ""), values.text(record, "process_name", "")
    )


def _node(element: Record, box: Box) -> Node:
    role = values.text(element, "role")
    states: dict[State, bool] = {"disabled": element.get("enabled") is False, "password": "Secure" in role}
    held = frozenset(state for state, holds in states.items() if holds)
    return Node(aria_role(role), box, values.text(element, "label", ""), states=held)


def _frame(frame: Record) -> Box:
    return Box.from_xywh(*values.numbers([frame[key] for key in ("x", "y", "width", "height")], "frame"))
