"""Includes, conditions, loops, folders of flows, and the steps that use files."""

import json
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
import yaml
from PIL import Image

import screenlore
from screenlore.automation.flows.loops import csv_rounds
from screenlore.automation.flows.plan import RunOptions
from screenlore.automation.flows.runner import run_flow
from screenlore.automation.flows.schema import flow_schema
from screenlore.cli.app import run
from screenlore.core.yaml_text import parse_yaml
from tests.conftest import ROOT
from tests.support.browser import document, need_chromium

pytestmark = pytest.mark.usefixtures("own_folder")

SHOP = """
<p id=banner>We use cookies <button onclick="banner.remove()">Accept cookies</button>
<p><label>Item <input id=item></label> <label>Unit price <input id=price size=6></label>
<button onclick="rows.insertRow().innerHTML = `<td>${item.value}<td>${price.value}`;
  item.value = price.value = ''">Add</button>
<table cellpadding=6><thead><tr><th>Product<th>Price<tbody id=rows><tr><td>Bolt<td>$1,240.50</table>
<p><a href="data:text/csv,a,b" download="../parts.csv">Export</a>"""
EACH = "- for_each: {in: a.csv, steps: [type: '${item}']}"
ADD = """vars: {unit_price: "1"}
steps:
  - type: {into: Item, text: "${item}"}
  - type: {into: Unit price, text: "${unit_price}"}
  - click: Add
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def checked(steps, **options):
    write({"shop.html": document(SHOP), "flow.yaml": f"screen: shop.html\nsteps:\n{steps}"})
    return run_flow(Path("flow.yaml"), RunOptions(dry_run=True, **options)).error


def test_a_flow_includes_branches_and_loops():
    need_chromium()
    flow = """screen: shop.html
steps:
  - if: {shows: Accept cookies, steps: [click: Accept cookies]}
  - if: {shows: Accept cookies, steps: [click: Nothing of the kind], else: [expect: Product]}
  - for_each:
      in: orders.csv
      steps:
        - include: parts/add.yaml
  - for_each: {in: [Rivet], steps: [include: parts/add.yaml]}
  - expect_value: {target: Price in the row of Bolt, equals: $1,240.50}
  - expect_value: {target: Price in the row of Washer, equals: "0,25"}
  - table: {as: parts}
  - for_each:
      in: ${parts}
      steps:
        - if: {value: "${price}", equals: "1", steps: [type: {into: Item, text: "${Product}"}]}
  - expect_value: {target: Item, equals: Rivet}
  - click: Export
  - wait_for_download: {named: "*.csv", as: file}
"""
    orders = "\ufeffOrders of March\r\nItem;Unit price\r\nWasher;0,25\r\n\r\nNut;\r\n"
    write({"shop.html": document(SHOP), "flow.yaml": flow, "parts/add.yaml": ADD, "orders.csv": orders})
    jsonschema.validate(yaml.safe_load(flow.replace("$1,240.50", "1")), flow_schema())
    result = run_flow(Path("flow.yaml"), RunOptions(), out=Path("run"))
    assert (result.error, result.not_run) == (None, [])
    assert [step["outcome"] for step in result.steps if step["action"] in ("if", "table")] == [
        "yes",
        "no",
        "4 rows",
    ]
    assert {step.get("file") for step in result.steps} == {None, str(Path("parts/add.yaml"))}
    assert [path.read_text() for path in Path("run/downloads").iterdir()] == ["a,b"]


@pytest.mark.parametrize(
    ("steps", "files", "message"),
    [
        ("- include: flow.yaml", {}, "flow.yaml, line 3: flow.yaml comes to include itself"),
        ("- include: gone.yaml", {}, "line 3: There is no flow at gone.yaml"),
        ("- include: a.yaml", {"a.yaml": "- wait\n- clik: Go"}, "a.yaml, line 2: there is no step called"),
        ("- include: a.yaml", {"a.yaml": "steps:\n- type: ${who}"}, "a.yaml, line 2: ${who} has no value"),
        ("- if: {steps: [wait]}", {}, "if takes one condition"),
        (
            "- if:\n    shows: A\n    steps:\n      - wait\n      - press: Entre",
            {},
            "line 7: There is no key",
        ),
        ("- for_each: {in: a.csv, steps: [type: '${iten}']}", {"a.csv": "item\nx"}, "No column of a.csv"),
        ("- for_each: {in: a.csv, steps: [type: '${item}']}", {"a.csv": "item\n"}, "has no rows"),
        (
            EACH,
            {"a.csv": "item;cost\nNut;1,50\nBolt;2,25\nTotal;3,75"},
            "line 4: this row seems to hold totals",
        ),
        (
            EACH,
            {"a.csv": "item,cost\nNut,$1.50\nBolt,$2.25\n,$3.75"},
            "line 4: this row seems to hold totals",
        ),
        (EACH, {"a.csv": "item,mass\n,kg\nNut,1\nBolt,2"}, "line 2: this row seems to hold units"),
        ("- for_each: {in: [a], steps: [wait]}\n- type: ${item}", {}, "line 4: ${item} has no value"),
        ("- click: {target: Go, modifiers: A}", {}, "is not a modifier"),
        ("- click: {target: Go, offset: far}", {}, "[dx, dy]"),
        ("- expect_image: flow.yaml", {}, "is a PNG file"),
    ],
)
def test_a_fault_is_found_before_the_screen_opens(steps, files, message):
    write(files)
    assert message in str(checked(steps))


@pytest.mark.parametrize(
    "step",
    [
        "include: ../outside.yaml",
        "for_each: {in: ../outside.csv, steps: [type: '${a}']}",
        "expect_image: ../outside.png",
        "wait_for_download: {folder: ..}",
    ],
)
def test_a_flow_reaches_no_file_outside_its_folder_unasked(step, monkeypatch):
    write({"outside.yaml": "steps: [wait]", "outside.csv": "a\n1", "own/.keep": ""})
    monkeypatch.chdir("own")
    assert "--allow-outside" in str(checked(f"- {step}"))
    assert checked(f"- {step}", allow_outside=True) is None


def test_a_loop_over_a_table_cannot_take_from_the_environment_unfenced(monkeypatch):
    monkeypatch.setenv("HIDDEN", "x")
    steps = "- table: {as: t}\n- for_each: {in: '${t}', steps: [type: '${column} ${HIDDEN}']}"
    assert checked(steps) is None
    assert "--secret HIDDEN" in str(checked(steps, screen="desktop"))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("{a: $1,240.50, b: 1,000,000}", {"a": "$1,240.50", "b": "1,000,000"}),
        ("{a: 1, 2}", {"a": "1", "2": ""}),
        ("{a: 1,2: x}", {"a": "1", "2": "x"}),
    ],
)
def test_a_comma_between_digits_is_part_of_the_number(text, value):
    assert parse_yaml(text, Path("a.yaml"), "flow").value == value


def test_a_folder_of_flows_and_the_replay_of_one_that_fails(capsys):
    need_chromium()
    failing = "screen: ../shop.html\nsteps:\n- include: ../add.yaml\n- expect: Sold\n"
    failing += "  timeout: 0\n- click: Export\n"
    files = {
        "shop.html": document(SHOP),
        "add.yaml": ADD,
        "b/fails.yaml": failing,
        "compose.yaml": "services: {}",
    }
    write({f"flows/{name}": text for name, text in files.items()})
    write({"flows/c.yaml": "screen: shop.html\nsteps: [click: Missing, expect: Bolt]"})
    assert run(["run", "flows/c.yaml", "--from", "2", "--out", "one"]) == 0
    write({"flows/c.yaml": "screen: shop.html\nsteps: [expect: Bolt]"})
    capsys.readouterr()
    assert run(["run", "flows", "--var", "item=Gasket", "--out", "runs", "--junit", "j.xml", "--json"]) == 1
    flows = json.loads(capsys.readouterr().out)["flows"]
    assert [(each["name"], each["status"]) for each in flows] == [("fails", "failed"), ("c", "passed")]
    assert ElementTree.parse("j.xml").getroot().attrib == {
        "tests": "6",
        "failures": "1",
        "errors": "0",
        "skipped": "1",
    }
    replay = Path(flows[0]["report"]).read_text("utf-8")
    assert str(Path("flows/b/fails.yaml")) in replay
    assert "<b>click</b> Export</span><span>not run" in replay
    assert replay.index("New since the last action") < replay.index("Expected")
    assert any("Gasket" in line for line in flows[0]["steps"][-1]["appeared"])


def test_the_published_schema_is_current_and_takes_the_examples():
    schema = flow_schema()
    assert json.loads((ROOT / "docs/flow.schema.json").read_text("utf-8")) == schema
    jsonschema.Draft7Validator.check_schema(schema)
    for path in (ROOT / "examples/invoices.yaml", ROOT / "tests/samples/flow-1.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text("utf-8")), schema)
    for wrong in ("clik: Go", "click: {targt: Go}", "expect_state: {target: Go, state: on fire}"):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(f"steps: [{wrong}]"), schema)


def test_a_click_holds_modifiers_and_may_be_offset(on_page):
    session = on_page(
        "<body onclick='done([event.ctrlKey, event.shiftKey, event.x])' style='height: 90vh'><p>Origin"
    )
    start = session.click("Origin", modifiers="Ctrl+Shift").point.x
    assert session.tree().title.startswith("true,true")
    session.click("Origin", offset=(200, 0))
    held, _, x = session.tree().title.rpartition(",")
    assert (held, abs(int(x) - start - 200) <= 1) == ("false,false", True)
    with pytest.raises(screenlore.TargetNotActionable, match="outside the screen"):
        session.click("Origin", offset=(-500, 0))


def test_a_crop_is_told_from_its_twins_by_a_relation(on_page, model):
    mark = """<svg style='position: absolute; left: 200px; top: 0' width=24 height=24 onclick='done(`{}`)'
    ><path d='M2 2h9l11 20H7z' fill=teal /></svg>"""
    session = on_page(
        "".join(
            f"<div style='position: absolute; left: 0; top: {50 * row}px'>{name} {mark.format(name)}</div>"
            for row, name in enumerate(("Washer", "Spring", "Gasket"), 1)
        ),
        model=model,
    )
    crop = session.screenshot().crop((196, 46, 228, 78))
    with pytest.raises(screenlore.TargetAmbiguous):
        session.click(crop, timeout=0)
    session.click(screenlore.Crop(crop, "right of Spring"))
    assert session.tree().title == "Spring"
    with pytest.raises(screenlore.TargetAbsent, match="right of Bolt"):
        session.click(screenlore.Crop(crop, "right of Bolt"), timeout=0)


def test_a_value_that_differs_is_quoted(on_page, model):
    session = on_page("<p>Total: $1,240.50", model=model)
    session.expect_value("Total", equals="$1,240.50")
    with pytest.raises(screenlore.ExpectationUnmet, match=r'is "\$1,240.50", and not "\$1,240"'):
        session.expect_value("Total", equals="$1,240", timeout=0)


def test_a_picture_is_compared_without_what_moves(on_page):
    page = """<h1>Report {}</h1><p>Updated <span id=t>0</span> s ago<p>Run {}
    <script>setInterval(() => t.textContent = Date.now() % 97, 700)</script>"""
    with pytest.raises(screenlore.ExpectationUnmet, match="has been stored"):
        on_page(page.format(1, 11)).expect_image("report.png")
    session = on_page(page.format(1, 2345))
    session.expect_image("report.png", ignore=["~Run"])
    with pytest.raises(screenlore.ExpectationUnmet, match=r"differs in .*\nSee report.diff.png"):
        on_page(page.format(7, 11)).expect_image("report.png", timeout=1)
    assert Image.open("report.diff.png").width > 2 * Image.open("report.png").width


def test_a_download_is_awaited_in_a_folder_until_it_is_whole(on_page, tmp_path):
    session = on_page("<button>Export</button>")
    (tmp_path / "old.csv").write_text("old")
    session.wait()
    session.click("Export")
    (tmp_path / "new.csv.part").write_text("half")
    with pytest.raises(screenlore.ExpectationUnmet, match="No new file"):
        session.wait_for_download("*.csv", folder=tmp_path, timeout=0.7)
    (tmp_path / "new.csv.part").rename(tmp_path / "new.csv")
    assert session.wait_for_download("*.csv", folder=tmp_path) == tmp_path / "new.csv"


def test_a_last_row_that_is_a_sum_by_chance_is_data():
    write({"a.csv": "item,count\nNut,1\nBolt,2\nWasher,3"})
    assert [each["item"] for each in csv_rounds(Path("a.csv"), ["item"])] == ["Nut", "Bolt", "Washer"]
