"""What the pixels show of dialogs, for the steps that expect one to be absent."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from screenlore.automation.deadline import Deadline
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.query.dialogs import dialogs_in
from screenlore.query.elements import Scene
from screenlore.vision.widgets.layers import SMALLEST_DIALOG, Dialog, layers_of
from screenlore.watching.history import History
from screenlore.watching.search import Occurrence, SearchResult

_HELD_SECONDS = 0.08  # a frame of an animation is replaced sooner


def doubt_of_dialogs(scene: Scene, area: Box | None) -> str:
    doubtful = dialogs_in(scene.within(area) if area else scene, doubtful=True)
    return _doubt_of(doubtful[0].box) if doubtful else ""


def passing_dialog(
    history: History,
    since: float,
    last: Frame,
    area: Box | None,
    wanted_in: Callable[[Frame], Occurrence | None],
    deadline: Deadline,
) -> SearchResult:
    """Whether the wanted dialog came after `since`, and had gone by `last`.

    One that showed at `since` does not count, however it fades or slides, unless it goes and comes back.
    """
    moments = _moments(history, since, last, area)
    if len(moments) < 2:
        return SearchResult("no")
    first = Frame(since, history.picture(since))
    dialogs = _passing(first, last, area)
    was_there = bool(dialogs and wanted_in(first))
    doubtful = [each.box for each in layers_of(first.picture).dialogs if not each.is_sure]
    showings = [[Dialog(each.box, 1) for each in dialogs]]  # the dialogs between two screens that have none
    for time, later in pairwise(moments):
        if not (moments[time] or dialogs):
            continue
        if deadline.passed:
            return SearchResult("cannot tell", reason="too many frames changed. Give a longer timeout.")
        frame = Frame(time, history.picture(time))
        dialogs = _passing(frame, last, area)
        if not was_there and any(each.is_sure for each in dialogs) and (occurrence := wanted_in(frame)):
            # A panel that was in doubt at the start may have been this very dialog.
            if panel := next(filter(occurrence.span.box.overlaps, doubtful), None):
                return SearchResult("cannot tell", reason=_doubt_of(panel))
            return SearchResult("yes", occurrence)
        showings[-1] += dialogs
        if not dialogs and later - time >= _HELD_SECONDS:
            was_there = False
            showings.append([])
    showings[-1] += [Dialog(each.box, 1) for each in layers_of(last.picture).dialogs]
    # A dialog is in doubt while it fades, so only a panel that was never more than that is left.
    panels = (
        panel.box
        for showing in showings
        for panel in showing
        if not any(each.is_sure and each.box.overlaps(panel.box) for each in showing)
    )
    return next((SearchResult("cannot tell", reason=_doubt_of(box)) for box in panels), SearchResult("no"))


def _moments(history: History, since: float, last: Frame, area: Box | None) -> dict[float, bool]:
    """When something changed, and whether it was as large as a dialog. A small one may be a new title."""
    moments: dict[float, bool] = {}
    for change in history.changes(since, last.time, area):
        if change.box.area >= SMALLEST_DIALOG * last.picture.size.box.area:
            moments[change.time] = True
        elif history.changes(change.time, change.time + _HELD_SECONDS, change.box) == [change]:
            moments.setdefault(change.time, False)
    return moments


def _passing(frame: Frame, last: Frame, area: Box | None) -> list[Dialog]:
    """Less the doubtful panels that `last` shows too, which are judged there."""

    def stays(dialog: Dialog) -> bool:
        return any(each.box.iou(dialog.box) > 0.5 for each in layers_of(last.picture).dialogs)

    dialogs = (each for each in layers_of(frame.picture).dialogs if not area or each.box.overlaps(area))
    return [each for each in dialogs if each.is_sure or not stays(each)]


def _doubt_of(panel: Box) -> str:
    x, y = panel.center
    return f"the panel at ({x:.0f}, {y:.0f}) may be a dialog. Name a text that only it has."
