"""The choice between a number and its pieces. The readings are scripted, since fonts give these rarely."""

import numpy as np
import pytest

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.vision.ocr import readings, rivals, split_numbers
from screenlore.vision.ocr.readings import Reading
from screenlore.vision.ocr.regions import TextRegion


def word(text, x1, x2, score=1.0):
    return Span(text, Box(x1, 0, x2, 10), score)


def scripted(monkeypatch, module, name, *words):
    """One region for each word, which the module's recogniser then reads as that word."""
    read = {
        TextRegion(each.box, np.zeros((10, each.box.width), np.uint8), (0, 0, 0), (255, 255, 255)): each
        for each in words
    }
    monkeypatch.setattr(module, name, lambda regions: [Reading([read[r]], [read[r]]) for r in regions])
    return list(read)


@pytest.mark.parametrize(("score", "is_taken"), [(1.0, True), (0.6, False)])
def test_a_sure_number_replaces_a_piece_of_it_that_was_read_as_another_digit(monkeypatch, score, is_taken):
    piece, whole = scripted(monkeypatch, rivals, "readings_of", word("5", 11, 17), word("2.3", 0, 17, score))
    assert rivals.with_better_lines([piece], [whole]) == [whole if is_taken else piece]


@pytest.mark.parametrize(("whole", "is_taken"), [("£24.98", True), ("£24|98", False), ("£24.93", False)])
def test_an_unlikely_price_replaces_the_pieces_that_bear_it_out(monkeypatch, whole, is_taken):
    pieces = scripted(monkeypatch, split_numbers, "read_lines", word("98", 32, 48), word("£24", 0, 31))
    assert split_numbers._has_number(Reading(words=[word(whole, 0, 48, 0.4)]), pieces) == is_taken


@pytest.mark.parametrize(
    ("before", "figure", "is_doubted"), [("e", ".2", True), ("-", "2", True), ("★", "4.5", False)]
)
def test_a_figure_is_in_doubt_after_what_may_be_its_start(before, figure, is_doubted):
    assert readings._may_lack_its_start(word(before, 0, 8, 0.5), word(figure, 12, 30)) == is_doubted
