"""Cases as a YAML list, alone or under `cases`. A change keeps other cases' lines, and its own comments."""

from __future__ import annotations

import contextlib
import itertools
import json
import re
import textwrap
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from screenlore.core.errors import did_you_mean
from screenlore.core.files import Record
from screenlore.core.yaml_text import Document, Place, read_yaml
from screenlore.evals.suites.records import SUITE
from screenlore.evals.suites.tables.base import Row, Table

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_Naming: TypeAlias = type[yaml.AnchorToken | yaml.AliasToken]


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
        rows, new = list(self.rows()), [] if record is None else [_plain(record)]
        index = rows.index(row)
        cases = [*self._cases[:index], *new, *self._cases[index + 1 :]]
        lines, text = list(self.lines), "".join(self._rewritten(index, row, case) for case in new)
        lost = self._names(row.start, row.end, yaml.AnchorToken) - _names_in(text, yaml.AnchorToken)
        # From the end, so that rows keep their places. Aliases of an anchor that is gone are written out.
        for later in range(len(rows) - 1, index, -1) if lost else ():
            _, start, end = rows[later]
            if self._names(start, end, yaml.AliasToken) & lost:
                lines[start:end] = [self._rewritten(later, rows[later], self._cases[later], lost)]
        lines[row.start : row.end] = [text]
        self._save_as(cases, "".join(lines))

    def insert(self, records: Sequence[Record]) -> None:
        new, rows = [_plain(record) for record in records], list(self.rows())
        line = rows[-1].end if rows else self._limit()
        text = self._dumped(new, max(self.lines[rows[0].start].find("-"), 0) if rows else 2)
        if self._document.value is None:
            text = f"version: {SUITE.version}{self.newline}cases:{self.newline}{text}"
        self._save_as([*self._cases, *new], self._spliced(line, line, text))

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

    def _names(self, start: int, end: int, kind: _Naming) -> set[str]:
        return _names_in("".join(self.lines[start:end]), kind)

    def _rewritten(self, index: int, row: Row, record: Record, lost: Set[str] = frozenset()) -> str:
        """A key keeps its lines unless its value has changed, or they name one of the `lost` anchors."""
        old, first = self._cases[index], self.lines[row.start]
        dash = max(first.find("-"), 0)
        starts = [self._start(index, key) for key in old]
        if len(set(starts)) < len(starts) or "{" in first.partition(":")[0]:
            text = f"{' ' * dash}- {self._dumped(record, 0, flow=True)}"
            return self._commented(text, self.lines[row.start : row.end], dash)
        lines = [first.replace("-", " ", 1), *self.lines[row.start + 1 : row.end]]
        indent = len(keyed := lines[starts[0] - row.start]) - len(keyed.lstrip())
        parts = lines[: starts[0] - row.start]
        for key, start, limit in zip(old, starts, [*starts[1:], row.end], strict=True):
            end = self._content_end(start, limit)
            own = lines[start - row.start : end - row.start]
            is_same = key in record and _as_text(record[key]) == old[key]
            if is_same and not self._names(start, end, yaml.AliasToken) & lost:
                parts += own
            else:
                text = self._dumped({key: record[key]}, indent) if key in record else ""
                parts.append(self._commented(text, own, indent))
            parts += lines[end - row.start : limit - row.start]
        parts += [self._dumped({key: record[key]}, indent) for key in record if key not in old]
        text = "".join(parts)
        return f"{text[:dash]}-{text[dash + 1 :]}"

    def _commented(self, text: str, replaced: Sequence[str], indent: int) -> str:
        """`text`, with the comments of the lines that it replaces."""
        comments = _comments_in("".join(replaced))
        if len(comments) == text.count("\n") == 1:
            return f"{text.rstrip()}  {comments[0]}{self.newline}"
        return text + "".join(f"{' ' * indent}{comment}{self.newline}" for comment in comments)

    def _dumped(self, value: object, indent: int, *, flow: bool = False) -> str:
        dumper = type("Dumper", (_Dumper,), {"unquoted": self._unquoted})
        text = yaml.dump(
            value, Dumper=dumper, allow_unicode=True, sort_keys=False, width=2**16, default_flow_style=flow
        )
        return textwrap.indent(text, " " * indent).replace("\n", self.newline)

    @cached_property
    def _unquoted(self) -> set[str]:
        scalars = (token for token in _tokens("".join(self.lines)) if isinstance(token, yaml.ScalarToken))
        return {scalar.value for scalar in scalars if scalar.plain}

    def _save_as(self, cases: list[Any], text: str) -> None:
        """Save `text` if it means `cases`. An unusual layout is written afresh, under its comments."""
        whole = {**self._whole, "cases": cases} if self._place else cases
        try:
            meant = yaml.load(text, Loader=_LOADER) or []
        except yaml.YAMLError:
            meant = None
        if isinstance(meant, dict):
            meant["cases"] = meant.get("cases") or []
        if meant != _as_text(whole):
            text = self.newline.join([*_comments_in("".join(self.lines)), self._dumped(whole, 0)])
        self._save(text)


class _Dumper(yaml.SafeDumper):
    """Lists of plain values go on one line, as a person writes a box.

    We read every value as text. Those that the file has `unquoted` stay so, or 10 would become '10'.
    """

    unquoted: Set[str] = frozenset()

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        flat = not any(isinstance(item, dict) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=flat)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        if data not in self.unquoted:
            return super().represent_str(data)
        tag = self.resolve(yaml.ScalarNode, data, (True, False))  # type: ignore[no-untyped-call]
        return self.represent_scalar(tag, data)


_Dumper.add_representer(list, _Dumper.represent_list)
_Dumper.add_representer(str, _Dumper.represent_str)


def _tokens(text: str) -> Iterator[Any]:
    """Lines cut from a file may not scan to their end."""
    with contextlib.suppress(yaml.YAMLError):
        yield from yaml.scan(text, Loader=_LOADER)


def _names_in(text: str, kind: _Naming) -> set[str]:
    return {token.value for token in _tokens(text) if isinstance(token, kind)}


def _comments_in(text: str) -> list[str]:
    """Comments are what lies between the tokens."""
    edges = [(token.start_mark.index, token.end_mark.index) for token in _tokens(text)]
    gaps = (text[end:start] for (_, end), (start, _) in itertools.pairwise(edges))
    return [comment for gap in gaps for comment in re.findall(r"#[^\r\n]*", gap)]


def _plain(record: Record) -> Record:
    """The file states the version once."""
    return {key: value for key, value in json.loads(json.dumps(record)).items() if key != "version"}


def _as_text(value: object) -> Any:
    """As it reads back, when every scalar is text."""
    return yaml.load(yaml.dump(value, Dumper=_Dumper), Loader=_LOADER)
