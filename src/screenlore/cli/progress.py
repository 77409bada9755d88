"""Showing how far a long run has come, on standard error."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from screenlore.cli.output import print_progress

_LOG_SECONDS = 10.0
_RECENT_SECONDS = 30.0


class _Pace:
    """Speed is measured over recent reports, so that resumed work or a quicker model does not count."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._reports: deque[tuple[float, int]] = deque()

    def describe(self, done: int, total: int) -> str:
        now = time.monotonic()
        self._reports.append((now, done))
        while len(self._reports) > 3 and now - self._reports[0][0] > _RECENT_SECONDS:
            self._reports.popleft()
        started, done_before = self._reports[0]
        text = f"{done:,}/{total:,} {self._unit}"
        if done <= done_before or now <= started:
            return text
        rate = (done - done_before) / (now - started)
        left = timedelta(seconds=round((total - done) / rate))
        return f"{text}, {rate:.{1 if rate >= 1 else 2}f} a second, {left} left"


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `report(done, total)`. It draws a bar on a terminal, and elsewhere a line now and then."""
    pace = _Pace(unit)
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = BarColumn(), TextColumn("{task.description}")
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total: bar.update(
                task, completed=done, total=total, description=pace.describe(done, total)
            )
        return

    logged = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal logged
        line = pace.describe(done, total)
        if time.monotonic() - logged >= _LOG_SECONDS:
            logged = time.monotonic()
            print_progress(line)

    yield report
