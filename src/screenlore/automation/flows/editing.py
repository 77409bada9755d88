"""Changing the steps in a flow's text, and leaving every other line as its author wrote it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.yaml_text import Place, parse_yaml

_STEP_LINE = re.compile(r"( *)-( |$)")
_NO_STEPS = re.compile(r"(steps *:) *(?:\[ *\])?")


class FlowText:
    """A step is its lines, with the comments straight above it."""

    def __init__(self, text: str, path: Path) -> None:
        self.document = parse_yaml(text, path, "flow")
        self._lines, self._newline = re.split(r"\r\n|\n", text.removesuffix("\n").removesuffix("\r")), "\n"
        self._newline = "\r\n" if "\r\n" in text else "\n"
        value = self.document.value
        steps = value.get("steps") if isinstance(value, dict) else None
        self.count = len(steps) if isinstance(steps, list) else 0

    def lines_of(self, place: Place) -> range | None:
        """The lines of the step at `place`, from 0. None for a step inside [ ]."""
        lines, first = self._lines, self.document.line(place) - 1
        while first and not lines[first].lstrip().startswith("-") and lines[first - 1].strip() == "-":
            first -= 1
        if not (start := _STEP_LINE.match(lines[first])) or self.document.line(place[:-1]) - 1 == first:
            return None
        last = first
        for number, line in enumerate(lines[first + 1 :], first + 1):
            if line.strip() and not line.lstrip().startswith("#"):
                if not line.startswith(f"{start[1]} "):
                    break
                last = number
        return range(first, last + 1)

    def source(self, index: int) -> str:
        """The text of one of the flow's own steps, with no indent."""
        span = self._span(index)
        return textwrap.dedent("\n".join(self._lines[span.start : span.stop]))

    def spliced(self, start: int, stop: int, sources: Sequence[str]) -> str:
        """The whole text, with `sources` in place of the steps from `start` up to `stop`."""
        lines = list(self._lines)
        if self.count:
            own = self._own(min(start, self.count - 1))
            indent = lines[own.start][: -len(lines[own.start].lstrip())]
            first = self._span(start).start if start < self.count else own.stop
            last = self._span(stop - 1).stop if stop > start else first
        else:
            if ("steps",) not in self.document.lines:
                lines.append("steps:")
            first = last = self.document.lines.get(("steps",), len(lines))
            lines[first - 1], indent = _NO_STEPS.sub(r"\1 ", lines[first - 1], count=1).rstrip(), "  "
        lines[first:last] = textwrap.indent("\n".join(sources), indent).splitlines() if sources else []
        return "".join(line + self._newline for line in lines)

    def with_repairs(self, repairs: dict[Place, list[str]]) -> str:
        """The whole text, with each step at any depth replaced by lines."""
        lines = list(self._lines)
        for place, new in sorted(repairs.items(), key=lambda repair: -self.document.line(repair[0])):
            if span := self.lines_of(place):
                indent = lines[span.start][: -len(lines[span.start].lstrip())]
                lines[span.start : span.stop] = [indent + line for line in new]
            else:  # steps inside [ ] are edited by hand
                first = self.document.line(place) - 1
                lines[first:first] = [f"# Replace the broken step here with: {line}" for line in new]
        return "".join(line + self._newline for line in lines)

    def _own(self, index: int) -> range:
        if span := self.lines_of(("steps", index)):
            return span
        raise InputError("These steps are written inside [ ]. Put each on a line of its own, after a '-'.")

    def _span(self, index: int) -> range:
        own = self._own(index)
        first = own.start
        while first and self._lines[first - 1].lstrip().startswith("#"):
            first -= 1
        return range(first, own.stop)
