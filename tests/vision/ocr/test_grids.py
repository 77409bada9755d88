"""Text in ruled tables that a real Chromium draws."""

import numpy as np
import pytest

from screenlore.vision.arrays import above
from screenlore.vision.edges import edges_of
from screenlore.vision.ocr.grids import erase_grids
from screenlore.vision.ocr.reader import read_spans
from tests.support.rendering import renderer

ROWS = [("Rent", "950", "Not paid", "2318"), ("Power", "84", "Unpaid", "76"), ("Total", "1134", "Due", "45")]
TABLE = "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in ROWS) + "</table>"
TIGHT = """table{border-collapse:collapse} td:nth-child(even){text-align:right}
td{font:13px sans-serif;width:76px;padding:0 1px;border:1px solid #c0c0c0}"""


@pytest.fixture(scope="module")
def render():
    with renderer() as draw:
        yield draw


@pytest.mark.parametrize(
    "style",
    [
        "",
        "body{background:#1e1e1e;color:#eee} td{border-color:#555;font:14px serif}",
        "td{border:2px solid #000}",
        "table{border-collapse:separate;border-spacing:3px 1px} td{border-color:#000;padding:8px}",
        "tr:last-child td:nth-child(-n+2){font-weight:bold;border:3px solid #3584e4}",
        "tr:first-child td:first-child{position:relative;outline:2px solid #38e;outline-offset:-1px}"
        "tr:first-child td:first-child::after{content:'';position:absolute;right:-3px;bottom:-3px;"
        "border:3px solid #38e} tr:first-child td:nth-child(2){text-align:left;padding-left:3px}",
    ],
    ids=["pale", "dark", "thick", "boxed", "selected", "handle"],
)
def test_each_cell_is_read_apart_however_close_its_rules_are(render, style):
    picture = render(f"<style>{TIGHT}{style}</style>{TABLE}", size=(480, 160)).picture
    assert [span.text for span in read_spans(picture)] == [cell for row in ROWS for cell in row]


def test_large_letters_and_struck_text_are_no_grid(render):
    page = "<p style='font:120px sans-serif;margin:0'>EFH<p style='font:40px serif'><s><u>Hill TELL</u></s>"
    across, down = edges_of(render(page).picture)
    mask = np.ones_like(across)
    erase_grids(mask, above(across, 8), above(down, 8))
    assert mask.all()
