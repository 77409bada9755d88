"""Capturing screens into a suite."""

from __future__ import annotations

import math
import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from screenlore.automation.connect import open_context
from screenlore.automation.deadline import Deadline
from screenlore.automation.session import Session
from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.core.geometry import parse_box
from screenlore.core.icons import IconsLike, load_icons
from screenlore.evals.capture.collecting import CapturedScreen, Collector
from screenlore.evals.capture.quota import parse_quota
from screenlore.evals.capture.snapshots import settled_snapshot
from screenlore.evals.capture.watching import take_each_new
from screenlore.evals.datasets import SuiteEditor
from screenlore.models.spec import built_in
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserOptions


@dataclass(frozen=True)
class Capture:
    """The screens that were saved, how many were dropped as duplicates, and the cases added, by id.

    `totals` counts all the suite's cases by kind. `lost` is the screen's error, if one ended a watch.
    """

    suite: Path
    screens: tuple[CapturedScreen, ...]
    duplicates: int
    cases: tuple[str, ...]
    totals: Mapping[str, int]
    lost: str | None = None

    def to_json(self) -> Record:
        screens = [screen.to_json() for screen in self.screens]
        return {**vars(self), "suite": str(self.suite), "screens": screens}


def capture(
    suite: str | os.PathLike[str],
    screen: str | os.PathLike[str] | Screen | Session,
    *,
    countdown: float = 0,
    watch: bool = False,
    limit: int | None = None,
    timeout: float | None = None,
    blank: Sequence[Sequence[float] | str] = (),
    quota: str | Mapping[str, int] | None = None,
    app: str | None = None,
    icons: IconsLike = None,
    headed: bool = False,
    viewport: tuple[int, int] | str = (1280, 800),
    scale: float = 1.0,
    storage_state: str | os.PathLike[str] | None = None,
    on_countdown: Callable[[int], object] | None = None,
    on_screen: Callable[[CapturedScreen], object] | None = None,
) -> Capture:
    """Save what a screen shows, and its tree, in the folder `suite`, and draft cases from them.

    With `watch`, save each new settled screen until `limit` of them, `timeout` seconds, Ctrl-C or the
    screen's closing. Passwords, keys and the `blank` boxes are never stored. `quota` is how many cases of
    each kind the whole suite should have. `app` is the app's name, where its title does not give it.
    `icons` is a folder that `learn` has filled, from which clicks on icons are drafted too.
    `on_countdown` is given the seconds left, and `on_screen` each screen as it is taken, duplicates too.
    """
    _check_numbers(countdown, watch, limit, timeout)
    editor = SuiteEditor(suite)
    editor.open()  # report a faulty suite before the person starts work
    regions = list(map(parse_box, blank))
    learnt = load_icons(icons) or (screen._context.observer.icons if isinstance(screen, Session) else ())
    collector = Collector(editor, regions, None if quota is None else parse_quota(quota), app, learnt)
    browser = BrowserOptions.of(headed, viewport, scale, storage_state)
    taken: list[CapturedScreen] = []
    lost = None

    def report(each: CapturedScreen) -> None:
        taken.append(each)
        if on_screen:
            on_screen(each)

    with open_context(screen, browser, built_in("builtin")) as context:
        _count_down(countdown, on_countdown)
        if watch:
            lost = take_each_new(context, collector, report, limit, timeout)
        else:
            report(collector.take(settled_snapshot(context)))
    cases = editor.open().cases
    added = {case_id for each in taken for case_id in each.cases}
    saved = tuple(each for each in taken if not each.duplicate)
    totals = dict(Counter(case.kind for case in cases))
    kept = tuple(case.id for case in cases if case.id in added)
    return Capture(editor.path, saved, len(taken) - len(saved), kept, totals, lost)


def _check_numbers(countdown: float, watch: bool, limit: int | None, timeout: float | None) -> None:
    if not (0 <= countdown < math.inf and (timeout is None or timeout > 0) and (limit is None or limit > 0)):
        raise InputError("The countdown must be 0 or more, and the limit and the timeout more than 0.")
    if not watch and (limit, timeout) != (None, None):
        raise InputError("A limit or a timeout ends a watch. Add --watch, or leave it out.")


def _count_down(seconds: float, announce: Callable[[int], object] | None) -> None:
    deadline = Deadline(seconds)
    for left in range(math.ceil(seconds), 0, -1):
        if announce:
            announce(left)
        time.sleep(max(deadline.left - (left - 1), 0))
