"""Choosing a device and running commands on it. Every shell command passes through here, and is quoted."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import adbutils

from screenlore.core.errors import ScreenError

REPLY_SECONDS = 30.0
_STATUS = re.compile(rb"<status (\d+)>\r?\n\Z")
_ERROR_LINE = re.compile(r"^.*(?:Exception|\bE(?:rror|RROR)\b|Unknown command).*$", re.MULTILINE)
_REMEDIES = {
    "unauthorized": "has not authorised this computer. Unlock it, and accept the USB debugging prompt",
    "authorizing": "is still being authorised. Try again in a moment",
    "offline": "is offline. Plug it in again, or wait until it has started",
    "no": "may not be opened by this user. Add a udev rule for it, and plug it in again",  # "no permissions"
}


class ShellResult(NamedTuple):
    output: bytes
    status: int

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace").strip()

    @property
    def error_text(self) -> str | None:
        """Why the command failed, if it did. Android's tools often fail with a status of 0."""
        if said := _ERROR_LINE.findall(self.text):
            return str(said[-1]).strip()[:200]
        return (self.text.partition("\n")[0][:200] or f"status {self.status}") if self.status else None


class Device:
    """Thread-safe: each command has a connection of its own."""

    def __init__(self, client: adbutils.AdbClient, serial: str) -> None:
        self.serial = serial
        self._device = client.device(serial)

    @cached_property
    def api_level(self) -> int:
        level = self.ask("getprop", "ro.build.version.sdk")
        return int(level) if level.isdecimal() else 0

    def run(self, *words: object, seconds: float = 0) -> ShellResult:
        """Run a command that may take `seconds` longer than most."""
        return self._execute(_quoted(words), seconds)

    def run_twice(self, *words: object, apart: float) -> ShellResult:
        """Start the command again while it still runs, since on older devices it takes too long to end."""
        return self._execute(f"{_quoted(words)} & sleep {apart:g}; {_quoted(words)}; wait $!", 0)

    def ask(self, *words: object) -> str:
        reply = self.run(*words)
        if reply.status:
            raise self.refused(str(words[0]), reply.error_text)
        return reply.text

    def refused(self, command: str, why: str | None) -> ScreenError:
        return ScreenError(f"The Android device {self.serial} could not run `{command}`: {why}")

    def _execute(self, line: str, seconds: float) -> ShellResult:
        chunks = []
        with _translated(self.serial), self._device.open_transport(timeout=REPLY_SECONDS + seconds) as stream:
            # Unlike `shell:`, `exec:` never turns the newlines in a screenshot into CR LF.
            stream.send_command(f'exec:{line}; echo "<status $?>"')
            stream.check_okay()
            while chunk := stream.recv(2**18):
                chunks.append(chunk)
        output = b"".join(chunks)
        if not (found := _STATUS.search(output, max(len(output) - 32, 0))):
            raise ScreenError(f"The Android device {self.serial} broke off in mid-reply. Check its cable.")
        return ShellResult(output[: found.start()], int(found[1]))


def find_device(serial: str | None) -> Device:
    serial = serial or os.environ.get("ANDROID_SERIAL")
    client = adbutils.AdbClient(socket_timeout=REPLY_SECONDS)
    with _translated(None):
        states: dict[str, str] = {each.serial: each.state for each in client.list()}
    listing = ", ".join(f"android:{name}" for name in states)
    if not states:
        raise ScreenError(
            "No Android device is connected.\n"
            "Plug one in with USB debugging on, or start an emulator; `adb devices` should list it."
        )
    if not serial:
        # A device that awaits authorisation counts, since it may be the one that was meant.
        serial, *others = [name for name, state in states.items() if state != "offline"] or states
        if others:
            raise ScreenError(f"Several Android devices are connected. Name one of: {listing}.")
    if serial not in states:
        raise ScreenError(f"No Android device has the serial {serial!r}. Name one of: {listing}.")
    if (state := states[serial]) != "device":
        remedy = _REMEDIES.get(state, f"is in {state} mode. Start it as usual")
        raise ScreenError(f"The Android device {serial} {remedy}.")
    return Device(client, serial)


def _quoted(words: Sequence[object]) -> str:
    return shlex.join(map(str, words))


@contextmanager
def _translated(serial: str | None) -> Iterator[None]:
    try:
        yield
    except (adbutils.AdbError, OSError, ValueError, subprocess.SubprocessError) as error:
        cause = str(error).partition("\n")[0]
        if serial:
            raise ScreenError(
                f"The Android device {serial} stopped responding ({cause}). Check `adb devices`."
            ) from error
        raise ScreenError(
            f"Cannot reach the adb server ({cause}).\n"
            "Install Android's platform tools, and check that `adb devices` works."
        ) from error
