"""What the pixels show of dialogs, for the steps that expect one to be absent."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.query.dialogs import dialogs_in
from screenlore.query.elements import Scene
from screenlore.vision.widgets.layers import SMALLEST_DIALOG, layers_of
from screenlore.watching.history import History

_HELD_SECONDS = 0.08  # a frame of a fade is replaced sooner


def doubt_of_dialogs(scene: Scene, area: Box | None) -> str:
    for doubtful in dialogs_in(scene.within(area) if area else scene, doubtful=True):
        x, y = doubtful.box.center
        return f"the panel at ({x:.0f}, {y:.0f}) may be a dialog. Name a text that only it has."
    return ""


def passing_dialogs(history: History, since: float, last: Frame) -> Iterator[Frame]:
    """The frames that show a dialog which came after `since`, and had gone by `last`."""
    least = SMALLEST_DIALOG * last.picture.size.box.area
    times = sorted({each.time for each in history.changes(since, last.time) if each.box.area >= least})
    held = [time for time, later in pairwise(times) if later - time >= _HELD_SECONDS]
    before = _dialogs(history.picture(since)) if held else []
    for frame in (Frame(time, history.picture(time)) for time in held):
        shown = _dialogs(frame.picture)
        lasting = [*before, *_dialogs(last.picture)]
        if any(not any(box.iou(other) > 0.5 for other in lasting) for box in shown):
            yield frame
        before = [box for box in before if any(map(box.overlaps, shown))]


def _dialogs(picture: Picture) -> list[Box]:
    return [each.box for each in layers_of(picture).dialogs if each.is_sure]
