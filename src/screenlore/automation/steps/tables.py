"""Reading a whole table off a live screen, by scrolling through it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.regions import Region
from screenlore.automation.locator.scrolling import Scroller
from screenlore.automation.steps.reading import refuse_if_unsure
from screenlore.core.answers import Match
from screenlore.core.errors import ExpectationUnmet, TargetAbsent
from screenlore.core.geometry import Box
from screenlore.core.layout import shared_height, shared_width
from screenlore.core.tables import Grid, Table
from screenlore.query.asking import table_in
from screenlore.query.elements import Scene
from screenlore.query.tables import Cell, SeenTable, cells_of, without_blanks

_TRY_LARGER = "Make the window larger, or read it with scroll: false."


@dataclass(frozen=True)
class _Row:
    """`place` is where it would be had nothing scrolled. A row that was seen `off_centre` may be cut off."""

    cells: Sequence[Cell]
    place: Box
    off_centre: float

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(cell.text for cell in self.cells)


def read_table(
    context: Context, query: str | None, region: Region, deadline: Deadline, *, scroll: bool
) -> Table:
    while True:
        frame, area = region.when_ready(context, deadline)
        scene = context.observer.scene(frame).shown()
        if first := table_in(scene.within(area) if area else scene, query):
            break
        if not context.waiter.await_update(deadline):
            named = f' by "{query}"' if query else ""
            raise TargetAbsent(f"Could not find a table{named}{region} in {deadline.timeout:g} s.")
    rows = _Rows(first, frame.picture.size.box)
    if scroll:
        _scroll_through(context, rows, Scroller(context, region, deadline), deadline.timeout)
    context.evidence.show(frame, area, [Match(first.box.center, first.box)], is_hit=True)
    for cell in (cell for row in rows.body for cell in row.cells):
        refuse_if_unsure(cell.text, cell.words, is_prose=True)
    values = [[cell.value for cell in row.cells] for row in rows.body]
    return without_blanks([cell.text for cell in first.header], values, [row.cells for row in rows.body])


def _scroll_through(context: Context, rows: _Rows, scroller: Scroller, timeout: float) -> None:
    if scroller.cuts_off_sideways(rows.box):
        raise ExpectationUnmet(
            f"The table is wider than its pane, so columns would be missing.\n{_TRY_LARGER}"
        )
    try:
        for sign in (1, -1):
            rows.start_again()
            for pane, views in scroller.pages_around(rows.box, sign):
                for expected in views if rows.may_go_on(pane, sign) else ():
                    frame = context.waiter.ready_to_read(Deadline(timeout)).frame
                    rows.add(context.observer.scene(frame).shown(), pane, sign, expected)
                    if not rows.may_go_on(pane, sign):
                        break
            scroller.put_back()
    finally:
        scroller.put_back()


class _Rows:
    """The rows of one table, from views that overlap. Rows are told apart by place, so twins both count."""

    def __init__(self, first: SeenTable, screen: Box) -> None:
        self.box, self._first, self._screen = first.box, first, screen
        self._columns = [(cell.box.x1, cell.box.x2) for cell in first.header or first.rows[0]]
        self._titles = tuple(cell.text for cell in first.header)
        self._all: list[_Row] = []
        self._offset = 0.0
        self._in_view: list[_Row] = []
        self.start_again()

    @property
    def body(self) -> list[_Row]:
        return sorted((row for row in self._all if row.texts != self._titles), key=lambda row: row.place.y1)

    def start_again(self) -> None:
        self._offset = 0.0
        self._take([self._first.header, *self._first.rows], self._screen)

    def may_go_on(self, pane: Box, sign: int) -> bool:
        """Whether the rows reach that edge of the pane. A spreadsheet's empty rows are no rows."""
        if not self._in_view:
            return False
        seen = Box.around(row.place for row in self._in_view).shifted(0, -self._offset)
        room = pane.y2 - seen.y2 if sign > 0 else seen.y1 - pane.y1
        return room < 3 * max(row.place.height for row in self._in_view) + 24

    def add(self, scene: Scene, pane: Box, sign: int, expected: float) -> None:
        """`expected` is about how far the content has moved since the last view."""
        grids = [grid for grid in scene.grids() if shared_width(grid.box, self.box) > self.box.width / 2]
        views = [cells_of(Grid(self._columns, grid.rows, None), scene.elements) for grid in grids]
        shifts = Counter(
            round((old.place.center.y - self._offset - row[0].box.center.y) / 4) * 4
            for view in views
            for row in view
            for old in self._in_view
            if old.texts == tuple(cell.text for cell in row) != self._titles
        )
        likely = [shift for shift in shifts if sign * shift >= 0]
        if not likely:
            raise ExpectationUnmet(f"The table's rows were lost track of while it scrolled.\n{_TRY_LARGER}")
        most = max(shifts[shift] for shift in likely)
        shift = min(
            (each for each in likely if 2 * shifts[each] >= most), key=lambda each: abs(each - expected)
        )
        last = Box.around(row.place for row in self._in_view).shifted(0, -self._offset - shift)
        self._offset += shift
        self._take(
            max(views, key=lambda view: shared_height(Box.around([view[0][0].box, view[-1][0].box]), last)),
            pane,
        )

    def _take(self, view: Sequence[Sequence[Cell]], pane: Box) -> None:
        self._in_view = []
        for cells in (cells for cells in view if any(cell.value for cell in cells)):
            box = Box.around(cell.box for cell in cells)
            row = _Row(cells, box.shifted(0, self._offset), abs(box.center.y - pane.center.y))
            self._in_view.append(row)
            rivals = [
                old
                for old in self._all
                if shared_height(old.place, row.place) > min(old.place.height, row.place.height) / 2
            ]
            if all(row.off_centre < old.off_centre for old in rivals):
                self._all = [*(old for old in self._all if old not in rivals), row]
