"""A program that we start, and that ends with us."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from screenlore.core.errors import InputError, ScreenError, StepFailed

_GRACE_SECONDS = 3
_TAIL_BYTES = 300
# The script's stdin closes when we exit, even by kill -9. It then ends the process group $0, like `_end`.
_WATCHDOG = f'read _; kill -s TERM -- "-$0" && sleep {_GRACE_SECONDS} && kill -s KILL -- "-$0"'


def command_words(launch: str | Sequence[str]) -> list[str]:
    """Split before variables are filled in, and never by a shell, so that a value stays one word."""
    try:
        words = _split(launch) if isinstance(launch, str) else list(launch)
    except ValueError as error:
        raise InputError(f"Cannot split the command into words: {error}. Write it as a list.") from error
    if not words:
        raise InputError("The command to launch is empty. Name a program.")
    return words


def _split(command: str) -> list[str]:
    """On Windows a backslash is part of a path, and only double quotes group."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape, words.quotes = "", '"'
    return list(words)


@contextmanager
def running(command: Sequence[str], folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run `command` in `folder` for the length of the block, then end it and whatever it started.

    Where the block fails and the program has crashed, the crash is the error.
    """
    with tempfile.TemporaryFile() as stderr, ExitStack() as stack:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                # Qt and Chromium decide at their start whether to have a tree, before the screen is opened.
                env={"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1", "ACCESSIBILITY_ENABLED": "1", **os.environ},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise ScreenError(
                f"Cannot launch {command[0]}: {error}. Install it, or give its path."
            ) from error
        try:
            if sys.platform != "win32":
                stack.callback(stack.enter_context(_watchdog(process)).kill)
            yield process
        except (ScreenError, StepFailed) as failure:
            if code := process.poll():
                stderr.seek(max(stderr.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
                last_line = stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise ScreenError(
                    f"{command[0]}, which was launched, exited with {code}. {last_line}".strip()
                    + "\nRun it by hand to see why."
                ) from failure
            raise
        finally:
            _end(process)


def _watchdog(process: subprocess.Popen[bytes]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, str(process.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # the whole group has ended already
            os.killpg(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
