"""When the screen counts as still moving, on a clock that the test turns."""

import pytest
from PIL import ImageDraw

from screenlore.core.geometry import Box
from screenlore.watching.detector import ScreenDetector
from tests.support.scenes import caret, film, frame_of, moving, page, spinner, write


def thin_bar(image, time):
    ImageDraw.Draw(image).rectangle((0, 0, 10 + 250 * time, 1), fill="#29d")


def ellipsis(image, time):
    write(image, (300, 250), "Loading" + "." * (1 + int(time / 0.45) % 3))


def stepped_dots(image, time):
    for index in range(3):
        colour = "#2563eb" if index == int(time / 0.5) % 3 else "#9ab"
        ImageDraw.Draw(image).ellipse((300 + 18 * index, 250, 310 + 18 * index, 260), fill=colour)


def skeleton(image, time):
    shade = 229 + round(13 * (1 - abs(1 - time % 2)) ** 2)
    for top in (230, 260, 290):
        ImageDraw.Draw(image).rectangle((250, top, 560, top + 15), fill=(shade,) * 3)


def sweeping_bar(image, time):
    """A segment crosses a bar in a pale panel, and comes again after a pause."""
    pen, left = ImageDraw.Draw(image), 250 + 450 * (time % 1.4) - 100
    pen.rectangle((240, 250, 570, 290), fill="#f6f6f6")
    pen.rectangle((250, 260, 560, 270), fill="#e5e5e5")
    if time and left < 560:
        pen.rectangle((max(left, 250), 260, min(left + 100, 560), 270), fill="#0a8")


def bar_under_a_form(image, time):
    for top in range(130, 250, 25):
        write(image, (300, top), "Invoices for March")
    ImageDraw.Draw(image).rectangle((300, 260, 560, 267), fill="#e5e5e5")
    if time >= 0.5:
        ImageDraw.Draw(image).rectangle((300, 260, 300 + 100 * time, 267), fill="#0a8")


def late_wave(image, time):
    """It starts after 0.8 s, and passes in a third of a second."""
    for top in (230, 260, 290):
        ImageDraw.Draw(image).rectangle((250, top, 560, top + 15), fill="#e5e5e5")
        if 0.8 <= time < 1.1:
            left = 250 + 830 * (time - 0.8)
            ImageDraw.Draw(image).rectangle((left, top, left + 60, top + 15), fill="#eee")


def moments_at_rest(draw, seconds, **options):
    detector, rests = ScreenDetector(frame_of(page(), -1)), []
    for time, image in film(draw, seconds):
        detector.feed(frame_of(image, time))
        rests += [] if moving(detector, **options) else [time]
    return rests


@pytest.mark.parametrize(
    "indicator",
    [spinner, thin_bar, ellipsis, stepped_dots, skeleton, late_wave, sweeping_bar, bar_under_a_form],
)
def test_there_is_no_rest_until_the_content_has_come(indicator):
    def draw(image, time):
        if time < 2:
            return indicator(image, time)
        ImageDraw.Draw(image).rectangle((240, 90, 600, 320), outline="black")
        return write(image, (260, 120), "Three invoices are overdue")

    rests = moments_at_rest(draw, 3.5)
    assert 2 < rests[0] < (3.1 if indicator is thin_bar else 2.3)


@pytest.mark.parametrize(("is_loading", "latest"), [(True, 2.3), (False, 0.3)])
def test_a_skeleton_is_waited_for_among_finished_content_and_empty_fields_are_not(is_loading, latest):
    def draw(image, time):
        pen = ImageDraw.Draw(image)
        pen.rectangle((0, 0, 200, image.height), fill="#1e293b")
        pen.rectangle((201, 0, image.width, image.height), fill="#f1f5f9")
        pen.rectangle((230, 90, 600, 330), fill="white", outline="#ccc")
        write(image, (250, 110), "Invoices for March")
        if is_loading:
            return skeleton(image, time) if time < 2 else write(image, (250, 230), "Three are overdue")
        for top in (170, 250):
            pen.rectangle((250, top, 560, top + 36), fill="#eee")
        return None

    assert latest - 0.3 < moments_at_rest(draw, 3)[0] < latest


def test_a_page_in_two_stages_with_a_spinner_between():
    def draw(image, time):
        write(image, (300, 200), "Invoices for March")
        return spinner(image, time) if time < 2 else write(image, (440, 110), "Three are overdue")

    assert 2 < moments_at_rest(draw, 3)[0] < 2.3


def test_an_endless_spinner_never_rests_unless_it_is_background_or_elsewhere():
    assert moments_at_rest(spinner, 3) == []
    assert moments_at_rest(spinner, 3, ignore_busy_before=0.1)[0] < 0.6
    assert moments_at_rest(spinner, 3, region=Box(0, 0, 300, 400))[0] == 0


def test_a_caret_is_not_waited_for():
    assert len(moments_at_rest(caret, 3)) == 90
