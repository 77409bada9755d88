"""The program that a flow starts."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from screenlore.core.errors import InputError, ScreenError

_GRACE_SECONDS = 3


def command_words(launch: str | Sequence[str]) -> list[str]:
    """Split before variables are filled in, and never by a shell, so that a value stays one word."""
    try:
        words = shlex.split(launch, posix=os.name == "posix") if isinstance(launch, str) else list(launch)
    except ValueError as error:
        raise InputError(f"Cannot split the command into words: {error}. Write it as a list.") from error
    if not words:
        raise InputError("The command to launch is empty. Name a program.")
    return words


@contextmanager
def running(command: Sequence[str], folder: Path) -> Iterator[None]:
    """Run `command` in `folder` for the length of the block, then end it and whatever it started."""
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise ScreenError(
            f"Cannot launch {command[0]}: {error.strerror or error}. Install it, or give its full path."
        ) from error
    try:
        yield
    finally:
        _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # all of it has ended already
            os.killpg(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
