"""Key names. Ours are the web's (`Enter`, `ArrowUp`, `Control`), or one character; drivers map them on."""

from __future__ import annotations

import re

from screenlore.core.errors import InputError, did_you_mean

_SPELLINGS = {
    "Control": "ctrl ctl",
    "Alt": "option opt",
    "Shift": "",
    "Meta": "cmd command win windows super",
    "Enter": "return",
    "Tab": "",
    "Space": "spacebar",
    "Escape": "esc",
    "Backspace": "",
    "Delete": "del",
    "Insert": "ins",
    "Home": "",
    "End": "",
    "PageUp": "pgup",
    "PageDown": "pgdn pgdown",
    "ArrowUp": "up",
    "ArrowDown": "down",
    "ArrowLeft": "left",
    "ArrowRight": "right",
    "CapsLock": "",
    "ContextMenu": "menu apps",
    "PrintScreen": "print prtsc",
    "AudioVolumeUp": "volumeup",
    "AudioVolumeDown": "volumedown",
    "AudioVolumeMute": "volumemute mute",
    "+": "plus",
    "-": "minus",
    **{f"F{number}": "" for number in range(1, 13)},
}
_BY_SPELLING = {
    spelling: name for name, others in _SPELLINGS.items() for spelling in (name.lower(), *others.split())
}
_WHITESPACE = {" ": "Space", "\n": "Enter", "\t": "Tab"}
_MAX_CHORD_CHARS = 200


def key_name(spelling: str) -> str:
    """Our name for a key, however a person or a model spelled it."""
    if len(spelling) == 1 and (spelling.isprintable() or spelling in _WHITESPACE):
        return _WHITESPACE.get(spelling, spelling)
    squeezed = re.sub(r"[\s_-]", "", spelling).lower()
    if len(squeezed) == 1 and squeezed.isprintable():
        return squeezed
    if squeezed not in _BY_SPELLING:
        names = (name.lower() for name in _SPELLINGS)
        raise InputError(f"There is no key called {spelling!r}. {did_you_mean(squeezed, names)}")
    return _BY_SPELLING[squeezed]


def chord(spellings: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """Keys held together. In "Ctrl+S" the capital is only the key's legend, and does not mean Shift."""
    keys = tuple(map(key_name, spellings))
    if len(keys) == 1:
        return keys
    return tuple(key.lower() if len(key) == 1 else key for key in keys)


def parse_chord(text: str) -> tuple[str, ...]:
    """Read "Enter", "ctrl+shift+s", "Ctrl-S" or "Ctrl++"."""
    if not 0 < len(text) <= _MAX_CHORD_CHARS:
        raise InputError("That names no key. Give one, as in Enter or Ctrl+S.")
    text = re.sub(r"(?i)\b(ctrl|control|alt|shift|cmd|meta)-(?=.)", r"\1+", text)
    return chord(re.split(r"(?<=[^+])\s*\+\s*(?=.)", text.strip() or text))
