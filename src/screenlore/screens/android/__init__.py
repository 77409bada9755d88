"""The Android screen: a phone, tablet or emulator over adb."""

from __future__ import annotations

from screenlore.core.extras import needs_extra
from screenlore.screens.base import Screen


def open_android(serial: str | None) -> Screen:
    """Open the device with this serial; with None, the one in ANDROID_SERIAL or else the only one."""
    with needs_extra("android", "An Android screen"):
        from screenlore.screens.android.device import find_device
        from screenlore.screens.android.screen import AndroidScreen
    return AndroidScreen(find_device(serial))
