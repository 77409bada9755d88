"""The elements that builtin makes of pages that a real Chromium draws."""

import pytest

from screenlore.core.layout import in_reading_order
from screenlore.models.builtin.scene import full_scene, likely_scene
from screenlore.query.elements import TOGGLES
from tests.support.rendering import renderer

STYLE = "<style>body{font:15px sans-serif;margin:20px} button,input{font:inherit;padding:6px 12px}</style>"


@pytest.fixture(scope="module")
def render():
    with renderer() as draw:
        yield draw


def element_at(page, name, scene=None):
    box = page.boxes[name]
    found = [
        e
        for e in (scene or full_scene(page.picture)).elements
        if box.contains(e.box.center) and e.kind != "row"
    ]
    return max(found, key=lambda element: element.box.area)


def test_text_that_is_known_already_is_not_read(render):
    page = render(
        f"{STYLE}<p><span id=known>Quarterly report</span><p><span id=other>Yearly report</span>"
        "<p><button id=send disabled>Send now</button><p id=row><input type=checkbox id=wrap> Gift wrap"
    )
    scene = full_scene(page.picture, [page.boxes[name] for name in ("known", "send", "row")])
    texts = [element_at(page, name, scene).text for name in ("known", "other", "send", "wrap")]
    assert texts == ["", "Yearly report", "", "Gift wrap"]
    assert element_at(page, "send", scene).states == {"disabled"}


def answer(element, state):
    return None if state in element.unknown else state in element.states


THEMES = {
    "light": ("", 1),
    "dark": ("<html style='color-scheme:dark'><body style=\"font-family:'DejaVu Sans'\">", 1.5),
}
STATES = """<style>.go{background:#7c3aed;color:#fff;border:0;border-radius:6px} .menu div{padding:4px 0}
a{padding:8px 14px;display:inline-block} label{display:block;margin:10px 0}</style>
<a id=inbox>Inbox</a><a id=sent style="border-bottom:3px solid #e11d48">Sent</a><a>Drafts</a>
<p style="margin-top:40px"><button id=native>Upload</button> <button id=native_off disabled>Import</button>
<button id=filled class=go>Publish</button> <button id=filled_off class=go style="opacity:.5">Retract</button>
<button id=bright class=go style="background:#f97316">Buy now</button>
<p><span id=caption style="opacity:.62">Updated an hour ago</span>
<p><input id=hinted placeholder="Search people">
<div class=menu><div><span id=item>Open</span></div><div>Rename</div>
<div><span id=item_off style="opacity:.42">Paste here</span></div><div>Close</div></div>
<label><input type=checkbox id=ticked checked> Receipts</label>
<label><input type=checkbox id=empty> Reminders</label>
<label><input type=checkbox id=some> Folders</label>
<label style="opacity:.45"><input type=checkbox id=box_off> Telemetry</label>
<p><input type=range id=slider> Volume <input type=number id=spin value=3 style="width:50px"> Guests
<script>some.indeterminate = true</script>"""


@pytest.fixture(scope="module", params=THEMES)
def themed(render, request):
    theme, scale = THEMES[request.param]
    return lambda html: render(STYLE + theme + html, size=(760, 560), scale=scale)


@pytest.fixture(scope="module")
def states(themed):
    return themed(STATES)


def test_what_is_greyed_is_disabled_and_what_is_merely_pale_is_not(states):
    greyed = {name: answer(element_at(states, name), "disabled") for name in states.boxes if name != "slider"}
    assert {name for name in greyed if greyed[name]} == {"native_off", "filled_off", "item_off", "box_off"}
    assert {greyed[name] for name in ("native", "filled", "bright", "item", "ticked", "inbox")} == {False}


def test_a_dash_is_mixed_and_not_checked(states):
    boxes = [element_at(states, name) for name in ("ticked", "empty", "some")]
    marks = [(answer(box, "checked"), answer(box, "mixed")) for box in boxes]
    assert marks == [(True, False), (False, False), (False, True)]


def test_selected_is_told_only_beside_others_that_are_not(states):
    names = ("sent", "inbox", "caption", "filled")
    assert [answer(element_at(states, name), "selected") for name in names] == [True, False, None, None]


def test_a_slider_and_a_spin_box_are_no_toggles(states):
    toggles = [element for element in full_scene(states.picture).elements if element.kind in TOGGLES]
    assert sorted(toggle.text for toggle in toggles) == ["Folders", "Receipts", "Reminders", "Telemetry"]


@pytest.fixture(scope="module")
def wrapped(themed):
    return themed(
        """<p><button id=remove>Remove<br>workspace</button>
        <p style="width:200px"><input type=checkbox id=agree> Send me news about products and events
        <p style="width:190px" id=sentence>The file could not be moved to that folder
        <p>Open tickets<br>Closed tickets<br>Archive<p>all regions<br>north side<br>south side
        <p>Owner<br>alice
        <div style="border:1px solid #888;width:40px;padding:8px 20px">Undo<br>Redo</div>"""
    )


def test_a_wrapped_label_is_one_element_and_a_list_is_not(wrapped):
    assert sorted(element.text for element in full_scene(wrapped.picture).elements if element.label) == [
        *("Archive", "Closed tickets", "Open tickets", "Owner", "Redo", "Remove workspace"),
        *("Send me news about products and events", "The file could not be moved to that folder", "Undo"),
        *("alice", "all regions", "north side", "south side"),
    ]
    button = element_at(wrapped, "remove")
    assert button.box.iou(wrapped.boxes["remove"]) > 0.85
    assert button.label.words[0].box.y2 <= button.label.words[1].box.y1


def test_the_likely_scene_has_no_part_of_a_label_as_a_whole(wrapped):
    texts = [
        element.text for element in likely_scene(wrapped.picture, ["Remove"], with_photos=False).elements
    ]
    assert "Remove workspace" in texts
    assert "Remove" not in texts


def test_a_field_says_what_it_holds(themed):
    page = themed(
        """<h3>Your account</h3><p>Name <input id=name value="Ada King"><p>Town <input id=town autofocus>
        <p>Phone <input id=phone placeholder="Mobile number"><p>Key <input id=key type=password value=abcdefg>
        <p>Motto <input id=long value="Nothing that is this long will ever fit in so short a field">
        <p>Pin <input id=stars value="******"><p>Code <input id=zeros value="0000">
        <p>Size <select id=size style="width:160px"><option>Medium</select>"""
    )
    fields = {name: element_at(page, name) for name in page.boxes}
    assert {name for name, field in fields.items() if "password" in field.states} == {"key", "stars"}
    assert {name: field.value for name, field in fields.items() if field.value is not None} == {
        "name": "Ada King",
        "town": "",
        "phone": "",
        "zeros": "0000",
        "size": "Medium",
    }
    assert fields["phone"].text == "Mobile number"


def test_long_underlined_fields_with_labels_above_are_fields(render):
    names = {"City": "12 Long Lane", "Street": "", "Note": "Ring twice", "Postcode": ""}
    style = "font:inherit;color:inherit;background:none;border:0;border-bottom:1px solid #666;padding:6px 0"
    lines = "".join(
        f"<p style='margin:10px 0'>{name}<br><input id={name} style='{style};width:410px' value='{value}'>"
        for name, value in names.items()
    )
    page = render(f"<body style=\"font:16px/1.4 'Liberation Sans';background:#303134;color:#ccc\">{lines}")
    fields = [element.box for element in full_scene(page.picture).elements if element.kind == "field"]
    assert [sum(box.contains(each.center) for each in fields) for box in page.boxes.values()] == [1] * 4


def test_each_box_of_a_code_is_a_field(themed):
    style = "width:34px;height:38px;padding:0;margin-right:8px;text-align:center"
    codes = [["", "", "", ""], ["7", "3", "", "", ""], ["9", "2", "5", "8"]]
    rows = ["".join(f"<input style='{style}' value='{digit}'>" for digit in code) for code in codes]
    page = themed("".join(f"<p>Enter the code<p>{row}" for row in rows))
    fields = [element for element in full_scene(page.picture).elements if element.kind == "field"]
    values = [field.value for field in in_reading_order(fields, lambda field: field.box)]
    assert values == [digit for code in codes for digit in code]
