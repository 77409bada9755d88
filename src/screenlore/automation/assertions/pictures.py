"""Expecting that the screen looks like a stored picture."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.regions import Region
from screenlore.automation.locator.target import Locator
from screenlore.core.errors import ExpectationUnmet, TargetAbsent
from screenlore.core.files import write_atomic
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, load_image
from screenlore.vision.ocr.reader import regions_of
from screenlore.watching.caret import changed_regions

_GUTTER, _MARK = 16, "#ff2d55"


def expect_image(
    context: Context,
    stored: Path,
    region: Region,
    ignore: Sequence[Locator | Box],
    deadline: Deadline,
    *,
    update: bool,
) -> None:
    """With no stored picture it stores one, and fails unless it was asked to `update`."""
    difference, has_watched = stored.with_suffix(".diff.png"), False
    expected = load_image(stored) if stored.exists() and not update else None
    while True:
        frame, area = region.when_ready(context, deadline)
        area = area or frame.picture.size.box
        shown = context.secrets.cover(frame.picture).crop(area)
        if expected is None:
            write_atomic(stored, shown.to_png())
            if not update:
                raise ExpectationUnmet(
                    f"There was no picture at {stored}, so this screen has been stored as it.\n"
                    "Look at it, and run again."
                )
            context.evidence.outcome = "stored"
            break
        left_out = [
            box.shifted(-area.x1, -area.y1) for box in _left_out(context, frame, ignore, expected, area)
        ]
        if not (changes := changed_regions(expected, shown, ignoring=left_out)):
            break
        if not has_watched:  # a clock is known only once it has ticked
            context.waiter.learn_tickers()
            has_watched = True
        elif deadline.passed or not context.waiter.await_change(deadline.left):
            both = _side_by_side(expected, shown, changes, left_out)
            write_atomic(difference, both.to_png())
            context.evidence.show(Frame(time.monotonic(), both), None, (), is_hit=False)
            raise ExpectationUnmet(f"{_how(expected, shown, changes)} {stored.name}.\nSee {difference}.")
    difference.unlink(missing_ok=True)


def _left_out(
    context: Context, frame: Frame, ignore: Sequence[Locator | Box], expected: Picture, area: Box
) -> list[Box]:
    """Spinners, clocks and what was named. Each takes its whole line of text with it, then and now."""
    boxes = [*context.waiter.background, *context.waiter.tickers]
    for each in ignore:
        if isinstance(each, Box):
            boxes.append(each)
        elif answer := each.resolve(context, frame).answer:
            boxes += filter(None, (match.box for match in answer.matches))
        else:
            raise TargetAbsent(f"Could not find {each}, which was to be left out of the comparison.")
    lines = [region.box for region in regions_of(frame.picture)]
    lines += [region.box.shifted(area.x1, area.y1) for region in regions_of(expected)]
    return [box.grown(3) for box in (*boxes, *(line for line in lines if any(map(line.overlaps, boxes))))]


def _how(expected: Picture, shown: Picture, changes: Sequence[Box]) -> str:
    if expected.size != shown.size:
        return "The screen is {}x{}, and not {}x{} like".format(*shown.size, *expected.size)
    x, y = max(changes, key=lambda box: box.area).center
    places = f"{len(changes)} places, most" if len(changes) > 1 else "one place,"
    return f"The screen differs in {places} at ({x:.0f}, {y:.0f}), from"


def _side_by_side(
    expected: Picture, shown: Picture, changes: Sequence[Box], left_out: Sequence[Box]
) -> Picture:
    """The stored picture and the screen, with the differences framed and what was left out crossed."""
    shift, top = expected.size.width + _GUTTER, _GUTTER + 4
    size = shift + shown.size.width, top + max(expected.size.height, shown.size.height)
    both = Image.new("RGB", size, "#404040")
    draw = ImageDraw.Draw(both)
    for left, picture, caption in ((0, expected, "Stored"), (shift, shown, "Now")):
        both.paste(picture.to_pil(), (left, top))
        draw.text((left + 4, 3), caption, "white", font_size=13)
        for x1, y1, x2, y2 in (box.shifted(left, top) for box in left_out):
            draw.line([(x1, y1), (x2, y2), (x2, y1), (x1, y2), (x1, y1)], "#909090")
        for box in changes if expected.size == shown.size else ():
            draw.rectangle(box.grown(4).shifted(left, top), outline=_MARK, width=2)
    return Picture(np.asarray(both))
