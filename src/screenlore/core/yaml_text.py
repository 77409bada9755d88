"""YAML as people mean it: every scalar stays the text that was typed, and every value knows its line."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from screenlore.core.errors import InputError
from screenlore.core.files import read_text
from screenlore.core.limits import MAX_NESTING, MAX_TEXT_FILE_BYTES, MAX_YAML_NODES

Place: TypeAlias = tuple[str | int, ...]

# libyaml's parser, as ruamel.yaml's two refuse what people type: `{at: 12:30}`, or a tab after a colon.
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
    return parse_yaml(read_text(path, what), path, what)


def parse_yaml(text: str, path: Path, what: str) -> Document:
    try:
        return _Composer(path, text).document()
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        line = mark.line + 1 if mark else 1
        raise _error(path, line, f"{error.problem}.\n{_remedy(error.problem or '', text)}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} holds control characters, so it is not a {what} in YAML.") from error


def _remedy(problem: str, text: str) -> str:
    if "nesting" in problem:  # newer parsers look ahead, and hit their own limit first
        return "Flatten it."
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines that were copied with it."
    if re.search(r"[-:\n]\xa0", text):
        return "It holds no-break spaces, as text from a web page does. Make them plain spaces."
    return "Check the indentation (spaces, not tabs), and quote text that holds : { } [ ] or a comma."


def _error(path: Path, line: int, message: str) -> InputError:
    return InputError(f"{path}, line {line}: {message}")


def _goes_on_with_number(earlier: yaml.Node, key: yaml.Node, value: yaml.Node) -> bool:
    """In `{equals: $1,240.50}`, YAML ends the value at the comma, and takes the rest for a key."""
    if not all(isinstance(node, yaml.ScalarNode) and not node.style for node in (earlier, key, value)):
        return False
    is_adjacent = key.start_mark.index == earlier.end_mark.index + 1 and not value.value
    return bool(is_adjacent and earlier.value[-1:].isdigit() and key.value[:1].isdigit())


class _Alias(yaml.Node):
    """An alias, whose `value` is the node that it names."""


class _Composer(yaml.composer.Composer, yaml.resolver.BaseResolver):
    """PyYAML's composer, with limits that are checked before the work is done."""

    def __init__(self, path: Path, text: str) -> None:
        yaml.composer.Composer.__init__(self)
        yaml.resolver.BaseResolver.__init__(self)
        parser: Any = _PARSER(text)
        self.check_event, self.peek_event, self.get_event = (
            parser.check_event,
            parser.peek_event,
            parser.get_event,
        )
        self._path = path
        self._rows = re.split(r"\r\n|[\r\n\x85\u2028\u2029]", text) if re.search(r"#\w", text) else []
        self._lines: dict[Place, int] = {}
        self._composed = self._depth = self._values = self._chars = 0

    def document(self) -> Document:
        value = None
        while self.check_node() and (node := self.get_node()):
            if not value:
                value = self._value(node, ())
            elif node.value:
                raise self._fail(node, "a second document begins here. Keep one to a file.")
        return Document(self._path, value, self._lines)

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            if not getattr(self.anchors.get(event.anchor), "end_mark", None):  # unknown, or still being read
                raise self._fail(event, f"*{event.anchor} names no anchor. If it is text, quote it.")
            mark: Any = event.start_mark
            return _Alias("", super().compose_node(parent, index), mark, mark)
        if event.tag:
            raise self._fail(event, "a value begins with !, which YAML takes for a tag. Quote it.")
        self.anchors.pop(event.anchor, None)  # YAML allows a name to be used again, and PyYAML does not.
        self._composed += index is not None  # a key has no index
        self._check_size(event, self._composed, self._depth)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def _value(self, node: yaml.Node, place: Place, alias: _Alias | None = None) -> Any:
        """Expand aliases, checking the limits again. An alias's contents get the alias's own line."""
        if isinstance(node, _Alias):
            return self._value(node.value, place, alias or node)
        self._lines.setdefault(place, (alias or node).start_mark.line + 1)
        self._values += 1
        self._check_size(alias or node, self._values, len(place))
        if isinstance(node, yaml.ScalarNode):
            return self._text(node)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*place, index), alias) for index, item in enumerate(node.value)]
        mapping: dict[str, Any] = {}
        for (key, value), (_, earlier) in zip(node.value, [(None, None), *node.value], strict=False):
            if earlier and _goes_on_with_number(earlier, key, value):
                mapping[next(reversed(mapping))] += f",{self._text(key)}"
                value.value, value.end_mark = key.value, key.end_mark  # more digits may follow
                continue
            if not isinstance(key, yaml.ScalarNode):
                raise self._fail(key, "a key must be plain text. If this is a value, quote it.")
            if (name := self._text(key)) in mapping:
                raise self._fail(key, f"{name!r} is given twice. Is a '-' missing before it?")
            self._lines[(*place, name)] = (alias or key).start_mark.line + 1
            mapping[name] = self._value(value, (*place, name), alias)
        return mapping

    def _text(self, node: yaml.ScalarNode) -> str:
        self._chars += len(node.value)
        if self._chars > MAX_TEXT_FILE_BYTES:
            raise self._fail(node, f"its aliases come to over {MAX_TEXT_FILE_BYTES // 2**20} MiB. Split it.")
        end = node.end_mark
        if not node.style and end.line < len(self._rows):
            # "Invoice #12" would silently become "Invoice". A real comment has a space after its "#".
            rest = self._rows[end.line][end.column : end.column + 200]
            if cut := re.match(r" ?(#\w+)", rest):
                raise self._fail(node, f"YAML drops {cut[1]} as a comment. Quote the text, or write '# '.")
        return str(node.value)

    def _check_size(self, where: Any, values: int, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self._fail(where, f"this is nested more than {MAX_NESTING} deep. Flatten it.")
        if values > MAX_YAML_NODES:
            raise self._fail(where, f"the file holds over {MAX_YAML_NODES:,} values. Split it.")

    def _fail(self, where: Any, message: str) -> InputError:
        return _error(self._path, where.start_mark.line + 1, message)
