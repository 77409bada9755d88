"""Calls to the objects on the accessibility bus. Many are under way at once, which hides their latency."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

from screenlore.core.geometry import Box, Point

# An app answers its queue of calls before it draws again, so the queue is kept short.
_CALLS_UNDER_WAY = 48
_SCREEN, _WINDOW = 0, 1
_FAR_AWAY = 2**30  # where GTK 3 says that its unmapped widgets are
_PROPERTIES = "org.freedesktop.DBus.Properties"


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self._connection = connection
        self._room = asyncio.Semaphore(_CALLS_UNDER_WAY)

    async def call(self, owner: str, path: str, method: str, signature: str = "", *body: object) -> Any:
        """The first value of the reply. None for an error: the object is gone, or lacks the method."""
        interface, _, member = method.rpartition(".")
        message = Message(owner, path, interface, member, signature=signature, body=[*body], validate=False)
        async with self._room:
            reply = await self._connection.call(message)
        return reply.body[0] if reply.message_type is MessageType.METHOD_RETURN and reply.body else None

    async def get(self, owner: str, path: str, name: str) -> Any:
        interface, _, name = name.rpartition(".")
        variant = await self.call(owner, path, f"{_PROPERTIES}.Get", "ss", interface, name)
        return getattr(variant, "value", None)

    async def set(self, owner: str, path: str, name: str, value: object) -> None:
        interface, _, name = name.rpartition(".")
        await self.call(owner, path, f"{_PROPERTIES}.Set", "ssv", interface, name, value)


@asynccontextmanager
async def connected(address: str | None = None) -> AsyncIterator[Bus]:
    """With no address, the session bus."""
    connection = await MessageBus(address).connect()
    try:
        yield Bus(connection)
    finally:
        connection.disconnect()
        with suppress(EOFError, OSError):
            await connection.wait_for_disconnect()  # type: ignore[no-untyped-call]


class Accessible(NamedTuple):
    """One object of an app. With `from_window` its coordinates start at its window, not at the screen."""

    bus: Bus
    owner: str
    path: str
    from_window: bool = False

    async def call(self, method: str, signature: str = "", *body: object) -> Any:
        return await self.bus.call(self.owner, self.path, f"org.a11y.atspi.{method}", signature, *body)

    async def get(self, name: str) -> Any:
        return await self.bus.get(self.owner, self.path, f"org.a11y.atspi.{name}")

    async def find(self, method: str, signature: str = "", *body: object) -> Accessible | None:
        """The object that a method answers with."""
        return self.other(await self.call(method, signature, *body))

    def other(self, reference: tuple[str, str] | None) -> Accessible | None:
        if not reference or not reference[0] or reference[1].endswith("/null"):
            return None
        return self._replace(owner=reference[0], path=reference[1])

    async def name(self) -> str:
        return await self.get("Accessible.Name") or ""

    async def role(self) -> int:
        return await self.call("Accessible.GetRole") or 0

    async def states(self) -> int:
        """A bit for each state."""
        return sum(word << 32 * n for n, word in enumerate(await self.call("Accessible.GetState") or ()))

    async def children(self) -> list[Accessible]:
        return list(filter(None, map(self.other, await self.call("Accessible.GetChildren") or ())))

    async def box(self) -> Box | None:
        """None if the object has no extents, and an empty box if it is unmapped."""
        extents = await self.call("Component.GetExtents", "u", self._origin)
        if not extents:
            return None
        return Box.from_xywh(*extents) if abs(extents[0]) < _FAR_AWAY else Box(0, 0, 0, 0)

    async def contains(self, point: Point) -> bool:
        return await self.call("Component.Contains", "iiu", *map(int, point), self._origin) is not False

    async def at(self, point: Point) -> Accessible | None:
        found = await self.find("Component.GetAccessibleAtPoint", "iiu", *map(int, point), self._origin)
        return None if found == self else found

    @property
    def _origin(self) -> int:
        return _WINDOW if self.from_window else _SCREEN
