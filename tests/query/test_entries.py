import pytest

from screenlore.query.entries import holds_number, holds_typed, shows_option, shows_typed


@pytest.mark.parametrize(
    ("typed", "before", "after", "is_held"),
    [
        ("2025550143", "(___) ___-____", "(202) 555-0143", True),
        ("202-555-0143", "", "+1 2025550143", True),
        ("de89 3704", "", "DE893704", True),
        ("1234.5", "", "$1,234.50", True),
        ("-0.5", "", "-$0.50", True),
        ("02282024", "", "2024-02-28", True),
        ("0230PM", "", "14:30", True),
        ("ann", "", "ann@example.org", True),
        ("1,250.75", "", "1250.75", True),
        ("1,250.75", "", "125075", False),
        ("10.1.11.1", "", "101111", False),
        ("202.555.0143", "", "(202) 555-0143", True),
        ("Niger", "", "Nigeria", False),
        ("ann lee", "", "annlee", False),
        ("2024-02-02", "", "0202-02-24", False),
        ("12.5", "", "125", False),
        ("12.5", "", "112.5", False),
        ("-5", "", "5", False),
        ("ann.lee", "", "annlee", False),
        ("ABCDEFG", "", "ABCDEF", False),
        ("5", "5", "5", False),
        ("25", "", "0.25", False),
        ("2500", "$0.00", "$25.00", False),
        ("25 kg", "", "0,25 kg", False),
        ("25", "0", "250", False),
        ("25", "", "-25", False),
        ("5.5", "", "105.5", False),
        ("25", "", "$25.00", True),
        ("25.00", "0.00", "25.00", True),
        ("25", "0", "025", True),
        ("25", "", "INV-25", True),
        ("5", "1,234 kg", "12,345 kg", True),
        ("1234567", "", "12,34,567", True),
        ("2025550143", "", "+12025550143", True),
        ("0429", "", "04.29", True),
        ("28022024", "", "28.02.2024", True),
    ],
)
def test_a_mask_may_format_what_is_typed_but_not_lose_it(typed, before, after, is_held):
    assert holds_typed(typed, before, after) == is_held


@pytest.mark.parametrize(
    ("typed", "after", "is_full", "is_shown"),
    [
        ("Illinois 10", "lllinois 1O", False, True),
        ("Harbour Road", "Harbcur Road", False, True),
        ("a long sentence that overflows", "nce that overflows", True, True),
        ("a long sentence that is cut off", "a long sentence th", True, False),
        ("Harbour Road", "Harbour Roa", False, False),
        ("481927", "481921", False, False),
        ("1.5", "15", False, False),
        ("25", "0.25", True, False),
        ("34", "6534", False, False),
        ("Hall 10", "Hall 1O", False, True),
        ("Oslo", "", False, False),
    ],
)
def test_pixels_may_misread_a_letter_but_show_the_end(typed, after, is_full, is_shown):
    assert shows_typed(typed, "", after, is_full=is_full) == is_shown


@pytest.mark.parametrize(
    ("option", "before", "after", "is_shown"),
    [
        ("Oslo", "Oslo", "Oslo", True),
        ("Oslo", "Rome", "Rome, Oslo", True),
        ("Norway (+47)", "+46", "+47", True),
        ("Oslo", "Rome", "Rome", False),
        ("Pro Plus", "Free", "Pro", False),
        ("Pro", "Free", "Pro Plus", False),
        ("Region 2", "Region 1", "Region 25", False),
        ("Region 25", "Region 1", "Region 26", False),
        ("Region 25", "Region 1", "Region 2", False),
    ],
)
def test_a_list_shows_its_choice(option, before, after, is_shown):
    assert shows_option(option, before, after) == is_shown


def test_a_number_is_held_by_its_value():
    held = [text for text in ("5", "5.00 kg", "105", "-5", "0.5", "5.5") if holds_number(5, text)]
    assert held == ["5", "5.00 kg"]
