import pytest

from screenlore.core.geometry import Box
from screenlore.vision.ocr.reader import read_spans
from screenlore.watching.flashes import flashes
from screenlore.watching.history import History
from screenlore.watching.search import TextSearch
from tests.support.scenes import film, frame_of, page, spinner, toast, write


def history_of(draw, seconds=3):
    first, *rest = (frame_of(image, time) for time, image in film(draw, seconds))
    history = History(first)
    for frame in rest:
        history.record(frame)
    return history


def verdict(history, wanted, since=0, area=None, **options):
    return TextSearch(history, wanted, since, **options).verdict(history.seen_until, area)


def brief(image, time):
    if 1 <= time < 1.1:
        toast(image, "Payment failed")


def fading(image, time):
    toast(image, "Payment failed", max(0, 0.8 - 4 * abs(time - 1)))


def sliding(image, time):
    top = 300 + 400 * abs(time - 1)
    toast(image, "Payment failed", box=(200, top, 440, top + 40))


def translucent(image, time):
    if 1 <= time < 1.3:
        toast(image, "Payment failed", 0.75, box=(30, 62, 190, 102))


def beside_a_spinner(image, time):
    spinner(image, time)
    if 1 <= time < 1.1:
        write(image, (518, 110), "Payment failed")


def in_a_ticker(image, time):
    write(image, (300, 240), "Payment failed" if 1 <= time < 2 else f"Payment {int(time)}")


def in_a_fast_counter(image, time):
    write(image, (300, 240), f"{time:.2f} Payment {'failed' if 1 <= time < 1.11 else 'begun'}")


@pytest.mark.parametrize(
    "draw", [brief, fading, sliding, translucent, beside_a_spinner, in_a_ticker, in_a_fast_counter]
)
def test_a_message_is_found_however_it_came_and_only_when_and_where_it_did(draw):
    history = history_of(draw)
    assert verdict(history, "Payment failed").occurrence.time == pytest.approx(1, abs=0.2)
    assert verdict(history, "Payment refused").answer == "no"
    assert verdict(history, "Payment failed", since=2.1).answer == "no"
    assert verdict(history, "Payment failed", area=Box(0, 0, 640, 30)).answer == "no"


@pytest.mark.parametrize("draw", [brief, fading, sliding, translucent, in_a_ticker])
def test_what_flashed_is_told_once_and_a_counter_is_not(draw):
    history = history_of(draw)
    assert [flash.text for flash in flashes(history, 0, history.seen_until, 60)] == ["Payment failed"]


def test_one_digit_makes_a_message():
    history = history_of(
        lambda image, time: write(image, (300, 240), f"Error 50{3 if 1 <= time < 1.2 else 8}")
    )
    assert verdict(history, "Error 503").answer == "yes"


@pytest.mark.parametrize("draw", [fading, sliding])
def test_what_is_only_seen_leaving_has_not_flashed_until_it_comes_back(draw):
    history = history_of(lambda image, time: draw(image, time % 1.5))
    search = TextSearch(history, "Payment failed", 1)
    assert search.verdict(2).answer == "no"
    assert search.verdict(history.seen_until).answer == "yes"


def test_the_same_word_elsewhere_excuses_no_flash():
    def draw(image, time):
        write(image, (400, 20), "Show failed")
        brief(image, time)

    assert verdict(history_of(draw), "failed").occurrence.span.box.y1 > 300


def test_a_spinner_costs_no_reading_and_a_blinking_line_is_read_once():
    def draw(image, time):
        spinner(image, time)
        write(image, (300, 240), "Recording" if time % 1 < 0.5 else "Standing by")

    read = []
    history = history_of(draw, seconds=6)
    search = TextSearch(history, "failed", 0, read=lambda picture: read.append(1) or read_spans(picture))
    assert [search.verdict(until).answer for until in (2, 4, history.seen_until)] == ["no"] * 3
    assert len(read) <= 4


def test_it_cannot_tell_over_lost_frames_or_what_it_has_not_got_to():
    history = history_of(brief)
    search = TextSearch(history, "failed", 0)
    assert "in time" in search.verdict(2, timeout=0).reason
    assert "not been seen" in TextSearch(history, "refused", 0).verdict(9).reason
    frame = frame_of(page(), 4)
    frame.note_gap(3.5, Box(0, 0, 100, 100))
    history.record(frame)
    assert "lost for 0.50 s" in verdict(history, "refused").reason
    assert verdict(history, "refused", area=Box(200, 200, 300, 300)).answer == "no"
    assert search.verdict(4).answer == "yes"
