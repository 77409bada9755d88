"""The labels of the widget detector's training pages are fitted to what is drawn."""

import cv2
import numpy as np
import pytest

from training.widgets.labels import tightened


def page(*rectangles):
    pixels = np.full((60, 200, 3), 250, np.uint8)
    for x1, y1, x2, y2 in rectangles:
        cv2.rectangle(pixels, (x1, y1), (x2 - 1, y2 - 1), (90, 90, 90))
    return pixels


@pytest.mark.parametrize(
    ("kind", "laid_out", "drawn", "box", "framed"),
    [
        ("checkbox", [5, 10, 45, 50], [16, 22, 30, 36], [16, 22, 30, 36], True),
        ("button", [10, 10, 110, 50], [13, 13, 107, 47], [13, 13, 107, 47], True),
        ("button", [10, 10, 110, 50], [45, 25, 75, 35], [45, 25, 75, 35], False),
        ("field", [10, 10, 190, 50], [10, 46, 190, 47], [10, 10, 190, 47], True),
    ],
    ids=["padded-checkbox", "button-with-a-margin", "flat-button", "underlined-field"],
)
def test_a_box_loses_the_margins_that_do_not_show(kind, laid_out, drawn, box, framed):
    assert tightened({"kind": kind, "box": laid_out}, page(drawn)) == {
        "kind": kind,
        "box": box,
        "framed": framed,
    }


@pytest.mark.parametrize(
    ("laid_out", "drawn"),
    [
        ([5, 10, 45, 50], []),
        ([190, 10, 210, 30], [[192, 12, 208, 28]]),
        ([5, 10, 95, 50], [[10, 20, 90, 36]]),
    ],
    ids=["hidden", "cut-off", "with-its-label"],
)
def test_a_checkbox_that_does_not_show_whole_and_alone_is_ignored(laid_out, drawn):
    assert tightened({"kind": "checkbox", "box": laid_out}, page(*drawn))["kind"] == "ignore"
