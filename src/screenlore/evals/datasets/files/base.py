"""What the formats share: a change to one row leaves the other lines, and the encoding, as they were."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from screenlore.core.errors import InputError
from screenlore.core.files import Record, read_lines, write_atomic
from screenlore.evals.datasets.records import SUITE


class CaseRow(NamedTuple):
    """The row occupies `lines[start:end]` of its file."""

    record: Record
    start: int
    end: int


def error_at(path: Path, line: int, message: object) -> InputError:
    return InputError(f"{path}, line {line}: {message}")


class CaseFile(ABC):
    """A file as it was when opened; a missing one is empty. Open it again after a change."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = read_lines(path, "file of cases") if path.exists() else []
        self.newline = "\r\n" if self.lines and self.lines[0].endswith("\r\n") else "\n"
        if self.lines and not self.lines[-1].endswith(("\r", "\n")):
            self.lines[-1] += self.newline

    @abstractmethod
    def rows(self) -> Iterator[CaseRow]: ...

    @abstractmethod
    def replace(self, row: CaseRow, record: Record | None) -> None:
        """Replace the row with `record`, or remove it if `record` is None."""

    @abstractmethod
    def insert(self, records: Sequence[Record]) -> None:
        """Append `records` at the end of the file."""

    def error(self, index: int, message: object) -> InputError:
        return error_at(self.path, index + 1, message)

    def _upgraded(self, record: Record, index: int) -> Record:
        stated = str(record.get("version", 1)).removesuffix(".0")  # as data frames write it
        if stated == str(SUITE.version):
            return record
        return SUITE.upgrade({**record, "version": stated}, f"{self.path}, line {index + 1}")

    def _spliced(self, start: int, end: int, text: str) -> str:
        return "".join([*self.lines[:start], text, *self.lines[end:]])

    def _save(self, text: str) -> None:
        opening = b""
        if self.path.exists():
            with self.path.open("rb") as stream:
                opening = stream.read(4)
        write_atomic(self.path.resolve(), text.encode(json.detect_encoding(opening), errors="replace"))
