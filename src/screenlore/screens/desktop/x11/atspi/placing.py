"""Pairing X windows with their accessible objects, and measuring what an app's coordinates mean.

Toolkits count in units of their own and do not tell their scale. GTK 4 also measures from the window's
corner. But a window's object is as large as the window, which gives both the scale and the origin.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from screenlore.core.geometry import Box
from screenlore.screens.desktop.x11.atspi.bus import Accessible
from screenlore.screens.desktop.x11.windows import XWindow

_ROUNDING = 2  # in the app's units
_GTK4_PADDING = 16  # GTK 4 gives a window's size without its border and padding, which are thinner than this
_USUAL_PADDING = 8  # a guess that is off by no more than this still hits its target


class Transform(NamedTuple):
    """From an app's coordinates to the desktop's."""

    scale: float
    dx: float
    dy: float

    def apply(self, box: Box) -> Box:
        return box.scaled(self.scale, self.scale).shifted(self.dx, self.dy)

    def undo(self, box: Box) -> Box:
        return box.shifted(-self.dx, -self.dy).scaled(1 / self.scale, 1 / self.scale)

    def shifted(self, dx: float, dy: float) -> Transform:
        return Transform(self.scale, self.dx + dx, self.dy + dy)


class Top(NamedTuple):
    """What an app says of one of its windows."""

    accessible: Accessible
    title: str
    box: Box
    active: bool


def pair(tops: Sequence[Top], windows: Sequence[XWindow]) -> Iterator[tuple[Top, XWindow, Transform]]:
    """A window that two objects fit equally well gets neither, since a wrong tree is worse than none."""
    fits = [(fit[0], top, window, fit[1]) for top in tops for window in windows if (fit := _fit(top, window))]
    while fits:
        score, top, window, transform = max(fits, key=lambda fit: fit[0])
        rivals = [fit for fit in fits if fit[1] is top or fit[2] is window]
        if sum(fit[0] == score for fit in rivals) == 1:
            yield top, window, transform
        fits = [fit for fit in fits if fit not in rivals]


def _fit(top: Top, window: XWindow) -> tuple[tuple[bool, ...], Transform] | None:
    same_title = bool(top.title) and top.title == window.title
    if top.accessible.from_window:
        transform = _centred(top.box, window.content) if window.is_app_window else None
        in_place = False
    else:
        # GTK 3 includes the title bar or the shadow, and Qt includes neither.
        fits = filter(None, (_stretched(top.box, box) for box in (window.content, window.box, window.drawn)))
        transform = min(fits, key=lambda fit: abs(fit.dx) + abs(fit.dy), default=None)
        in_place = transform is not None and max(map(abs, transform[1:])) <= 2 * _ROUNDING * transform.scale
    if transform and (same_title or in_place or top.accessible.from_window):
        return (in_place, same_title, top.active == window.focused), transform
    return None


def _stretched(box: Box, target: Box) -> Transform | None:
    exact = (target.width + target.height) / (box.width + box.height)
    for scale in (round(exact), exact) if round(exact) else ():
        if max(abs(target.width / scale - box.width), abs(target.height / scale - box.height)) <= _ROUNDING:
            dx, dy = target.x1 - box.x1 * scale, target.y1 - box.y1 * scale
            is_rounding = scale == round(scale) and max(abs(dx), abs(dy)) < scale
            return Transform(scale, 0, 0) if is_rounding else Transform(scale, dx, dy)
    return None


def _centred(box: Box, target: Box) -> Transform | None:
    scale = max(target.width // box.width, 1)
    spare = target.width / scale - box.width, target.height / scale - box.height
    if not all(-_ROUNDING <= each <= _GTK4_PADDING for each in spare):
        return None
    return Transform(scale, target.center.x - box.center.x * scale, target.center.y - box.center.y * scale)


def padding(parent: Box, children: Sequence[Box], scale: float) -> tuple[float, float]:
    """The left and top padding of `parent`, which newer GTK 4 leaves out of its children's coordinates.

    Children that fill their parent then stop short of its far edge by twice as much. Where more is
    left over they do not fill it, and the padding cannot be told.
    """
    inside = [each for each in children if each.overlaps(parent)]
    if not inside:
        return 0, 0
    span = Box.around(inside)
    most = scale * (
        _GTK4_PADDING if len(children) == 1 else _USUAL_PADDING
    )  # an only child seldom leaves room
    left, top = (
        pad if 0 <= pad <= min(most, spare) else 0
        for pad, spare in (
            (parent.center.x - span.center.x, parent.width - span.width),
            (parent.center.y - span.center.y, parent.height - span.height),
        )
    )
    return left, top


def popover_shift(box: Box, parent: Box, popup: Box, scale: float) -> tuple[float, float] | None:
    """How far to move a GTK 4 widget onto `popup`, if it has the size of the popover that is drawn there.

    GTK 4 reports a popover as if its window lay at its parent's corner.
    """
    spare = popup.width - box.width, popup.height - box.height
    if min(spare) != 0 or max(spare) > _GTK4_PADDING * scale:
        return None
    inset = box.x1 - parent.x1, box.y1 - parent.y1
    left, top = (pad if 0 <= pad <= room else room / 2 for pad, room in zip(inset, spare, strict=True))
    return popup.x1 + left - box.x1, popup.y1 + top - box.y1
