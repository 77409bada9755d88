"""What an app's coordinates mean, with numbers as real toolkits gave them."""

import asyncio

import pytest

from screenlore.core.geometry import Box
from screenlore.core.tree import Tree
from screenlore.screens.desktop.x11.atspi import roles
from screenlore.screens.desktop.x11.atspi.bus import Accessible
from screenlore.screens.desktop.x11.atspi.placing import Top, Transform, padding, pair
from screenlore.screens.desktop.x11.atspi.walk import Walk
from screenlore.screens.desktop.x11.windows import XWindow

CONTENT = Box(300, 200, 900, 600)
PANEL, BUTTON, MENU_BAR, MENU, TABLE = 39, 43, 34, 33, 55


def window(content=CONTENT, number=1):
    frame = content._replace(y1=content.y1 - 20)
    return XWindow(id=number, box=frame, title="Ledger", drawn=content.grown(60), content=content, pid=7)


def top(box, *, from_window=False, title="Ledger"):
    return Top(Accessible(None, ":1.1", "/top", from_window), title, box, active=False)


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        (top(CONTENT), (1, 0, 0)),  # Qt
        (top(Box(200, 133, 600, 400)), (1.5, 0, 0)),
        (top(Box(150, 90, 450, 300)), (2, 0, 0)),  # GTK 3, with the title bar
        (top(CONTENT.grown(60)), (1, 0, 0)),  # and with its shadow
        (top(Box(0, 0, 295, 195), from_window=True), (2, 305, 205)),  # GTK 4, inside a border
        (top(Box(5000, 0, 5100, 50)), None),
        (top(CONTENT.shifted(40, 40), title="Another"), None),
    ],
)
def test_a_windows_scale_and_origin_are_measured(stated, expected):
    transforms = [transform for _, _, transform in pair([stated], [window()])]
    assert transforms == ([pytest.approx(expected, abs=1)] if expected else [])
    assert [each.scale for each in transforms] == ([pytest.approx(expected[0], 0.01)] if expected else [])


def test_windows_that_cannot_be_told_apart_get_no_tree():
    tops = [top(Box(0, 0, 600, 400), from_window=True) for _ in range(2)]
    assert not list(pair(tops, [window(), window(CONTENT.shifted(50, 50), number=2)]))


@pytest.mark.parametrize(
    ("children", "expected"),
    [
        ([Box(0, 0, 388, 46)], (6, 0)),  # a header bar
        ([Box(0, 0, 58, 46), Box(66, 0, 129, 46)], (0, 0)),  # tabs that do not fill their bar
        ([Box(0, y, 400, y + 20) for y in range(-17, 60, 20)], (0, 0)),  # rows, scrolled
    ],
)
def test_the_padding_that_newer_gtk_4_omits_is_told_from_children_that_fill_their_parent(children, expected):
    assert padding(Box(0, 0, 400, 46), children, scale=1) == expected


class RecordedApp:
    """Stands in for the bus. A widget is (role, name, (x, y, width, height), *children)."""

    def __init__(self, root):
        self.widgets = {"/": root}

    async def call(self, owner, path, method, *_):
        role, _, extents, *children = self.widgets[path]
        member = method.rpartition(".")[2]
        if member == "GetChildren":
            assert role != TABLE, "a spreadsheet's cells were asked for"
            self.widgets |= {f"{path}{n}/": child for n, child in enumerate(children)}
            return [(owner, f"{path}{n}/") for n in range(len(children))]
        return {"GetRole": role, "GetExtents": extents, "GetState": [roles.SHOWING | roles.ENABLED]}.get(
            member
        )

    async def get(self, _, path, name):
        role, label, _, *children = self.widgets[path]
        count = 2**31 - 1 if role == TABLE else len(children)
        return {"Name": label, "ChildCount": count}.get(name.rpartition(".")[2])


def test_libreoffices_own_widgets_are_moved_below_the_menu_bar():
    gtk_inside = (PANEL, "", (4, 124, 162, 34), (BUTTON, "Names", (130, 124, 36, 34)))
    own = (
        *(PANEL, "", (0, 19, 1600, 956)),
        (MENU_BAR, "", (0, 19, 1600, 0), (MENU, "Never drawn", (0, 19, 35, 19))),
        (BUTTON, "Save", (92, 21, 44, 35)),
        (PANEL, "", (4, 99, 162, 34), gtk_inside),
        (roles.SPREADSHEET, "Sheet", (41, 157, 1486, 759), (TABLE, "", (41, 157, 1486, 759))),
    )
    app = RecordedApp((PANEL, "", (0, 0, 1600, 1000), (PANEL, "", (0, 44, 1600, 956), own)))
    calc = window(Box(0, 19, 1600, 1000))
    stated = Top(Accessible(app, ":1.1", "/"), "Ledger", calc.box, active=True)
    nodes = asyncio.run(Walk("atk", (3, 24), [calc]).read([(stated, calc, Transform(1, 0, 0))]))[calc]
    assert {each.name: each.box.y1 for each in Tree(nodes).walk()} == {"Save": 46, "Names": 124, "Sheet": 182}
