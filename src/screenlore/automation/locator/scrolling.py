"""Scrolling to look for something that is out of view, and putting the view back."""

from __future__ import annotations

import time
from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import chain

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.regions import Region
from screenlore.automation.locator.wheel import PAGE_FRACTION, Wheel, wheel_spots
from screenlore.core.geometry import Box, Point
from screenlore.screens.base import HasPanes, Pane

_MOST_PAGES = 60  # a feed may never end
_MOSTLY = 0.5
_BAR = 20  # pixels that a scroll bar or a margin may take


class Scroller:
    """Scrolls through the screen's own panes where it has them, and otherwise with the wheel."""

    def __init__(self, context: Context, region: Region, deadline: Deadline) -> None:
        self._context, self._region, self._deadline = context, region, deadline
        self._screen = context.screen if isinstance(context.screen, HasPanes) else None
        self._moved: dict[Hashable, Pane] = {}  # each pane as it was before we moved it
        self._wheel: Wheel | None = None
        self._has_swept = self.was_cut_short = False

    def sweep(self, texts: Collection[str]) -> Iterator[bool]:
        """Yield at each new view of every pane, until the deadline, and end where we began.

        Panes that the app says hold one of `texts` come first.
        """
        began = time.monotonic()
        if self._deadline.passed and not self._has_swept:
            self.was_cut_short = any(pane.range for pane in self._panes())
        likely: dict[Hashable, float] = {}
        texts = (
            [text.lower() for text in texts]
            if self._screen and self._context.observer.reader.uses_tree
            else []
        )
        views = chain(self._views(likely, texts) if texts else (), self._views({}, seen=likely))
        for _ in () if self._deadline.passed else views:
            yield True
            if self._deadline.passed:
                self.was_cut_short = not self._has_swept
                break
        self._has_swept = True
        self.put_back()
        # The first view may have changed while we were scrolled away from it.
        if self._context.input.last_input_at > began:
            yield True

    def to_middle(self, box: Box) -> bool:
        """Scroll `box` away from the edges, where bars lie over the content. False if nothing moved."""
        around = [pane for pane in self._panes() if pane.box.contains(box.center)]
        for pane in sorted(around, key=lambda pane: pane.box.area):
            distance = box.center.y - pane.box.center.y
            if pane.range is None:
                spots = wheel_spots(self._context, pane.box)
                self._wheel = Wheel(self._context, self._deadline, pane.box, spots[0]) if spots else None
                return bool(self._wheel and self._wheel.nudge(distance))
            if self._move(pane, pane.offset.shifted(0, distance)):
                return True
        return False

    def pages_around(self, box: Box, sign: int) -> Iterator[tuple[Box, Iterator[float]]]:
        """Each pane that holds `box`, from the inside out, with a way to page it down, or up if `sign` is -1.

        Each page yields about how far it has gone. The caller stops when it has seen enough.
        """
        around = [pane for pane in self._panes() if pane.box.contains(box.center)]
        for pane in sorted(around, key=lambda pane: pane.box.area):
            if pane.range:
                yield pane.box, self._pane_pages(pane.key, sign)
            elif spots := wheel_spots(self._context, box):
                # How far the pane reaches is not known until it has moved.
                self._wheel = Wheel(self._context, self._deadline, pane.box, spots[0])
                yield pane.box.intersection(box) or box, self._wheel.pages(sign)
                return

    def cuts_off_sideways(self, box: Box) -> bool:
        """Whether `box` reaches a side of a pane that has more to show beyond that side."""
        return any(
            (box.x2 >= pane.box.x2 - _BAR and pane.range.x2 - pane.offset.x > _BAR)
            or (box.x1 <= pane.box.x1 + _BAR and pane.offset.x - pane.range.x1 > _BAR)
            for pane in self._panes()
            if pane.range and pane.box.contains(box.center)
        )

    def _pane_pages(self, key: Hashable, sign: int) -> Iterator[float]:
        while pane := next((each for each in self._all_panes() if each.key == key), None):
            if not self._move(pane, pane.offset.shifted(0, sign * PAGE_FRACTION * pane.box.height)):
                return
            now = next((each.offset for each in self._all_panes() if each.key == key), pane.offset)
            if now == pane.offset:
                return
            yield now.y - pane.offset.y

    def put_back(self) -> None:
        while self._moved:
            self._put_back(next(reversed(self._moved)))
        if wheel := self._wheel:
            self._wheel = None
            wheel.put_back()

    def _views(
        self, swept: dict[Hashable, float], texts: Collection[str] = (), seen: Mapping[Hashable, float] = {}
    ) -> Iterator[bool]:
        """Scrolling a page brings its smaller panes into view. Each is swept whenever more of it shows.

        A pane in `seen` is still scrolled, to reach the panes inside it.
        """
        panes = [pane for pane in self._panes(texts) if pane.has_text or not texts]
        panes = [pane for pane in panes if pane.box.area > swept.get(pane.key, 0)]
        swept.update({pane.key: pane.box.area for pane in panes})
        for pane in sorted(panes, key=lambda pane: (pane.range is None, pane.box.area)):
            is_new = pane.box.area > seen.get(pane.key, 0)
            if pane.range is None:
                yield from self._wheel_views(pane.box) if is_new else ()
                continue
            for _ in self._pages(pane):
                if is_new:
                    yield True
                yield from self._views(swept, texts, seen)
            self._put_back(pane.key)

    def _pages(self, start: Pane) -> Iterator[bool]:
        """Page down, up, right and left from `start`. A feed's range grows as it is scrolled."""
        for across, down in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            pane, offset = start, start.offset
            for _ in range(_MOST_PAGES):
                step = PAGE_FRACTION * (pane.box.height if down else pane.box.width)
                if not self._move(pane._replace(offset=offset), offset.shifted(across * step, down * step)):
                    break
                yield True
                now = next((each for each in self._all_panes() if each.key == start.key), None)
                if now is None or now.offset == offset:
                    break
                pane, offset = now, now.offset

    def _wheel_views(self, area: Box) -> Iterator[bool]:
        swept: list[Box] = []
        for spot in wheel_spots(self._context, area):
            if not any(box.contains(spot) for box in swept):
                self._wheel = wheel = Wheel(self._context, self._deadline, area, spot)
                yield from wheel.views(_MOST_PAGES)
                swept += [wheel.pane] if wheel.pane else []
                self._wheel = None

    def _move(self, pane: Pane, to: Point) -> bool:
        assert self._screen
        assert pane.range
        x1, y1, x2, y2 = pane.range
        to = Point(min(max(to.x, x1), x2), min(max(to.y, y1), y2))
        if abs(to.x - pane.offset.x) + abs(to.y - pane.offset.y) < 2:
            return False
        self._moved.setdefault(pane.key, pane)
        with self._context.input.giving_input():
            self._screen.scroll_pane(pane, to)
        return True

    def _put_back(self, key: Hashable) -> None:
        if self._screen and (pane := self._moved.pop(key, None)):
            with self._context.input.giving_input():
                self._screen.scroll_pane(pane, pane.offset)

    def _all_panes(self, texts: Collection[str] = ()) -> list[Pane]:
        if self._screen:
            return list(self._screen.panes(texts))
        picture = self._context.waiter.last_seen.picture
        tree = self._context.observer.tree_of(picture)
        listed = (
            [Pane(node.box, node.box) for node in tree.walk() if "scrollable" in node.states] if tree else []
        )
        return listed or [Pane(picture.size.box)]

    def _panes(self, texts: Collection[str] = ()) -> list[Pane]:
        """The panes in the region, or else the pane that contains the region."""
        panes, region = self._all_panes(texts), self._region.last
        if region is None:
            return panes
        shared = [(pane, part) for pane in panes if (part := pane.box.intersection(region))]
        inside = [pane for pane, part in shared if pane.range and part.area >= _MOSTLY * pane.box.area]
        by_wheel = [pane._replace(box=part) for pane, part in shared if pane.range is None]
        around = [pane for pane, _ in shared if pane.box.contains(region.center) and not self._region.floats]
        return inside or by_wheel or sorted(around, key=lambda pane: pane.box.area)[:1]
