"""Trees on X11, whatever the toolkit: covers, scale, frozen apps and the accessibility switch."""

import os
import signal
import threading
from contextlib import closing

import pytest

from screenlore.core.actions import Press
from screenlore.core.errors import ScreenError
from screenlore.screens.desktop import open_desktop
from tests.support.browser import eventually
from tests.support.desktop import Probe, blue_box, names, node, x_resources


def test_a_gtk3_popover_hides_what_is_under_it(probe, screen):
    node(screen, "Waiting")
    probe.tell("show", "popover")
    node(screen, "Going where?")
    eventually(lambda: "Waiting" not in names(screen))
    assert "Row 3" in names(screen)
    screen.perform(Press(("Escape",)))
    node(screen, "Waiting")


def test_boxes_land_when_the_desktop_also_sets_a_high_dpi(desktop, opened):
    with Probe(desktop, scale=2), x_resources("Xft.dpi:\t192\n"):
        screen = opened("window=Probe")
        assert eventually(lambda: blue_box(screen)) == pytest.approx(node(screen, "Go").box, abs=6)


def test_a_frozen_app_in_front_is_an_error_that_leaves_no_thread(monkeypatch, probe, screen):
    node(screen, "Go")
    threads = threading.active_count()
    os.kill(probe.process.pid, signal.SIGSTOP)
    try:
        with monkeypatch.context() as patch:
            patch.setattr("screenlore.screens.desktop.tree.TREE_SECONDS", 0.3)
            for _ in range(3):
                with pytest.raises(ScreenError, match="frozen"):
                    screen.tree()
        eventually(lambda: threading.active_count() <= threads)
    finally:
        os.kill(probe.process.pid, signal.SIGCONT)
    probe.tell("state")
    node(screen, "Go")


def test_a_frozen_app_behind_is_left_out(desktop, probe, opened):
    os.kill(probe.process.pid, signal.SIGSTOP)
    try:
        with Probe(desktop, "In front"):
            screen = opened("")
            node(screen, "In front")
            assert "Probe" not in names(screen)
    finally:
        os.kill(probe.process.pid, signal.SIGCONT)


def test_the_accessibility_switch_is_put_back(desktop):
    def is_on():
        ask = ("dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus")
        get = ("org.freedesktop.DBus.Properties.Get", "string:org.a11y.Status", "string:IsEnabled")
        return "true" in desktop.run(*ask, *get)

    with closing(open_desktop("")):
        open_desktop("").close()
        assert is_on()
    assert not is_on()
