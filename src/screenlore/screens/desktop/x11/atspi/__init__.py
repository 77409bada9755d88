"""The trees of X11 windows, read from the AT-SPI accessibility bus."""

from __future__ import annotations

import asyncio
import os
import re
import time
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

from dbus_fast import DBusFastError, Variant

from screenlore.core.errors import ScreenError
from screenlore.screens.desktop.system import Contents, front_window, no_answer
from screenlore.screens.desktop.x11.atspi import roles
from screenlore.screens.desktop.x11.atspi.bus import Accessible, Bus, connected
from screenlore.screens.desktop.x11.atspi.placing import Top, pair
from screenlore.screens.desktop.x11.atspi.walk import Walk
from screenlore.screens.desktop.x11.windows import XWindow

_LAUNCHER = "org.a11y.Bus", "/org/a11y/bus"
_IS_ENABLED = "org.a11y.Status.IsEnabled"
_REGISTRY = "org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"
_PID_OF = "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus.GetConnectionUnixProcessID"
_BUS_ERRORS = (DBusFastError, EOFError, OSError)

_SWITCH_SECONDS = 3.0
# How long an app has for its first answer. The app in front has until the deadline.
_BACKGROUND_SECONDS = 1.0
_SILENT_SECONDS = 0.2  # for an app that did not answer the last time


class Accessibility:
    """Keeps the session's accessibility switch on while it is open, since Qt has no tree without it."""

    def __init__(self) -> None:
        self._silent: set[str] = set()
        self._was_off = _switch(on=True) is False

    def read(self, windows: Sequence[XWindow], deadline: float) -> Contents:
        try:
            return asyncio.run(asyncio.wait_for(self._read(windows), deadline - time.monotonic()))
        except TimeoutError:
            raise no_answer() from None
        except _BUS_ERRORS as error:
            raise _no_bus() from error

    def close(self) -> None:
        if self._was_off:
            _switch(on=False)

    async def _read(self, windows: Sequence[XWindow]) -> Contents:
        async with _accessibility_bus() as bus:
            apps = await Accessible(bus, *_REGISTRY).children()
            pids = await asyncio.gather(*(bus.call(*_PID_OF, "s", app.owner) for app in apps))
            # A sandbox has process ids of its own, so its windows are found by their titles and places.
            unclaimed = [each for each in windows if each.pid not in pids]
            front = front_window(windows)
            reads = []
            for app, pid in zip(apps, pids, strict=True):
                own = [each for each in windows if each.pid == pid]
                if own or unclaimed:
                    reads.append(self._read_app(app, own or unclaimed, owns=bool(own), in_front=front in own))
            return {window: nodes for read in await asyncio.gather(*reads) for window, nodes in read.items()}

    async def _read_app(
        self, app: Accessible, windows: Sequence[XWindow], *, owns: bool, in_front: bool
    ) -> Contents:
        timeout = _SILENT_SECONDS if app.owner in self._silent else None if in_front else _BACKGROUND_SECONDS
        self._silent.add(app.owner)
        try:
            toolkit, version = await asyncio.wait_for(_toolkit(app), timeout)
        except TimeoutError:
            if in_front:
                raise
            return {}
        self._silent.discard(app.owner)
        app = app._replace(from_window=toolkit == "gtk4")
        children = await app.children()
        tops = [top for top in await asyncio.gather(*(_top(each, toolkit) for each in children)) if top]
        pairs = [each for each in pair(tops, windows) if owns or each[0].title == each[1].title]
        return await Walk(toolkit, version, windows).read(pairs)


def _switch(*, on: bool) -> bool | None:
    """Set the accessibility switch. Returns its old value, or None where there is no bus."""

    async def switch() -> bool | None:
        async with connected() as session:
            # Send both together: the first call may start the service, and a running Qt app checks only once.
            was, _ = await asyncio.gather(
                session.get(*_LAUNCHER, _IS_ENABLED), session.set(*_LAUNCHER, _IS_ENABLED, Variant("b", on))
            )
        return was if isinstance(was, bool) else None

    def run() -> bool | None:
        with suppress(*_BUS_ERRORS):
            return asyncio.run(asyncio.wait_for(switch(), _SWITCH_SECONDS))
        return None

    try:
        with ThreadPoolExecutor(1) as pool:  # the caller's thread may be running an event loop
            return pool.submit(run).result()
    except RuntimeError:  # Python is exiting, and starts no more threads
        return run()


@asynccontextmanager
async def _accessibility_bus() -> AsyncIterator[Bus]:
    if not (address := os.environ.get("AT_SPI_BUS_ADDRESS")):
        async with connected() as session:
            address = await session.call(*_LAUNCHER, "org.a11y.Bus.GetAddress")
    if not address:
        raise _no_bus()
    async with connected(address) as bus:
        yield bus


async def _toolkit(app: Accessible) -> tuple[roles.Toolkit, tuple[int, ...]]:
    name, said = await asyncio.gather(app.get("Application.ToolkitName"), app.get("Application.Version"))
    version = tuple(map(int, re.findall(r"\d{1,9}", str(said))))
    if name == "Qt":
        return "qt", version
    return "gtk4" if str(name).upper() == "GTK" and version >= (4,) else "atk", version


async def _top(accessible: Accessible, toolkit: roles.Toolkit) -> Top | None:
    states = await accessible.states()
    if not roles.shows(states, toolkit):
        return None
    title, box = await asyncio.gather(accessible.name(), accessible.box())
    return Top(accessible, title, box, bool(states & roles.ACTIVE)) if box and box.area else None


def _no_bus() -> ScreenError:
    return ScreenError(
        "This desktop has no accessibility bus.\n"
        "Install at-spi2-core, and run the app and screenlore in one D-Bus session (dbus-run-session)."
    )
