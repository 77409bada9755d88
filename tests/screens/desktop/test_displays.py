import subprocess
import sys
from contextlib import closing

import pytest

from screenlore.core.actions import Click, KeyDown, Type
from screenlore.core.errors import InputError, MissingExtra, ScreenError
from screenlore.core.geometry import Point
from screenlore.screens.desktop import check_desktop, open_desktop
from tests.support.browser import eventually
from tests.support.desktop import Probe, VirtualDesktop, add_monitor, end, need


@pytest.fixture
def bare():
    """An X server with no window manager and no bus."""
    with VirtualDesktop((1600, 600), bare=True) as desktop, desktop.entered():
        yield desktop


def test_a_monitor_by_number_or_name_with_its_own_origin(bare):
    add_monitor("LEFT-1", 0, 0, 800, 600)
    add_monitor("RIGHT-1", 800, 100, 800, 500)
    with Probe(bare) as probe, closing(open_desktop("2")) as screen:
        probe.tell("move", 900, 150)
        assert screen.capture().picture.size == (800, 500)
        eventually(lambda: screen.capture().picture.pixels[90, 120].tolist() == [0x00, 0x60, 0xDF])
        screen.perform(Click(Point(120, 90)))
        eventually(lambda: probe.state["status"] == "Clicked")
        with closing(open_desktop("Screen")) as by_name:  # Xvfb's one real output
            assert by_name.capture().picture.size == (1600, 600)
    with pytest.raises(InputError, match=r"no monitor '9'.*1 \(.*800x600\), 2 \(.*800x500\)"):
        open_desktop("9")


def test_a_window_takes_text_with_no_window_manager(bare):
    with Probe(bare) as probe, closing(open_desktop("window=Probe")) as screen:
        screen.perform(Type("é 你"))
        eventually(lambda: probe.state["notes"] == "é 你")


def test_with_no_bus_pixels_work_and_the_tree_says_what_is_missing(bare):
    check = "from screenlore.screens.desktop import check_desktop; print(check_desktop())"
    said = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout
    assert "pixels only" in said
    assert "at-spi2-core" in said


def test_a_server_that_goes_is_an_error_everywhere_and_closing_still_works(bare):
    with closing(open_desktop("")) as screen:
        screen.perform(KeyDown(("Shift",)))
        screen.next_frame(1)
        end(bare.server)
        for use in (
            screen.capture,
            screen.tree,
            lambda: screen.next_frame(1),
            lambda: screen.perform(Type("a")),
        ):
            with pytest.raises(ScreenError):
                use()
    with pytest.raises(ScreenError, match=f"Cannot connect to the X display {bare.env['DISPLAY']}"):
        check_desktop()


def test_a_server_without_xtest():
    desktop = VirtualDesktop((64, 64), bare=True, server_options=("-extension", "XTEST"))
    with desktop, desktop.entered(), pytest.raises(ScreenError, match="no XTEST extension"):
        check_desktop()


@pytest.mark.parametrize(
    ("name", "value"), [("WAYLAND_DISPLAY", "wayland-0"), ("XDG_SESSION_TYPE", "wayland")]
)
def test_a_missing_compositor_is_named_as_the_cause(monkeypatch, tmp_path, name, value):
    need("Xvfb")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    for each in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(each, raising=False)
    with pytest.raises(ScreenError, match="DISPLAY is not set"):
        open_desktop("")
    monkeypatch.setenv(name, value)
    with pytest.raises(ScreenError, match="No Wayland compositor"):
        open_desktop("")


def test_xwayland_leads_to_wayland_but_a_virtual_desktop_does_not(monkeypatch, bare):
    with monkeypatch.context() as patch:
        patch.setenv("WAYLAND_DISPLAY", "wayland-0")
        open_desktop("").close()
        add_monitor("XWAYLAND0", 0, 0, 800, 600)
        with pytest.raises(ScreenError, match="No Wayland compositor"):
            open_desktop("")


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "screenlore.screens.desktop.screen", None)
    with pytest.raises(MissingExtra, match=r"\.\[desktop\]"):
        open_desktop("")
