"""Our own suites: a folder with cases.jsonl, cases.yaml or cases.csv, and the files that they name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.evals.suites.cases import Case
from screenlore.evals.suites.folder import Folder
from screenlore.evals.suites.records import case_from_row
from screenlore.evals.suites.suite import Suite
from screenlore.evals.suites.tables import TABLES, Table

LAYOUT = "screenlore"


def case_files(folder: Path) -> list[Path]:
    return [path for suffix in TABLES if (path := folder / f"cases{suffix}").is_file()]


def read_own(path: Path, tables: Iterable[Table], folder: Folder) -> Suite:
    cases = tuple(_cases(tables, folder))
    names = sorted({"target", *(name for tags in {case.tags for case in cases} for name, _ in tags)})
    return Suite(path, LAYOUT, cases, tuple((name,) for name in names))


def _cases(tables: Iterable[Table], folder: Folder) -> Iterator[Case]:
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
