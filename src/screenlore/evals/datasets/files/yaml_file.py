"""Cases as a YAML list, alone or under `cases`. A change keeps other cases' lines, and its own comments."""

from __future__ import annotations

import io
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import Record
from screenlore.core.yaml_text import Document, Place, parse_yaml, read_yaml
from screenlore.evals.datasets.files.base import CaseFile, CaseRow
from screenlore.evals.datasets.records import SUITE


class YamlFile(CaseFile):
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

    def rows(self) -> Iterator[CaseRow]:
        version = {"version": self._whole.get("version", 1)} if self._place else {}
        starts = [self._start(index) for index in range(len(self._cases))]
        for record, start, limit in zip(self._cases, starts, [*starts[1:], self._limit()], strict=False):
            if not isinstance(record, dict):
                raise self.error(start, "this is not a case. Write its keys, as in '- kind: click'.")
            yield CaseRow(
                self._upgraded({**version, **record}, start), start, self._content_end(start, limit)
            )

    def replace(self, row: CaseRow, record: Record | None) -> None:
        index = list(self.rows()).index(row)
        new = [] if record is None else [_as_text(record)]
        cases, text = [*self._cases[:index], *new, *self._cases[index + 1 :]], ""
        # Only this case's lines are rewritten, if they can be read apart from the rest.
        with suppress(YAMLError):
            if new:
                own = _round_trip().load(old := self._text(row.start, row.end))
                if isinstance(own, list) and isinstance(own[0], CommentedMap):
                    _update(own[0], self._cases[index], new[0])
                    text = self._dumped(own, self._dash(row), replacing=old)
        self._save_as(cases, self._spliced(row.start, row.end, text), slice(index, index + 1), new)

    def insert(self, records: Sequence[Record]) -> None:
        new, rows = list(map(_as_text, records)), list(self.rows())
        line = rows[-1].end if rows else self._limit()
        text = self._dumped(_styled(new), self._dash(rows[0]) if rows else 2)
        if self._document.value is None:
            text = f"version: {SUITE.version}{self.newline}cases:{self.newline}{text}"
        self._save_as([*self._cases, *new], self._spliced(line, line, text), slice(len(rows), None), new)

    def _dash(self, row: CaseRow) -> int:
        return max(self.lines[row.start].find("-"), 0)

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

    def _text(self, start: int, end: int) -> str:
        """ruamel.yaml keeps the column of a comment, so the lines are first moved to the margin."""
        return textwrap.dedent("".join(self.lines[start:end]).replace(self.newline, "\n"))

    def _dumped(self, value: object, indent: int = 0, replacing: str = "") -> str:
        """A comment whose key has gone is kept, on a line of its own."""
        _round_trip().dump(value, stream := io.StringIO())
        text = stream.getvalue()
        text += "".join(f"  {comment}\n" for comment in _comments_in(replacing) if comment not in text)
        return textwrap.indent(text, " " * indent).replace("\n", self.newline)

    def _save_as(self, cases: list[Any], text: str, place: slice, new: list[Record]) -> None:
        """Save `text` if it parses to `cases`. Otherwise rewrite the whole file, with `new` at `place`."""
        if not self._means(text, cases):
            with suppress(YAMLError):
                text = self._rewritten(place, new)
        if not self._means(text, cases):
            raise InputError(
                f"{self.path} cannot be changed without loss. Write out its aliases, and remove any tabs."
            )
        self._save(text)

    def _rewritten(self, place: slice, new: list[Record]) -> str:
        whole = _round_trip().load(old := self._text(0, len(self.lines)))
        if self._place and not whole.get("cases"):
            whole["cases"] = CommentedSeq()
        cases = whole["cases"] if self._place else whole
        if new and cases[place]:
            _update(cases[place.start], self._cases[place.start], new[0])
        elif new:
            cases.extend(_styled(new))
        else:
            del cases[place.start]
        return self._dumped(whole, replacing=old)

    def _means(self, text: str, cases: list[Any]) -> bool:
        try:
            meant = parse_yaml(text, self.path, "file of cases").value or []
        except InputError:
            return False
        if self._place and isinstance(meant, dict):
            return {**meant, "cases": meant.get("cases") or []} == {**self._whole, "cases": cases}
        return bool(meant == cases)


class _TextResolver(VersionedResolver):
    """Every scalar is text, as when we read it, so 007 and No are written back as they were typed."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return super().resolve(kind, value, (False, False))


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _TextResolver, True, 2**16
    return yaml


def _comments_in(text: str) -> list[str]:
    """Comments are what lies between the tokens."""
    tokens = pairwise(YAML(typ="base", pure=True).scan(text))
    gaps = (text[one.end_mark.index : following.start_mark.index] for one, following in tokens)
    return [comment.rstrip() for gap in gaps for comment in re.findall("#.*", gap)]


def _update(case: CommentedMap, old: Record, new: Record) -> None:
    for key in [key for key in case if key not in new]:
        del case[key]
    for key, value in new.items():
        if value != old.get(key):
            case[key] = _styled(value)


def _styled(value: Any) -> Any:
    """Lists of plain values go on one line, as a person writes a box."""
    if isinstance(value, dict):
        return CommentedMap({key: _styled(item) for key, item in value.items()})
    if isinstance(value, list):
        value = CommentedSeq(map(_styled, value))
        if not any(isinstance(item, dict) for item in value):
            value.fa.set_flow_style()
    return value


def _as_text(record: Record) -> Record:
    """The record as it will read back, with every scalar as text. The file states the version once."""

    def text(value: Any) -> Any:
        if isinstance(value, dict):
            return {str(key): text(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(text, value))
        return value if isinstance(value, str) else json.dumps(value)

    return {key: text(value) for key, value in record.items() if key != "version"}
