"""Text to be typed, as the runs of characters and the keys that make it up."""

from __future__ import annotations

import re

from screenlore.core.errors import InputError

_KEYS = {"\r\n": "Enter", "\n": "Enter", "\r": "Enter", "\t": "Tab"}
_UNTYPABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def runs_and_keys(text: str) -> list[tuple[str, str | None]]:
    """Each run of printable characters, which may be empty, with the key that follows it."""
    if found := _UNTYPABLE.search(text):
        raise InputError(
            f"Character {found.start() + 1} of the text is a control code, which no key types. "
            "Remove it, or press the key that it stands for."
        )
    pieces = re.split(r"(\r\n|[\n\r\t])", text)
    return list(zip(pieces[::2], [*map(_KEYS.get, pieces[1::2]), None], strict=True))
