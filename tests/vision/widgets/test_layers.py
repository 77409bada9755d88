"""Dialogs, what lies under a layer, and what only looks so, on pages that a real Chromium draws."""

import pytest

import screenlore
from screenlore.vision.widgets.layers import layers_of
from tests.support.rendering import renderer

STYLE = """<style>body{font:15px 'DejaVu Sans';margin:20px} button,input{font:inherit;padding:8px 14px}
.over{position:fixed;inset:0} .box{position:fixed;padding:16px;background:Canvas;border:1px solid #888}
</style>"""
ORDERS = """<h2>Open orders</h2><p>Three parcels are waiting.<p><button id=ship>Ship now</button>
<p>Carrier <input value=Northwind><p>Prices include tax."""
DIALOG = """<div class=box style="left:280px;top:200px;width:206px"><b>Leave this page?</b>
<p>Nothing was sent.</p><button id=stay>Stay here</button></div>"""
TOAST = "<div class=box id=toast style='right:10px;top:10px;background:#fff;color:#000'>Draft saved</div>"
SPINNER = (
    "<div style='margin:180px auto;width:30px;height:30px;border:4px solid #07f;border-radius:50%'></div>"
)
DARK = "<html style='color-scheme:dark'>"


def layer(style, content=""):
    return f"<div class=over style='{style}'>{content}</div>"


@pytest.fixture(scope="module")
def render():
    with renderer() as render:
        yield render


@pytest.fixture
def covers(render):
    def by_name(html):
        page = render(STYLE + html)
        return {name: layers_of(page.picture).cover_of(box) for name, box in page.boxes.items()}

    return by_name


@pytest.mark.parametrize(
    "behind",
    [
        ORDERS + layer("background:#0006"),
        ORDERS + layer("background:#fffb"),
        ORDERS + layer("backdrop-filter:blur(1.5px)"),
        DARK + ORDERS + layer("background:#0008"),
        "<p><span id=ship>Ship now</span>" + layer("background:#0005"),
    ],
    ids=["dark", "light", "blurred", "dark-theme", "one-line"],
)
def test_a_backdrop_covers_the_page_and_not_what_stands_above_it(covers, behind):
    assert covers(behind + DIALOG + TOAST) == {"ship": "a backdrop", "stay": "", "toast": ""}


@pytest.mark.parametrize("spinner", ["", SPINNER], ids=["bare", "spinner"])
@pytest.mark.parametrize("colour", ["#1237", "#fffb"])
def test_a_scrim_needs_no_dialog(covers, colour, spinner):
    assert covers(ORDERS + layer(f"background:{colour}", spinner)) == {"ship": "a translucent layer"}


@pytest.mark.parametrize("colour", ["#0007", "#fffb"])
def test_a_scrim_on_a_card_covers_that_card_alone(covers, colour):
    scrim = layer(f"position:absolute;background:{colour}")
    card = f"<div class=box style='left:380px;top:20px;width:330px'>{ORDERS}{scrim}</div>"
    assert covers(f"<button id=help>Get help</button>{card}") == {"ship": "a translucent layer", "help": ""}


def test_a_translucent_bar_covers_what_shows_through_and_not_its_own_text(covers):
    own = "<span id=own style='float:right;margin:20px;color:#fff'>Accept cookies</span>"
    bar = layer("top:95px;height:70px;background:#000a", own)
    assert covers(ORDERS + bar) == {"ship": "a translucent layer", "own": ""}


@pytest.mark.parametrize(
    "html",
    [
        DARK + ORDERS + DIALOG,
        "<body style='background:#d5dbe5'>" + ORDERS + DIALOG,
        "<h2>Open orders</h2><p style='color:#999'><span id=ship>Terms of use</span>" + DIALOG,
        layer("width:260px;background:#1f2937;color:#9ca3af;padding:8px", "<p>Inbox<p id=ship>Sent<p>Drafts")
        + DIALOG,
    ],
    ids=["dark-theme", "tinted", "pale-footer", "dark-sidebar"],
)
def test_a_theme_is_no_layer(covers, html):
    assert covers(html) == {"ship": "", "stay": ""}


def test_a_page_as_grey_as_a_backdrop_would_make_it_is_at_most_in_doubt(covers):
    assert covers("<body style='background:#c0c0c0'>" + ORDERS + DIALOG)["ship"] in ("", None)


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("theme", ["", DARK], ids=["light", "dark"])
def test_a_dialog_is_found_with_its_outline_and_title(render, theme, scale):
    dialog = DIALOG.replace("class=box", "class=box id=dialog")
    page = render(theme + STYLE + ORDERS + layer("background:#0008") + dialog, size=(800, 600), scale=scale)
    [match] = screenlore.find(page.picture, "dialog", model="builtin").matches
    assert match.label == "Leave this page?"
    assert match.box.iou(page.boxes["dialog"]) > 0.95


def test_a_window_above_a_page_is_a_dialog_with_no_backdrop(render):
    window = """<div id=dialog style="position:fixed;left:240px;top:150px;width:330px;background:#eee;
        border:1px solid #777;box-shadow:0 4px 18px #0007">
        <div style="background:#36a;color:#fff;padding:5px 9px">Find a parcel</div>
        <div style="padding:0 14px"><p>Number <input size=12><p><input type=checkbox> Only late ones
        <p align=right><button>Close</button> <button>Search</button></div></div>"""
    page = render(
        STYLE
        + ORDERS
        + "<p>Parcels leave the depot at noon, and reach the coast by the next day." * 8
        + window,
        size=(800, 600),
    )
    [match] = screenlore.find(page.picture, "Find a parcel dialog", model="builtin").matches
    assert match.box.iou(page.boxes["dialog"]) > 0.95
    assert layers_of(page.picture).cover_of(page.boxes["ship"]) == ""


@pytest.mark.parametrize(
    "above", ["", TOAST, layer("background:#0006", SPINNER)], ids=["bare", "toast", "scrim"]
)
def test_a_toast_or_a_scrim_is_no_dialog(render, above):
    assert layers_of(render(STYLE + ORDERS + above, size=(800, 600)).picture).dialogs == []


def test_a_faint_tint_is_a_backdrop_beside_a_white_dialog(render):
    dialog = DIALOG.replace("top:200px", "top:50px;border:0;border-radius:12px;box-shadow:0 4px 16px #0003")
    page = render(
        STYLE + ORDERS + layer("background:#bba4") + dialog.replace("280px", "380px"), size=(1000, 700)
    )
    covers = {name: layers_of(page.picture).cover_of(box) for name, box in page.boxes.items()}
    assert covers == {"ship": "a backdrop", "stay": ""}


def test_a_small_dialog_is_no_field(render):
    dialog = """<div class=box style="left:440px;top:340px;width:368px;border:0;border-radius:4px">
        <span style="font-size:20px">Close this order for good?</span>
        <p align=right style="color:#17d;margin:28px 0 0">CANCEL &emsp; CONFIRM</div>"""
    picture = render(STYLE + ORDERS + layer("background:#0006") + dialog, size=(1280, 800)).picture
    assert screenlore.find(picture, "CONFIRM in the dialog", model="builtin")
    assert not screenlore.find(picture, "field in the dialog", model="builtin")
