"""The flow's file. Each change is saved at once, and an edit from outside is never overwritten."""

from __future__ import annotations

import hashlib
import os
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from screenlore.automation.flows.editing import FlowText
from screenlore.automation.flows.syntax import Flow, flow_of
from screenlore.core.errors import InputError
from screenlore.core.files import read_text, write_atomic
from screenlore.core.yaml_text import parse_yaml

_UNDOS = 500


class FlowFile:
    """`start` is the text of a flow that has no file yet. Hold `lock` to make several calls one.

    `marks` say how each step fared when it last ran, and move with their steps.
    """

    def __init__(self, path: Path, start: str) -> None:
        self.path, self.lock = path, threading.RLock()
        self.text = read_text(path, "flow") if path.exists() else start
        self.marks: list[str] = []
        self._undone: list[str] = []
        self._earlier: deque[str] = deque(maxlen=_UNDOS)
        self._take(self.text)

    @property
    def version(self) -> str:
        return hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:16]

    @property
    def history(self) -> tuple[bool, bool]:
        """Whether there is something to undo, and to redo."""
        return bool(self._earlier), bool(self._undone)

    def flow(self) -> Flow:
        return flow_of(parse_yaml(self.text, self.path, "flow"))

    def reload(self) -> bool:
        """Take in an edit from outside, as a change that can be undone. Returns whether there was one."""
        with self.lock, suppress(InputError):  # an editor may remove the file for a moment as it saves
            if (text := read_text(self.path, "flow")) != self.text:
                self._earlier.append(self.text)
                self._take(text)
                return True
        return False

    def require(self, version: str) -> None:
        if self.reload() or version != self.version:
            raise InputError("The flow has changed meanwhile. Look at it, and make your change again.")

    def splice(self, start: int, stop: int, sources: Sequence[str], *, amends: bool = False) -> None:
        """Put `sources` in place of some steps. One that `amends` the last change is undone with it."""
        with self.lock:
            if not 0 <= start <= stop <= len(self.sources):
                raise InputError("There is no such step. Load the page again.")
            before, after = self.marks[:start], self.marks[stop:]
            self.write(FlowText(self.text, self.path).spliced(start, stop, sources), amends=amends)
            self.marks = [*before, *[""] * (len(self.sources) - len(before) - len(after)), *after]

    def move(self, index: int, to: int) -> None:
        with self.lock:
            first, last = sorted((index, to))
            if not 0 <= first <= last < len(self.sources):
                raise InputError("There is no such step. Load the page again.")
            sources = self.sources[first : last + 1]
            sources.insert(to - first, sources.pop(index - first))
            text = self.text
            # One at a time, so that the blank lines and loose comments between the steps stay in place.
            for place, source in enumerate(sources, first):
                text = FlowText(text, self.path).spliced(place, place + 1, [source])
            self.write(text)

    def write(self, text: str, *, amends: bool = False) -> None:
        """A flow that was well formed stays so."""
        with self.lock:
            if not self.problem:
                flow_of(parse_yaml(text, self.path, "flow"))
            earlier = self.text
            self._save(text)
            if not (amends and self._earlier):
                self._earlier.append(earlier)
            self._undone.clear()

    def undo(self) -> None:
        with self.lock:
            if self._earlier:
                now = self.text
                self._save(self._earlier[-1])
                self._earlier.pop()
                self._undone.append(now)

    def redo(self) -> None:
        with self.lock:
            if self._undone:
                now = self.text
                self._save(self._undone[-1])
                self._undone.pop()
                self._earlier.append(now)

    def _save(self, text: str) -> None:
        write_atomic(Path(os.path.realpath(self.path)), text)  # a link stays a link
        self._take(text)

    def _take(self, text: str) -> None:
        self.text, self.problem, self.sources = text, "", []
        try:
            steps = FlowText(text, self.path)
            self.sources = [steps.source(index) for index in range(steps.count)]
            flow_of(steps.document)
        except InputError as error:
            self.problem = str(error)
        self.marks = [""] * len(self.sources)
