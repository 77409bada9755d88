"""Taking each new settled screen while a person works."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.core.errors import ScreenError
from screenlore.evals.capture.collecting import CapturedScreen, Collector
from screenlore.evals.capture.snapshots import SETTLE_SECONDS, Snapshot, settled_snapshot, snapshot_of

_PAUSE_SECONDS = 0.4  # longer than the gap between two keys, so that a word is not saved letter by letter
_POLL_SECONDS = 0.2
_MOST_WAITING = 12


def take_each_new(
    context: Context,
    collector: Collector,
    report: Callable[[CapturedScreen], None],
    limit: int | None,
    timeout: float | None,
) -> str | None:
    """Returns the screen's error, if one ended the watch.

    Drafting takes a second or more, so it has a thread of its own, and the person need not wait for it.
    """
    saved, lost = 0, None

    def take(snapshot: Snapshot) -> CapturedScreen | None:
        nonlocal saved
        taken = None if saved == limit else collector.take(snapshot)
        saved += bool(taken and not taken.duplicate)
        return taken

    def report_all_but(waiting: int) -> None:
        while pending and (pending[0].done() or len(pending) > waiting):
            taken = pending[0].result()
            pending.popleft()
            if taken:
                report(taken)

    deadline = Deadline(sys.float_info.max if timeout is None else timeout)
    drafter = ThreadPoolExecutor(1, "screenlore-capture")
    try:
        pending: deque[Future[CapturedScreen | None]] = deque(
            [drafter.submit(take, settled_snapshot(context))]
        )
        try:
            for snapshot in _later_snapshots(context, deadline):
                if snapshot:
                    pending.append(drafter.submit(take, snapshot))
                report_all_but(_MOST_WAITING)
                if saved == limit:
                    break
        except (KeyboardInterrupt, ScreenError) as error:
            lost = str(error) or None  # Ctrl-C has no message
        report_all_but(0)
    finally:
        drafter.shutdown(cancel_futures=True)
    return lost


def _later_snapshots(context: Context, deadline: Deadline) -> Iterator[Snapshot | None]:
    """Yield a snapshot of each new settled screen, and None several times a second in between."""
    while not deadline.passed:
        if not context.waiter.await_change(min(deadline.left, _POLL_SECONDS)):
            yield None
            continue
        settling = Deadline(min(deadline.left, SETTLE_SECONDS))
        context.waiter.ready(settling)
        while context.waiter.await_change(_PAUSE_SECONDS) and not settling.passed:
            context.waiter.ready(settling)
        yield snapshot_of(context)
