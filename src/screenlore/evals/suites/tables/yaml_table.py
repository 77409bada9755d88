"""Cases as a YAML list, alone or under `cases`. A change keeps the comments of the lines it leaves alone."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from screenlore.core.errors import did_you_mean
from screenlore.core.files import Record
from screenlore.core.yaml_text import Document, Place, read_yaml
from screenlore.evals.suites.records import SUITE
from screenlore.evals.suites.tables.base import Row, Table

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlTable(Table):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._document = read_yaml(path, "file of cases") if self.lines else Document(path, None, {})
        self._whole: Any = self._document.value
        if self._whole in (None, ""):
            self._whole = {"version": str(SUITE.version), "cases": []}
        self._place: Place = () if isinstance(self._whole, list) else ("cases",)
        self._cases: list[Any] = self._whole if isinstance(self._whole, list) else self._under_cases()

    def _under_cases(self) -> list[Any]:
        if isinstance(self._whole, dict):
            self._upgraded(self._whole, self._document.line(("version",)) - 1)
            if "cases" not in self._whole and (key := next((k for k in self._whole if k != "version"), None)):
                raise self._document.error(
                    (key,), f"{key!r} is not the list of cases. {did_you_mean(key, ['cases'])}"
                )
            if isinstance(cases := self._whole.get("cases") or [], list):
                return cases
        raise self._document.error(("cases",), "this is not a list of cases. Begin each case with '- '.")

    def rows(self) -> Iterator[Row]:
        version = {"version": self._whole.get("version", 1)} if self._place else {}
        starts = [self._start(index) for index in range(len(self._cases))]
        for record, start, limit in zip(self._cases, starts, [*starts[1:], self._limit()], strict=False):
            if not isinstance(record, dict):
                raise self.error(start, "this is not a case. Write its keys, as in '- kind: click'.")
            yield Row(self._upgraded({**version, **record}, start), start, self._content_end(start, limit))

    def replace(self, row: Row, record: Record | None) -> None:
        index = list(self.rows()).index(row)
        new = [] if record is None else [_plain(record)]
        text = "".join(self._rewritten(index, row, case) for case in new)
        cases = [*self._cases[:index], *new, *self._cases[index + 1 :]]
        self._save_as(cases, self._spliced(row.start, row.end, text))

    def insert(self, records: Sequence[Record], before: Row | None = None) -> None:
        new, rows = [_plain(record) for record in records], list(self.rows())
        index = rows.index(before) if before else len(rows)
        line = rows[index - 1].end if index else before.start if before else self._limit()
        text = self._dumped(new, max(self.lines[rows[0].start].find("-"), 0) if rows else 2)
        if self._document.value is None:
            text = f"version: {SUITE.version}{self.newline}cases:{self.newline}{text}"
        self._save_as([*self._cases[:index], *new, *self._cases[index:]], self._spliced(line, line, text))

    def _start(self, *place: str | int) -> int:
        return self._document.line((*self._place, *place)) - 1

    def _limit(self) -> int:
        """The line of whatever follows the list."""
        tops = [self._document.line((key,)) - 1 for key in self._whole] if self._place else []
        return min((top for top in tops if top > self._start()), default=len(self.lines))

    def _content_end(self, start: int, limit: int) -> int:
        while limit > start + 1 and self.lines[limit - 1].strip()[:1] in ("", "#"):
            limit -= 1
        return limit

    def _rewritten(self, index: int, row: Row, record: Record) -> str:
        old, first = self._cases[index], self.lines[row.start]
        dash = max(first.find("-"), 0)
        starts = [self._start(index, key) for key in old]
        if len(set(starts)) < len(starts):
            return self._dumped([record], dash)
        indent = len(first) - len(first.lstrip(" -"))
        lines = [first.replace("-", " ", 1), *self.lines[row.start + 1 : row.end]]
        parts = []
        for key, start, limit in zip(old, starts, [*starts[1:], row.end], strict=True):
            end = self._content_end(start, limit)
            if key in record and _as_text(record[key]) == old[key]:
                parts += lines[start - row.start : end - row.start]
            elif key in record:
                parts.append(self._dumped({key: record[key]}, indent))
            parts += lines[end - row.start : limit - row.start]
        parts += [self._dumped({key: record[key]}, indent) for key in record if key not in old]
        text = "".join(parts)
        return f"{text[:dash]}-{text[dash + 1 :]}"

    def _dumped(self, value: object, indent: int) -> str:
        text = yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**16)
        return textwrap.indent(text, " " * indent).replace("\n", self.newline)

    def _save_as(self, cases: list[Any], text: str) -> None:
        """Save `text` if it means `cases`. Anchors or an unusual layout cost the comments, never a value."""
        whole = {**self._whole, "cases": cases} if self._place else cases
        try:
            meant = yaml.load(text, Loader=_LOADER) or []
        except yaml.YAMLError:
            meant = None
        if isinstance(meant, dict):
            meant["cases"] = meant.get("cases") or []
        self._save(text if meant == _as_text(whole) else self._dumped(whole, 0))


class _Dumper(yaml.SafeDumper):
    """Lists of plain values on one line, as a person writes a box."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        flat = not any(isinstance(item, dict) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=flat)


_Dumper.add_representer(list, _Dumper.represent_list)


def _plain(record: Record) -> Record:
    """The file states the version once."""
    return {key: value for key, value in json.loads(json.dumps(record)).items() if key != "version"}


def _as_text(value: object) -> Any:
    """As it reads back, when every scalar is text."""
    return yaml.load(yaml.dump(value, Dumper=_Dumper), Loader=_LOADER)
