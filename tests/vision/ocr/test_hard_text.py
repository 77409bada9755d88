"""Other scripts, turned text and text at a border, as a real Chromium draws them."""

import io

import pytest

import screenlore
from screenlore.core.errors import MissingExtra, Unsupported
from screenlore.core.images import Picture, load_image
from screenlore.query.text import find_text
from screenlore.vision.memo import forget_all
from screenlore.vision.ocr import recogniser, tesseract
from screenlore.vision.ocr.numbers import is_garbled_price
from screenlore.vision.ocr.reader import read_spans, regions_of
from screenlore.vision.ocr.tesseract import require_recogniser
from screenlore.vision.ocr.underlines import without_underlines
from screenlore.vision.ocr.unread import unread_text
from screenlore.vision.ocr.words import SURE
from tests.support.photos import stop_sign
from tests.support.rendering import renderer

WRITTEN = {
    "Cyrillic": "Ошибка оплаты",
    "Greek": "Αποθήκευση αρχείου",
    "Hangul": "결제 실패",
    "Hebrew": "התשלום נכשל",
}


@pytest.fixture(scope="module")
def render():
    with renderer() as render:
        yield render


@pytest.fixture(scope="module")
def draw(render):
    def cells(*contents):
        style = "margin:0;font:16px 'Liberation Sans';display:grid;grid:auto-flow 150px/repeat(4,220px)"
        cell = "display:grid;place-items:center;white-space:nowrap"
        html = "".join(f"<div id=c{i} style='{cell}'>{each}</div>" for i, each in enumerate(contents))
        return render(f'<body style="{style}">{html}', size=(880, 150))

    return cells


@pytest.fixture(scope="module")
def written(draw):
    return draw(*WRITTEN.values(), "Checkout")


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    forget_all()
    yield
    forget_all()


def texts_by_cell(page):
    spans = read_spans(page.picture)
    return [[span.text for span in spans if box.contains(span.box.center)] for box in page.boxes.values()]


def test_other_scripts_are_read_with_no_word_of_which_they_are(written):
    if not all(map(tesseract.can_read, WRITTEN)):
        pytest.skip("It needs Tesseract: run scripts/system_packages.py test.")
    assert texts_by_cell(written) == [[text] for text in (*WRITTEN.values(), "Checkout")]
    assert all(find_text(read_spans(written.picture), text) for text in WRITTEN.values())
    assert unread_text(written.picture, "Сохранить") == []


def test_without_a_recogniser_text_in_its_script_is_unread(written, no_tesseract):
    picture = Picture(written.picture.pixels)
    for text, box in zip(WRITTEN.values(), written.boxes.values(), strict=False):
        places = [place.center for place in unread_text(picture, text)]
        assert any(map(box.contains, places))
        assert not any(map(written.boxes["c4"].contains, places))
    assert unread_text(picture, "Payment failed") == []


def test_the_error_names_what_to_install(no_tesseract):
    require_recogniser("Größe 5 μm, 東京 ✓")
    with pytest.raises(MissingExtra, match="apt install tesseract-ocr tesseract-ocr-script-cyrl"):
        require_recogniser("Export в PDF")
    with pytest.raises(Unsupported, match="Georgian"):
        require_recogniser("შენახვა")


def test_turned_text_is_read_where_it_stands(draw):
    angles = (90, -90, 180, -45, 30)
    page = draw(*(f"<div style='rotate:{angle}deg'>Payment failed</div>" for angle in angles))
    assert texts_by_cell(page) == [["Payment failed"]] * len(angles)
    words = [word for span in read_spans(page.picture) for word in span.words]
    assert all(any(w.text == text and box.iou(w.box) > 0.4 for w in words) for text, box in page.words)


def test_text_that_touches_a_border_is_read_whole(draw):
    styles = (
        "border:1px solid;width:170px;height:70px;line-height:10px",
        "border:2px solid;width:170px;height:40px;text-align:right",
        "border-left:3px solid;height:70px",
        "border:1px solid;width:60px;padding:16px 4px",
    )
    page = draw(*(f"<div style='{style}'>Payment failed</div>" for style in styles))
    assert [" ".join(texts) for texts in texts_by_cell(page)] == ["Payment failed"] * len(styles)


def test_plain_latin_needs_no_general_recogniser_and_an_accent_does(draw, monkeypatch):
    plain, accented = draw("Checkout", "-264.27").picture, draw("Paiement reçu").picture
    look, asked = recogniser._look, []
    monkeypatch.setattr(recogniser, "_look", lambda *given: asked.append(given) or look(*given))
    forget_all()
    assert ([span.text for span in read_spans(plain)], asked) == (["Checkout", "-264.27"], [])
    assert [span.text for span in read_spans(accented)] == ["Paiement reçu"]


def test_an_access_keys_line_is_erased_and_the_tail_of_a_q_is_not(draw):
    page = draw("<span><u>S</u>ave as</span>", "<span style=\"font:13px 'DejaVu Sans'\">Quit</span>")
    underlined, tailed = (
        region.coverage for region in sorted(regions_of(page.picture), key=lambda one: one.box)
    )
    assert without_underlines(underlined).sum() < underlined.sum()
    assert without_underlines(tailed).sum() == tailed.sum()


def test_a_phrase_that_is_read_in_pieces_is_told_as_unread(draw):
    page = draw(
        "<span>Payment<span style='border-left:1px solid;padding:40px 0;margin:0 4px'></span>failed</span>"
    )
    assert texts_by_cell(page) == [["Payment", "failed"]]
    assert unread_text(page.picture, "Payment failed") != []
    assert unread_text(page.picture, "Payment received") == []


def test_what_has_a_line_through_it_is_read_with_doubt(draw):
    page = draw("<s>-12.5%</s>", "-12.5%")
    struck, plain = screenlore.read(page.picture, model="builtin").spans
    assert struck.score < SURE <= plain.score


def sure_texts(page):
    spans = screenlore.read(page.picture, model="builtin").spans
    return [
        [span.text for span in spans if span.score >= SURE and cell.contains(span.box.center)]
        for cell in page.boxes.values()
    ]


@pytest.mark.parametrize("edge", ["", "width:120px;border-block:1px solid #888;text-align:center"])
@pytest.mark.parametrize("hidden", ["top:-6px", "top:-9px", "bottom:-5px", "bottom:-7px", "bottom:-9px"])
def test_a_number_that_the_edge_of_a_pane_cuts_is_right_or_in_doubt(draw, hidden, edge):
    values = ["$332.20", "9.4%", "63345", "-77.4%", ".5", "5.9", "€.23", "1.7", "-9.1", "49.63", "-.4", "8"]
    pane = (
        f"<div style='overflow:hidden;line-height:16px;{edge}'><div style='margin-{hidden}'>{{}}</div></div>"
    )
    found = sure_texts(draw(*map(pane.format, values)))
    assert [texts for texts, value in zip(found, values, strict=True) if texts not in ([], [value])] == []


def test_whole_numbers_are_not_taken_for_cut_ones(draw):
    values = [*"0123456789", "17", "1.7", "-41", "AK-1234", "$.5", "98 parcels"]
    assert sure_texts(draw(*values)) == [[value] for value in values]


def test_a_number_with_half_a_digit_hidden_is_in_doubt(draw):
    cell = "<div style='overflow:hidden'><div style='margin-{}:-4px'>{}</div></div>"
    cases = [("right", "1,208"), ("right", "43.50"), ("left", "812.5"), ("left", "6021")]
    assert sure_texts(draw(*(cell.format(*case) for case in cases))) == [[]] * 4


@pytest.mark.parametrize(
    "style",
    [
        "border:1px solid;width:150px;height:60px;line-height:.9",
        "border:2px solid;width:150px;height:40px;text-align:right",
        "border-left:3px solid;height:70px",
    ],
)
def test_a_number_at_a_border_keeps_its_sign_its_point_and_its_last_digit(draw, style):
    values = ["-$26", ".15", "-.46", "$2.0", "-9.4", "€100", "-1796", "4.9"]
    page = draw(*(f"<div style='{style}'>{value}</div>" for value in values))
    assert [[text.replace("–", "-") for text in texts] for texts in texts_by_cell(page)] == [
        [each] for each in values
    ]


@pytest.mark.parametrize("frame", ["1px solid;line-height:.9", "2px solid;border-radius:5px;line-height:.85"])
def test_the_sides_of_a_close_frame_are_no_part_of_a_number(draw, frame):
    values = ["$66.36", "-3526", "-8.3", "-729.44", "€0.6", "-.92"]
    page = draw(*(f"<div style='border:{frame}'>{value}</div>" for value in values))
    found = [[text.replace("–", "-") for text in texts] for texts in sure_texts(page)]
    assert [texts for texts, value in zip(found, values, strict=True) if texts not in ([], [value])] == []
    assert sum(map(bool, found)) >= 3


def test_a_number_that_an_upright_rule_crosses_is_in_doubt(draw):
    rule = "<b style='position:absolute;inset:-30px auto -30px 34px;border-left:1px solid'></b>"
    assert sure_texts(draw(f"<div style='position:relative'>{rule}9,566.03</div>")) == [[]]


@pytest.mark.parametrize("size", [16, 32])
def test_a_point_that_is_tucked_under_the_minus_survives(draw, size):
    tucked = f"<div style='font-size:{size}px'>-<span style='margin-left:-.22em'>.</span>{{}}</div>"
    page = draw(tucked.format(1), tucked.format(50), f"<div style='font-size:{size}px'>-14</div>")
    assert texts_by_cell(page) == [["-.1"], ["-.50"], ["-14"]]


def test_the_pieces_of_a_thin_digit_make_no_point(draw):
    page = draw(*(f"""<div style="font:italic 10px 'Liberation Serif'">-{n}</div>""" for n in (2, 21, 47)))
    assert [text.count(".") for [text] in texts_by_cell(page)] == [0, 0, 0]


def test_a_sloping_line_is_read_though_its_frame_crosses_its_box(draw):
    style = "font-size:24px;border:1px solid;padding:5px 8px;rotate:{}deg"
    page = draw(*(f"<div style='{style.format(angle)}'>Project files</div>" for angle in (12, 15, -15)))
    assert texts_by_cell(page) == [["Project files"]] * 3


def test_a_wide_first_letter_casts_no_doubt(draw):
    picture = draw("Window", "<b>Warn</b>", "Work").picture
    assert [unread_text(picture, near) for near in ("Widow", "Warm", "Word")] == [[]] * 3


def test_raised_cents_that_stand_apart_belong_to_their_price(draw):
    cents = "<sup style='font-size:.5em;vertical-align:.7em;margin-left:3px'>17</sup>"
    page = draw(f"<div style=\"font:44px 'DejaVu Sans Mono'\">$353{cents}</div>")
    assert texts_by_cell(page) == [["$353.17"]]


def test_an_upside_down_line_that_reads_nearly_alike_is_told_as_unread(draw):
    picture = draw("<div style='rotate:180deg'>Quarterly revenue</div>").picture
    assert len(unread_text(picture, "Quarterly revenues")) >= 1
    assert unread_text(picture, "Payment failed") == []


def test_a_blotted_word_could_be_what_it_resembles_and_nothing_else(draw):
    blot = "<span style='position:relative'>cl<b style='position:absolute;inset:3px 0;"
    blot += "background:#000'></b></span>"
    picture = draw(f"<div>Payment de{blot}ined</div>", "Payment received").picture
    assert not find_text(read_spans(picture), "Payment declined")
    assert len(unread_text(picture, "Payment declined")) == 1
    assert unread_text(picture, "Payment receipt") == unread_text(picture, "Access denied") == []


@pytest.mark.parametrize("text", ["Invalid password", "Try again later", "Rejected", "Units sold"])
def test_text_that_a_border_or_a_turn_spoils_is_read_or_told_as_unread(draw, text):
    frame = "border:1px solid;"
    styles = [
        f"{frame}padding:5px 8px;rotate:15deg",
        f"{frame}padding:5px 8px;rotate:-90deg",
        f"{frame}width:170px;height:60px;display:flex;align-items:end;line-height:.65",
        "border:2px solid;width:170px;height:40px;text-align:right;line-height:.7",
        f"{frame}width:40px;padding:18px 4px",
        "rotate:-12deg;font-size:12px",
    ]
    for style in styles:
        picture = draw(f"<div style='font-size:14px;{style}'>{text}</div>").picture
        assert find_text(read_spans(picture), text) or unread_text(picture, text), style
        assert unread_text(picture, "Payment failed") == [], style


@pytest.mark.parametrize("width", range(34, 58, 3))
def test_a_line_that_a_border_crosses_is_read_or_told_as_unread(draw, width):
    style = f"font-size:14px;border:1px solid;width:{width}px;padding:18px 0"
    picture = draw(f"<div style='{style}'>Try again later</div>").picture
    assert find_text(read_spans(picture), "Try again later") or unread_text(picture, "Try again later")


def test_part_of_a_phrase_is_in_doubt_only_where_strokes_go_on(draw):
    joined = "<b style='position:absolute;inset:-30px auto -30px -2px;border-left:4px solid'></b>"
    joined += "<b style='position:absolute;inset:8px auto auto 0;width:22px;border-top:2px solid'></b>"
    cut = draw(f"<div style='position:relative'>{joined}No results</div>").picture
    assert unread_text(cut, "No results")
    boxed = "<div style='border:1px solid;border-radius:{}px;padding:3px {}px'>Upload</div>"
    beside = "<div><svg width=50 height=50><circle cx=25 cy=25 r=24 /></svg><br>Upload</div>"
    whole = draw(boxed.format(0, 1), boxed.format(20, 14), beside, "★ Upload").picture
    assert unread_text(whole, "Upload failed") == []


def test_an_underlined_link_is_no_doubtful_twin_of_the_next_one(draw):
    picture = draw("<u>Paying invoice 1043</u>", "<button>Paying invoice 1044</button>").picture
    assert unread_text(picture, "Paying invoice 1042") == []


@pytest.mark.parametrize(
    "price", ["$1,234.50", "€1.234,50", "$12,34,567.00", "-£.5", "$1,234,567", "$5", "$5M", "-.5", "-O"]
)
def test_a_price_in_any_notation_is_not_garbled(price):
    assert not is_garbled_price(price)


@pytest.mark.parametrize(
    "price", ["$2.940.62", "£.O", "$1,2,3", "-$1O.50", "-8.582.13", "£o", "$437⁷", "€127⁷2"]
)
def test_a_price_in_no_notation_is_garbled(price):
    assert is_garbled_price(price)


def test_a_query_in_a_script_that_cannot_be_read_is_never_absent(written, no_tesseract):
    picture = Picture(written.picture.pixels)
    assert screenlore.find(picture, "Checkout")
    with pytest.raises(MissingExtra, match="tesseract-ocr-script-hang"):
        screenlore.find(picture, "결제 실패")


def test_what_a_photograph_shows_is_left_to_a_detector():
    photograph = Picture(stop_sign()[0])
    assert screenlore.find(photograph, "STOP")
    assert not screenlore.find(photograph, '"YIELD"')
    for verb in (screenlore.find, screenlore.count):
        with pytest.raises(Unsupported, match="--model hf:"):
            verb(photograph, "the dog")


def test_points_signs_and_raised_cents_survive(draw):
    serif = "<div style='font:14px \"Liberation Serif\"'>{}</div>"
    prices = ("<div>$19<sup>99</sup></div>", "<div>Now only €249<sup>50</sup></div>")
    page = draw(serif.format(".5"), serif.format("-.75"), serif.format("-$9.10"), *prices)
    assert texts_by_cell(page) == [[".5"], ["-.75"], ["-$9.10"], ["$19.99"], ["Now only €249.50"]]


@pytest.mark.parametrize(
    "font", ["32px 'DejaVu Sans Mono'", "bold 44px 'Liberation Mono'", "bold 64px 'DejaVu Sans'"]
)
def test_points_commas_and_signs_survive_in_large_type(draw, font):
    values = [".5", "-.1", "-7", "1.1", "1,23", "-$1"]
    page = draw(*(f'<div style="font:{font}">{value}</div>' for value in values))
    read = [[text.replace(" ", "") for text in texts] for texts in texts_by_cell(page)]
    assert read == [[value] for value in values]


@pytest.mark.parametrize(
    "font", ["64px 'DejaVu Sans Mono'", "bold 90px 'DejaVu Sans'", "bold 32px 'DejaVu Sans'"]
)
def test_a_sign_that_falls_apart_in_large_type_stays_with_its_number(render, font):
    values = ["5%", "-5%", "12:30", "3-4"]
    page = render("".join(f"""<p style="font:{font};margin:40px">{value}""" for value in values))
    assert [span.text for span in read_spans(page.picture)] == values


def test_a_large_number_does_not_take_in_the_icon_or_the_number_beside_it(render):
    ring = (
        "<span style='display:inline-block;width:22px;height:22px;border:4px solid;border-radius:50%'></span>"
    )
    page = render(
        f"""<p style="font:64px 'DejaVu Sans';margin:40px">{ring} 75<span style="margin:0 .9em">20%</span>"""
    )
    assert [span.text for span in read_spans(page.picture)] == ["75", "20%"]


@pytest.mark.parametrize(
    "raised", ["", "font-size:.5em;vertical-align:.7em", "font-size:.6em;vertical-align:.45em"]
)
def test_raised_cents_are_never_run_into_the_price(draw, raised):
    prices = [("$293", "69"), ("$6", "03"), ("£198", "96")]
    page = draw(
        *(f"<div style='font-size:26px'>{a}<sup style='{raised}'>{b}</sup></div>" for a, b in prices),
        "$29369",
    )
    assert texts_by_cell(page) == [*([f"{a}.{b}"] for a, b in prices), ["$29369"]]


def test_numbers_on_a_dark_jpeg_are_right_or_in_doubt(draw):
    values = ["-264.27", ".5", "-$9.10", "1.1", "79.1223", "-0.07", "£3.50", "11"]
    dark = "<style>body{background:#202020;color:#ddd;font-size:13px!important}</style>"
    page = draw(*(dark + value for value in values))
    page.picture.to_pil().save(saved := io.BytesIO(), "JPEG", quality=25)
    spans = read_spans(load_image(saved.getvalue()))
    assert sum(span.text in values and span.score >= SURE for span in spans) > len(values) / 2
    assert [span.text for span in spans if span.text not in values and span.score >= SURE] == []


def test_the_stripes_that_jpeg_leaves_round_a_rule_join_no_cells(draw):
    values = ["8.5", "-$855.70", "77.75", "-$41", ".7"] * 5
    cell = "width:130px;height:27px;display:grid;place-items:center;border-bottom:1px solid #8886"
    cells = "".join(f"<div style='{cell}'>{value}</div>" for value in values)
    table = "position:fixed;inset:0 auto auto 0;width:650px;display:flex;flex-wrap:wrap;font-size:14px"
    page = draw(f"<style>body{{background:#202124;color:#ddd}}</style><div style='{table}'>{cells}</div>")
    page.picture.to_pil().save(saved := io.BytesIO(), "JPEG", quality=25)
    spans = read_spans(load_image(saved.getvalue()))
    assert len(spans) >= len(values)
    assert [span.text for span in spans if span.text not in values and span.score >= SURE] == []


def test_only_the_word_in_doubt_goes_to_the_general_recogniser(draw, monkeypatch):
    [line] = regions_of(draw("Please wait, then Retry later today").picture)
    words = recogniser._latin_words(line.coverage)
    doubting = [word._replace(score=0.5 if word.text == "Retry" else 1) for word in words]
    look, widths = recogniser._look, []
    monkeypatch.setattr(recogniser, "_latin_words", lambda _: doubting)
    monkeypatch.setattr(recogniser, "_look", lambda crop, by: widths.append(crop.shape[1]) or look(crop, by))
    read = recogniser._recognise(line.coverage)
    assert "".join(one.text for one in read) == "Please wait, then Retry later today"
    assert max(widths) < line.box.width / 2


@pytest.mark.parametrize("font", ["13px 'Liberation Sans'", "16px 'DejaVu Sans'", "21px 'Liberation Serif'"])
def test_the_scraps_of_an_underline_are_no_underscores_and_real_ones_stay(draw, font):
    cells = ["<u>Privacy policy</u>", "<u>Faq page</u>", "<u>$1,204.50</u>", "my_big_file", "Sum = 0"]
    page = draw(*(f'<span style="font:{font}">{cell}</span>' for cell in cells))
    assert texts_by_cell(page) == [[cell.removeprefix("<u>").removesuffix("</u>")] for cell in cells]


@pytest.mark.parametrize("font", ["18px 'Liberation Sans'", "15px 'DejaVu Sans'", "24px 'DejaVu Sans Mono'"])
def test_underscores_stay_in_a_line_with_no_tails(draw, font):
    cells = ["snake_case_name", "MAX_SIZE"]
    page = draw(*(f'<span style="font:{font}">{cell}</span>' for cell in cells))
    assert texts_by_cell(page) == [[cell] for cell in cells]


@pytest.mark.parametrize("font", ["13px 'DejaVu Sans'", "24px 'Liberation Sans'"])
@pytest.mark.parametrize("text", ["__main__", "__init__.py", "user__name"])
def test_underscores_in_a_row_are_all_read_or_in_doubt(draw, font, text):
    [span] = read_spans(draw(f'<span style="font:{font}">{text}</span>').picture)
    assert span.text == text or span.score < SURE
