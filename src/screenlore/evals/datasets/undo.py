"""Taking back a change to a file, byte for byte, even after other parts of the file have changed."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable
from dataclasses import dataclass

_CONTEXT_LINES = 20


@dataclass(frozen=True)
class UndoPatch:
    """Puts the lines `old` back in place of `new`, which stood at `start` between `above` and `below`."""

    start: int
    above: list[str]
    old: list[str]
    new: list[str]
    below: list[str]

    @classmethod
    def undoing(cls, before: bytes, after: bytes) -> UndoPatch:
        old, new = _lines(before), _lines(after)
        start = _common(old, new)
        kept = _common(reversed(old[start:]), reversed(new[start:]))
        end = len(new) - kept
        above, below = new[:start][-_CONTEXT_LINES:], new[end:][:_CONTEXT_LINES]
        return cls(start, above, old[start : len(old) - kept], new[start:end], below)

    def apply(self, content: bytes) -> bytes | None:
        """Apply where most of the context matches. None if the lines to replace are gone."""
        lines, length = _lines(content), len(self.new)

        def fit(place: int) -> tuple[int, int]:
            above = lines[max(place - _CONTEXT_LINES, 0) : place]
            below = lines[place + length : place + length + _CONTEXT_LINES]
            context = _common(reversed(above), reversed(self.above)) + _common(below, self.below)
            return context, -abs(place - self.start)

        places = (place for place in range(len(lines) + 1) if lines[place : place + length] == self.new)
        if (best := max(places, key=fit, default=None)) is None:
            return None
        return "".join([*lines[:best], *self.old, *lines[best + length :]]).encode("latin-1")


def _lines(content: bytes) -> list[str]:
    """Latin-1 gives each byte a character, so a file in any encoding can travel as JSON."""
    return [line.decode("latin-1") for line in content.splitlines(keepends=True)]


def _common(one: Iterable[str], other: Iterable[str]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))
