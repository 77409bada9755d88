"""Which characters a glyph may stand for, in fonts that a real Chromium draws."""

import pytest

from screenlore.vision.ocr.reader import read_spans
from tests.support.rendering import renderer

WORDS = ["node1", "nodel", "Cancel", "Ill", "All", "ID", "10", "SKU-1014", "yaml2", "ZB0O4K", "Edit", "tail"]
WORDS += ["Billing", "v2.10"]
FONTS = {
    "sans": "font:15px 'Liberation Sans'",
    "bold-dark": "font:bold 14px 'Liberation Sans';background:#222;color:#eee",
    "wide": "font:14px 'DejaVu Sans'",
    "fixed": "font:15px 'DejaVu Sans Mono'",
}


@pytest.fixture(scope="module")
def render():
    with renderer() as draw:
        yield draw


@pytest.fixture(scope="module", params=FONTS)
def words(render, request):
    lines = "".join(f"<p>{word}</p>" for word in WORDS)
    page = render(f'<body style="{FONTS[request.param]}">{lines}', size=(300, 520))
    return dict(zip(WORDS, (span.words[0] for span in read_spans(page.picture)), strict=True))


def may_say(word, text):
    return len(text) == len(word.text) and all(
        wanted in word.text[index] + word.look_alikes.get(index, "") for index, wanted in enumerate(text)
    )


def test_each_word_may_say_what_was_written(words):
    assert [text for text, word in words.items() if not may_say(word, text)] == []


def test_a_glyph_does_not_stand_for_one_that_the_font_draws_otherwise(words):
    others = {"node1": "nodel", "nodel": "node1", "ID": "1D", "10": "l0", "yaml2": "yam12", "tail": "tall"}
    assert [other for text, other in others.items() if may_say(words[text], other)] == []


def test_the_shape_corrects_the_likelier_reading(words):
    assert [words[text].text for text in ("yaml2", "ZB0O4K")] == ["yaml2", "ZB0O4K"]


def test_a_bare_stem_is_l_or_a_capital_i_wherever_the_word_is_moved(render):
    [span] = read_spans(render(f'<p style="{FONTS["sans"]}">Cancel').picture)
    assert span.shifted(5, 5).words[0].look_alikes == {5: "I|"}


def test_a_stroke_with_a_tail_is_an_l_even_among_digits(render):
    page = render(f'<body style="{FONTS["fixed"]}"><p>node-l0<p>node-10')
    assert [span.text for span in read_spans(page.picture)] == ["node-l0", "node-10"]
