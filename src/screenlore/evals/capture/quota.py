"""Keeping a suite at so many cases of each kind, spread over its apps and its screens."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import Record
from screenlore.evals.datasets.drafting import PER_SCREEN, draft_id, staleness

Quota = Mapping[str, int]


def parse_quota(quota: str | Quota) -> dict[str, int]:
    if isinstance(quota, str):
        parts = (part.partition("=") for part in quota.split(",") if part.strip())
        stated = {kind: count for kind, _, count in parts}
    else:
        stated = {kind: str(count) for kind, count in quota.items()}
    if not (stated and all(re.fullmatch(r"\d{1,9}", count.strip()) for count in stated.values())):
        raise InputError(
            "A quota gives each kind a whole number, as in identity=8,read=8,click=8,activity=6."
        )
    parsed = {kind.strip().lower(): int(count) for kind, count in stated.items()}
    for kind in parsed:
        if kind not in PER_SCREEN:
            raise InputError(f"No cases of the kind {kind!r} are drafted. {did_you_mean(kind, PER_SCREEN)}")
    return parsed


def within_quota(drafts: list[Record], have: list[Record], quota: Quota) -> tuple[list[Record], list[Record]]:
    """The drafts of a new screen to add, and the rows that they replace.

    The number of screens to come is unknown. So the first screen fills the quota, and each later one replaces
    its share of the drafts that nobody has edited.
    """
    rows = list(have)
    for kind, wanted in quota.items():
        left = [row for row in drafts if row["kind"] == kind]
        while left and wanted:
            draft = min(left, key=staleness(rows))
            if sum(row["kind"] == kind for row in rows) >= wanted:
                if (replaced := _row_to_replace(draft, rows)) is None:
                    break
                rows.remove(replaced)
            rows.append(draft)
            left.remove(draft)
    before, after = {row["id"] for row in have}, {row["id"] for row in rows}
    return [row for row in rows if row["id"] not in before], [row for row in have if row["id"] not in after]


def _row_to_replace(draft: Record, rows: list[Record]) -> Record | None:
    """The row that `draft` should replace to spread the cases more evenly, if there is one."""
    counts = Counter(group for row in rows for group in _groups(row))

    def gain(row: Record) -> list[int]:
        """For each group, a number that is positive if the swap would even out the counts."""
        moves = zip(_groups(row), _groups(draft), strict=True)
        return [0 if old == new else counts[old] - counts[new] - 1 for old, new in moves]

    untouched = [row for row in rows if row["kind"] == draft["kind"] and row["id"] == draft_id(row)]
    replaceable, stale = [row for row in untouched if gain(row) > [0, 0, 0]], staleness(rows)
    return max(replaceable, key=lambda row: (gain(row), stale(row)), default=None)


def _groups(row: Record) -> list[tuple[str, ...]]:
    """What cases are spread over, the most important first."""
    app = str(row.get("tags", {}).get("app"))
    return [("app", row["kind"], app), ("screen", row["kind"], row["image"]), ("screen", row["image"])]
