"""What a tooltip calls a thing: "Save" for "Save (Ctrl+S)" and the line of help under it."""

from __future__ import annotations

import re

from screenlore.query.labels import bare
from screenlore.query.phrases import tidy

_MODIFIER = r"(?:ctrl|control|strg|alt|option|shift|umschalt|maj|cmd|command|meta|super|win)"
_CHORD = rf"(?:{_MODIFIER}(?: ?\+ ?|-)|[⌘⌥⇧⌃])"
_NAMED_KEY = "del|delete|esc|escape|enter|return|space|tab|ins|insert|backspace|home|end"
_KEY = rf"(?:F\d\d?|(?-i:[A-Z])|[^\w\s]|{_NAMED_KEY})"
_SHORTCUT = re.compile(
    rf"\s*[(\[<]\s*(?:{_CHORD}|{_KEY}\s*[)\]>]).*|[\s:,|·–—-]+{_CHORD}.*|\s+F\d\d?$|  {_KEY}$", re.IGNORECASE
)


def name_in(tooltip: str) -> str:
    """Its first line without a shortcut. A line that starts with a small letter goes on from the last."""
    first, *rest = tooltip.strip().splitlines() or [""]
    for line in rest:
        if not line[:1].islower() or _SHORTCUT.search(first) or first.endswith("."):
            break
        first += f" {line}"
    return bare(tidy(_SHORTCUT.sub("", first) or first))


def names_for(name: str, tooltip: str) -> list[str]:
    """What an icon answers to. Brackets at the end hold a hint or a state, as in "Font Color (Red)"."""
    said = name_in(tooltip)
    names = (name, said, re.sub(r" \([^()]+\)$", "", said), *tooltip.splitlines()[:1])
    return [each for each in dict.fromkeys(names) if each]
