"""How a browser is set up."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import Record, read_text
from screenlore.core.geometry import Size
from screenlore.core.limits import MAX_IMAGE_PIXELS

DialogPolicy: TypeAlias = Literal["show", "accept", "dismiss"]
BrowserName: TypeAlias = Literal["chromium", "firefox"]


@dataclass(frozen=True)
class BrowserOptions:
    """`viewport` is in CSS pixels, and frames are `scale` times that. Only `dialogs` applies on attaching.

    `check_file` gets the URL of each local page or picture to be shown. If it raises, the screen ends. With
    `only_hosts`, which may hold wildcards, nothing in the browser can reach any other host.
    """

    headed: bool = False
    viewport: tuple[int, int] = (1280, 800)
    scale: float = 1.0
    storage_state: Path | None = None
    dialogs: DialogPolicy = "show"
    check_file: Callable[[str], None] | None = None
    only_hosts: Sequence[str] | None = None
    browser: BrowserName = "chromium"

    def __post_init__(self) -> None:
        width, height = self.viewport
        if not 0.5 <= self.scale <= 4:
            raise InputError(f"The scale must be from 0.5 to 4, not {self.scale}.")
        if min(width, height) < 1 or width * height * self.scale**2 > MAX_IMAGE_PIXELS:
            raise InputError(f"A viewport of {width}x{height} cannot be drawn. Try 1280x800.")
        if self.browser not in get_args(BrowserName):
            raise InputError(
                f"The browser is chromium or firefox, not {self.browser!r}. For others, use webdriver:."
            )
        if self.dialogs not in get_args(DialogPolicy):
            remedy = did_you_mean(self.dialogs, get_args(DialogPolicy))
            raise InputError(f"Dialogs cannot be set to {self.dialogs!r}. {remedy}")

    @classmethod
    def of(
        cls,
        headed: bool,
        viewport: tuple[int, int] | str,
        scale: float,
        storage_state: str | os.PathLike[str] | None,
        dialogs: DialogPolicy = "show",
        browser: BrowserName = "chromium",
    ) -> BrowserOptions:
        """Build the options from the keywords of a public function."""
        size = parse_viewport(viewport) if isinstance(viewport, str) else viewport
        return cls(
            headed, size, scale, Path(storage_state) if storage_state else None, dialogs, browser=browser
        )

    def as_flow_settings(self) -> Record:
        """The options that are not at their default."""
        settings = {
            "viewport": "x".join(map(str, self.viewport)),
            "scale": self.scale,
            "storage_state": str(self.storage_state),
            "dialogs": self.dialogs,
            "browser": self.browser,
        }
        return {
            key: value
            for key, value in settings.items()
            if getattr(self, key) != getattr(BrowserOptions, key)
        }

    def network_switches(self) -> list[str]:
        """Switches that enforce `only_hosts`. A proxy and WebRTC would bypass the resolver's rules."""
        if self.only_hosts is None:
            return []
        rules = ["MAP * ~NOTFOUND", *(f"EXCLUDE {host}" for host in self.only_hosts)]
        return [
            f"--host-resolver-rules={', '.join(rules)}",
            "--no-proxy-server",
            "--webrtc-ip-handling-policy=disable_non_proxied_udp",
            "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        ]

    def saved_login(self) -> Record | None:
        """Cookies and local storage, as Playwright saves them."""
        if self.storage_state is None:
            return None
        try:
            state = json.loads(read_text(self.storage_state, "saved login state"))
        except ValueError:
            state = None
        if not (isinstance(state, dict) and state.keys() & {"cookies", "origins"}):
            raise InputError(
                f"{self.storage_state} is not a saved login state.\n"
                "Make one with: playwright open --save-storage=FILE URL"
            )
        return state


def parse_viewport(text: str) -> Size:
    if found := re.fullmatch(r"\s*(\d{1,6})\s*[xX×,]\s*(\d{1,6})\s*", text):
        return Size(int(found[1]), int(found[2]))
    raise InputError(f"The viewport {text!r} is not WIDTHxHEIGHT. Write it as in 1280x800.")
