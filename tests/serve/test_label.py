import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from screenlore.core import files
from screenlore.core.geometry import Box
from screenlore.core.tree import Node, Tree
from screenlore.evals.suites import open_suite
from screenlore.serve.label.app import open_labeller
from tests.support.servers import running

MARKUP = '<img src=x onerror="document.title=`ran`"><b>bold</b>'
DRAFTS = [
    {"id": "who", "kind": "identity", "answer": "Invoices"},
    {"id": "what", "kind": "read", "question": "What is unsaved?", "answer": "invoice", "note": "mine"},
    {"id": "where", "kind": "click", "question": "Cancel", "box": [160, 285, 240, 315], "from_tree": True},
    {"id": "not", "kind": "absent", "question": MARKUP},
]
BUTTONS = {"Cancel": (160, 285, 240, 315), "Save changes": (520, 285, 680, 315)}
BUTTONS |= {MARKUP: (0, 0, 30, 30), "Help": (760, 0, 800, 30)}

expect.set_options(timeout=30_000)


class Labelling:
    def __init__(self, tab, http):
        self.tab, self.http = tab, http

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def type(self, text):
        self.tab.keyboard.insert_text(text)

    def saved(self):
        """The rows on disk, by id, once the page says that they are all there."""
        expect(self.tab.get_by_role("status")).to_have_text("Saved")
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
    http = stack.enter_context(running(open_labeller(suite)))
    tab.goto(str(http.base_url))
    expect(tab.locator("#progress")).to_have_text("4 of 4 left to check")
    return Labelling(tab, http)


def test_drafts_are_accepted_edited_and_dropped_a_key_each(labels):
    labels.press("a", "e", "Tab", "ControlOrMeta+a")
    labels.type("Unsaved invoice")
    labels.press("Tab")
    labels.type("Rechnung")
    labels.press("Shift+Enter")
    labels.type("請求書")
    labels.press("Enter", "a", "a", "d")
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
    labels.tab.mouse.move(*labels.on_page(700, 330))
    labels.tab.mouse.down()
    labels.tab.mouse.move(*labels.on_page(500, 270), steps=2)
    labels.tab.mouse.up()
    expect(labels.tab.locator("#heading")).to_contain_text("accepted")
    assert labels.saved()["where"]["box"] == pytest.approx([500, 270, 700, 330], abs=2)


def test_a_screen_with_no_tree_snaps_to_its_text(labels):
    labels.press("l")
    labels.tab.get_by_role("button", name="3 Click").click()
    labels.tab.mouse.click(*labels.on_page(200, 300))
    expect(labels.tab.locator("[name=question]")).to_have_value("Cancel")
    labels.tab.get_by_role("button", name="Enter Save", exact=True).click()
    (row,) = labels.added()
    assert (row["image"], row.get("from_tree")) == ("screens/b.png", None)
    assert Box(*row["box"]).iou(Box(*BUTTONS["Cancel"])) > 0.4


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
    with running(open_labeller(suite)) as http:
        for headers in ({"Origin": "http://elsewhere.example"}, {"Host": "elsewhere.example"}):
            assert http.post("/api/drop", json={"id": "who"}, headers=headers).status_code == 403
        assert http.get("/api/image", params={"name": "../outside.png"}).status_code == 400
        row = {"kind": "absent", "question": "Print", "image": "../outside.png"}
        assert http.post("/api/add", json={"row": row}).status_code == 400
        assert "frame-ancestors 'none'" in http.get("/").headers["content-security-policy"]
    assert len(open_suite(suite).cases) == 4


def test_a_folder_with_no_screenshots_names_the_remedy(cli):
    outcome = cli("label", "nowhere", "--no-open")
    assert outcome.code == 2
    assert "screenlore capture nowhere" in outcome.err
    assert not Path("nowhere").exists()
