"""Running a callback before SIGTERM or SIGHUP ends the process without unwinding."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_callbacks: list[tuple[int, Callable[[], object]]] = []


@contextmanager
def before_termination(callback: Callable[[], object]) -> Iterator[None]:
    """The signal still ends the process. A signal that the program handles or ignores is left alone."""
    _callbacks.append(entry := (os.getpid(), callback))
    _replace_handlers(signal.SIG_DFL, _terminate)
    try:
        yield
    finally:
        _callbacks.remove(entry)
        if not _callbacks:
            _replace_handlers(_terminate, signal.SIG_DFL)


def _replace_handlers(old: object, new: Callable[..., object] | signal.Handlers) -> None:
    if threading.current_thread() is threading.main_thread():
        for number in SIGNALS:
            if signal.getsignal(number) is old:
                signal.signal(number, new)


def _terminate(number: int, _frame: object) -> None:
    _replace_handlers(_terminate, signal.SIG_IGN)  # a terminal that closes sends SIGHUP twice
    for owner, callback in list(_callbacks):
        if owner == os.getpid():  # a forked child has its parent's list
            with suppress(Exception):
                callback()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
