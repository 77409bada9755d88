"""Linux's codes for buttons, and for the keys of a US keyboard."""

from __future__ import annotations

BUTTONS = {"left": 0x110, "right": 0x111, "middle": 0x112}
_ROWS = {2: "1234567890-=", 16: "qwertyuiop[]", 30: "asdfghjkl;'`", 43: "\\zxcvbnm,./", 57: " "}
KEYS = (
    {key: code for first, row in _ROWS.items() for code, key in enumerate(row, first)}
    | {f"F{number}": 58 + number for number in range(1, 11)}
    | {"Escape": 1, "Backspace": 14, "Tab": 15, "Enter": 28, "Control": 29, "Shift": 42, "Alt": 56}
    | {"Space": 57, "CapsLock": 58, "F11": 87, "F12": 88, "PrintScreen": 99, "Home": 102, "ArrowUp": 103}
    | {"PageUp": 104, "ArrowLeft": 105, "ArrowRight": 106, "End": 107, "ArrowDown": 108, "PageDown": 109}
    | {"Insert": 110, "Delete": 111, "AudioVolumeMute": 113, "AudioVolumeDown": 114, "AudioVolumeUp": 115}
    | {"Meta": 125, "ContextMenu": 127}
)
