import pytest

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.query.values import labelled_value


@pytest.mark.parametrize(
    ("label", "line", "value"),
    [
        ("合计", "合计：1200", "1200"),
        ("合计", "本月合计：1200", "1200"),
        ("Owner's", "Owner’s: 12 m²", "12 m²"),
        ("Total", "Totals are rounded. Total: 5", "5"),
    ],
)
def test_a_value_is_the_rest_of_its_labels_line_as_it_was_written(label, line, value):
    spans = [Span(line, Box(0, 0, 200, 14)), Span("Help", Box(300, 0, 340, 14))]
    assert labelled_value(spans, label).text == value
