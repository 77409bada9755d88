"""A Wayland desktop: through the wlroots protocols where it has them, and else through the portals."""

from __future__ import annotations

from contextlib import closing
from functools import partial

from screenlore.core.errors import InputError
from screenlore.screens.desktop.wayland.wire import Display
from screenlore.screens.desktop.wayland.wlroots import PROTOCOLS, WlrootsLink
from screenlore.screens.streamed import StreamedScreen


def open_wayland(selector: str) -> StreamedScreen:
    if selector.startswith("window="):
        raise InputError("Wayland does not tell where a window is. Use desktop, for the whole monitor.")
    with closing(Display()) as display:
        has_protocols = all(map(display.offers, PROTOCOLS))
    if has_protocols:
        return StreamedScreen(partial(WlrootsLink, selector), reconnects=False)
    from screenlore.screens.desktop.wayland.portal import PortalLink

    return StreamedScreen(PortalLink, reconnects=False)
