import pytest
from hypothesis import given
from hypothesis import strategies as st

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.query.text import find_text, nearest_text


def at(text, x=0, y=0):
    return Span(text, Box.from_xywh(x, y, 8 * len(text), 14))


@pytest.mark.parametrize(
    ("wanted", "seen"),
    [
        ("Payment 4417 failed", "Error: payment 4417 FAILED."),
        ("Payment 4417", "Payment4417"),
        ("log out", "Logout"),
        ("Don't save...", "Don’t save…"),
        ("-5", "Balance −5"),
        ('say "hi"', "say “hi”"),
        ("1014", "INV-1014"),
        ("12", "It costs $12."),
        ("1 000 €", "1000€"),
        ("scho\u0308n", "Danke schön"),
        ("保存", "文件已保存。"),
        ("a+b (c)", "a + b (c)"),
    ],
)
def test_text_is_found_whatever_its_case_spacing_and_typography(wanted, seen):
    assert len(find_text([at(seen)], wanted)) == 1


@pytest.mark.parametrize(
    ("wanted", "seen"),
    [
        ("Payment 4417", "Payment 44170"),
        ("Payment 4417", "Payment 4418"),
        *(
            ("12", seen)
            for seen in ("12.50", "112", "0.12", "-12", "−$12", "1 2", "12,000", "2024-12-25", "12:30")
        ),
        ("$12", "-$12"),
        ("-12", "12"),
        ("-12", "10-12"),
        ("1 2", "12"),
        ("1", "I agree"),
        ("failed", "filed"),
        ("fail", "fall"),
        ("fall", "FAIL"),
        ("Fiat", "Flat"),
        ("Paid", "Unpaid"),
        ("refundable", "non-refundable"),
        ("enabled", "disabled"),
        ("can", "can't"),
        ("modern", "modem"),
        ("schon", "schön"),
        ("a.c", "abc"),
        (" ", "anything at all"),
    ],
)
def test_other_words_numbers_and_signs_are_not(wanted, seen):
    assert find_text([at(seen)], wanted) == []


def drawn(text, alike):
    """As if read from pixels, in a font that draws the characters of `alike` the same."""
    words, x = [], 0
    for word in text.split():
        others = {n: alike.replace(each, "") for n, each in enumerate(word) if each in alike}
        words.append(Span(word, at(word, x).box, 0.99, look_alikes=others))
        x += 8 * len(word) + 4
    return Span(text, Box(0, 0, x, 14), 0.99, tuple(words))


@pytest.mark.parametrize(
    ("wanted", "seen", "alike", "is_found"),
    [
        ("Cancel All", "CanceI AII", "lI", True),
        ("invoice", "lnvoice", "lI", True),
        ("Room 101", "Room 1O1", "O0", True),
        ("Cancel", "CanceI", "", False),
        ("temp1", "templ", "lI", False),
        ("temp1", "templ", "l1", True),
        ("temp1O", "temp10", "O0", False),
        ("fail", "fall", "lI", False),
    ],
)
def test_a_look_alike_is_forgiven_only_where_the_font_draws_it_so(wanted, seen, alike, is_found):
    assert bool(find_text([drawn(seen, alike)], wanted)) == is_found


@pytest.mark.parametrize(
    ("wanted", "seen"),
    [
        *(
            ("Paid", seen)
            for seen in ("Not paid", "Status: NOT PAID", "Partly paid", "Partly Paid", "Nicht Paid")
        ),
        ("saved", "Your changes have not yet been saved"),
        ("sent", "The mail couldn't be sent."),
        ("errors", "No errors"),
    ],
)
def test_words_before_a_text_may_change_what_it_says(wanted, seen):
    assert find_text([at(seen)], wanted)
    assert not find_text([at(seen)], wanted, affirmed=True)


@pytest.mark.parametrize(
    ("wanted", "seen"),
    [
        *(("Paid", seen) for seen in ("Status: paid", "Paid in full", "Not shipped, paid", "PAID")),
        ("Not paid", "Invoice 7: not paid"),
        ("Ada", "Signed in as Ada"),
        ("was added", 'The user "no one" was added.'),
    ],
)
def test_other_words_around_it_do_not(wanted, seen):
    assert find_text([at(seen)], wanted, affirmed=True)


@pytest.mark.parametrize(
    ("cells", "is_affirmed"),
    [
        (["Verified: No"], False),
        (["Email verified: false (resend)"], False),
        (["Name", "Ann", "Verified:", "Not yet", "Edit"], False),
        (["Verified", "No"], False),
        (["Verified: Yes"], True),
        (["Verified: no problems found"], True),
        (["Verified:", "No", "Yes"], True),
        (["INV-7", "Verified", "No"], True),
    ],
)
def test_a_value_may_deny_its_label(cells, is_affirmed):
    spans = [at(text, x=200 * column) for column, text in enumerate(cells)]
    assert bool(find_text(spans, "verified", affirmed=True)) == is_affirmed


def test_a_negation_reaches_down_a_wrapped_line_but_not_into_the_next_cell():
    assert not find_text([at("This bill is not"), at("paid", y=18)], "paid", affirmed=True)
    assert find_text([at("disk not found"), at("retry queued", y=18)], "retry queued", affirmed=True)
    assert find_text([at("No"), at("Paid", x=90)], "Paid", affirmed=True)


def test_text_runs_along_a_row_and_down_wrapped_lines():
    spans = [
        at("Total"),
        at("12.50", x=300),
        at("Your payment could", y=40),
        at("Help", 400, 40),
        at("not be made", y=58),
    ]
    assert [found.box for found in find_text(spans, "Total 12.50")] == [Box(0, 0, 340, 14)]
    assert [found.text for found in find_text(spans, "could not be")] == ["could not be"]
    assert find_text([at("Your payment could"), at("not be made", y=200)], "could not") == []


def test_each_place_is_given_once_with_its_own_box():
    found = find_text([at("Pay or Pay"), at("Pay", y=18)], "pay")
    assert [place.box for place in found] == [Box(0, 0, 24, 14), Box(56, 0, 80, 14), Box(0, 18, 24, 32)]


def test_the_nearest_text_leaves_out_what_is_nothing_like_it():
    spans = [at("Invoices"), at("P", y=50), at("Payment 4418 failed", y=100)]
    assert [span.text for span in nearest_text(spans, "Payment 4417 failed")] == ["Payment 4418 failed"]
    assert nearest_text([], "anything") == []


@given(st.text(min_size=1, max_size=30), st.text(max_size=30))
def test_any_text_finds_itself_and_none_breaks_the_search(text, other):
    spans = [at(text), at(other, y=100)]
    nearest_text(spans, other)
    find_text(spans, other)
    if any(character.isalnum() for character in text):
        assert find_text(spans, text)
