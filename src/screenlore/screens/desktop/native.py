"""macOS and Windows, through xa11y. Its bounds and input use the same units as mss's monitors."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count
from operator import attrgetter
from typing import Protocol

import xa11y

from screenlore.core.actions import Button
from screenlore.core.errors import ScreenError, Unsupported
from screenlore.screens.desktop.native_tree import NativeWalk, box_of, top_elements
from screenlore.screens.desktop.system import POLL_SECONDS, Contents, Damage, Spot, Window, WindowKind
from screenlore.screens.held import Held
from screenlore.screens.keysyms import UNSHIFTED

_LEVEL_OF_BARS, _LEVEL_OF_MENUS = 2, 3  # the front window is at 1, and all others are at 0
_RELIST_SECONDS = 0.5  # listing asks every program, which costs far more than a frame
_KEYS = {"Control": "Ctrl"}
_NO_KEY = frozenset(
    {"AudioVolumeDown", "AudioVolumeMute", "AudioVolumeUp", "CapsLock", "ContextMenu", "PrintScreen"}
)
# xa11y knows keys by their unshifted legends on a US keyboard.
_LEGENDS = frozenset(UNSHIFTED.values())
_KINDS: dict[str, WindowKind] = {"dialog": "dialog", "alert": "dialog", "menu": "popup", "tooltip": "tooltip"}
_SHELL_BARS = frozenset({"dock", "flyout", "menu_bar", "status_items", "taskbar"})


class Quirks(Protocol):
    """What xa11y leaves out, or does differently on each system."""

    name: str
    wheel_step: float
    text_chunk: int

    def require_access(self) -> None:
        """Raise unless we may send input and read trees. Watching needs neither."""

    def position(self) -> Spot: ...

    def scroll(self, sim: xa11y.InputSim, spot: Spot, right: int, down: int) -> None: ...

    def move(self, sim: xa11y.InputSim, spot: Spot) -> None: ...

    def button(self, sim: xa11y.InputSim, button: Button, down: bool, keys: Held) -> None: ...


def open_native(platform: str) -> Native:
    from screenlore.screens.desktop.platforms import MacOS, Windows

    return Native(MacOS() if platform == "darwin" else Windows())


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except xa11y.PermissionDeniedError as error:
        raise ScreenError(" ".join(str(error).split())) from error
    except xa11y.XA11yError as error:
        raise ScreenError(
            f"The desktop refused: {str(error).splitlines()[0]}\n"
            "Check that it is unlocked, and that the app does not run with more rights than screenlore."
        ) from error


class NativeInput:
    def __init__(self, quirks: Quirks) -> None:
        self.wheel_step = quirks.wheel_step
        self.held = Held()
        self._quirks = quirks

    @cached_property
    def _sim(self) -> xa11y.InputSim:
        self._quirks.require_access()
        return xa11y.input_sim()

    def position(self) -> Spot:
        return self._quirks.position()

    @_translated()
    def move(self, spot: Spot) -> None:
        self._quirks.move(self._sim, spot)

    @_translated()
    def button(self, button: Button, down: bool) -> None:
        self._quirks.button(self._sim, button, down, self.held)

    @_translated()
    def click(self, spot: Spot, button: Button, count: int) -> None:
        self._sim.click(spot, button=button, count=count)

    @_translated()
    def scroll(self, spot: Spot, right: int, down: int) -> None:
        self._quirks.scroll(self._sim, spot, right, down)

    @contextmanager
    def pressed(self, key: str) -> Iterator[None]:
        with _translated(), ExitStack() as stack:
            if names := self._key_names(key):
                for name in names:
                    down, up = partial(self._sim.key_down, name), partial(self._sim.key_up, name)
                    stack.enter_context(self.held.holding(name, down, up))
            else:
                self.write(key)
            yield

    @_translated()
    def write(self, text: str) -> None:
        step = self._quirks.text_chunk
        for start in range(0, len(text), step):
            self._sim.type_text(text[start : start + step])

    def _key_names(self, key: str) -> tuple[str, ...]:
        """Empty for a character that is better typed as text. Only a shortcut or a game needs its key."""
        if key in _NO_KEY:
            raise Unsupported(f"The {key} key cannot be pressed on {self._quirks.name}.")
        if len(key) > 1:
            return (_KEYS.get(key, key),)
        legend = UNSHIFTED.get(key, key)
        in_shortcut = any(name in self.held for name in ("Ctrl", "Alt", "Meta", "Shift"))
        if legend in _LEGENDS and (in_shortcut or key.isalnum()):
            return (legend,) if legend == key else ("Shift", legend)
        if in_shortcut:
            raise Unsupported(f"A shortcut on {self._quirks.name} can only use the keys of a US keyboard.")
        return ()


@dataclass(frozen=True, kw_only=True)
class _NativeWindow(Window):
    element: xa11y.Element = field(compare=False)


class Native:
    def __init__(self, quirks: Quirks) -> None:
        self.name = quirks.name
        self.input = NativeInput(quirks)
        self._quirks, self._numbers = quirks, count()
        self._listed: Sequence[Window] = ()
        self._polled_at = self._listed_at = 0.0

    def wait_for_change(self, timeout: float) -> Damage | None:
        """Neither system reports damage, so each poll says that anything may have changed."""
        wait = self._polled_at + POLL_SECONDS - time.monotonic()
        time.sleep(max(min(wait, timeout), 0))
        if wait > timeout:
            return None
        self._polled_at = now = time.monotonic()
        if rearranged := now - self._listed_at >= _RELIST_SECONDS:
            self._listed_at = now
        return Damage(None, rearranged)

    @_translated()
    def windows(self) -> Sequence[Window]:
        self._quirks.require_access()
        windows: list[Window] = []
        for app in xa11y.App.list():
            with suppress(xa11y.PlatformError, xa11y.TimeoutError, xa11y.ActionNotSupportedError):
                windows += filter(None, (_describe(app, top) for top in top_elements(app)))
        self._listed = sorted(self._identified(windows), key=lambda window: window.level)
        return self._listed

    def _identified(self, windows: Sequence[Window]) -> list[Window]:
        """On macOS a window has no handle. It is the same one as long as its title or its place stays."""
        known, ids = list(self._listed), [window.id for window in windows]
        for keeps in (
            attrgetter("owner", "title", "box"),
            attrgetter("owner", "title"),
            attrgetter("owner", "box"),
        ):
            for index, window in enumerate(windows):
                if not ids[index] and (
                    same := next((old for old in known if keeps(old) == keeps(window)), None)
                ):
                    ids[index] = same.id
                    known.remove(same)
        return [
            replace(window, id=own or (window.owner, next(self._numbers)))
            for window, own in zip(windows, ids, strict=True)
        ]

    @_translated()
    def activate(self, window: Window) -> None:
        assert isinstance(window, _NativeWindow)
        if window.element.minimized:
            window.element.restore()
        window.element.activate()

    def contents(self, windows: Sequence[Window], *, shell: bool, deadline: float) -> Contents:
        tops: dict[Window, xa11y.Element] = {
            each: each.element for each in windows if isinstance(each, _NativeWindow)
        }
        with _translated():
            bars = [each for each in xa11y.ShellSurface.list() if each.kind in _SHELL_BARS] if shell else []
        for bar in bars:
            if box := box_of(element := bar.as_element()):
                tops[Window(bar.name, box, kind="panel", level=_LEVEL_OF_BARS)] = element
        return {window: NativeWalk(deadline).children(top, window.box) for window, top in tops.items()}

    def close(self) -> None:
        with suppress(xa11y.XA11yError):
            self.input.held.release_all()


def _describe(app: xa11y.App, top: xa11y.Element) -> Window | None:
    box = box_of(top)
    if box is None or top.role not in ("window", *_KINDS):
        return None
    kind = _KINDS.get(top.role, "dialog" if top.modal else "normal")
    focused = app.is_foreground and top.active
    return _NativeWindow(
        id=top.stable_id if str(top.stable_id).startswith("hwnd:") else None,
        box=box,
        title=top.name or "",
        app=app.name,
        kind=kind,
        owner=app.pid,
        # xa11y gives no stacking order, only which window is in front.
        level=_LEVEL_OF_MENUS if kind in ("popup", "tooltip") else int(focused),
        showing=top.visible and not top.minimized,
        focused=focused,
        modal=top.modal,
        element=top,
    )
