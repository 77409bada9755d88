"""An installed Firefox, started on a new profile. Its own protocol, Marionette, needs no geckodriver."""

from __future__ import annotations

import json
import os
import shutil
import socket
import tempfile
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Any

from screenlore.core.errors import ScreenError, Unsupported
from screenlore.core.files import Record
from screenlore.core.processes import running
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.webdriver.commands import CALL_SECONDS, CAPABILITIES, SCREENSHOT, Command, Declined

_NAMES = (
    *("firefox", "firefox-esr"),
    *("/Applications/Firefox.app/Contents/MacOS/firefox", r"C:\Program Files\Mozilla Firefox\firefox.exe"),
)
# Marionette turns most of Firefox's calls home off by itself. These are the rest.
_QUIET = (
    "app.normandy.enabled",
    "browser.region.update.enabled",
    "extensions.getAddons.cache.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
)


def find_firefox() -> str | None:
    return next(
        filter(None, map(shutil.which, filter(None, [os.environ.get("SCREENLORE_FIREFOX"), *_NAMES]))), None
    )


class Firefox:
    is_ours = True

    def __init__(self, options: BrowserOptions) -> None:
        if options.storage_state:
            raise Unsupported("Firefox cannot start from a saved login. Log in with steps, or use Chromium.")
        if not (program := find_firefox()):
            raise ScreenError("Firefox was not found. Install it, or name it in SCREENLORE_FIREFOX.")
        self._ids = count()
        with ExitStack() as opened:
            folder = tempfile.TemporaryDirectory(prefix="screenlore-firefox-", ignore_cleanup_errors=True)
            profile = Path(opened.enter_context(folder))
            preferences = dict.fromkeys(_QUIET, False) | {
                "marionette.port": 0,
                "layout.css.devPixelsPerPx": str(options.scale),
                "services.settings.server": "data:,#remote-settings-dummy/v1",
                "widget.gtk.overlay-scrollbars.enabled": False,  # they fade, which is motion
                "general.smoothScroll": False,
            }
            lines = (f"user_pref({json.dumps(name)}, {json.dumps(to)});" for name, to in preferences.items())
            (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
            switches = ["--marionette", "--no-remote", "--profile", str(profile)]
            process = opened.enter_context(
                running([program, *switches, *["--headless"] * (not options.headed)], profile)
            )
            port, deadline = "", time.monotonic() + CALL_SECONDS
            while not port:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise ScreenError(f"Firefox did not start. Run {program} by hand to see why.")
                time.sleep(0.05)
                with suppress(FileNotFoundError):
                    port = (profile / "MarionetteActivePort").read_text("ascii")
            connection = opened.enter_context(
                socket.create_connection(("127.0.0.1", int(port)), CALL_SECONDS)
            )
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket, self._replies = connection, opened.enter_context(connection.makefile("rb"))
            self._receive()  # its greeting
            self.capabilities: Record = self._call("NewSession", CAPABILITIES)["capabilities"]
            self._opened = opened.pop_all()

    def send(self, command: Command, **parameters: Any) -> Any:
        result = self._call(command.marionette, {"full": False} if command is SCREENSHOT else parameters)
        return result["value"] if isinstance(result, dict) and result.keys() == {"value"} else result

    def close(self) -> None:
        self._opened.close()

    def _call(self, name: str, parameters: Record) -> Any:
        message = json.dumps([0, own := next(self._ids), f"WebDriver:{name}", parameters]).encode()
        try:
            self._socket.sendall(b"%d:%b" % (len(message), message))
            while (reply := self._receive())[1] != own:  # that of a call which was interrupted
                pass
        except (OSError, ValueError) as error:
            raise ScreenError("Firefox has closed, or does not answer. Open it again.") from error
        if failure := reply[2]:
            raise Declined(failure["error"], failure["message"])
        return reply[3]

    def _receive(self) -> Any:
        length = b""
        while (digit := self._replies.read(1)).isdigit():
            length += digit
        return json.loads(self._replies.read(int(length)))
