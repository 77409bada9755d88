"""Icons by name. These were drawn for the test, so the recogniser has seen none of them."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import screenlore
from screenlore.core.images import Picture
from screenlore.query.icons import meaning_of
from screenlore.vision.icons.glyphs import glyphs_of
from screenlore.vision.icons.recogniser import drawings
from tests.support.rendering import renderer

PATHS = {
    "floppy": "M4 4h13l3 3v13H4zM8 4v5h7V4M7 20v-7h10v7",
    "trash": "M4 7h16M9 7V4h6v3M6 7l1 14h10l1-14M10 11v6M14 11v6",
    "undo": "M9 4 4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-4",
    "right": "M3 5h18M10 10h11M3 15h18M12 20h9",
    "left": "M3 5h18M3 10h11M3 15h18M3 20h9",
    "search": "M3 10a7 7 0 1 0 14 0A7 7 0 1 0 3 10M15 15l6 6",
    "printer": "M7 8V3h10v5M7 17H3V8h18v9h-4M7 13h10v8H7z",
    "indent": "M3 4h18M11 9.5h10M11 14.5h10M3 20h18M3 9l4 3-4 3z",
    "cross": "M5 5l14 14M19 5 5 19",
    "pencil": "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
    "home": "M3 11 12 3l9 8v10h-6v-7H9v7H3z",
    "gear": "M10 2h4l.6 3 2 1.2 3-1 2 3.4-2.3 2.2v2.4l2.3 2.2-2 3.4-3-1-2 1.2-.6 3h-4l-.6-3-2-1.2-3 1-2-3.4 "
    "2.3-2.2v-2.4L2.4 8.6l2-3.4 3 1 2-1.2zM9 12a3 3 0 1 0 6 0 3 3 0 1 0-6 0",
}


def icon(drawing, name=None, style=""):
    return f'<svg id={name or drawing} viewBox="0 0 24 24" style="{style}"><path d="{PATHS[drawing]}"/></svg>'


ROWS = "".join(
    f"<tr><td>INV-{n}<td>{icon('pencil', f'edit{n}')}{icon('trash', f'trash{n}')}" for n in (1013, 1014, 1015)
)
PAGE = f"""<style>body{{font:15px sans-serif;margin:12px}} td{{padding:4px 24px 4px 4px}}
svg{{width:20px;height:20px;margin:4px;fill:none;stroke:currentColor;stroke-width:2;vertical-align:middle}}
</style>{icon("floppy")}{icon("undo", style="opacity:.25")}{icon("left")}{icon("right")}
<button style="padding:2px">{icon("gear")}</button>{icon("cross", "corner", "float:right")}
<table>{ROWS}</table><p>{icon("home")}Dashboard<p>Search &emsp;&emsp;&emsp; {icon("search")}
<p>You may close this page, or print 3 x 4 labels. &emsp;&emsp; {icon("cross", "red", "color:#e22")}"""


@pytest.fixture(scope="module", params=[("light", 1), ("dark", 2)], ids=["light", "dark-retina"])
def page(request):
    theme, scale = request.param
    with renderer() as render:
        return render(f"<html style='color-scheme:{theme}'>{PAGE}", size=(520, 320), scale=scale)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Save", "floppy"),
        ("save the file", "floppy"),
        ("preferences", "gear"),
        ("the gear button", "gear"),
        ("align right", "right"),
        ("Align Left", "left"),
        ("disabled undo icon", "undo"),
        ("the trash icon right of INV-1014", "trash1014"),
        ("Delete INV-1015", "trash1015"),
        ("second pencil icon", "edit1014"),
        ("close at the top right", "corner"),
        ("red close icon", "red"),
        ("search icon", "search"),
        ("home icon", "home"),
    ],
)
def test_it_finds(page, query, name):
    answer = screenlore.find(page.picture, query)
    assert [(page.boxes[name].contains(m.point), m.kind) for m in answer.matches] == [(True, "icon")], answer


@pytest.mark.parametrize(
    "query",
    ["Redo", "printer icon", "Save All", "Delete account", "Close Tab", "Delete INV-1016", '"Save"', "Home"],
)
def test_it_refuses(page, query):
    assert not screenlore.find(page.picture, query)


def test_a_label_comes_before_an_icon_but_a_word_in_a_sentence_does_not(page):
    assert screenlore.find(page.picture, "Search").matches[0].label == "Search"
    assert [match.kind for match in screenlore.find(page.picture, "close").matches] == ["icon", "icon"]


def test_a_word_is_no_icon_unless_it_is_the_caption_of_one():
    style, menus = PAGE.partition("</style>")[0], "Project &emsp;&emsp; Deploy &emsp;&emsp; Run"
    with renderer() as render:
        page = render(f"{style}</style>{menus}<br><br><br>{icon('home')}Dashboard", size=(400, 160))
    assert screenlore.find(page.picture, "Deploy")
    assert not screenlore.find(page.picture, "Deploy icon")
    assert not screenlore.find(page.picture, "Run icon")
    assert screenlore.find(page.picture, "Dashboard icon")


def test_icons_are_counted_and_are_anchors(page):
    assert [screenlore.count(page.picture, f"{name} icons").count for name in ("trash", "bell")] == [3, 0]
    assert screenlore.find(page.picture, "text left of the last pencil icon").matches[0].label == "INV-1015"


@pytest.mark.parametrize("system", ["macOS", "Windows"])
def test_a_window_s_buttons_are_told_by_their_places(system):
    image = Image.new("RGB", (200, 90), "#eee")
    pen = ImageDraw.Draw(image)
    pen.line((20, 70, 30, 70), "black")  # a minus, which minimises nothing
    if system == "macOS":
        names = ["close", "minimize", "maximize"]
        for x, colour in ((40, "#ff5f57"), (80, "#febc2e"), (120, "#28c840")):
            pen.circle((x, 20), 12, colour)
    else:
        names = ["minimize", "maximize", "close"]
        pen.line((35, 20, 45, 20), "black")
        pen.rectangle((75, 15, 85, 25), outline="black")
        pen.line((115, 15, 125, 25, 120, 20, 115, 25, 125, 15), "black")
    for x, name in zip((40, 80, 120), names, strict=True):
        [match] = screenlore.find(image, f"{name} the window").matches
        assert match.point == pytest.approx((x, 20), abs=2)


def test_every_word_means_a_drawing_that_the_small_network_knows():
    root = Path(screenlore.__file__).parent
    tables = (root / "query/icon_meanings.txt").read_text()
    assert set(" ".join(re.findall(r"(?m)^[^#\n]+: (.+)", tables)).split()) <= {
        "/",
        "minimise",
        "maximise",
        *("expander", "expander-open", "expander-closed"),
        *drawings(),
    }
    assert all(meaning_of(name.replace("-", " ")) for name in ("zoom-in", "rocket", "line-chart"))
    assert sum(file.stat().st_size for file in root.glob("vision/weights/*.onnx")) < 30_000_000


def test_a_long_page_may_have_more_glyphs_than_any_screen():
    tile = np.full((25, 20, 3), 255, np.uint8)
    tile[8:18, 5:15] = 0
    assert len(glyphs_of(Picture(np.tile(tile, (160, 20, 1))), text_height=14)) == 160 * 20
