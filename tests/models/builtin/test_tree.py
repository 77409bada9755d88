"""The query language, on trees: they give exact elements, so any fault here is the engine's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from screenlore.core.errors import Unsupported
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.requests import Ask, Count, Locate, Read
from screenlore.core.tree import Node, Tree
from screenlore.models.builtin import TreeModel

BLANK = Picture(np.zeros((600, 800, 3), np.uint8))


def node(role, name, x, y, *children, size=None, value="", states=()):
    box = Box.from_xywh(x, y, *(size or (8 * len(name), 16)))
    return Node(role, box, name, value, frozenset(states), children)


def button(name, x, y, **options):
    return node("button", name, x, y, node("text", name, x, y), **options)


def row(y, number, action):
    last = node("text", "Paid", 300, y) if action is None else button(action, 300, y)
    return node("row", "", 0, y, node("text", number, 10, y), last, size=(400, 18))


def card(title, x):
    return node(
        "group", "", x, 400, node("heading", title, x, 400), button("Edit", x + 150, 450), size=(200, 80)
    )


PAGE = Tree(
    (
        node("heading", "Save", 10, 10),
        node("link", "Help", 740, 10),
        node(
            "row",
            "",
            0,
            80,
            node("columnheader", "Number", 10, 80),
            node("columnheader", "Payment", 300, 80),
            size=(400, 18),
        ),
        row(100, "INV-1012", "Pay"),
        row(120, "INV-1013", None),
        row(140, "INV-1014", "Pay"),
        row(160, "INV-1016", "Pay"),
        button("Pay invoice", 500, 200),
        button("Save", 10, 200, states={"disabled"}),
        button("Open…", 100, 200),
        button("Don't quit", 200, 200),
        node("text", "Note", 10, 250),
        node("textbox", "Note", 100, 250, size=(200, 20), value="Urgent"),
        node("text", "City:", 10, 280),
        node("textbox", "", 100, 280, size=(200, 20)),
        node("checkbox", "Remember me", 10, 320, size=(16, 16), states={"checked"}),
        node("text", "Remember me", 30, 320),
        node("checkbox", "Gift wrap", 10, 340, size=(16, 16)),
        card("Billing", 10),
        card("Shipping", 300),
        node("link", "Help", 10, 570),
    )
)


def find(query, tree=PAGE, **options):
    return TreeModel().answer(Locate(BLANK, query, tree=tree, **options))


@pytest.mark.parametrize(
    ("query", "corner"),
    [
        *(
            (query, (10, 200))
            for query in ("Save", "the Save button", 'click on "Save"', "disabled Save button")
        ),
        ("the button labelled Save", (10, 200)),
        ("Save heading", (10, 10)),
        ("Open", (100, 200)),
        ("open an existing file", (100, 200)),
        ("second Pay", (300, 140)),
        ("the 3rd Pay button", (300, 160)),
        ("last Pay", (300, 160)),
        ("Pay right of INV-1014", (300, 140)),
        ("Pay in the row of INV-1012", (300, 100)),
        ("the Pay button for INV-1016", (300, 160)),
        ("Pay in the INV-1014 row", (300, 140)),
        ("Pay next to INV-1014", (300, 140)),
        ("Pay in the second row", None),
        ("Pay in the third row", (300, 140)),
        ("Pay below Paid", (300, 140)),
        ("Pay above Paid", (300, 100)),
        ("text left of Paid", (10, 120)),
        ("Edit in Shipping", (450, 450)),
        ("Edit below Billing", (160, 450)),
        ("Help at the top right", (740, 10)),
        ("bottom Help link", (10, 570)),
        ("Note field", (100, 250)),
        ("City field", (100, 280)),
        ("second field", (100, 280)),
        ("Remember me", (10, 320)),
        ("Remember me is checked", (10, 320)),
        ("unchecked checkbox", (10, 340)),
        *(
            (query, None)
            for query in ("Save All", "save all", "INV-1015", "Pay right of INV-1015", "fourth Pay")
        ),
        *(
            (query, None)
            for query in ("Pay right of INV-1013", "Pay left of INV-1014", "quit", "Billing field")
        ),
        *(
            (query, None)
            for query in ("enabled Save button", "Gift wrap is checked", "Open Recent", "Last City")
        ),
        *((query, None) for query in ("Select Save", "Open Link", "delete the invoice", "Save in Shipping")),
    ],
)
def test_a_query_names_one_thing_or_is_absent(query, corner):
    answer = find(query)
    assert [match.box[:2] for match in answer.matches] == ([corner] if corner else [])
    assert not answer.ambiguous


@pytest.mark.parametrize(
    "label", ["Last name", "First page", "Align left", "Right of way", "Red wine", "New tab"]
)
def test_a_literal_label_wins_over_a_parse(label):
    decoys = [button(word.title(), 100 * x, y) for y in (10, 50) for x, word in enumerate(label.split())]
    assert find(label, Tree((*decoys, button(label, 300, 300)))).matches[0].box[:2] == (300, 300)
    assert not find(label, Tree(tuple(decoys))) or label == "Right of way"


def test_only_equal_fits_are_ambiguous_and_a_part_of_a_label_scores_lower():
    answer = find("Pay")
    assert answer.ambiguous
    assert [(match.label, match.box.y1) for match in answer.matches] == [
        ("Pay", 100),
        ("Pay", 140),
        ("Pay", 160),
    ]
    assert find("invoice").matches[0].score < 0.8 < answer.matches[0].score


def test_an_absent_answer_lists_what_came_closest():
    assert find("Pay right of INV-1015").nearest[0].label.startswith("INV-101")
    assert find("Save All").nearest[0].label == "Save"
    closest = find("Gift wrap is checked").nearest[0]
    assert (closest.label, closest.kind, closest.states) == ("Gift wrap", "checkbox", frozenset())


def test_wants_field_gives_the_input_and_never_its_label():
    assert find("City", wants_field=True).matches[0].box == Box(100, 280, 300, 300)
    assert not find("Billing", wants_field=True)


def test_a_dialog_comes_before_the_page_behind_it():
    dialog = node("dialog", "Sure?", 300, 200, button("Pay", 350, 260), size=(200, 100))
    assert [match.box[:2] for match in find("Pay", Tree((*PAGE.roots, dialog))).matches] == [(350, 260)]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("Pay buttons", 3),
        ("Pay below Paid", 2),
        ("checkboxes", 2),
        ("checked checkboxes", 1),
        ("rows", 4),
        ("Undo", 0),
    ],
)
def test_count(query, count):
    assert TreeModel().answer(Count(BLANK, query, tree=PAGE)).count == count


def test_read_gives_what_shows_once():
    lines = TreeModel().answer(Read(BLANK, tree=PAGE)).text.splitlines()
    assert {"INV-1014 Pay", "Note Urgent", "Remember me"} <= set(lines)


@pytest.mark.parametrize(
    ("request_", "remedy"),
    [
        (Locate(BLANK, "Save"), "builtin"),
        (Ask(BLANK, "Why?", tree=PAGE), "Qwen"),
        (Locate(BLANK, "red Save button", tree=PAGE), "builtin"),
    ],
)
def test_what_it_cannot_serve_names_a_model_that_can(request_, remedy):
    with pytest.raises(Unsupported, match=remedy):
        TreeModel().answer(request_)


WORDS = [
    "Pay",
    "the",
    "right of",
    "in",
    "second",
    "last",
    "button",
    "field",
    "row",
    '"',
    "INV-1014",
    "is",
    "checked",
    "top",
    "(",
    ".",
]


@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(" ".join)
    | st.text(min_size=1).filter(str.strip)
)
def test_no_query_breaks_the_engine(query):
    assert all(BLANK.size.box.contains(match.point) for match in find(query).matches)


@pytest.mark.parametrize("query", ["Ali ın evi", "fırst Pay", "pınk Pay"])
def test_a_dotless_i_makes_no_word_of_the_vocabulary(query):
    assert not find(query)


def test_the_longest_query_is_answered():
    assert not find("Pay right of the " * 117)
