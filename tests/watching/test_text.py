import numpy as np
from PIL import Image

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.watching.event import Event
from screenlore.watching.text import with_text
from tests.support.scenes import detect, film, page, toast, write


def text_of(before, shown, box):
    crop, old = Picture(np.asarray(shown)), Picture(np.asarray(before))
    event = Event("change", 1, 1, box, crop=crop, crop_box=crop.size.box, before=old)
    return with_text(event).text


def test_text_on_a_panel_too_pale_to_keep_its_edges():
    before = Image.new("RGB", (220, 44), "white")
    shown = Image.new("RGB", before.size, "#fcfcfc")
    shown.paste("#f6f7f9", (0, 0, 220, 25))  # the codec has lost the rest of it
    write(shown, (16, 12), "Order 7181 needs review")
    assert text_of(before, shown, Box(16, 16, 190, 29)) == "Order 7181 needs review"


def test_a_letter_whose_tail_reaches_the_edge_of_a_mottled_panel():
    before = Image.new("RGB", (260, 60), "white")
    shown = before.copy()
    mottle = np.random.default_rng(0).integers(196, 208, (30, 220), np.uint8)
    shown.paste(Image.fromarray(mottle), (20, 10))
    write(shown, (32, 16), "Hamburg payment", size=20)
    assert text_of(before, shown, Box(20, 10, 240, 40)) == "Hamburg payment"


def test_a_panel_is_not_cut_where_what_lay_under_it_had_its_colour():
    before = Image.new("RGB", (260, 60), "white")
    before.paste("#323232", (20, 10, 58, 50))
    toast(shown := before.copy(), "8485 items were sent", box=(20, 10, 240, 50))
    assert text_of(before, shown, Box(58, 10, 240, 50)) == "8485 items were sent"


def test_a_toast_that_slides_and_fades_over_a_scroll_tells_its_text():
    def draw(_, time):
        image = page(rows=60, offset=round(time * 200))
        if (shown := min((time - 0.5) / 0.3, 1, (1.6 - time) / 0.3)) > 0:
            toast(image, "Payment failed", shown, Box(60, 320, 300, 360).shifted(0, round(20 * (1 - shown))))
        return image

    events = filter(None, map(with_text, detect(film(draw, 2.5))))
    assert [(each.kind, each.text) for each in events if each.kind != "scroll"] == [
        ("transient", "Payment failed")
    ]


def test_a_scroll_tells_the_lines_that_it_brought():
    (event,) = detect([(0, page(rows=40)), (1, page(rows=40, offset=112))])
    lines = with_text(event).text.splitlines()
    assert event.kind == "scroll"
    assert "INV-1119" in lines[-1]
    assert not any("INV-1070" in line for line in lines)


def test_text_that_has_only_moved_is_not_reported_as_gone():
    def shot(*lines):
        image = page(rows=0)
        for y, line in lines:
            write(image, (40, y), line)
        return image

    shots = [
        (0, shot()),
        (1, shot((20, "Invoices for March"))),
        (1.1, shot((20, "Overdue"), (300, "Invoices for March"))),
    ]
    events = list(filter(None, map(with_text, detect(shots))))
    assert not [event for event in events if event.kind == "transient" and "March" in (event.text or "")]
    assert any("March" in event.text for event in events)
