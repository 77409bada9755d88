"""A desktop whose server sends its frames and takes its input, and tells nothing else: VNC, and Wayland."""

from __future__ import annotations

import atexit
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple, Protocol

import cv2

from screenlore.core import actions
from screenlore.core.actions import Action, Button, Platform
from screenlore.core.errors import ScreenError
from screenlore.core.frames import Frame
from screenlore.core.geometry import Size
from screenlore.core.images import Picture, Pixels
from screenlore.core.tree import Tree
from screenlore.screens.base import NotListening
from screenlore.screens.desktop.controls import DesktopInput, lacks
from screenlore.screens.desktop.layout import Layout, Placement
from screenlore.screens.desktop.system import Spot
from screenlore.screens.feed import FrameFeed
from screenlore.screens.held import Held
from screenlore.screens.keysyms import UNSHIFTED

_WAKE_SECONDS = 0.05
_GAP_SECONDS = 0.25  # for which the server had no leave to send; anything that shows for 0.3 s is told
_ANSWER_SECONDS = 15.0
_RECONNECT_SECONDS, _RETRY_SECONDS = 30.0, 0.25


class Update(NamedTuple):
    """The whole screen. An update that `is_fresh` was drawn after the last call of `refresh`."""

    pixels: Pixels
    is_fresh: bool
    is_lossy: bool = False


class Link(Protocol):
    """One connection. One thread calls `wait` and `read`, and another the rest. OSError means it is lost."""

    name: str
    is_mac: bool

    def wait(self, timeout: float) -> bool:
        """Whether there is something to read."""

    def read(self) -> Update | None:
        """Take one message. If it begins an update, the next one is asked for at once."""

    def refresh(self) -> None:
        """Ask for an update, whether or not anything has changed."""

    def move(self, spot: Spot, size: Size) -> None: ...

    def button(self, button: Button, down: bool) -> None: ...

    def wheel(self, right: int, down: int) -> None:
        """Turn the wheel by one notch."""

    def key(self, key: str, down: bool) -> None: ...

    def close(self) -> None: ...


class StreamedScreen:
    """With `reconnects`, a lost connection is a gap, and is made again as soon as the server is back."""

    platform: Platform = "desktop"

    def __init__(self, connect: Callable[[], Link], *, reconnects: bool) -> None:
        self._connect, self._reconnects = connect, reconnects
        self._link: Link | None = connect()
        self.name, self.is_mac = self._link.name, self._link.is_mac
        self._feed, self._changed = FrameFeed(), threading.Condition()
        self._latest: Update | None = None
        self._refreshes, self._is_requested = 0, False
        self._unseen_since: float | None = None
        self._controls = DesktopInput(_LinkInput(self._send, lambda: self._size))
        self._reader = threading.Thread(target=self._keep_reading, name="screenlore-stream", daemon=True)
        self._reader.start()
        atexit.register(self.close)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self.capture()
            on_failure.pop_all()

    def next_frame(self, timeout: float) -> Frame | None:
        return self._feed.get(timeout)

    def capture(self) -> Frame:
        count = self._refreshes
        with suppress(OSError):  # a new connection begins with a whole frame
            self._linked().refresh()
        self._await(lambda: self._refreshes > count)
        assert self._latest
        return _frame_of(self._latest, time.monotonic())

    def request_frame(self) -> None:
        self._is_requested = True
        self.capture()

    def tree(self) -> Tree:
        self._feed.raise_if_ended()
        return Tree(())

    def perform(self, action: Action) -> None:
        with self._controls.held.released_on_failure():
            if isinstance(action, actions.KeyboardAction):
                self._controls.use_keyboard(action)
            elif isinstance(action, actions.PointerAction):
                size = self._size
                self._controls.use_pointer(action, Layout(size.box), Placement(size.box, size))
            else:
                raise lacks(action)

    def describe(self) -> str:
        return "{}; {}x{}; pixels only".format(self.name, *self._size)

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._link:
            self._controls.held.release_all()
        self._end("This screen is closed. Open it again.")
        if link := self._link:
            link.close()
        self._reader.join(timeout=5)

    @property
    def _size(self) -> Size:
        assert self._latest
        return Size(*self._latest.pixels.shape[1::-1])

    def _send(self, use: Callable[[Link], None]) -> None:
        """An input is never sent twice, since the first may have arrived."""
        try:
            use(self._linked())
        except OSError as error:
            raise ScreenError(f"The connection to {self.name} was lost as an input was sent.") from error

    def _linked(self) -> Link:
        with self._changed:
            self._await(lambda: self._link is not None)
            assert self._link
            return self._link

    def _await(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            while not self._changed.wait_for(lambda: self._feed.has_ended or condition(), _ANSWER_SECONDS):
                if self._link:
                    raise ScreenError(f"{self.name} does not answer. Check that its machine is awake.")
        self._feed.raise_if_ended()

    def _end(self, reason: str) -> None:
        with self._changed:
            self._feed.end(reason)
            self._changed.notify_all()

    def _keep_reading(self) -> None:
        reason = f"The connection to {self.name} was lost. Start it, and try again."
        try:
            while link := self._link:
                with suppress(OSError):
                    self._read(link)
                self._link = None
                link.close()
                self._reconnect()
        except ScreenError as error:
            reason = str(error)
        finally:
            self._end(reason)
            if link := self._link:
                link.close()

    def _read(self, link: Link) -> None:
        heard_at = time.monotonic()  # when the server last had nothing that it was waiting to send
        try:
            while not self._feed.has_ended:
                asked_at = time.monotonic()
                if not link.wait(_WAKE_SECONDS):
                    heard_at = asked_at
                    continue
                began = time.monotonic()
                if update := link.read():
                    if began - heard_at > _GAP_SECONDS and self._unseen_since is None:
                        self._unseen_since = heard_at
                    self._take(update, began)
                    heard_at = began
        finally:
            self._unseen_since = self._unseen_since or heard_at

    def _take(self, update: Update, at: float) -> None:
        last, is_requested = self._latest, self._is_requested and update.is_fresh
        is_new = not last or last.pixels.shape != update.pixels.shape
        if is_new or is_requested or self._unseen_since or (last and _differ(last.pixels, update.pixels)):
            frame = _frame_of(update, at)
            if last and self._unseen_since:
                frame.note_gap(self._unseen_since)
            self._feed.put(frame, update.pixels.nbytes)
        with self._changed:
            self._latest, self._unseen_since = update, None
            self._is_requested &= not is_requested
            self._refreshes += update.is_fresh
            self._changed.notify_all()

    def _reconnect(self) -> None:
        """Meanwhile the watcher is kept waiting, or it would take the silence for a still screen."""
        deadline = time.monotonic() + _RECONNECT_SECONDS
        self._feed.expect(True)
        while self._reconnects and not (self._link or self._feed.has_ended) and time.monotonic() < deadline:
            time.sleep(_RETRY_SECONDS)
            with suppress(NotListening):
                link = self._connect()
                with self._changed:
                    self._link = link
                    self._changed.notify_all()
        self._feed.expect(False)


class _LinkInput:
    wheel_step = 120.0

    def __init__(self, send: Callable[[Callable[[Link], None]], None], size: Callable[[], Size]) -> None:
        self._send, self._size, self._held = send, size, Held()
        self._spot: Spot | None = None

    def position(self) -> Spot:
        """No server says where its pointer is, so that is known only once we have moved it."""
        return self._spot or (-1, -1)

    def move(self, spot: Spot) -> None:
        self._send(lambda link: link.move(spot, self._size()))
        self._spot = spot

    def button(self, button: Button, down: bool) -> None:
        self._send(lambda link: link.button(button, down))

    def click(self, spot: Spot, button: Button, count: int) -> None:
        self.move(spot)
        for _ in range(count):
            with self._held.holding(button, *(partial(self.button, button, down) for down in (True, False))):
                pass

    def scroll(self, spot: Spot, right: int, down: int) -> None:
        self.move(spot)
        for _ in range(abs(down)):
            self._send(lambda link: link.wheel(0, 1 if down > 0 else -1))
        for _ in range(abs(right)):
            self._send(lambda link: link.wheel(1 if right > 0 else -1, 0))

    @contextmanager
    def pressed(self, key: str) -> Iterator[None]:
        """A virtual machine's server presses the key of a US keyboard, and leaves Shift to us."""
        with ExitStack() as stack:
            for each in ("Shift", key) if key in UNSHIFTED else (key,):
                strokes = (partial(self._key, each, down) for down in (True, False))
                stack.enter_context(self._held.holding(each, *strokes))
            yield

    def write(self, text: str) -> None:
        for character in text:
            with self.pressed(character):
                pass

    def _key(self, key: str, down: bool) -> None:
        self._send(lambda link: link.key(key, down))


def _frame_of(update: Update, at: float) -> Frame:
    frame = Frame(at, Picture(update.pixels))
    frame.lossy = update.is_lossy
    return frame


def _differ(one: Pixels, other: Pixels) -> bool:
    return one is not other and bool(cv2.norm(one, other, cv2.NORM_INF))
