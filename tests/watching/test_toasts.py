import pytest
from PIL import Image, ImageDraw

from screenlore.watching.detector import ScreenDetector
from screenlore.watching.text import with_text
from tests.support.scenes import detect, film, frame_of, kinds, moving, spinner, toast, write


def ring(image, time):
    spinner(image, time, (400, 340))


def bar(image, time):
    ImageDraw.Draw(image).rectangle((150, 336, 550, 344), fill="#ddd")
    ImageDraw.Draw(image).rectangle((150, 336, 210 + 80 * time, 344), fill="#2563eb")


def shimmer(image, time):
    for x in range(150, 550, 4):
        shade = round(215 + 20 * max(1 - abs(x - 100 - time * 400 % 500) / 80, 0))
        for y in (300, 330, 360):
            ImageDraw.Draw(image).rectangle((x, y, x + 4, y + 16), fill=(shade,) * 3)


def fades(image, shown):
    toast(image, "Payment 4417 failed", round(0.9 * shown, 3))


def slides(image, shown):
    top = round(400 - 80 * shown)
    toast(image, "Payment 4417 failed", box=(200, top, 440, top + 40))


@pytest.mark.parametrize("at", [0.7, 1.6])
@pytest.mark.parametrize("comes", [fades, slides])
@pytest.mark.parametrize("indicator", [ring, bar, shimmer])
def test_a_toast_that_comes_gradually_over_an_indicator_is_one_transient(indicator, comes, at):
    def draw(image, time):
        if time >= 0.2:
            indicator(image, time)
        if (shown := min((time - at) / 0.3, 1, (at + 1.1 - time) / 0.3)) > 0:
            comes(image, shown)

    events = [with_text(event) for event in detect(film(draw, 4.5))]
    [told] = [event for event in events if event and "4417" in (event.text or "")]
    assert (told.kind, told.text) == ("transient", "Payment 4417 failed")
    assert (told.start, told.end) == pytest.approx((at + 0.15, at + 1), abs=0.2)
    assert (events[-1].kind, events[-1].end) == ("busy", pytest.approx(4.5, abs=0.3))


def test_the_screen_is_never_at_rest_while_a_toast_fades_in_and_out_over_a_young_spinner():
    def draw(image, time):
        if time > 0:
            ring(image, time)
        if (shown := min(time - 0.3, 0.9 - time) / 0.3) > 0:
            fades(image, shown)

    first, *rest = (frame_of(image, time) for time, image in film(draw, 2))
    detector = ScreenDetector(first)
    for frame in rest:
        detector.feed(frame)
        assert moving(detector), frame.time


def test_what_takes_a_spinners_place_and_stays_is_a_change_and_so_is_an_edit_of_it():
    def draw(image, time):
        if time < 1:
            ring(image, time)
        else:
            write(image, (340, 330), "Found 12 depots" if time < 2.5 else "Found 98 parcels")

    events = [with_text(event) for event in detect(film(draw, 4)) if event.kind != "busy"]
    assert [(event.kind, event.text) for event in events] == [
        ("change", "Found 12 depots"),
        ("change", "Found 98 parcels"),
    ]


def test_a_line_that_fades_in_briskly_and_out_again_is_no_indicator():
    def draw(image, time):
        shown = max(min((time - 0.9) / 0.4, 1, (1.85 - time) / 0.4), 0) * (time >= 1)
        write(image, (214, 330), "Saved draft 6035", fill=(round(255 - 220 * shown),) * 3)

    assert kinds(detect(film(draw, 3))) == ["transient"]


def test_a_skeleton_is_busy_from_when_it_is_drawn_until_it_goes():
    def draw(image, time):
        if 1 <= time < 3.5:
            shimmer(image, max(time - 1.2, 0))

    events = detect(film(draw, 5))
    assert [(event.kind, event.start, event.end) for event in events] == [("busy", 1, None), ("busy", 1, 3.5)]


def test_typing_in_a_dialog_that_soon_closes_is_not_lost_in_its_transient():
    def draw(image, time):
        if 1 <= time < 4:
            image.paste(Image.new("RGB", (260, 110), "#cbd5e1"), (300, 200))
            write(image, (310, 210), "Name of the depot")
            write(image, (310, 260), "Rotterdam"[: int(max(time - 1.5, 0) * 10)])

    assert sorted(kinds(detect(film(draw, 5)))) == ["change", "transient"]
