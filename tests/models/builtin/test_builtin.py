"""The builtin model on pages that a real Chromium draws."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw

from screenlore.core.errors import Unsupported
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, load_image
from screenlore.core.requests import Ask, Count, Locate, Read
from screenlore.core.tree import Node, Tree
from screenlore.models.builtin import BuiltinModel
from screenlore.query.text import find_text
from screenlore.vision.memo import forget_all
from screenlore.vision.widgets.panels import enclosing_panel
from tests.support.rendering import renderer

MODEL = BuiltinModel()
STYLE = """<style>
body{font:15px sans-serif;margin:16px} button,input,select,textarea{font:inherit;padding:6px 12px}
td{padding:6px 14px;border-bottom:1px solid #ccc} table{border-collapse:collapse} p{margin:12px 0}
.card{border:1px solid #aaa;border-radius:8px;padding:12px;margin:12px 12px 0 0;width:220px;float:left}
a{padding:8px 14px;display:inline-block} .on{border-bottom:3px solid #06c}
.switch{display:inline-block;vertical-align:middle;width:40px;height:22px;border-radius:11px;
  background:#16a34a}
.switch::after{content:"";display:block;margin:3px 0 0 21px;width:16px;height:16px;border-radius:8px;
  background:#fff}
</style>"""
APP = """
<a id=overview>Overview</a><a id=billing class=on>Billing</a><a>Team</a>
<button id=corner style="float:right">Help</button>
<h2>Save</h2>
<table><tr><td>Number<td>Amount<td>Payment
<tr id=row1><td id=number>INV-1012<td id=amount>$38.77<td><button id=pay1>Pay</button>
<tr><td>INV-1013<td>$1,212.42<td>Paid
<tr><td>INV-1014<td>$7.00<td><button id=pay2>Pay</button></table>
<p>Last name <input id=last value=Lovelace autofocus> <input id=search placeholder=Search>
<p>Country <select id=country><option>Norway</select>
<p>Note<br><textarea id=note></textarea>
<p><input type=checkbox id=remember checked> Remember me &emsp; <input type=checkbox id=wrap> Gift wrap
<p><input type=radio id=fast checked> Express &emsp; <input type=radio id=slow> Standard
<p>Dark mode &emsp; <span id=dark class=switch></span>
<p><button id=save>Save</button> <button id=send disabled>Send</button> <button>Help</button>
<button id=red style="background:#d22;color:#fff;border:0">Delete</button> <button>Delete</button>
<div class=card id=bill><b id=title>Billing address</b><p>12 Long Lane</p><button id=edit1>Edit</button></div>
<div class=card><b>Shipping address</b><p>4 Short Street</p><button id=edit2>Edit</button></div>
"""


@pytest.fixture(scope="module")
def render():
    with renderer() as draw:
        yield draw


@pytest.fixture(scope="module", params=[("light", 1), ("dark", 2)], ids=["light", "dark-retina"])
def app(render, request):
    theme, scale = request.param
    return render(f"{STYLE}<html style='color-scheme:{theme}'>{APP}", size=(760, 820), scale=scale)


def find(page, query, **options):
    return MODEL.answer(Locate(page.picture, query, **options))


def read(image):
    return MODEL.answer(Read(load_image(image)))


def assert_finds(page, query, name, **options):
    answer = find(page, query, **options)
    assert [page.boxes[name].contains(match.point) for match in answer.matches] == [True], answer


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Save", "save"),
        ("click the Save button", "save"),
        ("second Pay", "pay2"),
        ("Pay right of INV-1012", "pay1"),
        ("Pay in the last row", "pay2"),
        ("text right of INV-1012", "amount"),
        ("Edit in Shipping address", "edit2"),
        ("Help at the top right", "corner"),
        ("red Delete button", "red"),
        ("Last name field", "last"),
        ("Search field", "search"),
        ("Note field", "note"),
        ("Country dropdown", "country"),
        ("checked Remember me checkbox", "remember"),
        ("unchecked checkbox", "wrap"),
        ("selected Express radio", "fast"),
        ("unchecked Standard radio button", "slow"),
        ("Dark mode switch is on", "dark"),
        ("disabled Send button", "send"),
        ("Save is enabled", "save"),
        ("selected tab", "billing"),
        ("unselected Overview tab", "overview"),
    ],
)
def test_it_finds(app, query, name):
    assert_finds(app, query, name)


@pytest.mark.parametrize(
    "query",
    [
        "Save All",
        "INV-1015",
        "Pay right of INV-1013",
        "third Pay",
        "Gift wrap is checked",
        "green Delete button",
        "Amount field",
    ],
)
def test_it_refuses(app, query):
    answer = find(app, query)
    assert not answer
    assert answer.nearest


def test_equal_fits_are_ambiguous_and_can_be_counted(app):
    assert find(app, "Pay").ambiguous
    counts = [
        MODEL.answer(Count(app.picture, query)).count for query in ("Pay", "checkboxes", "radio buttons")
    ]
    assert counts == [2, 2, 2]


def test_rows_are_read_in_order_with_exact_digits_and_word_boxes(app):
    answer = read(app.picture)
    assert "INV-1012 $38.77 Pay\nINV-1013 $1,212.42 Paid\nINV-1014 $7.00 Pay" in answer.text
    [word] = find_text(answer.spans, "Lane")
    assert word.box.iou(dict(app.words)["Lane"]) > 0.5


def test_the_panel_of_a_text_is_its_card_or_its_row(app):
    for text, panel in (("Billing address", "bill"), ("INV-1012", "row1")):
        assert enclosing_panel(app.picture, find(app, text).matches[0].box).iou(app.boxes[panel]) > 0.85
    assert enclosing_panel(app.picture, find(app, "Gift wrap").matches[0].box) is None


def test_a_fieldset_is_the_panel_of_its_legend(render):
    page = render(
        f"{STYLE}<fieldset id=set><legend>Delivery</legend><p>By post</p><button>Edit</button></fieldset>"
    )
    assert enclosing_panel(page.picture, find(page, "Delivery").matches[0].box).iou(page.boxes["set"]) > 0.85


def test_a_dialog_wins_over_the_page_that_it_dims_and_is_one_panel(render):
    section = "padding:16px;border-bottom:1px solid #ccc"
    page = render(
        f"{STYLE}<p>Old reports <button>Delete</button><p>New reports <button>Delete</button><p>Archive"
        "<div style='position:fixed;inset:0;background:#0006'></div>"
        "<div id=dialog style='position:fixed;left:260px;top:80px;width:300px;background:#fff'>"
        f"<div style='{section}'>Are you sure?</div><div style='{section}'>This cannot be undone.</div>"
        f"<div style='{section}'><button id=yes>Delete</button></div></div>"
    )
    assert_finds(page, "Delete", "yes")
    assert (
        enclosing_panel(page.picture, find(page, "Are you sure?").matches[0].box).iou(page.boxes["dialog"])
        > 0.9
    )


@pytest.mark.parametrize(
    "form",
    [
        "<div style='position:relative;margin:20px'><input id=it style='padding:14px'>"
        "<span style='position:absolute;left:10px;top:-9px;padding:0 4px;background:#fff'>Email</span></div>",
        "Email<br><input id=it style='border:0;border-bottom:1px solid #888'>",
        "Email *<br><input id=it style='border:0;background:#f3f3f3' value='a@example.org'>",
        "Email<br><small>We never pass it on</small><br><input id=it>",
    ],
    ids=["floating", "underlined", "borderless", "hinted"],
)
def test_a_field_is_found_by_its_label_in_any_style(render, form):
    page = render(f"{STYLE}{form}<p>Phone<br><input>", size=(400, 220))
    assert_finds(page, "Email", "it", wants_field=True)


@pytest.mark.parametrize("scale", [1, 2])
def test_lone_characters_are_found_on_their_keys(render, scale):
    keys = "01478+-*/=.C"
    html = " ".join(
        f"<button id=k{index} style='width:44px'>{key}</button>" for index, key in enumerate(keys)
    )
    page = render(f"{STYLE}{html}<p>A plain calculator", size=(660, 110), scale=scale)
    for index, key in enumerate(keys):
        assert_finds(page, key, f"k{index}")


@pytest.mark.parametrize(
    "focus",
    [".switch{box-shadow:0 0 0 4px #0d6efd40}", ".switch::after{box-shadow:0 0 0 10px #2563eb30}"],
    ids=["ring", "halo"],
)
def test_a_switch_that_has_the_focus_is_still_a_switch(render, focus):
    html = f"{STYLE}<style>{focus}</style><p>Dark mode &emsp; <span id=it class=switch></span>"
    assert_finds(render(html, size=(240, 80)), "Dark mode switch is on", "it")


def test_a_square_icon_is_no_checkbox_and_a_faint_tick_is_one(render):
    square = "<svg width=18 height=18 fill=none stroke=#333 stroke-width=2><path d='M1 1H17V17H1Z{}'/></svg>"
    icons = "&emsp;".join(map(square.format, ("M5 6H13M5 12H13", "M5 5L13 13M13 5L5 13", "M9 1V17M1 9H17")))
    page = render(
        f"<p>{icons}<p><input type=checkbox id=faint checked disabled> Agree to the terms"
        f"<p><span id=cross>{square.format('M5 5L13 13M13 5L5 13')}</span> Send me the news"
    )
    assert MODEL.answer(Count(page.picture, "checked checkboxes")).count == 2
    assert_finds(page, "checked Agree to the terms checkbox", "faint")
    assert_finds(page, "checked Send me the news checkbox", "cross")


def test_a_description_may_skip_a_word_or_name_a_field_but_not_turn_a_label_around(render):
    html = "<button id=pdf>Export as PDF</button> <button>Delete all drafts</button><p>City <input id=city>"
    page = render(STYLE + html, size=(400, 120))
    assert_finds(page, "export PDF", "pdf")
    assert_finds(page, "enter your city", "city")
    assert not find(page, "delete drafts")


def test_a_tall_key_does_not_swallow_its_sign(render):
    key = "width:60px;height:72px;border:1px solid #ccc;border-radius:5px;box-shadow:inset 0 -3px 0 -2px #999"
    assert_finds(render(f"{STYLE}<button id=it style='{key}'>=</button><p>Basic mode", scale=2), "=", "it")


def test_a_label_that_wraps_is_clicked_on_its_text(render):
    page = render(f"{STYLE}<button id=it style='width:110px'>Export all invoices</button>", size=(300, 120))
    assert_finds(page, "Export all invoices", "it")


@pytest.mark.parametrize(
    ("style", "text"),
    [
        ("background:#c62828;color:#fff", "Payment 4417 failed"),
        ("background:#000a;color:#fff", "Saved 3 files"),
        ("background:linear-gradient(90deg,#06c,#a0c);color:#fff", "Upgrade today"),
        ("color:#bbb", "Nothing to undo"),
        ("font-size:64px;font-weight:bold", "1024"),
        ("font:bold 80px 'DejaVu Sans'", "BOLD Oddo, 8"),
        ("font-size:11px", "Último envío: größer"),
        ("font-family:monospace", "total = price * 12, done"),
        ("text-decoration:underline", "Forgot your password?"),
        ("font-family:'DejaVu Sans'", "Jam"),
        *(("", text) for text in ("7", "4", "$576", "pan")),
    ],
)
def test_a_close_crop_is_read(render, style, text):
    page = render(f"{STYLE}<span id=it style='display:inline-block;padding:3px 6px;{style}'>{text}</span>")
    assert read(page.picture.crop(page.boxes["it"])).text == text


@pytest.mark.parametrize("text", ["Danke sehr", "4417", "happy"])
def test_a_caret_is_not_read_as_a_letter(render, text):
    page = render(f"{STYLE}<span style='border-right:1px solid'>{text}</span>", size=(200, 60))
    assert read(page.picture).text == text


def test_an_access_key_does_not_change_its_letter(render):
    page = render(f"{STYLE}<p>Zoom <u>O</u>ut<p>Pre<u>v</u>ious<p>snake_case", size=(200, 120))
    assert read(page.picture).text == "Zoom Out\nPrevious\nsnake_case"


def test_access_keys_do_not_run_a_menu_bars_items_together(render):
    items = "".join(
        f"<span style='margin-right:12px'><u>{w[0]}</u>{w[1:]}</span>" for w in ("Window", "Macro", "Help")
    )
    page = render(f"<p style=\"font:14px 'DejaVu Sans';text-underline-offset:2px\">{items}", size=(300, 60))
    assert [span.text for span in read(page.picture).spans] == ["Window", "Macro", "Help"]


def written(text, size=(220, 60), at=(12, 16), paper="white"):
    image = paper if isinstance(paper, Image.Image) else Image.new("RGB", size, paper)
    ImageDraw.Draw(image).text(at, text, fill="black", font_size=22)
    return image


def test_text_on_a_photograph_is_read():
    grain = np.random.default_rng(0).integers(120, 256, (60, 160, 3), np.uint8)
    photo = Image.fromarray(grain).resize((480, 180), Image.Resampling.BICUBIC)
    assert read(written("Summer sale 2041", at=(120, 70), paper=photo)).text == "Summer sale 2041"


def test_a_step_sees_a_twin_on_a_photograph():
    grain = np.random.default_rng(0).integers(120, 256, (60, 160, 3), np.uint8)
    photo = Image.fromarray(grain).resize((480, 180), Image.Resampling.BICUBIC)
    page = written("Summer sale", size=(480, 400), at=(20, 20))
    page.paste(written("Summer sale", at=(120, 70), paper=photo), (0, 220))
    assert MODEL.answer(Locate(load_image(page), "Summer sale", exact=True)).ambiguous


def test_a_separator_is_no_field_and_tight_checkboxes_are_no_letters(render):
    box = "<i style='display:inline-block;width:11px;height:11px;background:#fff;margin:0 7px 0 3px'></i>"
    page = render(f"""<body style="font:15px/32px 'DejaVu Sans';background:#ccc">
        <div>{box}Match case{box}Whole word{box}Wrap around</div>
        <div style="width:220px;padding:10px;background:#fff">Save<br>Save as
        <div style="color:#888;border-bottom:1px solid #ccc;padding:0 0 4px;margin:0 0 4px">Discard</div>
        Print<br>Help</div>""")
    word, discard = (
        MODEL.answer(Locate(page.picture, text, exact=True)).matches[0] for text in ("Whole word", "Discard")
    )
    assert (word.kind, discard.kind != "field") == ("checkbox", True)
    assert "disabled" in discard.states | discard.unknown


def test_the_foot_of_a_tall_page_is_read():
    [span] = read(written("The very end", size=(600, 14000), at=(20, 13950))).spans
    assert span.text == "The very end"
    assert span.box.y1 > 13950


def encoded(image, format_, **options):
    buffer = io.BytesIO()
    image.save(buffer, format_, **options)
    return buffer.getvalue()


def clear_paper(image):
    """Black all over, with the text in the alpha channel alone."""
    return Image.merge(
        "LA", [Image.new("L", image.size), image.convert("L").point(lambda value: 255 - value)]
    )


def sideways_jpeg(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(image.rotate(90, expand=True), "JPEG", exif=exif, quality=60)


@pytest.mark.parametrize(
    "encode",
    [
        sideways_jpeg,
        lambda image: encoded(clear_paper(image), "PNG"),
        lambda image: encoded(clear_paper(image).convert("RGBA"), "PNG"),
        lambda image: encoded(clear_paper(image).convert("RGBA").quantize(), "PNG"),
        lambda image: encoded(image.convert("CMYK"), "JPEG"),
        lambda image: encoded(Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257), "PNG"),
    ],
    ids=["exif-6", "LA", "RGBA", "palette", "CMYK", "16-bit"],
)
def test_an_image_is_taken_as_a_person_sees_it(encode):
    picture = load_image(encode(written("Save changes")))
    assert read(picture).text == "Save changes"
    assert Box(12, 16, 160, 44).contains(MODEL.answer(Locate(picture, "Save changes")).point)


def icons_only():
    image = Image.new("RGB", (300, 60), "white")
    draw = ImageDraw.Draw(image)
    draw.ellipse((10, 20, 30, 40), outline="black", width=2)
    draw.rectangle((60, 20, 80, 40), outline="black", width=2)
    draw.polygon([(110, 20), (128, 30), (110, 40)], fill="green")
    draw.line([(160, 26), (168, 34), (176, 26)], fill="black", width=2)
    for y in (22, 29, 36):
        draw.line([(210, y), (230, y)], fill="black", width=2)
    return image


@pytest.mark.parametrize(
    "image",
    [*(Image.new("RGB", size, "gray") for size in ((1, 1), (1, 90), (90, 1), (640, 480))), icons_only()],
    ids=["1x1", "column", "row", "blank", "icons"],
)
def test_where_there_is_no_text_there_are_no_spans_and_nothing_is_found(image):
    assert read(image).spans == ()
    assert not MODEL.answer(Locate(load_image(image), "Save field"))
    assert enclosing_panel(load_image(image), Box(0, 0, 1, 1)) is None


def test_noise_of_any_size_breaks_nothing():
    rng = np.random.default_rng(1)
    for height, width in rng.integers(1, 70, (25, 2)):
        pixels = (rng.random((height, width, 1)) < rng.random()).repeat(3, axis=2).astype(np.uint8) * 255
        assert not MODEL.answer(Locate(Picture(pixels.repeat(2, axis=0).repeat(3, axis=1)), "Save button"))


def test_neither_caches_nor_threads_change_an_answer():
    pictures = [load_image(written(f"Invoice {number}")) for number in (1014, 1015, 1016)]
    forget_all()
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda picture: read(picture.pixels).spans, pictures * 2))
    assert together == [read(picture).spans for picture in pictures * 2]
    assert [spans[0].text for spans in together[:3]] == ["Invoice 1014", "Invoice 1015", "Invoice 1016"]


def test_it_ignores_the_tree_and_names_a_model_for_what_it_cannot_do():
    picture = load_image(written("Save"))
    assert not MODEL.answer(Locate(picture, "Open", tree=Tree((Node("button", Box(0, 0, 9, 9), "Open"),))))
    with pytest.raises(Unsupported, match="--model"):
        MODEL.answer(Ask(picture, "What is this?"))


@pytest.mark.parametrize(("theme", "scale"), [("light", 1), ("dark", 2), ("light", 3)])
def test_a_link_inside_a_sentence(render, theme, scale):
    page = render(
        f"<html style='color-scheme:{theme};font:15px sans-serif'><p>By going on you accept our "
        "<a id=terms href=#>terms</a> and the <a id=rules href=#>house rules</a> of this site."
        "<p>These terms were last changed in March, and <a href=#>none</a> were removed.",
        size=(640, 120),
        scale=scale,
    )
    assert_finds(page, "terms link", "terms")
    assert_finds(page, "house rules", "rules")
    assert [match.label for match in MODEL.answer(Count(page.picture, "links")).matches] == [
        "terms",
        "house rules",
        "none",
    ]
