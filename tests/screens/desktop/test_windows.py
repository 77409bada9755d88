import threading
import time
from itertools import pairwise

import pytest

from screenlore.core.actions import Click, Drag, Hover, Launch, Press, Scroll, Swipe, Type
from screenlore.core.errors import InputError, ScreenError, Unsupported
from screenlore.core.geometry import Point
from screenlore.screens.desktop import check_desktop
from screenlore.screens.desktop.grabber import BLANK
from tests.support.browser import eventually
from tests.support.desktop import Probe, end, names, node

ARCHIVE = "Archive everything that has been paid, and tell the accountant so"


def size(screen):
    return screen.capture().picture.size


def colour(screen, point):
    return screen.capture().picture.pixels[int(point.y), int(point.x)].tolist()


def click(screen, name):
    screen.perform(Click(node(screen, name).box.center))


def test_a_window_is_waited_for_and_a_missing_one_lists_the_others(desktop, probe, opened):
    with pytest.raises(ScreenError, match=r"No window with 'Ledger'.*0.2 s.*'Probe'"):
        opened("window=Ledger", timeout=0.2)
    threading.Timer(0.3, probe.tell, ["rename", "Q3 – LEDGER.txt"]).start()
    assert opened("window=Ledger").tree().title == "Q3 – LEDGER.txt"


def test_a_covered_window_comes_to_the_front_and_no_input_goes_astray(desktop, probe, opened):
    probe.tell("move", 100, 100)
    with Probe(desktop, "Probe of another") as other:
        other.tell("move", 250, 100)
        screen = opened("window=Probe")
        eventually(lambda: probe.state["active"])
        assert screen.tree().title == "Probe"
        go = node(screen, "Go").box
        right_end = Point(go.x2 - 9, go.center.y)

        whole = opened("window=another") and opened("")
        eventually(lambda: colour(screen, right_end) == [BLANK] * 3)
        assert node(screen, "Go").box.x2 < right_end.x
        hidden, shown = (each for each in whole.tree().walk() if each.name == "Go")
        assert hidden.box.x2 <= shown.box.x1

        screen.perform(Type("mine"))
        eventually(lambda: probe.state["notes"] == "mine")
        assert other.state["notes"] == ""


def test_it_stays_the_same_window_when_moved_resized_renamed_or_minimised(probe, screen):
    go = node(screen, "Go").box
    probe.tell("move", 30, 40)
    probe.tell("resize", 500, 450)
    probe.tell("rename", "Something else")
    eventually(lambda: 500 <= size(screen).width < 510 and screen.tree().title == "Something else")
    probe.tell("minimise")
    eventually(lambda: (screen.capture().picture.pixels == BLANK).all())
    screen.perform(Click(go.center))
    eventually(lambda: probe.state["status"] == "Clicked")


def test_the_frame_grows_to_hold_a_menu_and_a_dialog(probe, screen):
    usual = size(screen)
    assert ARCHIVE not in names(screen)
    assert not screen.has_menu_open()
    click(screen, "File")
    eventually(lambda: size(screen).width > usual.width)
    assert screen.has_menu_open()
    assert eventually(lambda: node(screen, ARCHIVE).box.width > usual.width)
    click(screen, ARCHIVE)
    eventually(lambda: probe.state["status"] == "Archived" and size(screen) == usual)

    probe.tell("show", "dialog")
    eventually(lambda: size(screen).width >= 600 and screen.tree().title == "Are you sure")
    assert colour(screen, Point(2, 2)) == [BLANK] * 3
    with pytest.raises(InputError, match="not on this screen"):
        screen.perform(Click(Point(2, 2)))
    click(screen, "Confirm")
    eventually(lambda: probe.state["status"] == "Confirmed")


def test_it_follows_the_program_to_its_next_window_and_says_when_there_is_none(monkeypatch, probe, screen):
    probe.tell("hide", "window")
    eventually(lambda: not screen.tree().title)
    with pytest.raises(ScreenError, match="was closed"):
        screen.perform(Type("lost"))
    probe.tell("show", "second")
    eventually(lambda: screen.tree().title == "Second window")
    monkeypatch.setattr("screenlore.screens.desktop.scopes._REOPEN_SECONDS", 0.2)
    probe.tell("hide", "second")
    with pytest.raises(ScreenError, match="'Probe' was closed"):
        eventually(lambda: screen.next_frame(0.1) and None)


def test_the_next_program_to_start_is_not_taken_for_one_that_quit(desktop, probe, screen):
    end(probe.process)
    with Probe(desktop, "Stranger") as stranger:
        with pytest.raises(ScreenError, match="was closed"):
            screen.perform(Type("secret"))
        assert stranger.state["notes"] == ""


def test_the_pointer_does_what_it_is_told(probe, opened):
    screen = opened("")
    x, y = map(int, node(screen, "Waiting").box.center)
    here = Point(x, y)

    def seen(action, *kinds):
        before = len(probe.state["events"])
        screen.perform(action)
        screen.perform(Press(("F9",)))
        eventually(lambda: ["key_up", "F9"] in [event[:2] for event in probe.state["events"][before:]])
        return [
            (kind, which, *at) for kind, which, _, *at, _ in probe.state["events"][before:] if kind in kinds
        ]

    screen.perform(Hover(here))
    assert seen(Click(None, "middle"), "down", "up") == [("down", 2, x, y), ("up", 2, x, y)]
    assert seen(Click(here, "right", count=2), "double") == [("double", 3, x, y)]
    go = node(screen, "Go").box
    start = Point(go.x1 + 10, go.y1 + 10)
    assert seen(Drag(start, here), "down", "up") == [("down", 1, *start), ("up", 1, x, y)]
    events = probe.state["events"]
    pressed = max(number for number, event in enumerate(events) if event[0] == "down")
    assert events[pressed + 1][-1] - events[pressed][-1] >= 500  # milliseconds of holding still
    screen.perform(Swipe(row := node(screen, "Row 2").box.center, row.shifted(0, -250)))
    eventually(lambda: "Row 1" not in names(screen))
    screen.perform(Scroll(dy=-1000))
    node(screen, "Row 1")
    with pytest.raises(InputError, match="outside the screen"):
        screen.perform(Click(Point(-1, 5)))
    with pytest.raises(Unsupported, match="launch:"):
        screen.perform(Launch("mousepad"))


@pytest.mark.parametrize("reports", ["honest", "silent"])
def test_the_stream_keeps_up_even_if_the_server_reports_nothing(monkeypatch, probe, opened, reports):
    screen = opened("")
    if reports == "silent":
        monkeypatch.setattr(screen._system, "wait_for_change", lambda timeout: time.sleep(timeout))
    frames = [screen.next_frame(5)]
    for number in range(4):
        probe.tell("toast", f"Saved {number}", 600_000, 50 + 200 * number, 700)

        def caught_up():
            frames.extend(filter(None, [screen.next_frame(0.05)]))
            is_drawn = frames[-1].picture.pixels[702, 55 + 200 * number, 0] == 0xD7  # noqa: B023
            return is_drawn and frames[-1].picture.digest == screen.capture().picture.digest

        eventually(caught_up)
    assert all(a.picture.digest != b.picture.digest or b.after_gap for a, b in pairwise(frames))


def test_what_came_and_went_between_two_looks_is_a_gap(probe, opened):
    screen = opened("")
    eventually(lambda: screen.next_frame(0.4) is None)
    before = screen.capture().picture.pixels[702, 55].tolist()
    probe.tell("toast", "Saved", 1000, 50, 700)
    eventually(lambda: screen.capture().picture.pixels[702, 55].tolist() != before)
    eventually(lambda: screen.capture().picture.pixels[702, 55].tolist() == before)
    frame = screen.next_frame(5)
    assert frame.after_gap
    assert frame.gap_box.contains(Point(55, 702))


def test_the_check_describes_the_desktop(desktop, probe):
    node_count = "1 of 1 windows have an accessibility tree"
    eventually(lambda: node_count in check_desktop())
    assert check_desktop().startswith(f"X11 on {desktop.env['DISPLAY']}; monitor 1 (screen, 1280x800)")
