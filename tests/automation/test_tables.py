"""Tables and the list of elements, from the tree and from pixels alone."""

import json

import pytest

import screenlore
from screenlore.cli.app import run
from screenlore.core.tables import Table

COLUMNS = ["Part", "Note", "Stock", "Price"]
ROWS = [
    ["Washer", "Zinc plated steel, sold in bags of fifty", "1,200", "0.25"],
    ["Hex bolt", "", "35", "12.40"],
    ["Spring", "Back soon", "", "130.00"],
    ["Gasket", "Rubber", "7", "3.10"],
]
STYLES = {
    "ruled": "td, th { border: 1px solid #999 }",
    "lined": "tr { border-bottom: 1px solid #ccc }",
    "striped": "tbody tr:nth-child(odd) { background: #f0f0f0 }",
    "bare": "",
}


def html(columns, rows, style=""):
    head, *body = (
        "".join(f"<{tag}>{cell}" for cell in row)
        for tag, row in [("th", columns), *(("td", r) for r in rows)]
    )
    return f"""<style>table {{ border-collapse: collapse }} td, th {{ padding: 7px 14px; text-align: left }}
    td:nth-child(2) {{ max-width: 190px }}
    td:nth-child(n+3) {{ text-align: right; min-width: 110px }} {style}</style>
    <table><thead><tr>{head}<tbody><tr>{"<tr>".join(body)}</table>"""


@pytest.mark.parametrize("style", STYLES)
def test_empty_wrapped_and_right_aligned_cells(on_page, model, style):
    session = on_page(f"<h2>Parts</h2>{html(COLUMNS, ROWS, STYLES[style])}<p>Four parts in all", model=model)
    assert session.table() == Table(COLUMNS, ROWS)
    assert session.read("Price in the row of Hex bolt") == "12.40"
    assert session.read("Stock in the row of Spring") == ""
    assert not session.find("Weight in the row of Spring")


def test_tight_columns_between_a_toolbar_and_buttons(on_page):
    rows = [
        [part, "Zinc plated", f"Bay {n}", f"{n}.25"]
        for n, part in enumerate(("Hex bolt", "Nut", "Spring"), 1)
    ]
    rows += [["Long washer", "Black rubber", "Top shelf", "130.00"]] * 2
    tight = "td, th, td:nth-child(n+3) { padding: 6px 3px; min-width: 0; text-align: left }"
    session = on_page(
        "<p>Find <input size=12> <button>Search</button>"
        + html(COLUMNS, rows, tight + "td { border: 1px solid #ddd }")
        + "<p><button>Add</button> <button>Remove</button> <button>Export</button>",
        model="builtin",
    )
    assert session.table() == Table(COLUMNS, rows)


def test_cells_that_wrap_about_the_middle_of_their_row(on_page):
    note = "Zinc plated steel with a rolled thread, sold in bags of fifty or by weight"
    rows = [[part, note, "Back in June", "12.40"] for part in ("Washer", "Spring", "Gasket", "Rivet")]
    narrow = "td { line-height: 1.6 } td:nth-child(3) { min-width: 0; width: 60px }"
    session = on_page(html(COLUMNS, rows, STYLES["lined"] + narrow), model="builtin")
    assert session.table() == Table(COLUMNS, rows)


def test_a_frame_round_all_the_rows_does_not_make_them_one(on_page):
    rows = [[f"Bin {n}", "Steel", "" if n % 3 == 2 else f"{n}.25"] for n in range(1, 7)]
    framed = "thead, table { border: 1px solid #999 } td, th { padding: 2px 14px }"
    body = html(COLUMNS[:3], rows, framed) + "<button style='margin: 4px 14px'>Add</button>"
    assert on_page(body, model="builtin").table() == Table(COLUMNS[:3], rows)


def test_rows_are_counted_in_the_table_that_holds_the_target(on_page, model):
    actions = [
        [part, f"<button onclick='done(`{part}`)'>Order</button>"] for part in ("Washer", "Nut", "Pin")
    ]
    session = on_page(
        html(["Part", "Action"], actions, STYLES["ruled"]) + "<h3>Stock</h3>" + html(COLUMNS, ROWS[1:]),
        model=model,
    )
    session.click("Order in the last row")
    assert session.tree().title == "Pin"


def test_a_cell_is_a_target_though_it_is_empty(on_page, model):
    session = on_page(
        "<div onclick='done(event.target.cellIndex + event.target.parentNode.innerText)'>"
        + html(COLUMNS, ROWS, STYLES["ruled"]),
        model=model,
    )
    session.click("Note in the row of Hex bolt")
    assert session.tree().title.startswith("1Hex bolt")


def test_a_spreadsheet_has_addresses(on_page, model):
    cells = [["Item", "Cost", "", ""], ["Rent", "950", "", ""], ["Power", "84", "", ""], *[[""] * 4] * 4]
    style = "td, th { border: 1px solid #bbb; min-width: 70px } th { text-align: center; background: #eee }"
    session = on_page(
        html(["", *"ABCD"], [[number, *row] for number, row in enumerate(cells, 1)], style), model=model
    )
    assert session.table() == Table(["Item", "Cost"], [["Rent", "950"], ["Power", "84"]])
    assert (session.read("cell B3"), session.read("cell D5")) == ("84", "")
    assert not session.find("cell F2")
    assert not session.find("bold icon")


@pytest.mark.parametrize(
    ("holder", "has_panes"), [("", True), ("height: 330px; overflow: auto", True), ("", False)]
)
def test_a_long_table_is_read_to_both_ends_and_twins_both_count(on_page, model, holder, has_panes):
    rows = [
        [f"Order {100 + number // 2 * 2 if 20 <= number < 24 else 100 + number}", "Open"]
        for number in range(48)
    ]
    style = STYLES["lined"] + "th { position: sticky; top: 0; background: #dde }"
    body = f"<div style='{holder}'>{html(['Order', 'State'], rows, style)}</div>"
    session = on_page(
        body + "<script>document.querySelectorAll('tr')[16].scrollIntoView()</script>",
        model=model,
        has_panes=has_panes,
    )
    before = session.read()
    assert session.table() == Table(["Order", "State"], rows)
    assert session.read() == before


def test_a_table_is_chosen_by_its_title_and_one_too_wide_is_refused(on_page):
    small, wide = (
        html(["Town", "Code"], [["Leeds", "113"], ["York", "1904"]]),
        html(COLUMNS, ROWS, "td { white-space: nowrap }"),
    )
    session = on_page(
        f"<h2>Parts</h2><div style='width: 420px; overflow: auto'>{wide}</div><h2>Offices</h2>{small}"
    )
    assert session.table("Offices").records()[1] == {"Town": "York", "Code": "1904"}
    with pytest.raises(screenlore.ExpectationUnmet, match="wider than its pane"):
        session.table("Parts")
    with pytest.raises(screenlore.TargetAbsent):
        session.table("Salaries", timeout=0)


@pytest.mark.parametrize("name", ["short.png", "long.png"])
def test_a_header_is_no_row(shared_data, name):
    image = shared_data.parent / "faults/third-row-header" / name
    invoice = screenlore.find(image, "INV-2003").point
    assert abs(screenlore.find(image, "Pay in the third row").point.y - invoice.y) < 6


def test_csv_keeps_a_formula_from_running_and_a_number_a_number():
    assert Table(["A", "B"], [["=1+1", "-3.50"], ["a,b", ""]]).to_csv() == 'A,B\n\'=1+1,-3.50\n"a,b",\n'


FORM = """<h1>Order</h1><p><label>Name <input value=Ada></label>
<label><input type=checkbox checked> Rush</label>
<p><label>Country <select><option>Spain</select></label> <button disabled>Send</button>
<p>INV-1 <button>Pay</button><p>INV-2 <button>Pay</button>"""


def test_each_element_is_listed_once_and_its_name_finds_it(on_page, model):
    session = on_page(FORM, model=model)
    listed = {each.name: each for each in session.elements()}
    assert list(listed) == [
        *("Order", "Name", "Name field", "Rush", "Country", "Country dropdown", "Send"),
        *("INV-1", "Pay right of INV-1", "INV-2", "Pay right of INV-2"),
    ]
    assert (listed["Name field"].text, listed["Rush"].states, listed["Send"].states) == (
        "Ada",
        {"checked"},
        {"disabled"},
    )
    for name, element in listed.items():
        assert element.box.contains(session.hover(name, timeout=2).point)


def test_the_commands_take_an_image(on_page, capsys, own_folder):
    on_page(html(COLUMNS, ROWS, STYLES["ruled"])).screenshot().save("parts.png")
    assert run(["table", "parts.png"]) == 0
    assert json.loads(capsys.readouterr().out) == {"columns": COLUMNS, "rows": ROWS}
    assert run(["table", "parts.png", "Washer", "--csv"]) == 0
    assert capsys.readouterr().out.splitlines()[2] == "Hex bolt,,35,12.40"
    assert run(["table", "parts.png", "Salaries"]) == 1
    capsys.readouterr()
    assert run(["elements", "parts.png", "--json"]) == 0
    first = json.loads(capsys.readouterr().out)["elements"][0]
    assert (first["name"], list(first)) == ("Part", ["name", "kind", "box", "point", "text", "states"])
