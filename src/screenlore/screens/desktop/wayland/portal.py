"""Frames and input on GNOME and KDE, through the desktop's portals. The person is asked the first time."""

from __future__ import annotations

import asyncio
import os
import secrets
import select
import shutil
import struct
import subprocess
import threading
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from screenlore.core.actions import Button
from screenlore.core.errors import InputError, ScreenError
from screenlore.core.files import private_file, write_atomic
from screenlore.core.geometry import Size
from screenlore.core.images import Pixels, load_image
from screenlore.screens.desktop.system import Spot
from screenlore.screens.desktop.wayland import evdev
from screenlore.screens.keysyms import keysym
from screenlore.screens.streamed import Update

T = TypeVar("T")

_PORTAL = "org.freedesktop.portal"
_KEYBOARD_AND_POINTER, _MONITOR, _UNTIL_REVOKED = 3, 1, 2
_CALL_SECONDS, _CONSENT_SECONDS = 15.0, 120.0
# PNG with no compression is the plainest format of GStreamer's usual plugins that says its own size.
_PIPELINE = """pipewiresrc fd={} path={} ! videoconvert ! video/x-raw,format=RGB
    ! pngenc compression-level=0 ! fdsink sync=false"""


class PortalLink:
    name, is_mac = "Wayland (portals)", False

    def __init__(self) -> None:
        if not (gstreamer := shutil.which("gst-launch-1.0")):
            raise ScreenError(
                "This Wayland desktop gives its frames through PipeWire, which takes GStreamer.\n"
                "Install gstreamer1.0-tools, gstreamer1.0-pipewire and gstreamer1.0-plugins-good."
            )
        self._pixels: Pixels | None = None
        self._is_asked, self._loop = False, asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="screenlore-portal", daemon=True).start()
        with ExitStack() as opened:
            opened.callback(self._loop.call_soon_threadsafe, self._loop.stop)
            try:
                self._bus = self._run(_session_bus())
                opened.callback(
                    self._loop.call_soon_threadsafe, self._bus.disconnect
                )  # which ends the session
                remote = self._run(self._start(), _CONSENT_SECONDS)
            except OSError as error:
                raise ScreenError(
                    f"The desktop's portal did not let screenlore see and use it ({error or 'no answer'}).\n"
                    "Allow both in its dialog. It needs xdg-desktop-portal, with GNOME's or KDE's part."
                ) from error
            opened.callback(os.close, remote)
            command = [gstreamer, "-q", *_PIPELINE.format(remote, self._node).split()]
            process = subprocess.Popen(
                command, 0, pass_fds=[remote], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            assert process.stdout
            self._frames = process.stdout
            opened.enter_context(process)
            opened.callback(process.kill)
            # GNOME makes each device at its first use, and an app misses the first input from it.
            self._notify("PointerMotion", "dd", 0.0, 0.0)
            for down in (True, False):
                self.key("Shift", down)
            self._opened = opened.pop_all()

    def wait(self, timeout: float) -> bool:
        return self._can_repeat or self._has_frame(timeout)

    def read(self) -> Update | None:
        """A stream cannot be asked for a frame. With none on its way, the last one still shows."""
        is_fresh, self._is_asked = self._is_asked or self._pixels is None, False
        if self._pixels is None or self._has_frame(0):
            self._pixels = load_image(self._take_png()).pixels
        return Update(self._pixels, is_fresh)

    def refresh(self) -> None:
        self._is_asked = True

    def move(self, spot: Spot, size: Size) -> None:
        x, y = (
            (at + 0.5) * logical / whole
            for at, logical, whole in zip(spot, self._size or size, size, strict=True)
        )
        self._notify("PointerMotionAbsolute", "udd", self._node, x, y)

    def button(self, button: Button, down: bool) -> None:
        self._notify("PointerButton", "iu", evdev.BUTTONS[button], int(down))

    def wheel(self, right: int, down: int) -> None:
        self._notify("PointerAxisDiscrete", "ui", int(bool(right)), right + down)

    def key(self, key: str, down: bool) -> None:
        self._notify("KeyboardKeysym", "iu", keysym(key), int(down))

    def close(self) -> None:
        self._opened.close()

    @property
    def _can_repeat(self) -> bool:
        return self._is_asked and self._pixels is not None

    def _has_frame(self, timeout: float) -> bool:
        if self._frames.closed:
            raise ConnectionAbortedError
        return bool(select.select([self._frames], [], [], timeout)[0])

    def _take_png(self) -> bytes:
        png, kind = self._take(8), b""
        while kind != b"IEND":
            length, kind = struct.unpack(">I4s", head := self._take(8))
            png += head + self._take(length + 4)
        return bytes(png)

    def _take(self, count: int) -> bytearray:
        taken = bytearray()
        while len(taken) < count:
            if self._frames.closed or not (piece := self._frames.read(count - len(taken))):
                raise ConnectionResetError("the stream has ended")
            taken += piece
        return taken

    async def _start(self) -> int:
        """Returns the connection to PipeWire."""
        token = private_file("portal-token")
        lasting = {"persist_mode": Variant("u", _UNTIL_REVOKED)}
        with suppress(OSError):
            lasting["restore_token"] = Variant("s", token.read_text("ascii"))
        made = await self._ask(
            "RemoteDesktop.CreateSession", "", session_handle_token=Variant("s", _new_name())
        )
        self._session = session = made["session_handle"].value
        await self._ask(
            "RemoteDesktop.SelectDevices", "o", session, types=Variant("u", _KEYBOARD_AND_POINTER), **lasting
        )
        await self._ask("ScreenCast.SelectSources", "o", session, types=Variant("u", _MONITOR))
        started = await self._ask("RemoteDesktop.Start", "os", session, "")
        if not (
            started.get("streams")
            and started["streams"].value
            and started["devices"].value & _KEYBOARD_AND_POINTER
        ):
            raise PermissionError("only a part was allowed")
        if "restore_token" in started:  # each is good for one use
            with suppress(InputError):
                write_atomic(token, started["restore_token"].value)
        self._node, facts = started["streams"].value[0]
        self._size = facts["size"].value if "size" in facts else None
        return (await self._call("ScreenCast.OpenPipeWireRemote", "oa{sv}", session, {})).unix_fds[0]

    async def _ask(
        self, method: str, signature: str, *body: object, **options: Variant
    ) -> dict[str, Variant]:
        """The answer comes as a signal from an object that we name, and may come before the reply."""
        answered, name = self._loop.create_future(), _new_name()

        def listen(message: Message) -> None:
            if message.member == "Response" and (message.path or "").endswith(name):
                answered.set_result(message.body)

        self._bus.add_message_handler(listen)
        await self._call(method, signature + "a{sv}", *body, options | {"handle_token": Variant("s", name)})
        refusal, results = await answered
        if refusal:
            raise PermissionError("it was declined")
        return dict(results)

    async def _call(self, method: str, signature: str, *body: object) -> Message:
        interface, member = f"{_PORTAL}.{method}".rsplit(".", 1)
        where = f"{_PORTAL}.Desktop", "/org/freedesktop/portal/desktop"
        reply = await self._bus.call(Message(*where, interface, member, signature=signature, body=[*body]))
        if reply.message_type is MessageType.ERROR:
            raise ConnectionError(*reply.body[:1])
        return reply

    def _notify(self, what: str, signature: str, *values: object) -> None:
        self._run(self._call(f"RemoteDesktop.Notify{what}", "oa{sv}" + signature, self._session, {}, *values))

    def _run(self, work: Coroutine[Any, Any, T], timeout: float = _CALL_SECONDS) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(timeout)


async def _session_bus() -> MessageBus:
    try:
        return await MessageBus(negotiate_unix_fd=True).connect()
    except ValueError as error:  # it has no address
        raise ConnectionError(str(error)) from error


def _new_name() -> str:
    return f"screenlore_{secrets.token_hex(8)}"
