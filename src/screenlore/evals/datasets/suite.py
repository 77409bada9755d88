"""A suite: cases in the order of their files."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from screenlore.evals.datasets.cases import Case


@dataclass(frozen=True)
class Suite:
    """`layout` is "screenlore" or a benchmark's name.

    `breakdowns` are its official tables, each as the names of the tags that it crosses:
    ("group", "target") for ScreenSpot-Pro. `notes` are things that whoever reads a score should know.
    """

    path: Path
    layout: str
    cases: tuple[Case, ...] = field(repr=False)
    breakdowns: tuple[tuple[str, ...], ...] = (("target",),)
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.path.stem if self.path.is_file() else self.path.resolve().name

    @cached_property
    def digest(self) -> str:
        """A hash of every case, image and tree. The order of cases and their format do not count."""
        return hashlib.sha256("".join(sorted(case.digest for case in self.cases)).encode()).hexdigest()
