import pytest

from screenlore import TargetAbsent
from screenlore.core.answers import Span
from screenlore.core.geometry import Box, Size
from screenlore.query.elements import Element, Scene
from screenlore.query.values import labelled_value


def grid(*rows, step=24):
    """Cells in columns. One in *stars* is bold, and one in [brackets] is a field."""
    elements, bold = [], set()
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            text = cell.strip("*[]")
            box = Box.from_xywh(200 * x, step * y, 8 * len(text), 14)
            bold |= {box} if cell.startswith("*") else set()
            if cell.startswith("["):
                label = Span(text, box) if text else None
                elements.append(Element("field", box._replace(x2=box.x1 + 150), label, value=text))
            elif text:
                elements.append(Element("text", box, Span(text, box)))
    return Scene(
        Size(800, 600), elements, lambda box: None, same_style=lambda a, b: (a in bold) == (b in bold)
    )


@pytest.mark.parametrize(
    ("label", "rows", "value"),
    [
        ("合计", [["合计：1200", "Help"]], "1200"),
        ("合计", [["本月合计：1200"]], "1200"),
        ("Owner's", [["Owner’s: 12 m²", "Help"]], "12 m²"),
        ("Total", [["Totals are rounded. Total: 5"]], "5"),
        ("Total", [["Total due", "7"], ["Total", "9"]], "9"),
        ("~total", [["Grand total: 5"]], "5"),
        ("Customer", [["Customer", "Northwind"], ["Carrier", "Express"]], "Northwind"),
        ("Customer", [["*Customer*"], ["Northwind"], ["*Carrier*"], ["Express"]], "Northwind"),
        ("Visitors", [["Visitors", "Sales"], ["1,204", "87"]], "1,204"),
        ("Town", [["*Town*", "*Driver*"], ["Leeds", "Ines"]], "Leeds"),
        ("Note", [["Note", "[]"], ["City", "[Oslo]"]], ""),
        ("City", [["Note", "City"], ["[]", "[Oslo]"]], "Oslo"),
        ("Note", [["Note", "City"], ["[]", "[Oslo]"]], ""),
    ],
)
def test_a_label_has_its_value(label, rows, value):
    assert labelled_value(grid(*rows), label).text == value


@pytest.mark.parametrize(
    ("label", "rows"),
    [
        ("Coupon", [["Customer", "Northwind"], ["Coupon", ""], ["Carrier", "Express"]]),
        ("Coupon", [["Coupon", ""], ["Line 2", "Express"]]),
        ("Coupon", [["*Coupon*"], ["*Carrier*"], ["Express"]]),
        ("Coupon", [["Coupon:", "Carrier:", "Express"]]),
        ("Coupon", [["Town", "Leeds", "Driver", "Ines"], ["Coupon", "", "Carrier", "Express"]]),
        ("Coupon", [["*Coupon*", "", "*Expires*", "Never"]]),
        ("Stock", [["*Stock*", "*Price*"], ["", "4.50"]]),
        ("Stock", [["Stock", "Price"], ["12", "4.50"], ["342", "1.20"]]),
        ("Town", [["*Town*", "*Driver*"], ["Leeds", "Ines"], ["York", "Omar"]]),
        ("Total", [["Total before tax", "10"]]),
        ("Total", [["Grand total: 5"]]),
    ],
)
def test_a_neighbouring_label_or_header_is_no_value(label, rows):
    with pytest.raises(TargetAbsent):
        labelled_value(grid(*rows), label)


def test_a_table_of_one_row_gives_the_cell_under_a_header_in_the_same_style():
    scene = grid(["code", "title", "author", "genre"], ["BK", "Amber", "Bruno", "Poetry"])
    assert labelled_value(scene, "title").text == "Amber"
