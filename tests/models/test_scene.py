"""The elements that builtin makes of pages that a real Chromium draws."""

import pytest

from screenlore.models.builtin.scene import full_scene
from tests.support.rendering import renderer

STYLE = "<style>body{font:15px sans-serif;margin:20px} button,input{font:inherit;padding:6px 12px}</style>"


@pytest.fixture(scope="module")
def render():
    with renderer() as draw:
        yield draw


def element_at(page, name, scene=None):
    box = page.boxes[name]
    found = [e for e in (scene or full_scene(page.picture)).elements if box.contains(e.box.center)]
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
