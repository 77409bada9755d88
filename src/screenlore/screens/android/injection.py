"""Android's `input` command."""

from __future__ import annotations

from screenlore.core.errors import ScreenError, Unsupported
from screenlore.screens.android.device import Device, ShellResult

# What each is for, the first API level on which it works, and that level's Android.
_NEWER = {
    "draganddrop": ("Dragging", 26, "8"),
    "motionevent": ("Holding a finger down", 29, "10"),
    "keycombination": ("Pressing keys together", 33, "13"),
}


def inject(device: Device, kind: str, *arguments: object, seconds: float = 0) -> None:
    if kind in _NEWER:
        purpose, level, version = _NEWER[kind]
        if device.api_level < level:
            raise Unsupported(f"{purpose} needs Android {version} or later, and {device.serial} is older.")
    check(device, kind, device.run("input", kind, *arguments, seconds=seconds))


def check(device: Device, kind: str, reply: ShellResult) -> None:
    if "INJECT_EVENTS" in reply.text:
        raise ScreenError(
            f"The Android device {device.serial} does not let adb send input.\n"
            'In its developer options, turn on "USB debugging (Security settings)" or the like.'
        )
    if error_text := reply.error_text:
        # The device's own words might repeat the text, which may be a secret.
        raise device.refused(f"input {kind}", f"status {reply.status}" if kind == "text" else error_text)
