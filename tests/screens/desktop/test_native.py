"""The mapping of coordinates and keys on macOS and Windows. Neither system runs here."""

from contextlib import ExitStack, closing
from types import SimpleNamespace

import cv2
import pytest
import xa11y

from screenlore.core.actions import Click, Drag, KeyDown, Press, Scroll, Type
from screenlore.core.errors import ScreenError, Unsupported
from screenlore.core.geometry import Box, Point
from screenlore.core.keys import parse_chord
from screenlore.screens.desktop import check_desktop, open_desktop
from tests.support.native_shapes import Machine, element

MAIN = Box(0, 0, 1024, 768)
LEFT = Box(-1920, -200, 0, 880)


@pytest.fixture
def start(monkeypatch):
    with ExitStack() as stack:

        def machine_and_screen(platform, selector="", monitors=(MAIN,), **options):
            machine = Machine(monkeypatch, platform, monitors, **options)
            return machine, stack.enter_context(closing(open_desktop(selector, timeout=0)))

        yield machine_and_screen


@pytest.mark.parametrize(
    ("platform", "selector", "area", "scale"),
    [
        *(("darwin", "1", MAIN, scale) for scale in (1, 1.25, 1.5, 2)),
        ("darwin", "2", LEFT, 2),
        ("win32", "2", LEFT, 1),
        ("win32", "", Box.around([MAIN, LEFT]), 1),
    ],
)
def test_small_targets_in_every_corner_are_seen_named_and_hit(start, platform, selector, area, scale):
    side = 12 / scale // 1
    corners = [(x, y) for x in (area.x1, area.x2 - side) for y in (area.y1, area.y2 - side)]
    targets = [Box.from_xywh(x, y, side, side) for x, y in corners]
    buttons = [element("button", x, y, side, side, name="Corner") for x, y in corners]
    window = element("window", area.x1, area.y1, area.width, area.height, *buttons, name="Ledger")
    machine, screen = start(platform, selector, (MAIN, LEFT), scale=scale, targets=targets, windows=[window])

    picture = screen.next_frame(1).picture
    assert picture.size == (area.width * scale, area.height * scale)
    centres = cv2.connectedComponentsWithStats(picture.pixels[:, :, 0].copy())[3][1:] + 0.5
    for target, centre in zip(targets, sorted(centres.tolist()), strict=True):
        screen.perform(Click(Point(*centre)))
        assert target.grown(-1).contains(Point(*machine.sim.click.call_args.args[0]))
    named = sorted(node.box.center for node in screen.tree().walk() if node.name == "Corner")
    assert named == [pytest.approx(centre, abs=0.5) for centre in sorted(centres.tolist())]
    assert screen.next_frame(0.1) is None


def test_a_window_is_restored_raised_and_read_without_what_is_hidden(start):
    def activate():
        window.active = True

    secure = {"ax_role": "AXTextField", "ax_subrole": "AXSecureTextField"}
    rows = [element("static_text", 120, y, 100, 20, value=f"Row {y}") for y in (290, 400)]
    window = element(
        *("window", 100, 50, 400, 400),
        element("text_field", 120, 100, 200, 20, name="PIN", value="4417", raw=secure),
        element("text_field", 120, 130, 200, 20, name="Code", value="●●●●", raw={"class_name": "Edit"}),
        element("check_box", 120, 160, 20, 20, name="Paid", checked="on"),
        element("button", 120, 190, 20, 20, name="Unseen", visible=False),
        element("menu", 0, 768, 0, 0, element("menu_item", 120, 220, 20, 20, name="Closed")),
        element("group", 100, 250, 400, 50, *rows, raw={"ax_role": "AXScrollArea"}),
        name="Q3 – Ledger",
        minimized=True,
        restore=lambda: setattr(window, "minimized", False),
        activate=activate,
    )
    _, screen = start("darwin", "window=ledger", scale=2, windows=[window])
    assert screen.capture().picture.size == (800, 800)
    assert [
        (node.name, node.value, node.box.y1, node.box.y2, *node.states) for node in screen.tree().walk()
    ] == [
        ("Q3 – Ledger", "", 0, 800),
        ("PIN", "", 100, 140, "password"),
        ("Code", "", 160, 200, "password"),
        ("Paid", "", 220, 260, "checked"),
        ("Row 290", "", 480, 500),
    ]


def test_the_whole_desktop_has_the_systems_own_bars(start):
    machine, screen = start("darwin")
    bar = element("menu_bar", 0, 0, 1024, 24, element("menu_item", 40, 0, 40, 24, name="File"))
    machine.bars.append(SimpleNamespace(kind="menu_bar", name="Ledger", as_element=lambda: bar))
    assert [(node.role, node.name) for node in screen.tree().walk()] == [("menuitem", "File")]


@pytest.mark.parametrize(
    ("chord", "sent"),
    [
        ("Cmd+Shift+S", "+Meta +Shift +s -s -Shift -Meta"),
        ("Ctrl++", "+Ctrl +Shift += -= -Shift -Ctrl"),
        ("Ctrl+Shift+?", "+Ctrl +Shift +/ -/ -Shift -Ctrl"),
        ("A", "+Shift +a -a -Shift"),
        ("pgdn", "+PageDown -PageDown"),
        ("é", "=é"),
        ("?", "=?"),
    ],
)
def test_keys_have_xa11ys_names(start, chord, sent):
    machine, screen = start("win32")
    screen.perform(Press(parse_chord(chord)))
    assert " ".join(machine.keys) == sent


def test_text_goes_in_pieces_that_a_quartz_event_can_carry(start):
    machine, screen = start("darwin")
    screen.perform(Type("😀" * 11 + "\nč"))
    assert machine.keys == ["=" + "😀" * 10, "=😀", "+Enter", "-Enter", "=č"]


def test_a_failure_releases_what_was_held(start):
    machine, screen = start("win32")
    screen.perform(KeyDown(("Alt",)))
    with pytest.raises(Unsupported, match="PrintScreen"):
        screen.perform(Press(("Control", "PrintScreen")))
    assert machine.keys == ["+Alt", "+Ctrl", "-Ctrl", "-Alt"]
    machine.sim.click.side_effect = xa11y.PlatformError("SendInput sent 0/2 events (GetLastError=5)")
    with pytest.raises(ScreenError, match="more rights"):
        screen.perform(Click(Point(5, 5)))


def test_the_wheel_turns_each_systems_way(start):
    machine, screen = start("win32")
    screen.perform(Scroll(dx=120, dy=240, point=Point(5, 6)))
    machine.sim.scroll.assert_called_once_with((5, 6), 1, -2)
    machine, screen = start("darwin")
    screen.perform(Scroll(dx=120, dy=240, point=Point(5, 6)))
    machine.library.CGEventCreateScrollWheelEvent2.assert_called_once_with(None, 0, 2, -240, -120, 0)


def test_a_retitled_sibling_stays_out_on_macos(start):
    inbox = element("window", 600, 0, 400, 300, name="Inbox")
    draft = element("window", 0, 0, 400, 300, name="Draft", active=True)
    _, screen = start("darwin", "window=Draft", windows=[inbox, draft])
    inbox.name, draft.name = "Inbox (1)", "Hello"
    assert screen.capture().picture.size == (400, 300)
    inbox.bounds.y = 100
    assert [node.name for node in screen.tree().walk()] == ["Hello"]


def test_a_drag_on_macos_is_pressed_dragged_and_dropped_where_it_should_be(start):
    machine, screen = start("darwin", scale=2)
    screen.perform(KeyDown(("Alt",)))
    screen.perform(Drag(Point(20, 40), Point(260, 40)))
    posted = [(call.args[1], call.args[2].x) for call in machine.library.CGEventCreateMouseEvent.mock_calls]
    assert posted == [(1, 10), *((6, x) for x in range(20, 131, 10)), (2, 130)]
    assert machine.library.CGEventSetFlags.call_args.args[1] == 1 << 19


def test_macos_is_asked_for_each_permission_when_it_is_needed(start):
    machine, screen = start("darwin")
    assert check_desktop().startswith("macOS; monitor 1 (1024x768)")
    machine.library.AXIsProcessTrusted.return_value = False
    assert screen.next_frame(1)
    with pytest.raises(ScreenError, match=r"not granted Accessibility to.*\n.*Privacy & Security"):
        screen.perform(Click(Point(5, 5)))
    machine.library.CGRequestPostEventAccess.assert_called()
    machine.library.CGPreflightScreenCaptureAccess.return_value = False
    machine.library.CGRequestScreenCaptureAccess.return_value = False
    with pytest.raises(ScreenError, match="not granted Screen Recording"):
        check_desktop()
