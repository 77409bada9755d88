import json
import re
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from screenlore.core import files
from screenlore.core.geometry import Box
from screenlore.core.tree import Node, Tree
from screenlore.evals.datasets import SuiteEditor, open_suite
from screenlore.serve.label.app import open_labeller
from screenlore.serve.label.elements import elements_of
from tests.support.servers import running

MARKUP = '<img src=x onerror="document.title=`ran`"><b>bold</b>'
DRAFTS = [
    {"id": "who", "kind": "identity", "answer": "Invoices"},
    {"id": "what", "kind": "read", "question": "What is unsaved?", "answer": "invoice", "note": "mine"},
    {"id": "where", "kind": "click", "question": "Cancel", "box": [160, 285, 240, 315], "from_tree": True}
    | {"label": "Cancel", "target": "text", "tags": {"app": "Invoices", "rule": "button"}},
    {"id": "not", "kind": "absent", "question": MARKUP},
]
BUTTONS = {"Cancel": (160, 285, 240, 315), "Save changes": (520, 285, 680, 315)}
BUTTONS |= {MARKUP: (0, 0, 30, 30), "Help": (760, 0, 800, 30)}

expect.set_options(timeout=30_000)


class Labelling:
    def __init__(self, tab, stack):
        self.tab, self.server = tab, stack.enter_context(ExitStack())

    def start(self, port=0):
        page = open_labeller("suite", port=port)
        self.http = self.server.enter_context(running(page))
        self.http.get(page.address)  # for the cookie
        return page.address

    def open(self):
        self.tab.goto(self.start())
        self.tab.locator("#image").wait_for()
        return self

    def drag(self, start, end):
        self.tab.mouse.move(*start)
        self.tab.mouse.down()
        self.tab.mouse.move(*end, steps=2)
        self.tab.mouse.up()

    def field(self, name):
        return self.tab.locator(f"[name={name}]")

    def wait_for_disk(self):
        expect(self.tab.get_by_role("status")).to_have_text("Saved")

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def type(self, text):
        self.tab.keyboard.insert_text(text)

    def saved(self):
        """The rows on disk, by id, once the page says that they are all there."""
        self.wait_for_disk()
        open_suite("suite")
        rows = map(json.loads, Path("suite/cases.jsonl").read_text("utf-8").splitlines())
        return {row["id"]: row for row in rows if "id" in row}

    def added(self):
        return [row for name, row in self.saved().items() if name not in {draft["id"] for draft in DRAFTS}]

    def on_page(self, x, y):
        self.tab.locator("#image").wait_for()
        shown = self.tab.locator("#image").bounding_box()
        return shown["x"] + x * shown["width"] / 800, shown["y"] + y * shown["height"] / 400


@pytest.fixture
def suite(dialog):
    """Four drafts on a screen with a tree, and a second screen with neither cases nor a tree."""
    Path("suite/screens").mkdir(parents=True)
    for name in ("a", "b"):
        dialog.save(f"suite/screens/{name}.png")
    tree = Tree(tuple(Node("button", Box(*box), name) for name, box in BUTTONS.items()))
    Path("suite/screens/a.tree.json").write_text(json.dumps(tree.to_json()))
    rows = ({**draft, "image": "screens/a.png", "origin": "draft", "version": 1} for draft in DRAFTS)
    Path("suite/cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "suite"


@pytest.fixture
def labels(stack, suite, tab):
    return Labelling(tab, stack).open()


def test_drafts_are_accepted_edited_and_dropped_a_key_each(labels):
    labels.press("a", "e", "Tab", "ControlOrMeta+a")
    labels.type("Unsaved invoice")
    labels.press("Tab")
    labels.type("Rechnung")
    labels.press("Shift+Enter")
    labels.type("請求書")
    labels.press("ControlOrMeta+Enter", "a", "a", "d")
    rows = labels.saved()
    assert {name: row["origin"] for name, row in rows.items()} == dict.fromkeys(
        ["who", "what", "where"], "accepted"
    )
    assert (rows["what"]["answer"], rows["what"]["aliases"]) == ("Unsaved invoice", ["Rechnung", "請求書"])
    expect(labels.tab.locator("#progress")).to_have_text("All 3 checked")


def test_undo_takes_back_every_kind_of_change(labels):
    before = labels.saved()
    labels.press("a", "d", "b", "ArrowRight", "Enter", "5")
    labels.type("Print")
    labels.press("Enter")
    assert list(labels.saved())[:3] == ["who", "where", "not"]
    labels.press("u", "u", "ControlOrMeta+z", "u")
    assert list(labels.saved().items()) == list(before.items())


def test_escape_forgets_what_was_typed_and_an_incomplete_case_is_not_stored(labels):
    before = labels.saved()
    labels.press("e")
    labels.type("Oops")
    labels.press("Escape", "2")
    labels.type("How much?")
    labels.press("Enter")
    expect(labels.tab.locator("#problem")).to_contain_text("A right reply contains")
    expect(labels.tab.locator("[name=answer]")).to_be_focused()
    labels.press("Escape")
    assert labels.saved() == before


def test_a_box_is_snapped_moved_and_sized_by_keyboard(labels):
    labels.press("3")
    labels.tab.locator("#hints span").first.wait_for()
    labels.press("s", "Enter", "Enter")
    (row,) = labels.added()
    assert (row["question"], row["box"], row["from_tree"]) == ("Save changes", [520, 285, 680, 315], True)
    labels.press("b", "ArrowLeft", "Alt+ArrowDown", "Shift+ArrowRight", "Enter")
    (row,) = labels.added()
    assert (row["box"], row.get("from_tree")) == ([510, 286, 680, 316], None)


def test_the_mouse_draws_in_the_images_own_pixels(labels):
    labels.tab.set_viewport_size({"width": 1000, "height": 700})
    labels.tab.get_by_title("where").click()
    labels.drag(labels.on_page(700, 330), labels.on_page(500, 270))
    expect(labels.tab.locator("#heading")).to_contain_text("accepted")
    assert labels.saved()["where"]["box"] == pytest.approx([500, 270, 700, 330], abs=2)


def test_a_drag_starts_a_click_case_and_a_second_keeps_what_was_typed(labels):
    labels.drag(labels.on_page(100, 100), labels.on_page(200, 150))
    labels.type("the title")
    labels.drag(labels.on_page(300, 60), labels.on_page(500, 100))
    labels.press("Enter")
    (row,) = labels.added()
    assert (row["question"], row["box"]) == ("the title", pytest.approx([300, 60, 500, 100], abs=2))


def test_a_screen_with_no_tree_snaps_to_its_text(labels):
    labels.press("l")
    labels.tab.get_by_role("button", name="3 Click").click()
    labels.tab.mouse.click(*labels.on_page(200, 300))
    expect(labels.tab.locator("[name=question]")).to_have_value("Cancel")
    labels.tab.get_by_role("button", name="Enter Save", exact=True).click()
    (row,) = labels.added()
    assert (row["image"], row.get("from_tree")) == ("screens/b.png", None)
    assert Box(*row["box"]).iou(Box(*BUTTONS["Cancel"])) > 0.4


def test_enter_in_a_list_starts_a_new_line(labels):
    labels.press("e", "Tab")
    labels.field("aliases").click()
    labels.tab.keyboard.type("bills\ndialog")
    expect(labels.field("aliases")).to_have_value("bills\ndialog")
    labels.tab.get_by_role("button", name="Save").click()
    rows = labels.saved()
    assert rows["who"]["aliases"] == ["bills", "dialog"]
    assert [row["origin"] for row in rows.values()] == ["accepted", "draft", "draft", "draft"]


def test_an_edit_of_several_fields_is_cancelled_and_undone_as_a_whole(labels):
    before = labels.saved()
    for ending in (["Escape"], ["Tab", "Tab", "d", "Escape"], ["Enter", "u"]):
        labels.press("e")
        labels.type("Which one?")
        labels.press("Tab")
        labels.type("Oops")
        labels.press(*ending)
        assert labels.saved() == before


@pytest.mark.parametrize(("button", "left"), [("Accept", "3 of 4"), ("Drop", "3 of 3")])
def test_a_double_click_judges_one_case(labels, button, left):
    labels.tab.get_by_role("button", name=button).dblclick()
    assert [row["origin"] for row in labels.saved().values()][-3:] == ["draft"] * 3
    expect(labels.tab.locator("#progress")).to_contain_text(left)


@pytest.mark.parametrize("case", ["where", "who"])
def test_a_click_that_slips_draws_nothing(labels, case):
    before = labels.saved()
    labels.tab.get_by_title(case).click()
    x, y = labels.on_page(400, 200)
    for dx, dy in ((3, 3), (-6, 6), (30, 1)):
        labels.drag((x, y), (x + dx, y + dy))
    assert labels.saved() == before
    expect(labels.tab.locator("#heading")).to_contain_text("draft")


def test_a_box_keeps_its_elements_name_only_while_it_is_on_that_element(labels):
    labels.tab.get_by_title("where").click()
    labels.drag(labels.on_page(150, 275), labels.on_page(250, 325))
    assert labels.saved()["where"]["label"] == "Cancel"
    labels.drag(labels.on_page(520, 285), labels.on_page(680, 315))
    assert not {"label", "target", "from_tree"} & labels.saved()["where"].keys()


def test_a_box_snaps_to_a_button_and_not_to_the_glyph_in_it(suite, stack, tab):
    close = Node(
        "button", Box(740, 0, 800, 60), "Close", children=(Node("text", Box(762, 22, 778, 38), "x"),)
    )
    others = (Node("button", Box(*box), name) for name, box in list(BUTTONS.items())[:3])
    Path("suite/screens/a.tree.json").write_text(json.dumps(Tree((close, *others)).to_json()))
    labels = Labelling(tab, stack).open()
    labels.press("3")
    labels.tab.mouse.click(*labels.on_page(770, 30))
    expect(labels.field("label")).not_to_be_empty()
    labels.press("Enter")
    (row,) = labels.added()
    assert (row["label"], row["box"]) == ("Close", [740, 0, 800, 60])


def test_with_no_tree_a_box_snaps_to_a_key_and_not_to_the_word_on_it():
    shots = SuiteEditor(Path(__file__).parents[2] / "examples" / "suite").shots()
    (xcalc,) = [shot for shot in shots if "xcalc" in shot.name]
    (key,) = [Box(*element["box"]) for element in elements_of(xcalc) if element["name"] == "EXC"]
    assert (key.width, key.height) == pytest.approx((58, 31), abs=4)


def test_drop_and_undo_give_back_a_yaml_file_as_it_was(suite, stack, tab):
    Path("suite/cases.jsonl").unlink()
    text = b"""# Mine.
- kind: click  # the first
  image: screens/a.png
  # Not the title.
  question: Cancel
  box: [160, 285, 240, 315]

# The second.
- {kind: count, image: screens/a.png, question: x, count: 2}"""
    Path("suite/cases.yaml").write_bytes(text)
    labels = Labelling(tab, stack).open()
    labels.press("d", "d")
    labels.wait_for_disk()
    assert b"kind" not in Path("suite/cases.yaml").read_bytes()
    labels.press("u", "u")
    labels.wait_for_disk()
    assert Path("suite/cases.yaml").read_bytes() == text


def test_saving_an_unchanged_draft_accepts_it_and_leaving_it_does_not(labels):
    labels.press("j", "e", "Enter", "j", "e")
    labels.tab.get_by_title("who").click()
    assert [row["origin"] for row in labels.saved().values()] == ["draft", "accepted", "draft", "draft"]
    labels.press("j", "j", "b", "Enter")
    assert labels.saved()["where"]["origin"] == "accepted"
    assert labels.saved()["where"]["from_tree"]


def test_a_half_written_case_outlives_a_click_on_the_list(labels):
    labels.press("2")
    labels.type("How much?")
    labels.tab.get_by_title("where").click()
    expect(labels.field("question")).to_have_value("How much?")
    expect(labels.tab.locator("#problem")).to_contain_text("A right reply contains")
    labels.type("12")
    labels.tab.get_by_title("where").click()
    expect(labels.field("question")).to_have_value("Cancel")
    assert [row["answer"] for row in labels.added()] == ["12"]


def test_a_new_click_case_takes_its_text_before_its_box(labels):
    labels.press("3")
    labels.field("question").click()
    labels.tab.keyboard.type("the way out")
    expect(labels.field("question")).to_have_value("the way out")
    labels.press("Enter")
    expect(labels.tab.locator("#problem")).to_contain_text("box")
    labels.tab.mouse.click(*labels.on_page(200, 300))
    expect(labels.field("label")).to_have_value("Cancel")
    labels.press("Enter")
    (row,) = labels.added()
    assert (row["question"], row["box"]) == ("the way out", [160, 285, 240, 315])


def test_an_added_case_is_tagged_with_the_app_of_its_screen(labels):
    Path("suite/screens/b.tree.json").write_text(
        json.dumps(Tree((), "a.txt - Mousepad", "mousepad").to_json())
    )
    labels.tab.reload()
    labels.tab.locator("#image").wait_for()
    for _ in range(2):
        labels.press("5")
        labels.type("Print")
        labels.press("Enter", "l")
    assert [row.get("tags") for row in labels.added()] == [{"app": "Invoices"}, {"app": "Mousepad"}]


def test_the_page_recovers_when_the_server_is_started_again(labels):
    labels.server.close()
    labels.press("d")
    expect(labels.tab.locator("#failure")).to_contain_text("does not answer")
    labels.press("x")
    expect(labels.tab.get_by_title("who")).to_be_visible()
    labels.tab.get_by_title("what").click()
    labels.press("a", "l")
    expect(labels.tab.locator("#no-picture")).to_contain_text("does not answer")

    labels.start(labels.http.base_url.port)
    labels.press("r")
    expect(labels.tab.locator("#image")).to_be_visible()
    assert [row["origin"] for row in labels.saved().values()] == ["draft", "accepted", "draft", "draft"]


@pytest.mark.parametrize("height", [600, 1050])
def test_a_narrow_window_gives_most_of_its_width_to_the_screenshot(labels, height):
    labels.tab.set_viewport_size({"width": 960, "height": height})
    assert labels.tab.locator("#image").bounding_box()["width"] > 640
    expect(labels.tab.get_by_title("who")).to_be_in_viewport()
    expect(labels.tab.get_by_role("button", name="Accept")).to_be_in_viewport()


def test_a_failed_save_is_said_and_loses_nothing(labels, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(files.os, "fsync", full)
        labels.press("a", "d")
        expect(labels.tab.locator("#failure")).to_contain_text("No space left")
        expect(labels.tab.get_by_role("status")).to_have_text("2 changes not saved")
    labels.press("r")
    assert {name: row["origin"] for name, row in labels.saved().items()} == {
        "who": "accepted",
        "where": "draft",
        "not": "draft",
    }


def test_a_change_to_a_case_that_is_gone_can_be_discarded(labels):
    labels.http.post("/api/drop", json={"id": "who"})
    labels.press("a", "a")
    expect(labels.tab.locator("#failure")).to_contain_text("no case 'who'")
    labels.press("x")
    expect(labels.tab.locator("#progress")).to_have_text("2 of 3 left to check")
    assert labels.saved()["what"]["origin"] == "accepted"


def test_text_stays_text_and_nothing_comes_from_outside(labels):
    addresses = []
    labels.tab.on("request", lambda request: addresses.append(request.url))
    labels.tab.reload()
    labels.tab.get_by_title("not", exact=True).click()
    expect(labels.tab.locator("[name=question]")).to_have_value(MARKUP)
    expect(labels.tab.locator("#list")).to_contain_text(MARKUP)
    labels.press("3")
    expect(labels.tab.locator("#hints span")).to_have_count(4)
    expect(labels.tab.locator("img")).to_have_count(1)
    assert all(re.match(r"http://127\.0\.0\.1:|data:", address) for address in addresses)


def test_other_sites_and_other_files_are_refused(suite, dialog):
    dialog.save("outside.png")
    with running(page := open_labeller(suite)) as http:
        http.get(page.address)
        for headers in ({"Origin": "http://elsewhere.example"}, {"Host": "elsewhere.example"}):
            assert http.post("/api/drop", json={"id": "who"}, headers=headers).status_code == 403
        assert http.get("/api/image", params={"name": "../outside.png"}).status_code == 400
        row = {"kind": "absent", "question": "Print", "image": "../outside.png"}
        assert http.post("/api/add", json={"row": row}).status_code == 400
        assert "frame-ancestors 'none'" in http.get("/").headers["content-security-policy"]
    assert len(open_suite(suite).cases) == 4


def test_every_route_needs_the_token(suite):
    with running(page := open_labeller(suite)) as http:
        paths = [
            "/",
            "/page.js",
            "/api/suite",
            "/api/image?name=screens/a.png",
            "/api/elements?name=screens/a.png",
        ]
        for cookie in ("", f"screenlore-{http.base_url.port}=99999999999.{'0' * 64}"):
            replies = [
                http.get(path, headers={"Cookie": cookie}) for path in [*paths, "/?token=", "/?token=é"]
            ]
            replies += [
                http.post(f"/api/{path}", json={"id": "who"}) for path in ("edit", "drop", "add", "undo")
            ]
            assert {reply.status_code for reply in replies} == {401}
        assert http.get(page.address).status_code == 200
        assert {http.get(path).status_code for path in paths} == {200}
    assert len(open_suite(suite).cases) == 4


def test_the_address_on_a_browsers_command_line_works_once(suite):
    with running(page := open_labeller(suite)) as http:
        assert [http.get(page.launch_address).status_code for _ in range(2)] == [200, 200]  # by its cookie
        http.cookies.clear()
        assert http.get(page.launch_address).status_code == 401


def test_a_token_ends_with_its_server_and_a_cookie_opens_only_its_own_suite(suite):
    with running(first := open_labeller(suite)) as http:
        cookie, port = http.get(first.address).headers["set-cookie"].partition(";")[0], http.base_url.port
    for folder, status in ((suite, 200), (shutil.copytree(suite, "other"), 401)):
        with running(open_labeller(folder, port=port)) as http:
            assert http.get(first.address).status_code == 401
            assert http.get("/", headers={"Cookie": cookie}).status_code == status


def test_a_folder_with_no_screenshots_names_the_remedy(cli):
    outcome = cli("label", "nowhere", "--no-open")
    assert outcome.code == 2
    assert "screenlore capture nowhere" in outcome.err
    assert not Path("nowhere").exists()
