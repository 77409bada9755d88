"""Finding a Chromium, and the switches that we start it with."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from screenlore.core.errors import ScreenError

_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge")
_OFF_PATH = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)

# With Playwright's own switches, these keep the browser from calling home.
QUIET_SWITCHES = ("--disable-quic", "--disable-background-networking", "--disable-component-update")


def find_chromium() -> str | None:
    """The browser named by SCREENLORE_BROWSER, else an installed one. None leaves it to Playwright."""
    if chosen := os.environ.get("SCREENLORE_BROWSER"):
        if found := shutil.which(chosen):
            return found
        raise ScreenError(
            f"There is no browser at {chosen}, which SCREENLORE_BROWSER names. Point it at a Chromium."
        )
    on_path = filter(None, map(shutil.which, _ON_PATH))
    off_path = (path for path in _OFF_PATH if Path(path).is_file())
    return next(on_path, None) or next(off_path, None)
