"""Prompts: our wording by default, and the user's files in its place."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import read_text

# Other braces are left alone, so that a prompt can show JSON with no escaping.
_SLOT = re.compile(r"\{(\w+)\}")
_ESSENTIAL_SLOTS = frozenset({"query", "question", "task", "history", "tree", "feedback"})


class Prompts:
    def __init__(self, defaults: Mapping[str, str], files: Mapping[str, Path]) -> None:
        self.names = tuple(defaults)
        self._defaults = defaults
        self._files = files
        for name, path in files.items():
            if name not in defaults:
                raise InputError(
                    f"{path} would replace a prompt called {name!r}. {did_you_mean(name, defaults)}"
                )
            self.template(name)

    def template(self, name: str) -> str:
        """A file is read at each use, so an edit shows in the next call."""
        if name not in self._files:
            return self._defaults[name]
        path = self._files[name]
        text = read_text(path, "prompt").replace("\r\n", "\n").removesuffix("\n")
        due = _ESSENTIAL_SLOTS.intersection(_SLOT.findall(self._defaults[name]))
        if lacking := sorted(due.difference(_SLOT.findall(text))):
            raise InputError(f"{path} has no {{{lacking[0]}}} in it. Write that where the {lacking[0]} goes.")
        return text

    def fill(self, name: str, **slots: str) -> str:
        """Substitute in one pass, so that braces in the user's own words stay as they are."""
        return _SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), self.template(name))
