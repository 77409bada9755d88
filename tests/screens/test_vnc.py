"""What is particular to VNC, against TigerVNC and x11vnc. test_contract.py has the rest."""

import socketserver
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import screenlore
from screenlore.automation.flows.plan import RunOptions
from screenlore.automation.flows.runner import run_flow
from screenlore.core.errors import ScreenError
from screenlore.screens.specs import open_screen
from screenlore.screens.vnc import Address
from screenlore.screens.vnc.encodings import _without_gradient
from tests.support.browser import closed_port, eventually
from tests.support.desktop import Probe, VirtualDesktop, blue_box
from tests.support.remote import PASSWORD, TigerVnc, x11vnc


@pytest.fixture(scope="module")
def tiger():
    with TigerVnc((800, 600)) as server, Probe(server, blink=False) as server.probe:
        yield server


def test_the_frames_are_the_desktops_own_pixels():
    with (
        VirtualDesktop((800, 600)) as desktop,
        desktop.entered(),
        Probe(desktop, blink=False),
        x11vnc(desktop) as spec,
        closing(open_screen("desktop")) as local,
        closing(open_screen(spec)) as remote,
    ):
        eventually(lambda: remote.capture().picture.digest == local.capture().picture.digest)


def test_desktop_works_inside_a_tigervnc_session(tiger):
    with tiger.entered(), screenlore.connect("desktop") as session:
        assert session.find("Go")


def test_the_frames_follow_the_desktops_size(tiger):
    with closing(open_screen(tiger.spec)) as screen:
        tiger.run("xrandr", "--size", "1024x768")
        eventually(lambda: screen.capture().picture.size == (1024, 768) and blue_box(screen))


def test_a_flow_runs_over_jpeg_with_the_password_in_a_variable(tiger, monkeypatch, own_folder):
    address = f"vnc://127.0.0.1:{tiger.port}?quality=5"
    monkeypatch.delenv("SCREENLORE_VNC_PASSWORD", raising=False)
    with pytest.raises(ScreenError, match="needs a password"):
        open_screen(address)
    monkeypatch.setenv("SCREENLORE_VNC_PASSWORD", "pear")
    with pytest.raises(ScreenError, match="refused the password"):
        open_screen(address)
    monkeypatch.setenv("SCREENLORE_VNC_PASSWORD", PASSWORD)
    Path("flow.yaml").write_text(f"screen: {address}\nsteps: [click: Go, expect: Clicked]", encoding="utf-8")
    assert not run_flow(Path("flow.yaml"), RunOptions()).error
    assert tiger.probe.state["status"] == "Clicked"


def test_a_flow_cannot_choose_who_gets_the_password(monkeypatch, own_folder):
    monkeypatch.setenv("SCREENLORE_VNC_PASSWORD", PASSWORD)
    Path("flow.yaml").write_text("screen: vnc://elsewhere.invalid\nsteps: [wait]", encoding="utf-8")
    assert "--secret SCREENLORE_VNC_PASSWORD" in str(
        run_flow(Path("flow.yaml"), RunOptions(dry_run=True)).error
    )
    assert not run_flow(
        Path("flow.yaml"), RunOptions(secrets=["SCREENLORE_VNC_PASSWORD"], dry_run=True)
    ).error


def test_a_dropped_connection_is_a_gap_and_then_a_reconnection():
    port = closed_port()
    with VirtualDesktop((800, 600)) as desktop, Probe(desktop, blink=False) as probe:
        with x11vnc(desktop, port) as spec:
            session = screenlore.connect(spec, timeout=60)
            session.click("Row 2")
        with session, x11vnc(desktop, port):
            with pytest.raises(screenlore.ExpectationUnmet, match="Cannot tell"):
                session.expect_absent("Disk full", hold=5)
            session.click("Go")
            eventually(lambda: probe.state["status"] == "Clicked")


def test_another_kind_of_server_is_named():
    class Greeter(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.sendall(b"SSH-2.0-OpenSSH\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Greeter) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(ScreenError, match="does not speak VNC"):
            open_screen(f"vnc://127.0.0.1:{server.server_address[1]}")


@pytest.mark.parametrize(
    ("spec", "port"), [("vnc://box", 5900), ("vnc://box:1", 5901), ("vnc://box:5999/", 5999)]
)
def test_a_small_port_is_a_display(spec, port):
    assert Address.of(spec)[:2] == ("box", port)


def test_tights_gradient_is_undone():
    """Neither server here uses it."""
    pixels = np.random.default_rng(1).integers(0, 256, (5, 7, 3))
    padded = np.pad(pixels, ((1, 0), (1, 0), (0, 0)))
    predicted = (padded[1:, :-1] + padded[:-1, 1:] - padded[:-1, :-1]).clip(0, 255)
    assert (_without_gradient((pixels - predicted).astype(np.uint8)) == pixels).all()
