"""As much of a Wayland client as a few protocols need. The usual bindings must be compiled at install."""

from __future__ import annotations

import os
import select
import socket
import struct
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeAlias

from screenlore.core.errors import ScreenError

Listener: TypeAlias = Callable[[int, bytes], None]  # takes an event's number and its arguments
_DISPLAY = 1
_SYNC, _GET_REGISTRY, _BIND = 0, 1, 0
_ERROR, _DELETE_ID, _GLOBAL = 0, 1, 0
_SILENCE_SECONDS = 15.0


class Display:
    """One thread may read while others send."""

    def __init__(self) -> None:
        path = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY", "wayland-0"))
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(_SILENCE_SECONDS)
        self.lock = threading.RLock()
        self._ids, self._free = count(2), list[int]()
        self._listeners: dict[int, Listener] = {_DISPLAY: self._on_display}
        self._globals: dict[str, list[tuple[int, int]]] = {}
        self._received = b""
        try:
            self._socket.connect(str(path))
            self._registry = self.create(_DISPLAY, _GET_REGISTRY, listener=self._on_registry)
            self.round_trip()
        except OSError as error:
            self.close()
            raise ScreenError(
                f"No Wayland compositor answers at {path} ({error}). Check WAYLAND_DISPLAY."
            ) from error

    def offers(self, interface: str) -> int:
        """How many it has of that interface."""
        return len(self._globals.get(interface, ()))

    def bind(self, interface: str, version: int, index: int = 0, listener: Listener | None = None) -> int:
        name, newest = self._globals[interface][index]
        text = interface.encode() + b"\0"
        named = struct.pack(f"=II{-(-len(text) // 4) * 4}sI", name, len(text), text, min(version, newest))
        return self.create(self._registry, _BIND, named, listener=listener)

    def create(
        self,
        parent: int,
        request: int,
        before: bytes = b"",
        after: bytes = b"",
        *,
        listener: Listener | None = None,
        files: Sequence[int] = (),
    ) -> int:
        """Send a request that makes an object, whose id goes between the other arguments."""
        with self.lock:  # ids must arrive in order
            new = self._free.pop() if self._free else next(self._ids)
            self._listeners[new] = listener or (lambda event, arguments: None)
            self.send(parent, request, before + words(new) + after, files)
        return new

    def send(self, target: int, request: int, arguments: bytes = b"", files: Sequence[int] = ()) -> None:
        message = words(target, (8 + len(arguments)) << 16 | request) + arguments
        with self.lock:
            if files:
                socket.send_fds(self._socket, [message], files)
            else:
                self._socket.sendall(message)

    def wait(self, timeout: float) -> bool:
        if self._socket.fileno() < 0:
            raise ConnectionAbortedError
        return bool(self._received or select.select([self._socket], [], [], timeout)[0])

    def dispatch(self) -> None:
        """Read one event, and tell its listener."""
        target, head = struct.unpack("=II", self._take(8))
        arguments = self._take((head >> 16) - 8)
        if listener := self._listeners.get(target):
            listener(head & 0xFFFF, arguments)

    def round_trip(self) -> None:
        done = threading.Event()
        self.create(_DISPLAY, _SYNC, listener=lambda event, arguments: done.set())
        while not done.is_set():
            self.dispatch()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def _take(self, size: int) -> bytes:
        while len(self._received) < size:
            if not (piece := self._socket.recv(4096)):
                raise ConnectionResetError("it hung up")
            self._received += piece
        taken, self._received = self._received[:size], self._received[size:]
        return taken

    def _on_display(self, event: int, arguments: bytes) -> None:
        if event == _ERROR:
            raise ScreenError(f"The compositor refused a request: {text_of(arguments[8:])}")
        if event == _DELETE_ID:
            with self.lock:
                self._free += struct.unpack("=I", arguments)

    def _on_registry(self, event: int, arguments: bytes) -> None:
        if event == _GLOBAL:
            name, version = struct.unpack("=II", arguments[:4] + arguments[-4:])
            self._globals.setdefault(text_of(arguments[4:]), []).append((name, version))


def words(*numbers: int) -> bytes:
    return struct.pack(f"={len(numbers)}I", *(number & 0xFFFFFFFF for number in numbers))


def text_of(arguments: bytes) -> str:
    """The string with which `arguments` begin."""
    return arguments[4 : 3 + struct.unpack_from("=I", arguments)[0]].decode(errors="replace")
