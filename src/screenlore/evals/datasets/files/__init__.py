"""Files of cases, as rows that can be read and rewritten one at a time."""

from __future__ import annotations

from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.evals.datasets.files.base import CaseFile, CaseRow
from screenlore.evals.datasets.files.csv_file import CsvFile
from screenlore.evals.datasets.files.jsonl_file import JsonlFile
from screenlore.evals.datasets.files.yaml_file import YamlFile

__all__ = ["CASE_FILES", "CaseFile", "CaseRow", "open_case_file"]

CASE_FILES: dict[str, type[CaseFile]] = {
    ".jsonl": JsonlFile,
    ".yaml": YamlFile,
    ".yml": YamlFile,
    ".csv": CsvFile,
    ".tsv": CsvFile,
}


def open_case_file(path: Path) -> CaseFile:
    if path.suffix.lower() not in CASE_FILES:
        raise InputError(f"{path} is not a file of cases. Save them as cases.jsonl, cases.yaml or cases.csv.")
    return CASE_FILES[path.suffix.lower()](path)
