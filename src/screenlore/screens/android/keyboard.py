"""Keys and text."""

from __future__ import annotations

import base64
import re
import string

from screenlore.core import actions
from screenlore.core.errors import Unsupported
from screenlore.screens.android.device import Device
from screenlore.screens.android.injection import inject
from screenlore.screens.text import runs_and_keys

ADB_KEYBOARD = "com.android.adbkeyboard/.AdbIME"
_CHUNK = 200  # characters or keys to a command: older devices take 4 KiB
_KEYCODES = {
    "Alt": "ALT_LEFT",
    "ArrowDown": "DPAD_DOWN",
    "ArrowLeft": "DPAD_LEFT",
    "ArrowRight": "DPAD_RIGHT",
    "ArrowUp": "DPAD_UP",
    "AudioVolumeDown": "VOLUME_DOWN",
    "AudioVolumeMute": "VOLUME_MUTE",
    "AudioVolumeUp": "VOLUME_UP",
    "Backspace": "DEL",
    "CapsLock": "CAPS_LOCK",
    "ContextMenu": "MENU",
    "Control": "CTRL_LEFT",
    "Delete": "FORWARD_DEL",
    "End": "MOVE_END",
    "Home": "MOVE_HOME",
    "Meta": "META_LEFT",
    "PageDown": "PAGE_DOWN",
    "PageUp": "PAGE_UP",
    "PrintScreen": "SYSRQ",
    "Shift": "SHIFT_LEFT",
    **{key: key.upper() for key in ("Enter", "Escape", "Insert", "Space", "Tab")},
    **{key: key.upper() for key in (*string.ascii_letters, *string.digits, *(f"F{n}" for n in range(1, 13)))},
    **dict(zip("+-=,./", ("PLUS", "MINUS", "EQUALS", "COMMA", "PERIOD", "SLASH"), strict=True)),
    **dict(zip("[];'`", ("LEFT_BRACKET", "RIGHT_BRACKET", "SEMICOLON", "APOSTROPHE", "GRAVE"), strict=True)),
    "\\": "BACKSLASH",
}
_BUTTONS = {"back": "BACK", "home": "HOME", "menu": "MENU", "recent": "APP_SWITCH"}


def perform(device: Device, action: actions.KeyboardAction | actions.SystemButton) -> None:
    match action:
        case actions.Type(text):
            _type(device, text)
        case actions.Press((key,), repeat) if len(key) == 1:
            _type(device, key * repeat)
        case actions.Press((key,), repeat):
            for done in range(0, repeat, _CHUNK):
                inject(device, "keyevent", *[_keycode(key)] * min(repeat - done, _CHUNK))
        case actions.Press(keys, repeat):
            for _ in range(repeat):
                inject(device, "keycombination", *map(_keycode, keys))
        case actions.SystemButton(button):
            inject(device, "keyevent", f"KEYCODE_{_BUTTONS[button]}")
        case _:
            raise Unsupported("adb cannot hold a key down. Press the keys together in one action.")


def _keycode(key: str) -> str:
    if key not in _KEYCODES:
        raise Unsupported("Android has no key for that character, so it cannot be part of a shortcut.")
    return f"KEYCODE_{_KEYCODES[key]}"


def _type(device: Device, text: str) -> None:
    pieces = runs_and_keys(text)
    if not text.isascii():
        _require_adb_keyboard(device)
    send = _send_as_keys if text.isascii() else _send_to_adb_keyboard
    for run, key in pieces:
        for start in range(0, len(run), _CHUNK):
            send(device, run[start : start + _CHUNK])
        if key:
            inject(device, "keyevent", _keycode(key))


def _send_as_keys(device: Device, text: str) -> None:
    # `input` reads "%s" as a space and has no escape for it, so a real one is sent in two halves.
    for part in re.split(r"(?<=%)(?=s)", text):
        inject(device, "text", part.replace(" ", "%s"))


def _require_adb_keyboard(device: Device) -> None:
    """We do not switch keyboards ourselves: nothing says when the new one is ready, so text is lost."""
    if device.ask("settings", "get", "secure", "default_input_method") != ADB_KEYBOARD:
        raise Unsupported(
            "Nothing was typed: over adb, Android takes only ASCII. Install the ADBKeyBoard app, then:\n"
            f"adb -s {device.serial} shell 'ime enable {ADB_KEYBOARD} && ime set {ADB_KEYBOARD}'"
        )


def _send_to_adb_keyboard(device: Device, text: str) -> None:
    message = base64.b64encode(text.encode()).decode()
    # Addressed to its package, or any app could listen in.
    package = ADB_KEYBOARD.partition("/")[0]
    reply = device.run("am", "broadcast", "-a", "ADB_INPUT_B64", "-p", package, "--es", "msg", message)
    if "Broadcast completed" not in reply.text:
        raise device.refused("am broadcast", f"status {reply.status}")
