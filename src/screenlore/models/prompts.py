"""Prompts: the user's files, or else the vendor's wording, or else ours."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import read_text

# Other braces are left alone, so that a prompt can show JSON with no escaping.
_SLOT = re.compile(r"\{(\w+)\}")
_ESSENTIAL_SLOTS = frozenset({"query", "question", "task", "history", "tree", "feedback"})
# What vendors call each of our slots.
_OTHER_NAMES = {
    "query": ("instruction", "text_query", ""),
    "task": ("user_task", "instruction", ""),
    "history": ("previous_actions", "stage2_history"),
    "date": ("current_date",),
    "width": ("display_width_px",),
    "height": ("display_height_px",),
}
_FIXED_SLOTS = {"language": "English", "sudo_password": "unknown"}


@dataclass(frozen=True)
class VendorPrompts:
    """`origin` names the repository or folder that the `texts` were read from."""

    texts: Mapping[str, str]
    origin: str


class Prompts:
    def __init__(
        self, defaults: Mapping[str, str], files: Mapping[str, Path], vendor: VendorPrompts | None = None
    ) -> None:
        self.names = tuple(defaults)
        self._defaults = defaults
        self.files = files
        self._vendor = vendor or VendorPrompts({}, "")
        for name, path in files.items():
            if name not in defaults:
                raise InputError(
                    f"{path} would replace a prompt called {name!r}. {did_you_mean(name, defaults)}"
                )
        for name in (*files, *self._vendor.texts):
            self.template(name)

    @property
    def wording(self) -> str:
        """Whose prompts these are, in words."""
        vendors = [name for name in self._vendor.texts if name not in self.files]
        parts = [f"yours for {', '.join(self.files)}"] if self.files else []
        parts += [f"the vendor's for {', '.join(vendors)}, from {self._vendor.origin}"] if vendors else []
        return "; ".join(parts) or "screenlore's"

    def template(self, name: str) -> str:
        """A file is read at each use, so an edit shows in the next call."""
        if path := self.files.get(name):
            text = read_text(path, "prompt").replace("\r\n", "\n").removesuffix("\n")
            return self._with_our_slots(name, text, str(path))
        if text := self._vendor.texts.get(name, ""):
            return self._with_our_slots(name, text, f"The {name} prompt of {self._vendor.origin}")
        return self._defaults[name]

    def fill(self, name: str, **slots: str) -> str:
        """Substitute in one pass, so that braces in the user's own words stay as they are."""
        slots |= _FIXED_SLOTS
        return _SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), self.template(name))

    def _with_our_slots(self, name: str, text: str, source: str) -> str:
        for slot in sorted(set(_SLOT.findall(self._defaults[name]))):
            spellings = (f"{{{spelling}}}" for spelling in (slot, *_OTHER_NAMES.get(slot, ())))
            if spelling := next(filter(text.__contains__, spellings), None):
                text = text.replace(spelling, f"{{{slot}}}")
            elif slot in _ESSENTIAL_SLOTS:
                raise InputError(f"{source} has no {{{slot}}} in it. Write that where the {slot} goes.")
        return text
