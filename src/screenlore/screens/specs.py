"""From a screen's spec to a Screen."""

from __future__ import annotations

import os
from typing import Any, Protocol, runtime_checkable

from screenlore.core.errors import InputError
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.browser.urls import is_url, page_url

_DRIVERS = ("cdp", "desktop", "android", "vnc", "webdriver")


@runtime_checkable
class Selenium(Protocol):
    """A driver of Selenium's or Appium's client."""

    @property
    def capabilities(self) -> dict[str, Any]: ...

    def execute(self, driver_command: str, params: dict[str, Any]) -> Any: ...


def names_screen(spec: str) -> bool:
    """Whether `spec` names a screen, and not a recording or a stream."""
    return driver_of(spec) != "browser" or is_url(spec) or spec.lower().endswith((".html", ".htm", ".xhtml"))


def driver_of(spec: str) -> str:
    """The spec's prefix, or "browser" for a page."""
    prefix = spec.partition(":")[0]
    return prefix if prefix in _DRIVERS else "browser"


def open_screen(spec: str | os.PathLike[str], browser: BrowserOptions | None = None) -> Screen:
    """Open a URL, an HTML file, or a spec that starts with its driver, such as `desktop[:WHICH]`."""
    spec = os.fspath(spec)
    selector = spec.partition(":")[2]
    match driver_of(spec):
        case "desktop":
            from screenlore.screens.desktop import open_desktop

            return open_desktop(selector)
        case "android":
            from screenlore.screens.android import open_android

            return open_android(selector or None)
        case "vnc":
            from screenlore.screens.vnc import open_vnc

            return open_vnc(spec)
        case "webdriver":
            from screenlore.screens.webdriver.commands import HttpDriver
            from screenlore.screens.webdriver.screen import WebDriverScreen

            return WebDriverScreen(HttpDriver(selector), browser or BrowserOptions())
        case "browser" if browser and browser.browser == "firefox":
            from screenlore.screens.webdriver.firefox import Firefox
            from screenlore.screens.webdriver.screen import WebDriverScreen

            url = page_url(spec)
            return WebDriverScreen(Firefox(browser), browser, url)
        case "cdp":
            from screenlore.screens.browser.screen import BrowserScreen

            if not selector:
                raise InputError("cdp: needs the browser's debugging address, as in cdp:localhost:9222.")
            return BrowserScreen.attach(selector, browser or BrowserOptions())
        case _:
            url = page_url(spec)
            from screenlore.screens.browser.screen import BrowserScreen

            return BrowserScreen.launch(url, browser or BrowserOptions())


def screen_of(given: object, browser: BrowserOptions) -> Screen:
    """From a Screen, a spec, or a Selenium driver."""
    if isinstance(given, Screen):
        return given
    if isinstance(given, str | os.PathLike):
        return open_screen(given, browser)
    from screenlore.screens.webdriver.commands import SeleniumDriver
    from screenlore.screens.webdriver.screen import WebDriverScreen

    if not isinstance(given, Selenium):
        raise InputError(f"A {type(given).__name__} is no screen. Give a spec, or a Selenium driver.")
    return WebDriverScreen(SeleniumDriver(given), browser)
