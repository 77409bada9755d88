"""One grammar for the JSON and the Python-style calls that models write. Nothing is ever evaluated.

    value = string | number | constant | call
          | "[" value,* "]" | "(" value,* ")" | "{" (string ":" value),* "}"
    call  = name "(" (name "=" value),* ")"

It takes what `json` and `ast` refuse and models do write: raw newlines and unescaped quotes in strings.
Every pattern is possessive, so the time taken is linear in the length of the text.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from screenlore.core.limits import MAX_NESTING

T = TypeVar("T")


class Malformed(Exception):
    """Why a reply cannot be read, as a clause. The dialect turns it into UnreadableReply."""


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]


_SPACE = re.compile(r"\s*+")
_NAME = re.compile(r"[A-Za-z_]\w*+")
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,15}(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]{1,2})?")
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_QUOTE_OR_ESCAPE = {quote: re.compile(rf"\\.|{quote}", re.DOTALL) for quote in "'\""}
_ESCAPE = re.compile(
    r"\\(U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrtbf\\/'\"])"
)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_END_OF_TEXT = re.compile(r"\s*+[)}][\s)}\]]*+\Z")
_NEXT_ITEM = re.compile(
    r"""\s*+(?:
        ,\s*+(?:\w++\s*+= | ["']\w++["']\s*+:)      # another argument, or another key
      | \)\s*+,?\s*+\w++\s*+\(                      # another call
      | \}\s*+,\s*+\{                               # another object
    )""",
    re.VERBOSE,
)


def parse_value(text: str) -> Any:
    """The one value that is the whole of `text`."""
    values = _parse(text)
    if len(values) != 1:
        raise Malformed(f"it holds {len(values)} values where one was due")
    return values[0]


def parse_calls(text: str) -> list[Call]:
    """The calls, one or more, that are the whole of `text`."""
    values = _parse(text)
    if not values or not all(isinstance(value, Call) for value in values):
        raise Malformed("it holds no action")
    return values


def _parse(text: str) -> list[Any]:
    try:
        return _Parser(text, loose=False).values()
    except Malformed:
        return _Parser(text, loose=True).values()


class _Parser:
    """With `loose`, a quote ends a named value only if the next item or the end of the text follows."""

    def __init__(self, text: str, *, loose: bool) -> None:
        self._text = text
        self._loose = loose
        self._at = 0

    def values(self) -> list[Any]:
        values = []
        while self._peek():
            values.append(self._value(0))
        return values

    def _value(self, depth: int, *, named: bool = False) -> Any:
        if depth > MAX_NESTING:
            raise Malformed("it is nested too deeply")
        if self._peek() in _QUOTE_OR_ESCAPE:
            return self._string(loose=self._loose and named)
        for opener, closer in ("[]", "()"):
            if self._skip(opener):
                return self._items(closer, lambda: self._value(depth + 1))
        if self._skip("{"):
            return dict(self._items("}", lambda: self._pair(self._string(loose=False), ":", depth)))
        if number := _NUMBER.match(self._text, self._at):
            self._at = number.end()
            return float(number[0])
        name = self._name()
        if name.lower() in _CONSTANTS:
            return _CONSTANTS[name.lower()]
        self._expect("(")
        return Call(name, dict(self._items(")", lambda: self._pair(self._name(), "=", depth))))

    def _items(self, closer: str, item: Callable[[], T]) -> list[T]:
        items = []
        while not self._skip(closer):
            items.append(item())
            if self._peek() != closer:
                self._expect(",")
        return items

    def _pair(self, key: str, separator: str, depth: int) -> tuple[str, Any]:
        self._expect(separator)
        return key.strip(), self._value(depth + 1, named=True)

    def _string(self, *, loose: bool) -> str:
        quote = self._peek()
        if quote not in _QUOTE_OR_ESCAPE:
            raise self._unexpected("a quote")
        start = self._at + 1
        for found in _QUOTE_OR_ESCAPE[quote].finditer(self._text, start):
            if found[0][-1] == quote and self._closes(found, loose):
                self._at = found.end()
                return _unescaped(self._text[start : self._at - 1])
        raise Malformed("a string never ends")

    def _closes(self, quote: re.Match[str], loose: bool) -> bool:
        bare = len(quote[0]) == 1
        if not loose:
            return bare
        # Even an escaped quote closes the last string: the text then ends in a backslash.
        last = _END_OF_TEXT.match(self._text, quote.end())
        return bool(last or (bare and _NEXT_ITEM.match(self._text, quote.end())))

    def _name(self) -> str:
        self._peek()
        if not (name := _NAME.match(self._text, self._at)):
            raise self._unexpected("a name or a value")
        self._at = name.end()
        return name[0]

    def _peek(self) -> str:
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._text[self._at : self._at + 1]

    def _skip(self, character: str) -> bool:
        found = self._peek() == character
        self._at += found
        return found

    def _expect(self, character: str) -> None:
        if not self._skip(character):
            raise self._unexpected(repr(character))

    def _unexpected(self, due: str) -> Malformed:
        found = self._peek()
        return Malformed(f"it has {found!r} where {due} was due" if found else "it ends too early")


def _unescaped(body: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = found[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    # The trip through UTF-16 joins the surrogate pairs in which JSON writes an emoji.
    return _ESCAPE.sub(character, body).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
