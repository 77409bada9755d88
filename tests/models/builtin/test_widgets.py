"""What the widget detector lets a query name, on pages that were drawn for the test."""

import pytest

import screenlore
from tests.support.rendering import renderer

ARROW = (
    "<svg id={} width=12 height=12 style='rotate:{}deg'><path d='M3 1l6 5-6 5z' fill=currentColor /></svg>"
)
PAGE = f"""<style>body{{font:15px/1.6 sans-serif;margin:20px}} a{{color:#d9480f}}
td,th{{border:1px solid #999;padding:4px 14px;text-align:left}} table{{border-collapse:collapse}}</style>
<div>{ARROW.format("open", 90)} Pictures</div><div style="margin-left:40px">Holiday</div>
<div>{ARROW.format("closed", 0)} Documents</div><div>{ARROW.format("other", 0)} Music</div>
<p>By going on you accept the <a id=terms href=#>terms of use</a> and nothing else.
<p>Volume <input id=volume type=range>
<table><tr><th>Order<th>Customer<th>Total<tr id=only><td>4417<td>Ada King<td>12.50</table>"""


@pytest.fixture(scope="module", params=[("light", 1), ("dark", 2)], ids=["light", "dark-retina"])
def page(request):
    theme, scale = request.param
    with renderer() as render:
        return render(f"<html style='color-scheme:{theme}'>{PAGE}", size=(560, 360), scale=scale)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("expand Documents", "closed"),
        ("collapse Pictures", "open"),
        ("expander left of Music", "other"),
        ("link", "terms"),
        ("Volume slider", "volume"),
        ("first row", "only"),
    ],
)
def test_it_finds(page, query, name):
    [match] = screenlore.find(page.picture, query).matches
    assert page.boxes[name].grown(2).contains(match.point)


@pytest.mark.parametrize("query", ["expand Pictures", "collapse Documents"])
def test_an_expander_that_is_so_already_is_absent(page, query):
    assert not screenlore.find(page.picture, query)
