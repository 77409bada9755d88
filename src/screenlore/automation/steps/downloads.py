"""Waiting for a file that the last action set off."""

from __future__ import annotations

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.core.errors import ExpectationUnmet
from screenlore.core.files import unwritable
from screenlore.screens.base import Download, HasDownloads

_POLL_SECONDS = 0.1
_STEADY_SECONDS = 0.5  # for which a file that another program writes must not have changed
_UNFINISHED = (".crdownload", ".part", ".download", ".tmp")


class Downloads:
    """A file satisfies one step only. Our own browser's are put in `kept`, or else a temporary folder."""

    def __init__(self, context: Context, kept: Path | None) -> None:
        self._context, self._kept = context, kept
        self._taken: set[tuple[Path, float]] = set()

    def wait_for(self, name: str, folder: Path | None, deadline: Deadline) -> Path:
        screen, since = self._context.screen, self._context.input.last_action_at
        is_own = folder is None and isinstance(screen, HasDownloads) and screen.keeps_downloads
        watched = folder or Path.home() / "Downloads"
        while True:
            every = screen.downloads() if is_own and isinstance(screen, HasDownloads) else _files_in(watched)
            new = [each for each in every if each.began >= since - _POLL_SECONDS]
            for each in (each for each in new if fnmatch(each.name.casefold(), name.casefold())):
                if each.failure:
                    raise ExpectationUnmet(f"The download of {each.name} failed: {each.failure}.")
                if each.path and (key := (each.path, each.path.stat().st_mtime)) not in self._taken:
                    self._taken.add(key)
                    return self._keep(each.path, each.name) if is_own else each.path
            if deadline.passed:
                seen = ", ".join(each.name + ("" if each.path else " (unfinished)") for each in new[:5])
                where = "" if is_own else f" to {watched}"
                raise ExpectationUnmet(
                    f'No new file named "{name}" came{where} in {deadline.timeout:g} s.'
                    + (f"\nSince the last action: {seen}." if seen else "")
                )
            time.sleep(min(_POLL_SECONDS, deadline.left))

    def _keep(self, source: Path, name: str) -> Path:
        """The browser deletes its own copy when it closes. The name is the site's, and is not trusted."""
        self._kept = self._kept or Path(tempfile.mkdtemp(prefix="screenlore-downloads-"))
        wanted = self._kept / (Path(name.replace("\\", "/")).name.lstrip(".") or "download")
        others = (wanted.with_stem(f"{wanted.stem} ({number})") for number in count(2))
        path = next(each for each in others if not each.exists()) if wanted.exists() else wanted
        try:
            self._kept.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, path)
        except OSError as error:
            raise unwritable(path, error) from error
        return path.resolve()


def _files_in(folder: Path) -> Iterator[Download]:
    paths = list(folder.glob("[!.]*"))
    # Firefox makes an empty file under the final name, beside the one that it is writing.
    is_writing = any(
        path.suffix in _UNFINISHED and path.stat().st_mtime > time.time() - 5
        for path in paths
        if path.exists()
    )
    for path in (path for path in paths if path.suffix not in _UNFINISHED and path.is_file()):
        with suppress(OSError):  # it has just been renamed
            status = path.stat()
            age = time.time() - max(status.st_mtime, status.st_ctime)
            is_whole = age >= _STEADY_SECONDS and not (is_writing and status.st_size == 0)
            yield Download(path.name, time.monotonic() - age, path if is_whole else None)
