"""Cases as JSON, one to a line."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from screenlore.core.files import Record
from screenlore.evals.datasets.files.base import CaseFile, CaseRow
from screenlore.evals.datasets.records import SUITE


class JsonlFile(CaseFile):
    def rows(self) -> Iterator[CaseRow]:
        for index, line in enumerate(self.lines):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "too deep or too long")
                raise self.error(index, f"this is not JSON ({cause}). Write each case on one line.") from None
            if not isinstance(record, dict):
                raise self.error(index, 'this is not a case. Write it as {"kind": ..., "image": ...}.')
            yield CaseRow(self._upgraded(record, index), index, index + 1)

    def replace(self, row: CaseRow, record: Record | None) -> None:
        self._save(self._spliced(row.start, row.end, "" if record is None else self._line(record)))

    def insert(self, records: Sequence[Record]) -> None:
        self._save("".join([*self.lines, *map(self._line, records)]))

    def _line(self, record: Record) -> str:
        return json.dumps({**record, "version": SUITE.version}, ensure_ascii=False) + self.newline
