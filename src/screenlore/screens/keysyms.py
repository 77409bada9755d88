"""X11's numbers for keys, which VNC and Wayland use too."""

from __future__ import annotations

from screenlore.core.errors import InputError

# The key under each character that needs Shift on a US keyboard.
UNSHIFTED = dict(zip('~!@#$%^&*()_+{}|:"<>?', "`1234567890-=[]\\;',./", strict=True)) | {
    chr(code): chr(code).lower() for code in range(ord("A"), ord("Z") + 1)
}
_UNICODE = 0x1000000
_NAMED = {
    "Alt": 0xFFE9,
    "ArrowDown": 0xFF54,
    "ArrowLeft": 0xFF51,
    "ArrowRight": 0xFF53,
    "ArrowUp": 0xFF52,
    "AudioVolumeDown": 0x1008FF11,
    "AudioVolumeMute": 0x1008FF12,
    "AudioVolumeUp": 0x1008FF13,
    "Backspace": 0xFF08,
    "CapsLock": 0xFFE5,
    "ContextMenu": 0xFF67,
    "Control": 0xFFE3,
    "Delete": 0xFFFF,
    "End": 0xFF57,
    "Enter": 0xFF0D,
    "Escape": 0xFF1B,
    "Home": 0xFF50,
    "Insert": 0xFF63,
    "Meta": 0xFFEB,
    "PageDown": 0xFF56,
    "PageUp": 0xFF55,
    "PrintScreen": 0xFF61,
    "Shift": 0xFFE1,
    "Space": 0x20,
    "Tab": 0xFF09,
} | {f"F{number}": 0xFFBD + number for number in range(1, 13)}


def keysym(key: str) -> int:
    """The symbol of a character, or of a key of `core.keys`."""
    if len(key) == 1:
        return ord(key) if ord(key) < 0x100 else _UNICODE + ord(key)
    if key not in _NAMED:
        raise InputError(f"There is no key called {key!r}.")
    return _NAMED[key]
