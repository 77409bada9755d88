"""Files of cases, as rows that can be read and rewritten one at a time."""

from __future__ import annotations

from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.evals.suites.tables.base import Row, Table
from screenlore.evals.suites.tables.csv_table import CsvTable
from screenlore.evals.suites.tables.jsonl_table import JsonlTable
from screenlore.evals.suites.tables.yaml_table import YamlTable

__all__ = ["TABLES", "Row", "Table", "open_table"]

TABLES: dict[str, type[Table]] = {
    ".jsonl": JsonlTable,
    ".yaml": YamlTable,
    ".yml": YamlTable,
    ".csv": CsvTable,
    ".tsv": CsvTable,
}


def open_table(path: Path) -> Table:
    if path.suffix.lower() not in TABLES:
        raise InputError(f"{path} is not a file of cases. Save them as cases.jsonl, cases.yaml or cases.csv.")
    return TABLES[path.suffix.lower()](path)
