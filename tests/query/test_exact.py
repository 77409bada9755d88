"""What a step may act on. A tree gives exact elements, so any fault here is the engine's."""

import pytest

from screenlore.core.answers import Span
from screenlore.core.geometry import Box, Size
from screenlore.core.requests import Locate
from screenlore.query.answering import locate
from screenlore.query.elements import Element, Scene


def thing(text, x=0, y=0, kind="button", states=(), **more):
    box = Box.from_xywh(x, y, 8 * len(text), 14)
    return Element(kind, box, Span(text, box), frozenset(states), **more)


def places(query, *elements, icons=()):
    scene = Scene(Size(800, 600), elements, lambda box: None, lambda: icons)
    answer, _ = locate(Locate(None, query, exact=True), scene)
    return [match.box[:2] for match in answer.matches]


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("Delete", "Delete account"),
        ("delete", "Delete item"),
        ("Delete user", "Delete users"),
        ("delete users", "Delete user"),
        ("export PDF", "Export as PDF"),
        ("Save file", "Save"),
        ("Inbox (4)", "Inbox (3)"),
        ("> 5", "< 5"),
        ("100", "> 100"),
        ("Option", "Option (b)"),
        ("Send message", "Send"),
        ("Page Styles", "Page Style…"),
        ("temp1", "templ"),
        ("temp 1", "temp1"),
        ("T-547", "Ticket T-547"),
        ("Save as PDF", "Save as…"),
        ("Delete account", "Delete…"),
        ("Project Artemis archive", "Project Apollo a…"),
        ("~saved", "Not saved"),
    ],
)
def test_another_label_is_refused(query, label):
    assert places(query, thing(label)) == []


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("save", "SAVE…"),
        ("Inbox", "Inbox (3)"),
        ("Name:", "Name *"),
        ("the Send text", "Send"),
        ("~Delete", "Delete account"),
        ("the ~account button", "Delete account"),
        ("button containing account", "Delete account"),
        ("open an existing file", "Open"),
        ("the settings", "Preferences"),
        ("Project Apollo archive", "Project Apol…"),
        ("Invoice 1204577", "Invoice 120…"),
        ("Quarterly report 2026.pdf", "Quarterl…2026.pdf"),
    ],
)
def test_a_whole_label_or_a_part_on_purpose_is_taken(query, label):
    assert places(query, thing(label)) == [(0, 0)]


def test_a_cut_label_serves_only_if_nothing_else_could():
    cut, twin, whole = thing("Project Apol…"), thing("Project Apol…", y=30), thing("Project Apollo", y=60)
    assert places("Project Apollo", cut, whole) == [(0, 60)]
    assert len(places("Project Apollo", cut, twin)) == 2


@pytest.mark.parametrize(
    ("anchor", "text", "is_found"),
    [
        ("T-547", "Ticket T-547", True),
        ("Ann", "Ann · admin", True),
        ("Ann", "Ann (old)", False),
        ("INV-77", "copy of INV-77", False),
        ("INV-77", "INV-77 copy", False),
        ("~Ann", "Ann Lee", True),
        ("Ann", "Ann Lee", False),
        ("Project Alpha", "Project Alpha backup", False),
        ("T-54", "Ticket T-547", False),
    ],
)
def test_the_far_end_of_a_relation_is_a_whole_name_too(anchor, text, is_found):
    assert (
        bool(places(f"Remove right of {anchor}", thing(text, kind="text"), thing("Remove", 300))) == is_found
    )


def test_a_heading_serves_as_an_anchor_though_a_link_has_its_name():
    things = thing("Plan", kind="heading"), thing("More", 300), thing("Plan", 500, 200, kind="link")
    assert places("More right of Plan", *things) == [(300, 0)]


def test_the_case_that_was_typed_breaks_a_tie():
    assert places("admin", thing("Admin"), thing("admin", y=30)) == [(0, 30)]


def test_a_disabled_or_covered_twin_makes_no_tie_but_a_disabled_one_is_counted():
    off, on = thing("Pay", states={"disabled"}), thing("Pay", y=30)
    assert places("Pay", off, on) == [(0, 30)]
    assert places("first Pay", off, on) == [(0, 0)]
    assert places("Pay", thing("Pay", covered_by="a backdrop"), on) == [(0, 30)]


def test_a_dialog_does_not_stand_in_for_what_it_covers():
    row = thing("alice", kind="text", covered_by="a backdrop"), thing("Delete", 600, covered_by="a backdrop")
    assert places("Delete right of alice", *row, thing("Delete", 300)) == [(600, 0)]
    assert places("Delete", *row, thing("Delete", 300, 100, kind="heading")) == [(600, 0)]


@pytest.mark.parametrize(
    ("query", "name", "is_found"),
    [
        ("Save", "", True),
        ("Save", "Save the file", True),
        ("Saves", "", False),
        ("Save", "Save template", False),
    ],
)
def test_an_icon_is_a_whole_match_unless_the_app_calls_it_something_else(query, name, is_found):
    icon = Element("icon", Box(0, 0, 16, 16), name=name, drawings={"floppy": 0.9})
    assert bool(places(query, icons=[icon])) == is_found
