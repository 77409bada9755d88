"""The WebDriver commands that we use, and the ways to send them."""

from __future__ import annotations

import json
import re
from contextlib import closing, suppress
from typing import Any, NamedTuple, Protocol
from urllib.parse import parse_qsl, urlsplit

import httpx2

from screenlore.core.errors import InputError, ScreenError
from screenlore.core.files import Record
from screenlore.core.hosts import is_this_machine
from screenlore.screens.base import NotListening

CALL_SECONDS = 60.0
_START_SECONDS = 300.0  # a grid may have a queue, and a phone an app to install
# Dialogs are ours to show or to answer, and the watcher says when a page is ready.
CAPABILITIES = {"unhandledPromptBehavior": "ignore", "pageLoadStrategy": "eager"}


class Command(NamedTuple):
    """Its route within a session, and its names in Firefox's own protocol and in Selenium."""

    route: str
    marionette: str
    selenium: str


SCREENSHOT = Command("GET /screenshot", "TakeScreenshot", "screenshot")
SCRIPT = Command("POST /execute/sync", "ExecuteScript", "w3cExecuteScript")
ACTIONS = Command("POST /actions", "PerformActions", "actions")
SEND_KEYS = Command("POST /element/{id}/value", "ElementSendKeys", "sendKeysToElement")
NAVIGATE = Command("POST /url", "Navigate", "get")
BACK = Command("POST /back", "Back", "goBack")
WINDOWS = Command("GET /window/handles", "GetWindowHandles", "w3cGetWindowHandles")
SWITCH = Command("POST /window", "SwitchToWindow", "switchToWindow")
CLOSE_WINDOW = Command("DELETE /window", "CloseWindow", "close")
WINDOW_RECT = Command("GET /window/rect", "GetWindowRect", "getWindowRect")
RESIZE = Command("POST /window/rect", "SetWindowRect", "setWindowRect")
DIALOG_TEXT = Command("GET /alert/text", "GetAlertText", "w3cGetAlertText")
DIALOG_INPUT = Command("POST /alert/text", "SendAlertText", "w3cSetAlertValue")
ACCEPT = Command("POST /alert/accept", "AcceptAlert", "w3cAcceptAlert")
DISMISS = Command("POST /alert/dismiss", "DismissAlert", "w3cDismissAlert")


class Declined(ScreenError):
    """The driver answered with an error. `code` is WebDriver's, such as "no such window"."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(f"The browser declined: {code}. {message.partition(chr(10))[0][:300]}".strip())
        self.code = code


class Driver(Protocol):
    """A session. Unless it `is_ours`, its owner chooses the tab and answers the dialogs."""

    is_ours: bool
    capabilities: Record

    def send(self, command: Command, **parameters: Any) -> Any: ...

    def close(self) -> None: ...


class HttpDriver:
    """The query of `url` gives capabilities. A URL that ends in /session/ID joins that session."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if not parts.hostname:
            raise InputError("webdriver: needs a server, as in webdriver:localhost:4444?browserName=firefox.")
        self._server = parts.netloc.rpartition("@")[2]
        self._http = httpx2.Client(timeout=CALL_SECONDS, trust_env=not is_this_machine(parts.hostname))
        self._session = parts._replace(query="", fragment="").geturl().rstrip("/")
        self.is_ours, self.capabilities = not re.search(r"/session/[^/]+$", self._session), {}
        if self.is_ours:
            wanted = CAPABILITIES | {name: _value(text) for name, text in parse_qsl(parts.query)}
            made = self._request(
                "POST", "/session", {"capabilities": {"alwaysMatch": wanted}}, _START_SECONDS
            )
            self._session += f"/session/{made['sessionId']}"
            self.capabilities = made["capabilities"]

    def send(self, command: Command, **parameters: Any) -> Any:
        method, path = command.route.format(**parameters).split()
        return self._request(method, path, parameters if method == "POST" else None)

    def close(self) -> None:
        with closing(self._http), suppress(ScreenError):
            if self.is_ours:
                self._request("DELETE", "", None)

    def _request(self, method: str, path: str, body: Record | None, timeout: float = CALL_SECONDS) -> Any:
        try:
            reply = self._http.request(method, self._session + path, json=body, timeout=timeout)
            value = reply.json()["value"]
        except httpx2.HTTPError as error:
            raise (NotListening if isinstance(error, httpx2.ConnectError) else ScreenError)(
                f"The WebDriver server at {self._server} does not answer ({error}). Check that it runs."
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise ScreenError(
                f"{self._server} answered {reply.status_code}, and not as WebDriver. Check its address."
            ) from error
        if reply.is_error:
            raise Declined(str(value.get("error")), str(value.get("message")))
        return value


class SeleniumDriver:
    """A driver of Selenium's or Appium's client, which stays its owner's."""

    is_ours = False

    def __init__(self, driver: Any) -> None:
        self._driver, self.capabilities = driver, driver.capabilities

    def send(self, command: Command, **parameters: Any) -> Any:
        try:
            return self._driver.execute(command.selenium, parameters)["value"]
        except Exception as error:
            # Selenium names its exceptions after the codes.
            words = re.findall("[A-Z][a-z]+", type(error).__name__.replace("NoAlertPresent", "NoSuchAlert"))
            raise Declined(" ".join(words[:-1]).lower(), str(getattr(error, "msg", error))) from error

    def close(self) -> None:
        """Its owner quits it."""


def _value(text: str) -> object:
    """A version such as 17.0 must stay text."""
    try:
        return json.loads(text) if text in ("true", "false") or text.startswith(("{", "[")) else text
    except ValueError as error:
        raise InputError(f"A capability starts as JSON, and is none: {error}.") from error
