"""Trees made by hand, which may lie, against pictures drawn by hand."""

from contextlib import closing

import pytest
from PIL import Image, ImageDraw

from screenlore.core.geometry import Box
from screenlore.core.images import load_image
from screenlore.core.tree import Node, Tree
from screenlore.evals.datasets.drafting import drafts_of
from screenlore.evals.datasets.drafting.visible_tree import VisibleTree
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.specs import open_screen
from tests.support.browser import need_chromium
from tests.support.scenes import write


def slot(row, column=0):
    return Box.from_xywh(20 + 220 * column, 20 + 44 * row, 200, 32)


def picture(*texts):
    image = Image.new("RGB", (700, 420), "white")
    for text, box in texts:
        write(image, (box.x1 + 6, box.y1 + 6), text, size=18)
    ImageDraw.Draw(image).polygon([(626, 26), (646, 36), (626, 46)], fill="black")
    return load_image(image)


def drafts(kind, nodes, texts, unsure=(), **titles):
    rows = drafts_of(VisibleTree(picture(*texts), Tree(tuple(nodes), **titles), unsure), "a.png")
    return [row for row in rows if row["kind"] == kind]


def test_only_seen_free_and_unique_targets_are_drafted():
    nodes = [
        Node("button", slot(0), "Export report"),
        Node("button", slot(1), "Never drawn"),
        Node("button", slot(2), "Covered up"),
        Node("button", slot(3), "Greyed", states=frozenset({"disabled"})),
        Node("button", slot(4), "Twice"),
        Node("link", slot(4, 1), "Twice"),
        Node("button", slot(5), "Also on a canvas"),
        Node("button", slot(6), "Cut off at the edge"),
        Node("button", slot(7), "Moving"),
        Node("button", Box(620, 20, 652, 52), "Play"),
        Node("button", Box(620, 120, 652, 152), "Blank"),
    ]
    texts = [(node.name, node.box) for node in nodes if node.name not in ("Never drawn", "Play", "Blank")]
    texts[1], texts[6] = ("A banner", slot(2)), ("Cut off at", slot(6))
    rows = drafts("click", nodes, [*texts, ("Also on a canvas", slot(5, 1))], [slot(7)])

    assert [(row["question"], row["target"]) for row in rows] == [
        ('"Export report" button', "text"),
        ("Play icon", "icon"),
        ("the button that is disabled", "text"),
        ('the button directly below "Greyed"', "text"),
    ]


def test_a_script_that_cannot_be_read_is_checked_by_its_length():
    nodes = [Node("button", slot(0), "Сохранить файл"), Node("button", slot(1), "Открыть")]
    nodes.append(Node("button", slot(2), "Удалить все выбранные сообщения"))
    rows = drafts("click", nodes, [("Сохранить файл", slot(0)), ("Удалить", slot(2))])
    assert [row["label"] for row in rows] == ["Сохранить файл"]


def test_a_dialog_hides_what_is_behind_it():
    dialog = Node("dialog", Box(0, 100, 700, 300), "Print", children=(Node("button", slot(3), "Cancel"),))
    texts = [("Save", slot(0)), ("Print", slot(2)), ("Cancel", slot(3))]
    nodes = [Node("button", slot(0), "Save"), dialog]
    assert [row["label"] for row in drafts("click", nodes, texts)] == ["Cancel"]
    assert [row["facts"] for row in drafts("activity", nodes, texts)] == [["Print"]]


def test_a_tree_in_other_coordinates_gives_way_to_the_pixels():
    texts = [("Inbox", slot(2)), ("Drafts", slot(4)), ("Archive", slot(6))]
    nodes = [Node("tab", box.scaled(0.5, 0.5), name) for name, box in texts]
    nodes.append(Node("button", Box(620, 20, 652, 52), "Delete"))
    rows = [row for kind in ("click", "read", "absent") for row in drafts(kind, nodes, texts)]
    assert not [row for row in rows if row["tags"].get("source") != "pixels"]


def test_a_field_is_named_by_a_label_and_not_by_any_text_beside_it():
    texts = [("Town:", slot(0)), ("Oslo", slot(0, 1)), ("No results", slot(2)), ("Bergen", slot(2, 1))]
    nodes = [
        Node("textbox", box, value=text) if box.x1 > 200 else Node("text", box, text) for text, box in texts
    ]
    assert [(row["question"], row["answer"]) for row in drafts("read", nodes, texts)] == [
        ('What is in the "Town" field?', "Oslo")
    ]


def test_a_value_is_paired_with_its_label_and_not_with_a_word_of_a_sentence():
    words = [("Page", 20, 62), ("12", 66, 88), ("Of", 92, 114), ("14", 118, 140)]
    texts = [(word, Box(x1, 200, x2, 230)) for word, x1, x2 in words]
    texts += [("Stars", slot(0)), ("1,204", slot(0).shifted(0, 32))]
    nodes = [Node("text", box, text) for text, box in texts]
    rows = drafts("read", nodes, [("Page 12 Of 14", Box(14, 200, 140, 230)), *texts[4:]])
    assert [(row["question"], row["answer"]) for row in rows] == [('What is given for "Stars"?', "1,204")]


def test_a_near_miss_is_nowhere_on_the_screen_even_as_a_synonym():
    texts = [("INV-1014", slot(0)), ("Import contacts", slot(1)), ("Download", slot(2))]
    nodes = [Node("button", box, text) for text, box in texts]
    rows = drafts("absent", nodes, [*texts, ("INV-1015", slot(3))])
    near = [row["question"] for row in rows if row["tags"]["rule"] == "near miss"]
    assert near == ['"INV-1013" button', '"Print contacts" button']


@pytest.mark.parametrize(
    ("title", "app", "names"),
    [
        ("*notes.txt - Mousepad", "org.xfce.mousepad", [("Mousepad", None)]),
        ("report.odt — LibreOffice Writer", "libreoffice", [("LibreOffice Writer", ["libreoffice"])]),
        ("Inbox (3) | Postbox", "", [("Postbox", None)]),
        ("Tool", "python3", []),
        ("file:///a/index.html", "", []),
    ],
)
def test_the_apps_name(title, app, names):
    rows = drafts("identity", [], [], title=title, app=app)
    assert [(row["answer"], row.get("aliases")) for row in rows] == names


def test_a_banner_gives_the_app_its_other_names():
    banner = Node("banner", slot(0), children=(Node("link", slot(0), "Django administration"),))
    (row,) = drafts(
        "identity", [banner], [("Django administration", slot(0))], title="Users | Django site admin"
    )
    assert (row["answer"], row["aliases"]) == ("Django site admin", ["Django administration", "Django"])


ORDERS = """<title>Orders</title><body style="font: 16px sans-serif">
<table cellpadding=12 style="border-collapse: collapse" border=1>
<tr><th><th><a href=#>Customer</a><th>Status<th>Action
<tr><td><input type=checkbox aria-label=Select id=first><th><a href=#>Marlow</a>
  <td>Open<td><button>Refund</button>
<tr><td><input type=checkbox aria-label=Select checked id=ticked><th><a href=#>Nakamura</a>
  <td id=status>Packed<td><button id=refund>Refund</button>
<tr><td><input type=checkbox aria-label=Select><th><a href=#>Okafor</a><td>Closed<td>
</table>
<p><button id=save>Save</button> <button id=longer>Save and close</button>
<button id=print title="Print preview" style="width: 32px; height: 32px">
<svg width=16 height=16><path d="M2 2h12v12z"/></svg></button>"""


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    """The page's picture and tree, and the box of each element that has an id."""
    from playwright.sync_api import sync_playwright

    (file := tmp_path_factory.mktemp("orders") / "orders.html").write_text(ORDERS)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=need_chromium()).new_page(
            viewport={"width": 700, "height": 420}
        )
        page.goto(file.as_uri())
        boxes = {
            each.get_attribute("id"): Box.from_xywh(*each.bounding_box().values())
            for each in page.locator("[id]").all()
        }
    with closing(open_screen(str(file), BrowserOptions.of(False, "700x420", 1, None))) as screen:
        return screen.capture().picture, screen.tree(), boxes


@pytest.mark.parametrize(
    ("question", "rule", "answer"),
    [
        ('What is the "Status" in the row of "Nakamura"?', "cell", "Packed"),
        ('the cell under "Status" in the row of "Nakamura"', "cell", "status"),
        ('"Refund" button in the row of "Nakamura"', "repeated label", "refund"),
        ('"Refund" button in the row of "Okafor"', "repeated label", None),
        ('the checkbox in the row of "Marlow"', "relation", "first"),
        ('the button directly to the right of "Save"', "relation", "longer"),
        ("the checkbox that is checked", "state", "ticked"),
        ("Print preview icon", "icon", "print"),
        ('"Save" button', "near miss", "save"),
    ],
)
def test_drafts_that_a_label_alone_does_not_answer(orders, question, rule, answer):
    picture, tree, boxes = orders
    row = {row["question"]: row for row in drafts_of(VisibleTree(picture, tree), "a.png")}[question]
    assert row["tags"]["rule"] == rule
    if row["kind"] == "click":
        assert Box(*row["box"]).iou(boxes[answer]) > 0.8
        assert ("label" in row) == (rule in ("icon", "near miss")), "naming a twin must not pass"
    else:
        assert row.get("answer") == answer


def test_a_screen_with_no_tree_is_drafted_from_pixels_and_says_so(orders):
    picture, _, boxes = orders
    rows = {row["question"]: row for row in drafts_of(VisibleTree(picture, Tree(())), "a.png")}
    assert rows['What is the "Status" in the row of "Nakamura"?']["answer"] == "Packed"
    assert boxes["refund"].contains(Box(*rows['"Refund" button in the row of "Nakamura"']["box"]).center)
    assert {(row["tags"]["source"], row.get("from_tree")) for row in rows.values()} == {("pixels", None)}
