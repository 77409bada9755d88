"""Pairing X windows with their AT-SPI trees, and measuring what the trees' numbers mean.

Toolkits disagree. At scale 2 GTK gives half the pixels and Qt gives them all, xa11y divides either by
Xft.dpi, and GTK 4 measures from the window's corner. None says so, but a window's contents fill it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import xa11y

from screenlore.core.errors import ScreenError
from screenlore.core.geometry import Box
from screenlore.screens.desktop.roles import top_elements
from screenlore.screens.desktop.system import Accessible
from screenlore.screens.desktop.x11.windows import XWindow

_WHOLE_SCALES = (1, 2, 3, 4, 6, 9)
_FRACTIONAL_SCALES = (1.25, 1.5, 1.75, 2.25, 2.5)
_EXACT = 0.97
_FAR_AWAY = 100_000  # where GTK says that its unmapped widgets are


def accessible_windows(windows: Sequence[XWindow]) -> Iterator[Accessible]:
    try:
        apps = xa11y.App.list()
    except xa11y.XA11yError as error:
        raise ScreenError(
            "This desktop has no accessibility bus.\n"
            "Install at-spi2-core, and run the app and screenlore in one D-Bus session (dbus-run-session)."
        ) from error
    pids, titles = {each.pid for each in windows}, {each.title for each in windows}
    pairs: list[tuple[tuple[bool, bool, float], int, Accessible]] = []
    for number, top in enumerate(_showing_tops(apps)):
        if (top.pid in pids or top.name in titles) and (contents := _contents(top)):
            for window in windows:
                # A sandbox has process ids of its own, so a title alone may have to do.
                same = window.pid == top.pid, bool(window.title) and window.title == top.name
                if any(same) and (measured := measure(contents, window.content)):
                    fill, scale, dx, dy = measured
                    pairs.append(((*same, fill), number, Accessible(window, top, scale, dx, dy)))
    paired: dict[int, Accessible] = {}
    for _, number, source in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if number not in paired and all(each.window != source.window for each in paired.values()):
            paired[number] = source
    yield from sorted(paired.values(), key=lambda source: source.window.level)


def measure(contents: Box, window: Box) -> tuple[float, float, float, float] | None:
    """The share of `window` that `contents` fills, with the scale and shift at which it fills the most."""
    fits = []
    for scale in (*_WHOLE_SCALES, *_FRACTIONAL_SCALES):
        for dx, dy in ((0.0, 0.0), (window.x1, window.y1)):
            placed = contents.scaled(scale, scale).shifted(dx, dy)
            fill = placed.iou(window)
            is_inside = window.grown(2 * scale).intersection(placed) == placed
            # A fraction could stretch contents over their margins, so it has to fit all but exactly.
            if fill >= _EXACT or (scale in _WHOLE_SCALES and (is_inside or fill > 0.5)):
                fits.append((fill, scale, dx, dy))
    return max(fits, key=lambda fit: fit[0], default=None)


def _showing_tops(apps: Sequence[xa11y.App]) -> Iterator[xa11y.Element]:
    for app in apps:
        with suppress(xa11y.XA11yError):  # it quit just now
            yield from (top for top in top_elements(app) if top.visible)


def _contents(top: xa11y.Element) -> Box | None:
    """The box around a window's children. Its own is of no use: xa11y may take that from the X server."""
    try:
        children = top.children()
    except xa11y.XA11yError:
        return None
    bounds = (child.bounds for child in children if child.visible)
    boxes = [Box.from_xywh(b.x, b.y, b.width, b.height) for b in bounds if b and abs(b.x) < _FAR_AWAY]
    boxes = [box for box in boxes if box.area]
    return Box.around(boxes) if boxes else None
