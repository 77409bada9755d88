"""Our own suites: a folder with cases.jsonl, cases.yaml or cases.csv, and the files that they name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.evals.datasets.cases import Case
from screenlore.evals.datasets.files import CASE_FILES, CaseFile
from screenlore.evals.datasets.folder import Folder
from screenlore.evals.datasets.records import case_from_row
from screenlore.evals.datasets.suite import Suite

LAYOUT = "screenlore"

_MAX_TAG_NAMES = 100


def case_files(folder: Folder, as_named: Path) -> list[Path]:
    """Each name goes through `folder`, which refuses a link that leads outside the suite."""
    names = (f"cases{suffix}" for suffix in CASE_FILES)
    return [as_named / name for name in names if folder.file(name).exists()]


def read_own(path: Path, tables: Iterable[CaseFile], folder: Folder) -> Suite:
    cases = tuple(_cases(tables, folder))
    names = sorted({"target", *(name for tags in {case.tags for case in cases} for name, _ in tags)})
    if len(names) > _MAX_TAG_NAMES:
        raise InputError(f"{path} has over {_MAX_TAG_NAMES} names of tags. Write each tag as name=value.")
    return Suite(path, LAYOUT, cases, tuple((name,) for name in names))


def _cases(tables: Iterable[CaseFile], folder: Folder) -> Iterator[Case]:
    seen: dict[str, tuple[Path, int]] = {}
    for table in tables:
        for row in table.rows():
            try:
                case = case_from_row(row.record, folder)
            except InputError as error:
                raise table.error(row.start, error) from None
            if first := seen.get(case.id):
                where = f"line {first[1] + 1} of {first[0].name}"
                raise table.error(
                    row.start, f"{case.id!r} is also the case at {where}. Give each its own id."
                )
            seen[case.id] = table.path, row.start
            yield case
