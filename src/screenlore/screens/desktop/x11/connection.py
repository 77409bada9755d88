"""A connection to the X server, and the few reads that everything else needs."""

from __future__ import annotations

import os
import select
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

# A connection knows the events and errors of only those extensions that were imported before it opened.
import xcffib
import xcffib.damage
import xcffib.randr
import xcffib.xkb
import xcffib.xproto
import xcffib.xtest

from screenlore.core.errors import ScreenError

# What asking about a window raises once it has closed, which it may do at any moment.
WindowGone = xcffib.Error
_PROPERTY_WORDS = 2**16


@contextmanager
def translated() -> Iterator[None]:
    """Raise the X library's errors as ours."""
    try:
        yield
    except xcffib.Error as error:
        raise ScreenError(f"The X server refused a request ({type(error).__name__}).") from error
    except xcffib.XcffibException as error:
        raise ScreenError("The X server has gone: the desktop was shut down or logged out.") from error


class XConnection:
    def __init__(self) -> None:
        self.display = os.environ.get("DISPLAY", "")
        try:
            xcb: Any = xcffib.connect()  # type: ignore[no-untyped-call]
        except xcffib.XcffibException as error:
            raise ScreenError(
                f"Cannot connect to the X display {self.display}.\n"
                "Check that it is running, and that DISPLAY and XAUTHORITY are those of its user."
            ) from error
        self._xcb = xcb
        self.core = xcb.core
        self.setup = xcb.setup
        self.root: int = xcb.setup.roots[xcb.pref_screen].root
        self._atoms: dict[str, int] = {}

    def has(self, extension: str) -> bool:
        return bool(self.core.QueryExtension(len(extension), extension).reply().present)

    def extension(self, key: Any) -> Any:
        return self._xcb(key)

    def new_id(self) -> int:
        return int(self._xcb.generate_id())

    def atom(self, name: str) -> int:
        if name not in self._atoms:
            self._atoms[name] = self.core.InternAtom(False, len(name), name).reply().atom
        return self._atoms[name]

    def data(self, window: int, name: str) -> bytes:
        """A property's bytes; none if it is not set."""
        asked = self.core.GetProperty(False, window, self.atom(name), 0, 0, _PROPERTY_WORDS)
        return bytes(asked.reply().value.buf())

    def numbers(self, window: int, name: str) -> tuple[int, ...]:
        data = self.data(window, name)
        return struct.unpack_from(f"={len(data) // 4}I", data)

    def set_numbers(self, window: int, name: str, numbers: Sequence[int]) -> None:
        data = struct.pack(f"={len(numbers)}I", *numbers)
        replace, cardinal = xcffib.xproto.PropMode.Replace, xcffib.xproto.Atom.CARDINAL
        self.core.ChangeProperty(replace, window, self.atom(name), cardinal, 32, len(numbers), data)

    def lineage(self, window: int) -> Iterator[int]:
        """The window and its ancestors, short of the root."""
        while window and window != self.root:
            yield window
            window = self.core.QueryTree(window).reply().parent

    def focus_lineage(self) -> list[int]:
        """The window that keys go to, and its ancestors."""
        focus = self.core.GetInputFocus().reply().focus
        if focus in (xcffib.xproto.InputFocus.PointerRoot, self.root):
            focus = self.core.QueryPointer(self.root).reply().child
        try:
            return list(self.lineage(focus))
        except WindowGone:
            return []

    def send_message(self, to: int, mask: int, about: int, kind: str, *words: int) -> None:
        code, bits = 33, 32  # a ClientMessage of five 32-bit words
        event = struct.pack("=BBxxII5I", code, bits, about, self.atom(kind), *(*words, 0, 0, 0, 0, 0)[:5])
        self.core.SendEventChecked(False, to, mask, event).check()

    def listen_on_root(self, mask: int) -> None:
        self.core.ChangeWindowAttributes(self.root, xcffib.xproto.CW.EventMask, [mask])
        self._xcb.flush()

    def events(self, timeout: float = 0) -> list[Any]:
        """The events that have come; if none has, those that come first within `timeout` seconds."""
        self._xcb.flush()
        if not (events := list(self._queued())) and timeout > 0:
            select.select([self._xcb.get_file_descriptor()], [], [], timeout)
            events = list(self._queued())
        return events

    def sync(self) -> None:
        """Return once the server has carried out all that was sent."""
        self.core.GetInputFocus().reply()

    def close(self) -> None:
        self._xcb.disconnect()

    def _queued(self) -> Iterator[Any]:
        while True:
            # Errors of unchecked requests come in this queue too, and so do events that xcffib cannot read.
            with suppress(xcffib.Error, IndexError, KeyError):
                if (event := self._xcb.poll_for_event()) is None:
                    return
                yield event
