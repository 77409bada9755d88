"""The socket, and logging in."""

from __future__ import annotations

import re
import select
import socket
import struct
import threading
from contextlib import suppress
from typing import Any

from screenlore.core.errors import ScreenError
from screenlore.core.extras import needs_extra
from screenlore.screens.vnc import PASSWORD_VARIABLE, Address

_SILENCE_SECONDS = 15.0
_MOST_BYTES = 2**28  # of one piece of a message
_OPEN, _PASSWORD = 1, 2  # security types


class Wire:
    """Numbers are big-endian."""

    def __init__(self, address: Address, name: str) -> None:
        self.name = name
        self._socket = socket.create_connection(address[:2], _SILENCE_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self._sending = threading.Lock()
        self._received, self._taken = b"", 0

    def wait(self, timeout: float) -> bool:
        if self._socket.fileno() < 0:
            raise ConnectionAbortedError
        return self._taken < len(self._received) or bool(select.select([self._socket], [], [], timeout)[0])

    def take(self, count: int) -> bytes:
        if count > _MOST_BYTES:
            raise self.garbled("a message is too long")
        if (lacking := count - len(self._received) + self._taken) > 0:
            pieces = [self._received[self._taken :]]
            while lacking > 0:
                if not (piece := self._socket.recv(2**18)):
                    raise ConnectionResetError("it hung up")
                pieces.append(piece)
                lacking -= len(piece)
            self._received, self._taken = b"".join(pieces), 0
        self._taken += count
        return self._received[self._taken - count : self._taken]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", self.take(struct.calcsize(f">{layout}")))

    def sized(self) -> bytes:
        return self.take(*self.unpack("I"))

    def send(self, layout: str, *values: object) -> None:
        with self._sending:
            self._socket.sendall(struct.pack(f">{layout}", *values))

    def garbled(self, how: str) -> ScreenError:
        return ScreenError(f"{self.name} does not speak VNC as expected: {how}. Check its port.")

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()


def log_in(wire: Wire, password: str | None) -> tuple[int, int]:
    """Returns the server's version of the protocol."""
    if not (greeting := re.fullmatch(rb"RFB (\d{3})\.(\d{3})\n", wire.take(12))):
        raise wire.garbled("its greeting is another protocol's")
    theirs = int(greeting[1]), int(greeting[2])
    minor = next((each for each in (8, 7) if theirs >= (3, each)), 3)
    wire.send("12s", b"RFB 003.%03d\n" % minor)
    offered = set(wire.unpack("I") if minor == 3 else wire.take(*wire.unpack("B"))) - {0}
    if not offered:
        raise ScreenError(f"{wire.name} refused the connection: {_reason(wire)}")
    if not (usable := offered & {_OPEN, _PASSWORD}):
        raise ScreenError(
            f"{wire.name} takes only logins that screenlore lacks (security types {sorted(offered)}).\n"
            "Allow VncAuth on the server, and reach it through an SSH tunnel."
        )
    if (chosen := min(usable)) == _PASSWORD and not password:
        raise ScreenError(f"{wire.name} needs a password. Put it in {PASSWORD_VARIABLE}.")
    if minor != 3:
        wire.send("B", chosen)
    if chosen == _PASSWORD:
        wire.send("16s", _response(wire.take(16), password or ""))
    if (chosen == _PASSWORD or minor == 8) and wire.unpack("I")[0]:
        raise ScreenError(f"{wire.name} refused the password. Check {PASSWORD_VARIABLE}.")
    return theirs


def _reason(wire: Wire) -> str:
    return repr(wire.sized()[:200].decode(errors="replace"))


def _response(challenge: bytes, password: str) -> bytes:
    """DES, whose key is the first eight bytes of the password, each with its bits reversed."""
    with needs_extra("vnc", "A VNC password"):
        from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
        from cryptography.hazmat.primitives.ciphers import Cipher, modes

    key = bytes(int(f"{byte:08b}"[::-1], 2) for byte in password.encode()[:8].ljust(8, b"\0"))
    return Cipher(TripleDES(key * 3), modes.ECB()).encryptor().update(challenge)
