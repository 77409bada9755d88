"""The child process that takes a tab's frames from the browser.

Chromium drops frames while earlier ones wait to be acknowledged. A thread of ours could not acknowledge
them while the caller's code holds the GIL.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from playwright._impl._driver import compute_driver_executable

from screenlore.screens.feed import FrameFeed

_LONGEST_LINE = 2**28  # bytes: one frame as base64


class Relay:
    """Runs relay.js on Playwright's own Node.js. It tells `feed` when a frame is due, or none will come."""

    def __init__(self, feed: FrameFeed) -> None:
        self.on_frame: Callable[[dict[str, Any]], None] = lambda message: None
        self._feed = feed

    async def __aenter__(self) -> Self:
        node, driver = compute_driver_executable()
        self._process = await asyncio.create_subprocess_exec(
            node,
            Path(__file__).with_suffix(".js"),
            Path(driver).parent,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            limit=_LONGEST_LINE,
        )
        self._reading = asyncio.ensure_future(self._read())
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._reading
        await self._process.communicate()

    def connect(self, endpoint: str) -> None:
        """Join the Playwright that has bound its browser to `endpoint`."""
        self._order(endpoint=endpoint)

    def stream(self, target_id: str) -> None:
        """Send this tab's frames in place of the last one's, beginning with what it shows now."""
        self._order(target=target_id)

    def _order(self, **order: str) -> None:
        assert self._process.stdin
        if self._process.returncode is None:
            self._process.stdin.write(json.dumps(order).encode() + b"\n")

    async def _read(self) -> None:
        assert self._process.stdout
        try:
            while (line := await self._process.stdout.readline()).endswith(b"\n"):
                message = json.loads(line)
                if "error" in message:
                    self._feed.end(
                        f"The browser's frames cannot be taken: {message['error'].splitlines()[0]}"
                    )
                elif "painted" in message:
                    self.on_frame(message)
                self._feed.expect(message.get("isWaiting", False))
        finally:
            self._feed.end("The process that takes the browser's frames has ended. Open the screen again.")
