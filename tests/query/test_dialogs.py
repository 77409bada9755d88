"""Dialogs in queries. The elements are exact, so any fault here is the engine's."""

import pytest

from screenlore.core.geometry import Box, Size
from screenlore.core.requests import Locate
from screenlore.query.answering import count, locate
from screenlore.query.elements import Element, Scene
from screenlore.query.titles import seen_titles
from tests.query.test_exact import thing

BOX = Box(200, 200, 500, 360)
PAGE = [
    thing("Library", 10, 10, "heading"),
    thing("Settings", 10, 40),
    thing("Cancel", 10, 320),
    thing("Help", 600, 320),
]
CONTENT = [thing("Remove book", 210, 210, "text"), thing("Cancel", 300, 320), thing("Delete", 400, 320)]
OPEN = [*PAGE, *CONTENT, Element("dialog", BOX)]
IN_DOUBT = [*PAGE, *CONTENT, Element("dialog", BOX, is_doubtful=True)]


def scene_of(elements):
    return Scene(Size(800, 600), elements, lambda box: None)


@pytest.fixture(params=[False, True], ids=["find", "step"])
def find(request):
    return lambda query, elements: locate(Locate(None, query, exact=request.param), scene_of(elements))[0]


@pytest.mark.parametrize(
    "query",
    ["dialog", "the dialog", "the modal", "dialog box", "Remove book dialog", "dialog titled Remove book"],
)
def test_a_dialog_is_found_under_its_title(find, query):
    [match] = find(query, OPEN).matches
    assert (match.kind, match.label, match.box) == ("dialog", "Remove book", BOX)
    assert not find(query, [*PAGE, *CONTENT])


@pytest.mark.parametrize("query", ["Delete dialog", "the Settings dialog", "the settings dialog"])
def test_a_button_neither_names_a_dialog_nor_stands_in_for_one(find, query):
    assert not find(query, OPEN)


def test_a_description_still_finds_what_opens_a_dialog(find):
    assert [match.label for match in find("open the settings dialog", PAGE).matches] == ["Settings"]


@pytest.mark.parametrize(
    "query",
    [
        "Cancel in the dialog",
        "the Cancel button of the modal",
        "first button in the dialog",
        "button left of Delete in the dialog",
        "Cancel in the Remove book dialog",
    ],
)
def test_in_the_dialog_leaves_out_the_rest_of_the_screen(find, query):
    assert [match.box[:2] for match in find(query, OPEN).matches] == [(300, 320)]
    assert not find(query, PAGE)


@pytest.mark.parametrize("query", ["Help in the dialog", "help in the dialog", "Help of the dialog"])
def test_what_is_outside_is_not_in_the_dialog(find, query):
    assert not find(query, OPEN)


def test_a_label_that_speaks_of_a_dialog_is_a_label(find):
    for label in ["Print Dialog", "Show in the dialog"]:
        assert [match.label for match in find(label, [*OPEN, thing(label, 10, 500)]).matches] == [label]


@pytest.mark.parametrize("query", ["dialog", "Cancel in the dialog"])
def test_a_doubtful_dialog_is_not_found_but_leads_the_nearest(find, query):
    answer = find(query, IN_DOUBT)
    assert not answer
    assert answer.nearest[0].box == BOX


def test_a_dialog_is_counted_and_gives_its_title():
    assert [count("dialogs", scene_of(each)).count for each in (OPEN, PAGE)] == [1, 0]
    assert count("buttons in the dialog", scene_of(OPEN)).count == 2
    titles = seen_titles(scene_of(OPEN))
    assert (titles.window, titles.dialog) == ("Library", "Remove book")
