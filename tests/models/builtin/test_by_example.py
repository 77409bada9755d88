"""Finding by example, on one page that Chromium draws at several scales."""

import io

import numpy as np
import pytest

import screenlore
from screenlore.core.errors import InputError
from screenlore.core.images import load_image
from tests.support.rendering import renderer

PAGE = """<style>body{font:15px sans-serif;background:%s;color:%s} svg{width:22px;height:22px;margin:8px}
svg{fill:none;stroke:currentColor;stroke-width:2} button{font:inherit;padding:6px 12px;margin:6px}
span{padding:3px} i{display:inline-block;width:16px;height:16px;border-radius:8px;margin:8px}</style>
<svg id=house viewBox="0 0 24 24"><path d="M3 11 12 3l9 8v10h-6v-7H9v7H3z"/></svg>
<svg id=plus viewBox="0 0 24 24"><circle cx=12 cy=12 r=10 /><path d="M7 12h10M12 7v10"/></svg>
<svg id=minus viewBox="0 0 24 24"><circle cx=12 cy=12 r=10 /><path d="M7 12h10"/></svg>
<svg id=flag viewBox="0 0 24 24"><path d="M5 22V3h15l-4 5 4 5H5"/></svg>
<svg id=flag2 viewBox="0 0 24 24" style="width:44px;height:44px"><path d="M5 22V3h15l-4 5 4 5H5"/></svg>
<p><span id=first>INV-1016</span> &emsp; <span id=second>INV-1018</span> &emsp; <span id=total>Due now</span>
<p><button id=save>Save</button><button id=sale>Sale</button><button id=pay>Pay</button><button>Pay</button>
<p><i id=green style="background:#1a3"></i><i id=red style="background:#e22"></i>"""
STAR = (
    "<svg id=thing viewBox='0 0 24 24' style='width:26px;padding:5px;stroke-width:2;%s'>"
    "<path d='m12 2 3 7 7 .6-5.4 4.9L18.2 22 12 18l-6.2 4 1.6-7.5L2 9.6 9 9z'/></svg>"
)
BUTTON = "<button id=thing style='font:15px sans-serif;padding:6px 12px;border:0;%s'>Publish</button>"
STATES = {
    "grey-and-black": (STAR, "fill:#888", "fill:#111"),
    "outlined-and-filled": (STAR, "fill:none;stroke:#222", "fill:#222;stroke:#222"),
    "pressed": (STAR, "fill:#222;background:#f4f4f4", "fill:#222;background:#d4d4d4"),
    "pressed-dark": (STAR, "fill:#222", "fill:#fff;background:#222;outline:6px solid #222"),
    "greyed": (BUTTON, "background:#eee;color:#000", "background:#eee;color:#999"),
    "faded": (BUTTON, "background:#345;color:#fff", "background:#345;color:#fff;opacity:.6"),
}


@pytest.fixture(scope="module")
def render():
    with renderer() as draw:
        yield draw


@pytest.fixture(scope="module")
def pages(render):
    light = {n: render(PAGE % ("#fff", "#222"), size=(420, 240), scale=n) for n in (1, 1.25, 1.5, 2)}
    return light | {"dark": render(PAGE % ("#222", "#eee"), size=(420, 240))}


def crop(page, name):
    return page.picture.crop(page.boxes[name].grown(3))


def without(page, name):
    x1, y1, x2, y2 = page.boxes[name].grown(1).on_grid(page.picture.size)
    pixels = page.picture.pixels.copy()
    pixels[y1:y2, x1:x2] = 255
    return pixels


@pytest.mark.parametrize(("cut_at", "shown_at"), [(1, 1), (1, 1.25), (1, 2), (2, 1), (1.5, 2)])
@pytest.mark.parametrize("name", ["house", "plus", "minus", "first", "save", "green"])
def test_it_finds_the_thing_and_never_its_near_twin(pages, name, cut_at, shown_at):
    example, page = crop(pages[cut_at], name), pages[shown_at]
    [match] = screenlore.find(page.picture, like=example).matches
    assert match.box.iou(page.boxes[name].grown(3 * shown_at / cut_at)) > 0.7
    assert not screenlore.find(without(page, name), like=example)


@pytest.mark.parametrize("pair", STATES)
def test_it_does_not_find_another_shade_or_state(render, pair):
    html, *styles = STATES[pair]
    one, other = (render(html % style, size=(160, 90)) for style in styles)
    assert not screenlore.find(other.picture, like=crop(one, "thing"))
    if pair != "pressed-dark":  # a crop of that one could as well be of a dark theme
        assert not screenlore.find(one.picture, like=crop(other, "thing"))


def test_twins_are_ambiguous_and_every_takes_in_other_sizes(pages):
    page = pages[1]
    assert screenlore.find(page.picture, like=crop(page, "pay")).ambiguous
    assert len(screenlore.find(page.picture, like=crop(page, "flag")).matches) == 1
    every = screenlore.find(page.picture, like=crop(page, "flag"), every=True)
    assert (len(every.matches), every.ambiguous) == (2, False)


@pytest.mark.parametrize("name", ["house", "total"])
def test_a_dark_theme_and_jpeg_do_not_hide_it(pages, name):
    compressed = io.BytesIO()
    pages[1].picture.to_pil().save(compressed, "JPEG", quality=70)
    for picture in (pages["dark"].picture, load_image(compressed.getvalue())):
        assert pages[1].boxes[name].contains(screenlore.find(picture, like=crop(pages[1], name)).point)


@pytest.mark.parametrize("example", [np.full((30, 30, 3), 200, np.uint8), np.eye(2, dtype=np.uint8) * 255])
def test_a_blank_or_tiny_example_is_an_error(pages, example):
    with pytest.raises(InputError, match="blank or too small"):
        screenlore.find(pages[1].picture, like=example)
