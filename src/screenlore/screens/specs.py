"""From a screen's spec to a Screen."""

from __future__ import annotations

import os

from screenlore.core.errors import InputError
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.browser.urls import is_url, page_url

_DRIVERS = ("cdp", "desktop", "android")


def names_screen(spec: str) -> bool:
    """Whether `spec` names a screen, and not a recording or a stream."""
    return driver_of(spec) != "browser" or is_url(spec) or spec.lower().endswith((".html", ".htm", ".xhtml"))


def driver_of(spec: str) -> str:
    """One of "browser", "cdp", "desktop" and "android"."""
    prefix = spec.partition(":")[0]
    return prefix if prefix in _DRIVERS else "browser"


def open_screen(spec: str | os.PathLike[str], browser: BrowserOptions | None = None) -> Screen:
    """Open a URL, an HTML file, `cdp:ADDRESS`, `desktop[:WHICH]` or `android[:SERIAL]`."""
    spec = os.fspath(spec)
    selector = spec.partition(":")[2]
    match driver_of(spec):
        case "desktop":
            from screenlore.screens.desktop import open_desktop

            return open_desktop(selector)
        case "android":
            from screenlore.screens.android import open_android

            return open_android(selector or None)
        case "cdp":
            from screenlore.screens.browser.screen import BrowserScreen

            if not selector:
                raise InputError("cdp: needs the browser's debugging address, as in cdp:localhost:9222.")
            return BrowserScreen.attach(selector, browser or BrowserOptions())
        case _:
            url = page_url(spec)
            from screenlore.screens.browser.screen import BrowserScreen

            return BrowserScreen.launch(url, browser or BrowserOptions())
