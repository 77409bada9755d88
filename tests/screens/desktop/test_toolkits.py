"""The trees of real Qt 5, Qt 6 and GTK 4 apps."""

import time
from contextlib import closing

import pytest

from screenlore.core.actions import Click, Scroll
from screenlore.screens.desktop import open_desktop
from screenlore.screens.desktop.x11.atspi.bus import Bus
from tests.support.browser import eventually
from tests.support.desktop import ToolkitApp, blue_box, names, shared_desktop

FORM = {
    ("button", "Go", ""),
    ("button", "Print it", ""),
    ("button", "Bold", "", "checked"),
    ("button", "Send", "", "disabled"),
    ("tab", "Form", "", "selected"),
    ("tab", "Views", ""),
    ("tab", "Rows", ""),
    ("textbox", "Name", "Ada"),
    ("textbox", "Password", "", "password"),
    ("textbox", "Code", "X7", "readonly"),
    ("combobox", "Size", "Medium"),
    ("spinbutton", "Count", "3"),
    ("slider", "Volume", "40"),
    ("checkbox", "Paid & sent", "", "checked"),
    ("checkbox", "Some", "", "mixed"),
}


@pytest.fixture(scope="module", params=[("qt5", 1), ("qt6", 1.5), ("gtk4", 2)], ids=str)
def running(request):
    """An app, started as a user would start it: with nothing in its environment about accessibility."""
    toolkit, scale = request.param
    with (
        shared_desktop(request.config).entered() as virtual,
        closing(open_desktop("")) as screen,
        ToolkitApp(virtual, toolkit, scale=scale) as app,
    ):
        yield app, screen, toolkit


def told(screen):
    return {(n.role, n.name, n.value, *sorted(n.states - {"focused"})) for n in screen.tree().walk()}


def control(screen, name):
    return eventually(
        lambda: next((n for n in screen.tree().walk() if n.name == name and n.role != "text"), None)
    )


def click(screen, name):
    screen.perform(Click(control(screen, name).box.center))


def turn_to(screen, tab):
    if "selected" not in (found := control(screen, tab)).states:
        screen.perform(Click(found.box.center))
        eventually(lambda: "selected" in control(screen, tab).states)


def test_a_form_has_its_names_values_and_states_where_its_pixels_are(running):
    _, screen, toolkit = running
    turn_to(screen, "Form")
    eventually(lambda: told(screen) >= FORM)
    go, blue = control(screen, "Go").box, eventually(lambda: blue_box(screen))
    assert go.center == pytest.approx(blue.center, abs=2)
    assert go.iou(blue) > (0.6 if toolkit == "gtk4" else 0.9)  # GTK 4 leaves the padding out
    assert not {"Row 1", "Fruit 1", "Archive", "Small", "Confirm"} & names(screen)
    assert not any(name.startswith("Gtk") or "_" in name for name in names(screen))
    assert control(screen, "Name").placeholder == "First and last"
    if toolkit == "gtk4":
        assert ("textbox", "PIN", "", "password") in told(screen)
        assert "4417" not in str(screen.tree().to_json())


def test_popups_are_listed_while_open_and_hide_what_is_under_them(running):
    app, screen, toolkit = running
    turn_to(screen, "Form")
    click(screen, "Size")
    small = control(screen, "Small").box.center
    under = (each for each in screen.tree().walk() if each.box.contains(small) and not each.children)
    assert [each.name for each in under] == ["Small"]
    time.sleep(0.5)  # Qt ignores a click that closely follows the one that opened the list
    click(screen, "Large")
    eventually(lambda: ("combobox", "Size", "Large") in (now := told(screen)) and "Small" not in str(now))
    app.run("size.set_selected(1)" if toolkit == "gtk4" else "size.setCurrentIndex(1)")

    click(screen, "File")
    assert control(screen, "Archive").role == "menuitem"
    assert "Ledger" not in names(screen)
    click(screen, "Recent")
    click(screen, "Ledger")
    eventually(lambda: not {"Archive", "Ledger"} & names(screen))
    assert app.run("print(chosen, end='')") == "['Ledger']\n"


def test_only_the_rows_in_view_are_listed_or_even_asked_for(running, monkeypatch):
    _, screen, toolkit = running
    turn_to(screen, "Rows")
    first = control(screen, "Row 1")
    assert not {"Go", "Row 40"} & names(screen)
    (pane,) = (each for each in screen.tree().walk() if "scrollable" in each.states)
    assert [each.box.x1 >= first.box.x2 for each in pane.children if each.role == "scrollbar"] == [True]
    screen.perform(Scroll(dy=600, point=first.box.center))
    eventually(lambda: "Row 1" not in names(screen))

    turn_to(screen, "Views")
    click(screen, "Fruit 2")
    eventually(lambda: "selected" in control(screen, "Fruit 2").states)
    calls, call = [], Bus.call
    monkeypatch.setattr(Bus, "call", lambda *given: calls.append(given) or call(*given))
    shown = names(screen)
    assert not {"Fruit 100", "Folded", "Row 20"} & shown
    assert len(calls) < 1000
    if toolkit != "gtk4":
        assert {"A1", "B1", "Inbox"} <= shown
        scrolling = [each.role for each in screen.tree().walk() if "scrollable" in each.states]
        assert scrolling == ["table", "list"]


def test_a_modal_dialog_covers_its_window(running):
    app, screen, _ = running
    app.run("dialog.show()")
    try:
        control(screen, "Confirm")
        tree = screen.tree()
        assert [(root.role, root.name) for root in tree.roots] == [("dialog", "Are you sure")]
        assert "Bold" in {each.node.name for each in tree.covered}
        assert {(each.by, each.node.children) for each in tree.covered} == {("the dialog 'Are you sure'", ())}
        bold = next(each.node for each in tree.covered if each.node.name == "Bold")
        assert screen.blocker_at(bold.box.center) == "the dialog 'Are you sure'"
        assert screen.blocker_at(tree.roots[0].box.center) == ""
    finally:
        app.run("dialog.hide()")
    control(screen, "Bold")
    assert not screen.tree().covered
