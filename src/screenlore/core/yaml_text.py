"""YAML as people mean it: every scalar stays the text that was typed, and every value knows its line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import yaml

from screenlore.core.errors import InputError
from screenlore.core.files import read_text
from screenlore.core.limits import MAX_NESTING, MAX_TEXT_FILE_BYTES, MAX_YAML_NODES

Place: TypeAlias = tuple[str | int, ...]

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True)
class Document:
    """`value` is made of dicts, lists and strings. A place is the keys and indexes that lead to a part."""

    path: Path
    value: Any
    lines: dict[Place, int]

    def line(self, place: Place) -> int:
        """The line of `place`, or of the nearest part that holds it."""
        holders = (place[:length] for length in range(len(place), -1, -1))
        return next((self.lines[holder] for holder in holders if holder in self.lines), 1)

    def error(self, place: Place, message: str) -> InputError:
        return _error(self.path, self.line(place), message)


def read_yaml(path: Path, what: str) -> Document:
    text = read_text(path, what)
    try:
        return _Reader(path, text).read()
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        line = mark.line + 1 if mark else 1
        raise _error(path, line, f"{error.problem}.\n{_remedy(error.problem or '', text)}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} holds control characters, so it is not a {what} in YAML.") from error


def _remedy(problem: str, text: str) -> str:
    if "nesting" in problem:  # newer parsers look ahead, and meet a limit of their own
        return "Flatten it."
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines that were copied with it."
    if re.search(r"[-:\n]\xa0", text):
        return "It holds no-break spaces, as text from a web page does. Make them plain spaces."
    return "Check the indentation (spaces, not tabs), and quote text that holds : { } [ ] or a comma."


def _error(path: Path, line: int, message: str) -> InputError:
    return InputError(f"{path}, line {line}: {message}")


class _Anchored(NamedTuple):
    """A value, and what each alias of it adds to the document."""

    value: Any
    nodes: int
    chars: int
    depth: int


class _Reader:
    """Builds from the parser's events, so that a limit is met before the work is done."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._rows = re.split(r"\r\n|[\r\n\x85\u2028\u2029]", text) if re.search(r"#\w", text) else []
        self._events: Iterator[Any] = yaml.parse(text, Loader=_PARSER)
        self._lines: dict[Place, int] = {}
        self._anchors: dict[str, _Anchored] = {}
        self._nodes = self._chars = self._deepest = 0

    def read(self) -> Document:
        value = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                if value:
                    if self._value(event, ("",)):
                        raise self._fail(event, "a second document begins here. Keep one to a file.")
                else:
                    value = self._value(event, ())
        return Document(self._path, value, self._lines)

    def _value(self, event: Any, place: Place) -> Any:
        self._lines.setdefault(place, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._fail(event, f"*{event.anchor} names no anchor. If it is text, quote it.")
            value, nodes, chars, depth = self._anchors[event.anchor]
            self._count(event, nodes, chars, len(place) + depth)
            return value
        if event.tag:
            raise self._fail(event, "a value begins with !, which YAML takes for a tag. Quote it.")
        nodes, chars, deepest = self._nodes, self._chars, self._deepest
        self._deepest = 0
        self._count(event, 1, len(getattr(event, "value", "")), len(place))
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*place, index)) for index, item in enumerate(self._until_end())]
        else:
            value = self._mapping(place)
        if event.anchor:
            grown = self._nodes - nodes, self._chars - chars, self._deepest - len(place)
            self._anchors[event.anchor] = _Anchored(value, *grown)
        self._deepest = max(self._deepest, deepest)
        return value

    def _scalar(self, event: Any) -> str:
        end = event.end_mark
        if self._rows and not event.style and end.line < len(self._rows):
            # "Invoice #12" would silently become "Invoice". A real comment has a space after its "#".
            rest = self._rows[end.line][end.column : end.column + 200]
            if cut := re.match(r" ?(#\w+)", rest):
                raise self._fail(event, f"YAML drops {cut[1]} as a comment. Quote the text, or write '# '.")
        return str(event.value)

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._until_end():
            if not isinstance(key, yaml.ScalarEvent):
                raise self._fail(key, "a key must be plain text. If this is a value, quote it.")
            if key.value in mapping:
                raise self._fail(key, f"{key.value!r} is given twice. Is a '-' missing before it?")
            self._chars += len(key.value)
            self._lines[(*place, key.value)] = key.start_mark.line + 1 if key.start_mark else 1
            mapping[key.value] = self._value(next(self._events), (*place, key.value))
        return mapping

    def _until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, event: Any, nodes: int, chars: int, depth: int) -> None:
        self._nodes += nodes
        self._chars += chars
        self._deepest = max(self._deepest, depth)
        if depth > MAX_NESTING:
            raise self._fail(event, f"this is nested more than {MAX_NESTING} deep. Flatten it.")
        if self._chars > MAX_TEXT_FILE_BYTES:
            raise self._fail(event, f"its aliases come to over {MAX_TEXT_FILE_BYTES // 2**20} MiB. Split it.")
        if self._nodes > MAX_YAML_NODES:
            raise self._fail(event, f"the file holds over {MAX_YAML_NODES:,} values. Split it.")

    def _fail(self, event: Any, message: str) -> InputError:
        return _error(self._path, event.start_mark.line + 1, message)
