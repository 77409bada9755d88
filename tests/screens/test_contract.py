"""What every screen promises. Each shows the same small app, and only the Screen protocol is used."""

import threading
import time
from contextlib import closing, contextmanager

import numpy as np
import pytest

from screenlore.core.actions import Click, Press, Scroll, Shell, Type
from screenlore.core.errors import ScreenError, Unsupported
from screenlore.screens.base import Screen
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.specs import open_screen
from tests.support.browser import document, eventually, need_chromium, need_firefox, page
from tests.support.desktop import Probe, VirtualDesktop, shared_desktop
from tests.support.phone import ADB_KEYBOARD, Phone, adb_server
from tests.support.remote import Sway, TigerVnc, Told, x11vnc

GO_BLUE = (0x00, 0x60, 0xDF)
PAGE = """<title>Probe</title>
<style>body>*{display:block;margin:4px;width:300px;caret-color:transparent}</style>
<button style="background:#0060df;color:white;border:0" onclick="said.innerText='Clicked'">Go</button>
<p id=said>Waiting</p><input aria-label=Name><input aria-label=Password type=password>
<button style=display:none>Hidden</button><div style="height:150px;overflow:auto">ROWS</div>"""
PAGE = PAGE.replace("ROWS", "".join(f"<p>Row {number}</p>" for number in range(1, 31)))


@contextmanager
def browser(request, scale):
    need_chromium()
    yield page(PAGE), BrowserOptions(viewport=(400, 420), scale=scale)


@contextmanager
def firefox(request, scale):
    need_firefox()
    file = request.getfixturevalue("tmp_path") / "probe.html"
    file.write_text(document(PAGE), encoding="utf-8")
    yield file, BrowserOptions(viewport=(500, 420), scale=scale, browser="firefox")


@contextmanager
def desktop(request, scale):
    with shared_desktop(request.config).entered() as virtual, Probe(virtual, scale=scale, blink=False):
        yield "desktop:window=Probe", None


@contextmanager
def android(request, scale):
    phone = Phone(scale=scale)
    phone.settings["default_input_method"] = ADB_KEYBOARD
    with adb_server(phone=phone):
        yield "android", None


@contextmanager
def tigervnc(request, scale):
    with TigerVnc() as server, Probe(server, scale=scale, blink=False) as probe:
        yield server.spec, probe


@contextmanager
def shared_by_x11vnc(request, scale):
    with (
        VirtualDesktop() as virtual,
        Probe(virtual, scale=scale, blink=False) as probe,
        x11vnc(virtual) as spec,
    ):
        yield spec, probe


@contextmanager
def sway(request, scale):
    with (
        Sway(server_options=[f"output HEADLESS-1 scale {scale}"]) as compositor,
        compositor.entered(),
        Probe(compositor, blink=False) as probe,
    ):
        eventually(compositor.windows)
        yield "desktop", probe


KINDS = [browser, firefox, desktop, android, tigervnc, shared_by_x11vnc, sway]


@pytest.fixture(params=KINDS, ids=lambda kind: kind.__name__)
def kind(request):
    return request.param


@pytest.fixture
def scale():
    return 1


@pytest.fixture
def screen(request, kind, scale):
    with kind(request, scale) as (spec, more):
        options, probe = (None, more) if isinstance(more, Probe) else (more, None)
        with closing(open_screen(spec, options)) as opened:
            screen = Told(opened, probe) if probe else opened
            node(screen, "Go")
            yield screen


def named(screen, name):
    return next((each for each in screen.tree().walk() if each.name == name), None)


def node(screen, name):
    return eventually(lambda: named(screen, name))


def focus(screen, name):
    screen.perform(Click(node(screen, name).box.center))
    eventually(lambda: "focused" in node(screen, name).states)


@pytest.mark.parametrize("scale", [1, 2])
def test_frames_tree_and_input_share_one_space(screen, scale):
    assert isinstance(screen, Screen)
    go = node(screen, "Go")

    def painted():
        rows, columns = np.nonzero((screen.capture().picture.pixels == GO_BLUE).all(axis=2))
        return len(rows) and (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)

    assert go.role == "button"
    assert eventually(painted) == pytest.approx(go.box, abs=3 * scale)
    assert go.box.height > 25 * scale
    screen.perform(Click(go.box.grown(-4 * scale).center._replace(x=go.box.x2 - 4 * scale)))
    assert node(screen, "Clicked").role == "text"


def test_the_tree_holds_what_shows_and_scrolling_changes_that(screen):
    whole = screen.capture().picture.size.box
    nodes = list(screen.tree().walk())
    assert {"Go", "Waiting", "Name", "Row 1"} <= {each.name for each in nodes}
    assert not {"Hidden", "Row 30"} & {each.name for each in nodes}
    assert all(each.box.intersection(whole) == each.box for each in nodes)
    over_the_list = node(screen, "Row 2").box.center
    screen.perform(Scroll(dy=360, point=over_the_list))
    eventually(lambda: not named(screen, "Row 1"))
    eventually(lambda: screen.perform(Scroll(dy=-1000, point=over_the_list)) or named(screen, "Row 1"))


def test_any_text_arrives_and_keys_work_and_no_password_is_told(screen):
    text = "Čř é 你好 😀 a&b %s 'x' \"$HOME\""
    focus(screen, "Name")
    screen.perform(Type(text + "!!"))
    screen.perform(Press(("Backspace",), repeat=2))
    eventually(lambda: node(screen, "Name").value == text)
    screen.perform(Press(("Control", "a")))
    screen.perform(Type("new"))
    eventually(lambda: node(screen, "Name").value == "new")

    focus(screen, "Password")
    screen.perform(Type("hunter2"))
    focus(screen, "Name")
    password = node(screen, "Password")
    assert (password.role, password.value, "password" in password.states) == ("textbox", "", True)
    assert "hunter2" not in str(screen.tree().to_json())


def test_frames_come_in_order_when_something_changes_and_only_then(screen):
    began = time.monotonic()
    first = screen.next_frame(10)
    assert first.picture.size == screen.capture().picture.size
    eventually(lambda: screen.next_frame(0.4) is None)

    frames, stop = [], threading.Event()

    def pump():
        while not stop.is_set():
            frames.extend(filter(None, [screen.next_frame(0.05)]))

    reader = threading.Thread(target=pump)
    reader.start()
    try:
        clicked = time.monotonic()
        screen.perform(Click(node(screen, "Go").box.center))
        status = node(screen, "Clicked").box
        # The tree tells of the change before the app paints it.
        eventually(lambda: screen.capture().picture.crop(status).digest != first.picture.crop(status).digest)
        eventually(lambda: frames and frames[-1].picture.digest == screen.capture().picture.digest)
    finally:
        stop.set()
        reader.join()
    times = [frame.time for frame in frames]
    assert began <= clicked <= times[-1] <= time.monotonic()
    assert times == sorted(times)
    assert frames[-1].picture.crop(status).digest != first.picture.crop(status).digest


def test_a_refusal_harms_nothing_and_closing_ends_it(screen):
    with pytest.raises(Unsupported, match="no means for 'shell'"):
        screen.perform(Shell("true"))
    assert screen.capture().picture.size.width > 0
    screen.close()
    screen.close()
    with pytest.raises(ScreenError):
        screen.capture()
    with pytest.raises(ScreenError):
        eventually(lambda: screen.next_frame(0.05) and None)
