import numpy as np
import pytest
from PIL import Image, ImageDraw

from screenlore.core.geometry import Box, Point
from screenlore.watching.detector import ScreenDetector
from tests.support.scenes import (
    TOAST,
    caret,
    detect,
    film,
    frame_of,
    kinds,
    moving,
    page,
    pointer,
    shows,
    spinner,
    toast,
    wander,
    write,
)


def with_toast(text, box=TOAST):
    image = page()
    toast(image, text, box=box)
    return image


def of_kind(events, kind):
    return [event for event in events if event.kind == kind]


@pytest.mark.parametrize("seconds", [0.1, 0.3, 2.0])
def test_a_toast_is_one_transient(seconds):
    events = detect(film(lambda im, t: toast(im, "Payment failed") if 1 <= t < 0.999 + seconds else None, 4))
    assert kinds(events) == ["transient"]
    assert (events[0].start, events[0].end) == pytest.approx((1, 1 + seconds))
    assert events[0].box.iou(Box(*TOAST)) > 0.9
    assert shows(events[0], with_toast("Payment failed"))


@pytest.mark.parametrize("rate", [10, 30, 60])
@pytest.mark.parametrize("hold", [0, 0.1, 1])
def test_a_fading_toast_is_pictured_at_its_clearest(rate, hold):
    def draw(image, time):
        opacity = min((time - 1) / 0.3, 1, (1.6 + hold - time) / 0.3)
        if opacity > 0:
            toast(image, "Payment failed", round(opacity, 3))

    events = detect(film(draw, 4, rate))
    assert kinds(events) == ["transient"]
    assert shows(events[0], with_toast("Payment failed"))


@pytest.mark.parametrize("lossy", [False, True])
@pytest.mark.parametrize(("ramp", "hold"), [(0.4, 0.5), (0.8, 0.3), (0.8, 1.5)])
@pytest.mark.parametrize("has_panel", [False, True])
def test_a_message_that_fades_by_faint_steps_is_one_transient(ramp, hold, lossy, has_panel):
    def draw(image, time):
        opacity = max(min((time - 1) / ramp, 1, (1 + 2 * ramp + hold - time) / ramp), 0)
        if has_panel:
            toast(image, "Payment failed", opacity)
        else:
            write(image, (214, 330), "Payment 4417 failed", fill=(round(255 - 150 * opacity),) * 3)

    assert kinds(detect(film(draw, 5), lossy=lossy)) == ["transient"]


@pytest.mark.parametrize(("later", "expected"), [("Total 2067", []), ("Total 2097", ["change"])])
def test_text_that_is_only_sharpened_after_a_keyframe_has_not_changed(later, expected):
    smeared, sharp = page(), page()
    write(smeared, (400, 300), "Total 2067")
    write(sharp, (400, 300), later)
    pixels = np.array(smeared).astype(np.int16)
    pixels[300:320, 400:480] += np.random.default_rng(0).choice([-70, 0, 0, 70], (20, 80, 1))
    first = frame_of(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), 0, lossy=True)
    first.keyframe = True
    detector = ScreenDetector(first)
    assert kinds([*detector.feed(frame_of(sharp, 0.4, lossy=True)), *detector.flush()]) == expected


def test_a_shimmer_that_a_recording_shows_in_few_steps_is_busy_from_its_skeleton_on():
    def draw(image, time):
        if time >= 3:
            return write(image, (300, 230), "Three are overdue")
        lit = 300 + 80 * sum(time >= moment for moment in (1.8, 2.1))
        for top in (230, 260, 290) if time >= 1 else ():
            ImageDraw.Draw(image).rectangle((300, top, 600, top + 15), fill="#ddd")
            if time >= 1.3:
                ImageDraw.Draw(image).rectangle((lit, top, lit + 60, top + 15), fill="#eee")
        return None

    events = detect(film(draw, 5), lossy=True)
    assert sorted((event.kind, event.start) for event in events) == [("busy", 1), ("busy", 1), ("change", 3)]


def test_a_text_pointer_with_faint_serifs_that_creeps_is_no_event():
    def draw(image, time):
        x, pen = 450 + round(20 * min(max(time - 1, 0), 1)), ImageDraw.Draw(image)
        pen.rectangle((x, 300, x + 2, 316), fill="#333")
        for y in (300, 316):
            pen.line([(x - 2, y), (x - 1, y)], fill="#c4c4c4")
            pen.line([(x + 3, y), (x + 4, y)], fill="#c4c4c4")

    assert detect(film(draw, 3, rate=10), lossy=True) == []


def test_a_toast_that_a_starved_machine_fades_in_slow_steps_is_one_transient():
    def shot(opacity):
        toast(image := page(), "Payment failed", opacity)
        return image

    (event,) = detect((step * 0.3, shot(opacity)) for step, opacity in enumerate([0, 0.2, 1, 0.4, 0]))
    assert (event.kind, event.start, event.end) == ("transient", 0.3, 1.2)
    assert shows(event, with_toast("Payment failed"))


@pytest.mark.parametrize("rate", [10, 30])
def test_a_sliding_toast_is_one_transient(rate):
    def draw(image, time):
        risen = min((time - 1) / 0.3, 1, (1.75 - time) / 0.3)
        if risen > 0:
            toast(image, "Payment failed", box=Box(*TOAST).shifted(0, round(90 * (1 - risen))))

    assert kinds(detect(film(draw, 3, rate))) == ["transient"]


@pytest.mark.parametrize("texts", [["Saving...", "Saved"], ["Payment 4417 failed", "Payment 4418 failed"]])
@pytest.mark.parametrize("seconds", [0.1, 0.5])
def test_text_replaced_by_other_text_is_pictured(texts, seconds):
    looks = [with_toast(text) for text in texts]
    events = detect([(0, page()), (1, looks[0]), (1 + seconds, looks[1]), (1 + 2 * seconds, page())])
    assert kinds(events) == ["transient", "transient"]
    assert all(shows(event, look) for event, look in zip(events, looks, strict=True))


def test_a_toast_that_shows_as_a_dialog_closes_under_it():
    dialog = page()
    ImageDraw.Draw(dialog).rectangle((100, 100, 540, 380), fill="#dde", outline="black")
    write(dialog, (210, 330), "Do you want to pay this invoice?")
    events = detect([(0, dialog), (1, with_toast("Payment failed")), (1.1, page())])
    assert sorted(kinds(events)) == ["change", "transient"]
    assert shows(of_kind(events, "transient")[0], with_toast("Payment failed"))


@pytest.mark.parametrize("center", [(500, 120), (420, 340), (450, 350)])
@pytest.mark.parametrize("at", [0.2, 2])
def test_a_toast_beside_or_over_a_spinner(center, at):
    def draw(image, time):
        spinner(image, time, center)
        if at <= time < at + 0.099:
            toast(image, "Payment failed")

    events = detect(film(draw, 4))
    (flash,) = of_kind(events, "transient")
    assert flash.start == pytest.approx(at, abs=0.04)
    assert flash.box.iou(Box(*TOAST)) > 0.6
    assert not of_kind(events, "change")


def test_a_spinner_is_busy_at_onset_and_again_when_it_ends():
    events = detect(film(lambda image, time: spinner(image, time) if 1 <= time < 3 else None, 5))
    assert [(event.kind, event.start, event.end) for event in events] == [("busy", 1, None), ("busy", 1, 3)]


@pytest.mark.parametrize("speed", [30, 200])
def test_a_progress_bar_is_busy(speed):
    def draw(image, time):
        ImageDraw.Draw(image).rectangle((20, 250, 620, 266), fill="#ddd")
        ImageDraw.Draw(image).rectangle((20, 250, 30 + speed * time, 266), fill="#2563eb")

    assert kinds(detect(film(draw, 2.5))) == ["busy", "busy"]


def test_a_caret_is_nothing():
    assert detect(film(caret, 5)) == []


def test_a_caret_in_the_corner_of_a_tight_field_is_nothing():
    def draw(image, time):
        pen = ImageDraw.Draw(image)
        pen.rectangle((412, 201, 600, 221), fill="white", outline="gray")
        if time % 0.9 < 0.6:
            pen.line((414, 203, 414, 219), fill="black")

    assert detect(film(draw, 5)) == []


def test_a_clock_is_nothing_after_three_ticks():
    events = detect(
        film(
            lambda im, t: write(im, (500, 20), f"12:{(55 + int(t)) // 60:02}:{(55 + int(t)) % 60:02}"), 20, 10
        )
    )
    assert [event.start for event in events] == [1, 2, 3]


def test_toasts_that_come_on_the_beat_of_a_second_are_no_clock():
    def draw(image, time):
        if time >= 1 and time % 1 < 0.25:
            toast(image, f"Saved {int(time) * 1237}", box=(200, 320, 340, 360))

    assert [(event.kind, event.start) for event in detect(film(draw, 7, rate=4))] == [
        ("transient", second) for second in range(1, 7)
    ]


def test_a_toast_that_covers_a_young_spinner_is_the_transient_and_the_spinner_is_not():
    def draw(image, time):
        if time >= 0.4:
            ImageDraw.Draw(image).arc((286, 326, 314, 354), time * 360, time * 360 + 120, "blue", 4)
        if 0.75 <= time < 2.2:
            toast(image, "Payment failed")

    (event,) = of_kind(detect(film(draw, 3)), "transient")
    assert shows(event, with_toast("Payment failed"))


def test_one_changed_digit_is_a_change_pictured_with_its_whole_line():
    events = detect(
        film(lambda im, t: write(im, (300, 250), f"Total due {4413 if t < 1 else 4418} euros"), 2)
    )
    assert kinds(events) == ["change"]
    assert events[0].box.width < 12
    assert events[0].crop_box.x1 < 300
    assert events[0].crop_box.x2 > 445


def test_a_change_of_colour_alone_is_a_change():
    red, green = (Image.new("RGB", (64, 64), colour) for colour in [(255, 0, 0), (0, 130, 0)])
    assert red.convert("L").getpixel((0, 0)) == green.convert("L").getpixel((0, 0))
    assert kinds(detect([(0, red), (1, green)])) == ["change"]


@pytest.mark.parametrize("rate", [10, 60])
def test_the_pointer_is_nothing(rate):
    assert detect(film(lambda image, time: pointer(image, wander(time)), 7, rate), lossy=True) == []


def test_a_pointer_that_creeps_over_text_before_it_is_known_is_nothing():
    def draw(image, time):
        pointer(image, (40 + 9 * min(time, 1), 45 + 6 * min(time, 1)))

    assert detect(film(draw, 2), lossy=True) == []


@pytest.mark.parametrize(("old", "new"), [("100", "110"), ("211", "221"), ("787", "878")])
def test_a_digit_that_turns_into_its_neighbour_is_no_pointer(old, new):
    shots = film(lambda image, time: write(image, (500, 40), old if time < 1 else new), 2)
    assert kinds(detect(shots, lossy=True)) == ["change"]


def test_a_dot_that_circles_is_no_pointer():
    def draw(image, time):
        centre = 500 + 30 * np.cos(4 * time), 120 + 30 * np.sin(4 * time)
        ImageDraw.Draw(image).circle(centre, 5, "black")

    assert kinds(detect(film(draw, 3, rate=12), lossy=True))[:2] == ["busy", "busy"]


def test_a_pointer_that_runs_along_the_edge_is_nothing():
    def draw(image, time):
        pointer(image, (min(400 + 300 * time, image.width - 3), 40 + 90 * time))

    assert detect(film(draw, 3), lossy=True) == []


def test_a_small_change_at_the_edge_is_no_pointer():
    def draw(image, time):
        pointer(image, (100 + 200 * min(time, 1), 40))
        if time >= 2:
            image.paste("red", (image.width - 14, 200, image.width, 214))

    assert [(event.kind, event.start) for event in detect(film(draw, 3), lossy=True)] == [("change", 2)]


def test_a_digit_changes_while_the_pointer_moves():
    def draw(image, time):
        write(image, (560, 10), "3" if time < 1.5 else "8")
        pointer(image, wander(time))

    assert [(event.kind, event.start) for event in detect(film(draw, 3), lossy=True)] == [("change", 1.5)]


@pytest.mark.parametrize("width", [30, 140])
def test_what_the_pointer_drags_is_a_change(width):
    def place(time):
        return 300 + 100 * min(time, 2), 220 + 40 * min(time, 2)

    def draw(image, time):
        x, y = map(round, place(max(time, 1)))
        image.paste("#2563eb", (x - 12, y - 12, x - 12 + width, y + 18))
        pointer(image, place(time))

    [event] = detect(film(draw, 3), lossy=True)
    assert event.kind == "change"
    assert all(event.box.contains(Point(*place(time))) for time in (1, 2))


def test_a_digit_that_changes_just_after_a_pointer_was_nudged_beside_it_is_a_change():
    def draw(image, time):
        write(image, (520, 44), "3" if time < 1 else "8")
        pointer(image, (495 + 10 * min(time, 0.5), 40))

    assert [(event.kind, event.start) for event in detect(film(draw, 2.5), lossy=True)] == [("change", 1)]


def test_a_spinner_under_the_resting_pointer_is_busy():
    def draw(image, time):
        if time >= 1:
            spinner(image, time)
        pointer(image, (200 + 300 * min(time, 1), 120))

    assert kinds(detect(film(draw, 3), lossy=True)) == ["busy", "busy"]


def test_typing_is_a_change_and_not_a_progress_bar():
    events = detect(
        film(lambda image, time: write(image, (300, 250), "Rechnungsnummer2024"[: int(time * 12)]), 3)
    )
    assert kinds(events) == ["change"]


@pytest.mark.parametrize("steps", [1, 15])
def test_scrolling_is_a_scroll(steps):
    (event,) = detect((step / 30, page(rows=40, offset=150 * step // steps)) for step in range(steps + 1))
    assert (event.kind, event.shift) == ("scroll", (0, -150))


def test_a_toast_over_a_scroll():
    def draw(_, time):
        image = page(rows=60, offset=round(time * 300))
        if 0.5 <= time < 0.59:
            toast(image, "Payment failed", box=(20, 320, 260, 360))
        return image

    assert sorted(kinds(detect(film(draw, 1.5)))) == ["scroll", "transient"]


def test_a_toast_that_fades_in_slowly_beside_a_scroll():
    def draw(_, time):
        image = page(rows=60, offset=round(200 * min(max(time - 0.2, 0), 3)))
        if (shown := min((time - 1) / 0.5, 1, (2.5 - time) / 0.5)) > 0:
            toast(image, "Payment failed", shown, box=(225, 60, 440, 100))
        return image

    [flash] = of_kind(detect(film(draw, 4, rate=60)), "transient")
    assert flash.box.overlaps(Box(225, 60, 440, 100))
    assert 1 < flash.start < 1.5 < 2 < flash.end <= 2.5


def test_a_banner_that_pushes_the_page_down_is_a_transient():
    pushed = page(rows=14, offset=-50)
    write(pushed, (20, 20), "Payment failed", fill="red")
    (event,) = detect([(0, page(rows=14)), (1, pushed), (1.1, page(rows=14))])
    assert event.kind == "transient"
    assert shows(event, pushed)


@pytest.mark.parametrize("rate", [8, 30])
def test_a_dialog_that_slides_and_fades_in_is_one_change(rate):
    def draw(image, time):
        done = min(max((time - 0.5) / 0.4, 0), 1)
        shown, top = image.point(lambda level: level // 2), round(20 + 50 * done)
        ImageDraw.Draw(shown).rectangle((160, top, 480, top + 170), fill="white")
        for row, line in enumerate(["Delete this invoice?", "It cannot be undone.", "Cancel      Delete"]):
            write(shown, (180, top + 20 + 50 * row), line)
        return Image.blend(image, shown, min(3 * done, 1))

    assert kinds(detect(film(draw, 2, rate))) == ["change"]


def test_a_resize_is_a_change_of_everything():
    (event,) = detect([(0, page()), (1, page((300, 200)))])
    assert (event.kind, event.box) == ("change", (0, 0, 300, 200))


def test_regions():
    shots = [(0, page()), (1, with_toast("Saved"))]
    assert detect(shots, region=Box(0, 0, 640, 300)) == detect(shots, ignore=[Box(*TOAST).grown(1)]) == []
    assert kinds(detect(shots, region=Box(0, 300, 640, 400))) == ["change"]


def test_a_pale_toast_that_uncovers_something_new_is_a_transient():
    def draw(image, time):
        write(image, (230, 330), "...." if time < 1.5 else "o o")
        if 0.5 <= time < 2.5:
            ImageDraw.Draw(image).rectangle(TOAST, "#e6f4ea")
            write(image, (214, 330), "Backup 3769 failed", fill="#14532d")

    first, *rest = (frame_of(image, time) for time, image in film(draw, 3.2))
    for frame in (first, *rest):
        frame.lossy = True
    detector = ScreenDetector(first)
    events = [event for frame in rest for event in detector.feed(frame)]
    assert [(event.start, event.end) for event in events if event.kind == "transient"] == [(0.5, 2.5)]


@pytest.mark.parametrize("placeholder", ["Please wait.", "bars", "Paid in full"])
def test_a_placeholder_that_cuts_through_other_text_is_waited_for(placeholder):
    shown = page()
    ImageDraw.Draw(shown).rectangle((60, 50, 300, 130), "white")
    if placeholder == "bars":
        for y in (60, 90):
            ImageDraw.Draw(shown).rectangle((80, y, 280, y + 15), "#dfe3e9")
    else:
        write(shown, (80, 76), placeholder)
    detector = ScreenDetector(frame_of(page(), 0))
    detector.feed(frame_of(shown, 0.1))
    detector.tick(0.6)
    assert bool(moving(detector)) == (placeholder != "Paid in full")


def test_an_ellipsis_that_is_late_after_its_blank_step_is_still_busy():
    def shot(step):
        image = page()
        for dot in range(1 + step % 3):
            ImageDraw.Draw(image).rectangle((300 + 5 * dot, 260, 301 + 5 * dot, 261), "black")
        return frame_of(image, 0.3 * step)

    detector = ScreenDetector(shot(0))
    for step in range(1, 10):
        detector.feed(shot(step))
    detector.tick(0.3 * 9 + 0.38)
    assert moving(detector)


@pytest.mark.parametrize(
    ("after", "shade", "expected"), [(0.07, 160, []), (0.07, 0, ["change"]), (0.6, 160, ["change"])]
)
def test_a_codecs_smudge_beside_a_caret_that_has_just_blinked_is_no_change(after, shade, expected):
    blinked, smudged = page(), page()
    for image in (blinked, smudged):
        image.paste("black", (400, 40, 401, 56))
    smudged.paste((shade,) * 3, (393, 42, 399, 48))
    frames = [frame_of(page(), 0), frame_of(blinked, 1), frame_of(smudged, 1 + after)]
    for frame in frames:
        frame.lossy = True
    detector = ScreenDetector(frames[0])
    assert kinds([*detector.feed(frames[1]), *detector.feed(frames[2]), *detector.flush()]) == expected


def test_a_banner_that_comes_amid_other_changes_starts_when_it_came():
    def draw(image, time):
        write(image, (300, 200), f"Row {int(time * 10) * 37 % 1000} of the import" if time < 2 else "")
        if time >= 1.3:
            toast(image, "Payment failed", box=(290, 150, 530, 190))

    (banner,) = (event for event in detect(film(draw, 3)) if event.box.contains(Point(400, 160)))
    assert (banner.kind, banner.start) == ("change", pytest.approx(1.3))


def test_typing_with_pauses_is_one_change():
    keys = [0.2, 0.3, 0.7, 0.8, 1.3, 1.4, 1.5, 2.1, 2.2]
    shots = film(lambda im, t: write(im, (300, 250), "Hamburger"[: sum(t >= at for at in keys)]), 3.5)
    assert [(event.kind, event.start, event.end) for event in detect(shots)] == [("change", 0.2, 2.2)]


def test_a_highlight_that_moves_is_no_scroll_and_no_transient():
    def draw(image, time):
        row = (10, 16 + 28 * int(time * 4), 400, 44 + 28 * int(time * 4))
        image.paste(Image.blend(image.crop(row), Image.new("RGB", (390, 28), "navy"), 0.3), row)

    assert set(kinds(detect(film(draw, 1.4)))) == {"change"}


def test_a_box_that_grows_and_pushes_rows_down_is_no_scroll():
    def draw(_, time):
        grown = round(150 * min(time / 0.4, 1))
        image = page(rows=12, offset=-grown)
        details = page(rows=0)
        for row in range(5):
            write(details, (40, 10 + 28 * row), f"Detail number {row * 7} of this invoice")
        image.paste(details.crop((0, 0, 640, grown + 1)), (0, 0))
        return image

    assert set(kinds(detect(film(draw, 1)))) == {"change"}


def test_a_zoom_is_one_change():
    def draw(_, time):
        inset = 120 * min(time, 1)
        return page(rows=14).resize((640, 400), box=(0, 0, 640 - inset * 1.6, 400 - inset))

    assert kinds(detect(film(draw, 1.5))) == ["change"]


def test_a_wrong_label_hides_nothing_from_the_history():
    shots = list(film(lambda im, t: write(im, (500, 20), f"Job 4{int(t)}"), 8, 5))
    detector = ScreenDetector(frame_of(shots[0][1], 0))
    events = [event for time, image in shots[1:] for event in detector.feed(frame_of(image, time))]
    assert [event.start for event in events] == [1, 2, 3]  # the rest were taken for a clock
    assert np.array_equal(detector.history.picture(6.5).pixels, shots[32][1])


def test_a_window_that_opens_before_its_text_starts_when_the_text_comes():
    def draw(image, time):
        if time >= 1:
            ImageDraw.Draw(image).rectangle((200, 60, 560, 300), fill="#e5e7eb" if time < 1.1 else "#d1d5db")
        if time >= 1.19:
            write(image, (220, 80), "Select the hardware\nChoose a device\nPixel Fold")

    (event,) = detect(film(draw, 3))
    assert (event.kind, event.start) == ("change", pytest.approx(1.2))
    assert np.array_equal(event.before.pixels, np.asarray(page().crop(event.crop_box)))
