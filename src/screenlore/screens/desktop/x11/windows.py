"""Listing and raising windows, with a window manager (by its EWMH properties) or without one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from xcffib import xproto

from screenlore.core.geometry import Box
from screenlore.screens.desktop.system import Window, WindowKind
from screenlore.screens.desktop.x11.connection import WindowGone, XConnection

_KINDS: dict[str, WindowKind] = {
    "DESKTOP": "panel",
    "DIALOG": "dialog",
    "DND": "tooltip",
    "DOCK": "panel",
    "TOOLTIP": "tooltip",
}
_FROM_A_PAGER = 2  # window managers obey a pager, where they may refuse an application the focus


@dataclass(frozen=True, kw_only=True)
class XWindow(Window):
    id: int
    drawn: Box  # what the program draws
    content: Box  # the same, less its shadow
    pid: int | None


def list_windows(x: XConnection) -> list[XWindow]:
    tops = list(_viewable_tops(x))
    managed = _managed(x) if _has_manager(x) else None
    clients = [window for window, unmanaged in tops if not unmanaged] if managed is None else managed
    # The window manager's frames and the compositor's overlay are unmanaged too, but are not popups.
    owners = {_id_range(x, window) for window in clients}
    popups = [window for window, unmanaged in tops if unmanaged and _id_range(x, window) in owners]
    focus = x.focus_lineage()
    windows = []
    for level, window in enumerate((*clients, *popups)):
        with suppress(WindowGone):
            windows.append(_describe(x, window, level, is_popup=window in popups, focused=window in focus))
    # The next program to start gets the ids of one that has quit, and must not be taken for it.
    pids = {window.owner: window.pid for window in windows if window.pid}
    return [replace(window, owner=(window.owner, pids.get(window.owner))) for window in windows]


def activate(x: XConnection, window: int) -> None:
    with suppress(WindowGone):
        if _has_manager(x):
            to_manager = xproto.EventMask.SubstructureRedirect | xproto.EventMask.SubstructureNotify
            for workspace in x.numbers(window, "_NET_WM_DESKTOP"):
                x.send_message(x.root, to_manager, x.root, "_NET_CURRENT_DESKTOP", workspace)
            x.send_message(x.root, to_manager, window, "_NET_ACTIVE_WINDOW", _FROM_A_PAGER)
        else:
            x.core.ConfigureWindow(window, xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])
            x.core.SetInputFocusChecked(xproto.InputFocus.PointerRoot, window, 0).check()


def _has_manager(x: XConnection) -> bool:
    # A manager that has died leaves its properties behind, but not the window that they name.
    with suppress(WindowGone):
        check = x.numbers(x.root, "_NET_SUPPORTING_WM_CHECK")
        return bool(check) and x.numbers(check[0], "_NET_SUPPORTING_WM_CHECK") == check
    return False


def _managed(x: XConnection) -> list[int]:
    """Lowest first. Xfwm leaves a new window out of the stacking list until one is raised."""
    stacked = x.numbers(x.root, "_NET_CLIENT_LIST_STACKING")
    return list(dict.fromkeys((*stacked, *x.numbers(x.root, "_NET_CLIENT_LIST"))))


def _viewable_tops(x: XConnection) -> Iterator[tuple[int, bool]]:
    """The root's children that show, lowest first, each with whether it bypasses the window manager."""
    asked = [
        (child, x.core.GetWindowAttributes(child)) for child in x.core.QueryTree(x.root).reply().children
    ]
    for child, answer in asked:
        with suppress(WindowGone):
            attributes = answer.reply()
            is_drawn = attributes._class == xproto.WindowClass.InputOutput
            if is_drawn and attributes.map_state == xproto.MapState.Viewable:
                yield child, bool(attributes.override_redirect)


def _id_range(x: XConnection, window: int) -> int:
    """The server gives each program a range of ids of its own."""
    return int(window & ~x.setup.resource_id_mask)


def _describe(x: XConnection, window: int, level: int, *, is_popup: bool, focused: bool) -> XWindow:
    size = x.core.GetGeometry(window).reply()
    corner = x.core.TranslateCoordinates(window, x.root, 0, 0).reply()
    drawn = Box.from_xywh(corner.dst_x, corner.dst_y, size.width, size.height)
    content = _padded(drawn, [-side for side in x.numbers(window, "_GTK_FRAME_EXTENTS")])  # less its shadow
    parent = next(iter(x.numbers(window, "WM_TRANSIENT_FOR")), None)
    types = x.numbers(window, "_NET_WM_WINDOW_TYPE")
    stated = (kind for name, kind in _KINDS.items() if x.atom(f"_NET_WM_WINDOW_TYPE_{name}") in types)
    usual: WindowKind = "popup" if is_popup else "dialog" if parent else "normal"
    viewable = x.core.GetWindowAttributes(window).reply().map_state == xproto.MapState.Viewable
    states = x.numbers(window, "_NET_WM_STATE")
    title = x.data(window, "_NET_WM_NAME").decode(errors="replace")
    # Tk and the older toolkits state neither their process nor that a dialog has grabbed the input.
    pid = next(iter(x.numbers(window, "_NET_WM_PID")), None)
    is_modal = x.atom("_NET_WM_STATE_MODAL") in states
    return XWindow(
        id=window,
        box=_padded(content, x.numbers(window, "_NET_FRAME_EXTENTS")),  # with its title bar and borders
        title=title or x.data(window, "WM_NAME").decode("latin-1"),
        app=x.data(window, "WM_CLASS").rstrip(b"\0").rpartition(b"\0")[2].decode(errors="replace"),
        kind=next(stated, usual),
        owner=_id_range(x, window),
        parent=parent,
        level=level,
        showing=viewable and x.atom("_NET_WM_STATE_HIDDEN") not in states,
        focused=focused,
        is_menu=is_popup
        and not {x.atom(f"_NET_WM_WINDOW_TYPE_{name}") for name in ("COMBO", *_KINDS)} & set(types),
        modal=not is_popup and (is_modal or (None if parent and not pid else False)),
        drawn=drawn,
        content=content,
        pid=pid,
    )


def _padded(box: Box, extents: Sequence[int]) -> Box:
    """`extents` is empty where the window does not have the property."""
    left, right, top, bottom = (*extents, 0, 0, 0, 0)[:4]
    return Box(box.x1 - left, box.y1 - top, box.x2 + right, box.y2 + bottom)
