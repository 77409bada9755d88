"""Drafting cases from a screenshot and its tree, by rule. A wrong draft is worse than none."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from screenlore.core.files import Record
from screenlore.core.icons import Icons
from screenlore.evals.datasets.drafting.absent import absent_drafts
from screenlore.evals.datasets.drafting.click import click_drafts, controls_of, learnt_icon_drafts
from screenlore.evals.datasets.drafting.identity import activity_drafts, app_names, identity_drafts
from screenlore.evals.datasets.drafting.pixels import tree_from_pixels
from screenlore.evals.datasets.drafting.read import read_drafts
from screenlore.evals.datasets.drafting.visible_tree import VisibleTree

PER_SCREEN = {"identity": 1, "read": 3, "click": 4, "activity": 1, "absent": 2}

_LAST_RESORTS = ("label", "likely label")


def drafts_of(visible: VisibleTree, image: str, app: str | None = None, icons: Icons = ()) -> list[Record]:
    """Every row that the rules find for the screenshot called `image`. `app` overrides the tree's name."""
    names = [app] if app else app_names(visible)
    found = [*identity_drafts(visible.tree, names), *activity_drafts(visible, names)]
    if visible.is_usable:
        found += _of_content(visible)
    else:
        seen = VisibleTree(visible.picture, tree_from_pixels(visible.picture, visible.tree), visible.unsure)
        found += [
            draft | {"from_tree": False, "tags": draft["tags"] | {"source": "pixels"}}
            for draft in _of_content(seen)
        ]
    said = {draft["question"] for draft in found}
    found += [draft for draft in learnt_icon_drafts(visible, icons) if draft["question"] not in said]
    rows = {}
    for draft in found:
        row = {
            "kind": draft["kind"],
            "image": image,
            **draft,
            "size": list(visible.picture.size),
            "tags": ({"app": names[0]} if names else {}) | draft.get("tags", {}),
            "origin": "draft",
            "from_tree": draft.get("from_tree", not (app and draft["kind"] == "identity")),
        }
        row = {key: value for key, value in row.items() if value}
        rows[draft_id(row)] = {"id": draft_id(row), **row}
    asked = Counter(row["question"] for row in rows.values())
    return [row for row in rows.values() if asked[row["question"]] == 1]


def _of_content(visible: VisibleTree) -> list[Record]:
    controls = controls_of(visible)
    return [*read_drafts(visible), *click_drafts(visible, controls), *absent_drafts(visible, controls)]


def draft_id(row: Record) -> str:
    """The id is a hash of the row, so a draft whose id no longer matches has been edited."""
    content = json.dumps({key: value for key, value in row.items() if key != "id"}, sort_keys=True)
    return (
        f"{PurePosixPath(row['image']).stem}-{row['kind']}-{hashlib.sha256(content.encode()).hexdigest()[:6]}"
    )


def staleness(have: Iterable[Record]) -> Callable[[Record], tuple[object, ...]]:
    """A sort key that puts first the drafts least like `have`: new questions, then rare rules and targets."""
    seen = Counter(trait for row in have for trait in _traits(row))
    # The id ends in a hash, which picks evenly over the screen where reading order would favour the top.
    return lambda row: (*(seen[trait] for trait in _traits(row)), _rule(row) in _LAST_RESORTS, row["id"][-6:])


def usual_share(drafts: list[Record], have: list[Record]) -> list[Record]:
    chosen: list[Record] = []
    for kind, count in PER_SCREEN.items():
        left = [row for row in drafts if row["kind"] == kind]
        for _ in range(min(count, len(left))):
            chosen.append(min(left, key=staleness([*have, *chosen])))
            left.remove(chosen[-1])
    return chosen


def _traits(row: Record) -> list[tuple[object, ...]]:
    return [(row.get("question"),), (row["kind"], _rule(row))]


def _rule(row: Record) -> str:
    return str(row.get("tags", {}).get("rule"))
