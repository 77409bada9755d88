"""What the widget detector lets a query name, on pages that were drawn for the test."""

import pytest

import screenlore
from screenlore.core.answers import Span
from screenlore.core.errors import TargetAbsent
from screenlore.core.geometry import Box, Size
from screenlore.core.requests import Locate
from screenlore.core.tree import Node, Tree
from screenlore.models.builtin import BuiltinModel
from screenlore.models.builtin.merge import merged
from screenlore.models.builtin.scene import full_scene
from screenlore.query.elements import Element, Scene, has_state
from screenlore.query.values import labelled_value
from screenlore.vision.focus_rings import without_focus_rings
from screenlore.vision.widgets.detector import Widgets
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


LABELS = """<style>body{font:13px 'DejaVu Sans';margin:20px} p{margin:14px 0}</style>
<p><input id=query> <button>Search</button>
<p>6 months<p id=one>1 year<p>2 years
<p><span id=ringed style="outline:1px dotted black;padding:0 1px">Open window</span>
<p>Town <input> <button>Look up</button>
<table><tr><td>code<td>title<td>author<tr><td>BK-1002<td>Amber Castle<td>Bruno Costa</table>"""


@pytest.fixture(scope="module")
def labels():
    with renderer() as render:
        return render(LABELS, size=(560, 360))


@pytest.mark.parametrize(
    ("query", "name"), [("1 year", "one"), ("Open window", "ringed"), ("Search field", "query")]
)
def test_a_leading_digit_a_focus_ring_and_a_button_that_labels_a_field(labels, query, name):
    [match] = screenlore.load_model("builtin").answer(Locate(labels.picture, query, exact=True)).matches
    assert labels.boxes[name].contains(match.point)


def test_a_button_does_not_label_a_field_that_has_a_label(labels):
    assert not screenlore.load_model("builtin").answer(Locate(labels.picture, "Look up field", exact=True))


def test_a_focus_ring_is_painted_out_and_nothing_else_is(labels):
    changed = (without_focus_rings(labels.picture).pixels != labels.picture.pixels).any(axis=2)
    x1, y1, x2, y2 = labels.boxes["ringed"].grown(3).on_grid(labels.picture.size)
    assert changed.sum() == changed[y1:y2, x1:x2].sum() > x2 - x1 - 10


def test_the_next_header_is_no_value_where_a_rows_cells_run_together(labels):
    with pytest.raises(screenlore.TargetAbsent):
        labelled_value(full_scene(labels.picture), "title")


def test_a_toggle_in_a_paler_shade_than_its_fellows_is_disabled():
    box = "<p><input type=checkbox checked style='zoom:1.4;accent-color:#07a;opacity:{}'> {}"
    with renderer() as render:
        rows = "".join(box.format(*row) for row in ((1, "Email"), (0.55, "Letters"), (1, "Phone")))
        picture = render(f"<body style='font:15px sans-serif'>{rows}", size=(300, 200)).picture
    states = [screenlore.find(picture, f"{name} checkbox").matches[0].states for name in ("Email", "Letters")]
    assert ["disabled" in each for each in states] == [False, True]


def test_the_nearest_icon_is_not_passed_over_for_looking_like_a_letter():
    svg = "<svg id={} width=18 height=18 fill=none stroke=black stroke-width=2 style='margin:8px'>{}</svg>"
    drawings = {"far": "<path d='M2 3h14v12H2zM2 7h14'/>", "near": "<path d='M3 3l12 12M15 3L3 15'/>"}
    with renderer() as render:
        icons = "".join(svg.format(*each) for each in drawings.items())
        page = render(
            f"<p style='display:flex;align-items:center;gap:20px'>{icons}Report.pdf", size=(400, 120)
        )
    assert page.boxes["near"].contains(screenlore.find(page.picture, "icon left of Report.pdf").point)


def test_a_toggle_that_the_detector_misses_is_found_by_its_twin_in_the_row(monkeypatch):
    with renderer() as render:
        page = render("<p><input type=checkbox id=a>Match case<input type=checkbox id=b>Whole word")
    seen = Widgets.controls
    monkeypatch.setattr(
        Widgets, "controls", lambda self: [one for one in seen(self) if not one[0].overlaps(page.boxes["b"])]
    )
    [match] = (
        screenlore.load_model("builtin")
        .answer(Locate(page.picture, "Whole word checkbox", exact=True))
        .matches
    )
    assert match.kind == "checkbox"
    assert match.box.overlaps(page.boxes["b"])


@pytest.mark.parametrize("margin", [24, 25, 27])
def test_secondary_text_is_not_called_disabled(margin):
    with renderer() as render:
        page = render(
            f"<body style='font:16px sans-serif;margin:{margin}px'><p>Some ordinary text to compare with"
            "<p>And one more line of it<p style='color:#6c757d'>Recycle Bin"
        )
    assert "disabled" not in screenlore.find(page.picture, "Recycle Bin").matches[0].states


def test_the_text_in_a_frame_that_passes_for_a_field_is_kept_beside_the_trees_field():
    size, title = Size(600, 400), Span("Untitled 1", Box(250, 5, 320, 16))
    editor = Node("textbox", Box(2, 70, 598, 398))
    listed = Scene(size, [Element("field", editor.box, source="tree")], lambda _: None)
    drawn = Scene(size, [Element("field", size.box, title)], lambda _: None)
    scene = merged(Tree((editor,)), listed, drawn)
    assert [(each.kind, each.text) for each in scene.elements] == [("field", ""), ("text", "Untitled 1")]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_greyed_field_is_not_called_enabled_nor_one_with_a_placeholder_disabled(theme):
    rows = {
        "Street": "value=Elm",
        "Town": "value=Leeds disabled",
        "County": "placeholder=Optional",
        "Flat": "",
    }
    html = "".join(f"<p><label>{name}<br><input {given}></label>" for name, given in rows.items())
    with renderer() as render:
        page = render(f"<html style='color-scheme:{theme};font:15px sans-serif'>{html}", size=(320, 300))
    filled, greyed, hinted, empty = (
        has_state(screenlore.find(page.picture, f"{name} field").matches[0], "disabled") for name in rows
    )
    assert (filled, hinted, empty) == (False, False, False)
    assert greyed is not False


def test_pale_toggles_with_strong_labels_are_enabled():
    style = """<style>body{font:14px sans-serif;color:#262730;background:#f8f8f6;margin:20px}
        input{appearance:none;width:16px;height:16px;border:1px solid #d4d4d4;margin:4px 8px -3px 0}
        [type=radio]{border-radius:50%} [type=checkbox]{border-radius:4px} :checked{border:5px solid #c34}
        </style>"""
    radios = "<input type=radio checked>York<br><input type=radio>Bath<br><input type=radio>Hull"
    boxes = "<p><input type=checkbox>Gift wrap<p><input type=checkbox>Send a receipt"
    with renderer() as render:
        page = render(style + radios + boxes, size=(400, 260))
    names = ["Bath radio", "Hull radio", "Gift wrap checkbox", "Send a receipt checkbox"]
    states = [has_state(screenlore.find(page.picture, name).matches[0], "disabled") for name in names]
    assert states == [False] * len(names)


def test_two_dots_are_a_password_and_a_word_of_small_square_letters_is_not():
    values = ["value=sea", "value=ease", "value=zzz", "type=password value=ab", "type=password value=abcdef"]
    html = "".join(f"<p><input {each} style='font:16px sans-serif;padding:5px'>" for each in values)
    with renderer() as render:
        fields = screenlore.find(render(html, size=(320, 300), scale=2).picture, "field", every=True).matches
    assert ["password" in field.states for field in fields] == [False, False, False, True, True]


def test_links_side_by_side_are_parted_where_the_underline_breaks():
    links = "<a href=#>Help</a> <a href=#>Contact us.</a> or the <a href=#>Privacy policy</a>"
    with renderer() as render:
        picture = render(
            f"<p style='font:16px sans-serif'>See {links} first", size=(500, 100), scale=2
        ).picture
    [line] = full_scene(picture).elements
    assert [link.text for link in line.links] == ["Help", "Contact us.", "Privacy policy"]
    assert BuiltinModel().answer(Locate(picture, '"Contact us." link', exact=True))


def test_values_are_read_from_a_striped_table_with_no_header_and_whole_where_they_wrap():
    rows = {"Shade": "Teal", "Owner": "Ann Lee", "Place": "Turks and Caicos Islands", "Trade": "Baker"}
    style = "td{padding:4px 14px;width:120px} tr:nth-child(even){background:#ccc} table{border-spacing:0}"
    cells = "".join(f"<tr><td>{label}<td>{value}" for label, value in rows.items())
    with renderer() as render:
        picture = render(f"<style>{style}</style><table style='font:15px sans-serif'>{cells}").picture
    scene = BuiltinModel().scene(picture, None)
    assert {label: labelled_value(scene, label).text for label in rows} == rows


def wrapping_table(style):
    cells = "<tr><th>Owner<td>Ann Lee<tr><th>Place<td>Turks and Caicos Islands<tr><th>Trade<td>Baker"
    style = f"table{{font:15px sans-serif;border-spacing:0}} th,td{{text-align:left;width:120px;{style}}}"
    with renderer() as render:
        return BuiltinModel().scene(render(f"<style>{style}</style><table>{cells}</table>").picture, None)


@pytest.mark.parametrize("align", ["top", "middle", "bottom"])
def test_a_value_that_wraps_is_whole_wherever_its_label_stands(align):
    scene = wrapping_table(f"padding:4px 14px;vertical-align:{align}")
    values = [labelled_value(scene, label).text for label in ("Owner", "Place", "Trade")]
    assert values == ["Ann Lee", "Turks and Caicos Islands", "Baker"]


def test_a_line_midway_between_two_rows_is_given_to_neither():
    with pytest.raises(TargetAbsent, match='may or may not have "Islands"'):
        labelled_value(wrapping_table("padding:0 14px;vertical-align:top"), "Place")
