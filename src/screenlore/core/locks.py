"""Keeping two writers out of one file or folder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import unwritable


@contextmanager
def locked(path: Path, *, wait: float = 0.0) -> Iterator[None]:
    """Be the only writer of `path`, waiting up to `wait` seconds for another to finish.

    The system frees the lock when its holder dies, so a killed run never leaves a stale one.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f".{path.name}.lock"), thread_local=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=wait)
    except Timeout as error:
        raise InputError(
            f"Another run is writing {path}. Wait for it to end, or choose another place."
        ) from error
    except OSError as error:
        raise unwritable(path, error) from error
    try:
        yield
    finally:
        lock.release()
