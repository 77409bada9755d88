"""An Android device as a Screen."""

from __future__ import annotations

import atexit
import re
import struct
import time
from contextlib import suppress

from screenlore.core import actions
from screenlore.core.actions import Action, Platform
from screenlore.core.errors import InputError, ScreenError, Unsupported
from screenlore.core.frames import Frame
from screenlore.core.geometry import Size
from screenlore.core.images import Picture, load_image
from screenlore.core.tree import Tree
from screenlore.screens.android import apps, keyboard
from screenlore.screens.android.device import Device
from screenlore.screens.android.launcher import tap_icon
from screenlore.screens.android.touch import Display, Touch
from screenlore.screens.android.tree import read_tree
from screenlore.screens.polling import Poller

# A screenshot can take a second. Android's shortest snackbar shows for this long, and a toast for longer.
_GAP_SECONDS = 1.5
_PNG_HEADER = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_ROTATION_SETTINGS = ("accelerometer_rotation", "user_rotation")
_INSTEAD = {
    "select_option": "Tap the list, then the option.",
    "upload": "Copy the file over with `adb push`, and pick it in the app.",
}


class AndroidScreen:
    platform: Platform = "mobile"

    def __init__(self, device: Device) -> None:
        self._device = device
        self._touch = Touch(device)
        self._display = Display(Size(0, 0), 1)
        poller = Poller(self._screenshot, self._decode, self._require_open, _GAP_SECONDS)
        self.next_frame, self.request_frame = poller.next_frame, poller.request_frame
        self._rotation_before: dict[str, str] = {}
        self._closed = False
        self._screenshot()
        atexit.register(self.close)

    def capture(self) -> Frame:
        return Frame(time.monotonic(), self._decode(self._screenshot()))

    def tree(self) -> Tree:
        self._screenshot()  # the device may have rotated since the last screenshot
        return read_tree(self._device, self._display)

    def perform(self, action: Action) -> None:
        self._require_open()
        with self._touch.held.released_on_failure():
            self._perform(action)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        self._touch.held.release_all()
        with suppress(ScreenError):
            while self._rotation_before:
                name, value = self._rotation_before.popitem()
                change = ("delete", "system", name) if value == "null" else ("put", "system", name, value)
                self._device.ask("settings", *change)

    def _perform(self, action: Action) -> None:
        if isinstance(action, actions.PointerAction):
            self._touch.perform(action, self._display)
        elif isinstance(action, actions.KeyboardAction | actions.SystemButton):
            keyboard.perform(self._device, action)
        elif isinstance(action, actions.Launch):
            self._launch(action.app)
        elif isinstance(action, actions.Navigate):
            apps.open_link(self._device, action.url)
        elif isinstance(action, actions.Rotate):
            self._rotate(action.degrees)
        else:
            instead = _INSTEAD.get(action.name, "")
            raise Unsupported(f"An Android device has no means for {action.name!r}. {instead}".strip())

    def _launch(self, app: str) -> None:
        try:
            apps.launch(self._device, app)
        except apps.UnknownApp:
            if not tap_icon(app, self._perform, self.tree, self._display.frame):
                raise

    def _rotate(self, degrees: int) -> None:
        if degrees not in (0, 90, 180, 270):
            raise InputError(f"A device turns to 0, 90, 180 or 270 degrees, not {degrees}.")
        for name, value in zip(_ROTATION_SETTINGS, (0, degrees // 90), strict=True):
            if name not in self._rotation_before:
                self._rotation_before[name] = self._device.ask("settings", "get", "system", name)
            self._device.ask("settings", "put", "system", name, value)

    def _screenshot(self) -> bytes:
        self._require_open()
        reply = self._device.run("screencap", "-p")
        # A device with several displays prints a warning first.
        _, header, rest = reply.output.partition(_PNG_HEADER)
        if len(rest) < 8:
            raise ScreenError(
                f"The Android device {self._device.serial} gave no screenshot. "
                "Unlock it, and leave any screen that forbids screenshots."
            )
        size = Size(*struct.unpack_from(">II", rest))
        if size != self._display.frame:
            self._display = Display(size, max(size) / self._longer_side())
        return header + rest

    def _longer_side(self) -> int:
        """In the units of touches and of the tree. `wm size` lists an override, if any, last."""
        said = self._device.ask("wm", "size")
        if not (sizes := re.findall(r"size: ([1-9]\d*)x(\d+)", said)):
            raise self._device.refused("wm size", said[:100])
        return max(map(int, sizes[-1]))

    def _decode(self, png: bytes) -> Picture:
        try:
            return load_image(png)
        except InputError as error:
            raise ScreenError(
                f"The Android device {self._device.serial} sent a damaged screenshot. Check its cable."
            ) from error

    def _require_open(self) -> None:
        if self._closed:
            raise ScreenError("This Android screen is closed. Open it again.")
