"""Finding the whole of a toast or a tooltip from a part of its text."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.events.blobs import mostly_in
from screenlore.events.cells import window
from screenlore.events.ink import INK, scale_of

_LEAST_STEP = 8  # levels, in the channel that differs most
_REACH = 400, 80  # points


def with_its_panel(look: Frame, before: Frame, box: Box) -> Box:
    """The patch of one ground that `box` is on, if that was not there `before`. Otherwise `box`."""
    screen, scale = look.size.box, scale_of(look.size)
    if box.area > screen.area / 8:
        return box
    ground, step = _ground_and_step(look, before, box)
    if step < _LEAST_STEP:
        return box
    across, down = (side * scale for side in _REACH)
    reach = Box(*Box(box.x1 - across, box.y1 - down, box.x2 + across, box.y2 + down).on_grid(look.size))
    slack = min(max(step // 3, 4), INK)
    alike = cv2.inRange(look.crop(reach).pixels, ground - slack, ground + slack)
    _, labels = cv2.connectedComponents(alike, connectivity=4)
    votes = np.bincount(labels[window(box.shifted(-reach.x1, -reach.y1))].ravel(), minlength=2)
    patch = labels == votes[1:].argmax() + 1
    # Letters of the same shade that touch it from outside fill no row or column.
    rows, columns = (np.flatnonzero(n >= 0.3 * n.max()).tolist() for n in (patch.sum(1), patch.sum(0)))
    panel = Box(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1).shifted(reach.x1, reach.y1)
    runs_on = any(own == far != end for own, far, end in zip(panel, reach, screen, strict=True))
    return box if runs_on or not mostly_in(box, panel, 0.6) else panel


def has_other_ground(frame: Frame, other: Frame, box: Box) -> bool:
    return _ground_and_step(frame, other, box)[1] >= _LEAST_STEP


def _ground_and_step(frame: Frame, other: Frame, box: Box) -> tuple[NDArray[np.float64], int]:
    """The usual colour of `box` in `frame`, and how far it is from that in `other`."""
    samples = (each.crop(box.grown(2)).pixels[::2, ::3].reshape(-1, 3) for each in (frame, other))
    own, others = (np.median(pixels, axis=0) for pixels in samples)
    return own, int(np.abs(own - others).max())
