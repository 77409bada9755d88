import os
import signal
import string
import subprocess
import sys
import threading

import pytest

from screenlore.core.actions import Drag, KeyDown, KeyUp, LongPress, MouseDown, Press, Type
from screenlore.core.errors import InputError, ScreenError
from screenlore.core.geometry import Point
from tests.support.browser import document, eventually, need_chromium
from tests.support.desktop import end, held_down, need, node

FOREIGN = "Čř é 你好 😀"
ASCII = string.ascii_letters + string.digits + string.punctuation + " "
MANY = "".join(map(chr, range(0x4E00, 0x4E00 + 200)))  # more than the spare keys can hold at once


@pytest.fixture
def layout(desktop):
    yield lambda *arguments: desktop.run(need("setxkbmap"), *arguments)
    desktop.run("setxkbmap", "-option", "", "us")


def arrives(probe, text):
    eventually(lambda: len(probe.state["notes"]) >= len(text))
    assert probe.state["notes"] == text


def dumped_layout(desktop):
    return desktop.run(need("xkbcomp"), desktop.env["DISPLAY"], "-")


def test_foreign_text_fifty_times(probe, screen):
    for _ in range(50):
        screen.perform(Type(FOREIGN + "\n"))
    arrives(probe, (FOREIGN + "\n") * 50)


@pytest.mark.parametrize("name", ["us", "de", "fr", "ru", "us,gr"])
def test_all_of_ascii_and_a_shortcut_under_any_layout(layout, probe, screen, name):
    layout("-option", "grp:caps_toggle", name)
    if "," in name:
        screen.perform(Press(("Shift",)))
        screen._system.input._keyboard._xkb.LatchLockState(0x100, 0, 0, True, 1, 0, False, 0)  # second group
    text = f"{ASCII} äß€ é ж λ"
    screen.perform(Type(text))
    arrives(probe, text)
    screen.perform(Press(("Control", "a")))
    screen.perform(Type("x"))
    eventually(lambda: probe.state["notes"] == "x")


def test_a_layout_set_on_the_persons_keyboard_alone(layout, probe, screen):
    layout("-device", "3", "fr")
    layout("-device", "5", "de")
    screen.perform(Type("qwertyz@1"))
    arrives(probe, "qwertyz@1")


def test_caps_lock_changes_nothing_and_is_left_on(probe, screen):
    screen.perform(Press(("CapsLock",)))
    try:
        screen.perform(Type("aB čŘ"))
        screen.perform(Press(("End",)))
        arrives(probe, "aB čŘ")
        eventually(lambda: ["key", "End", 2] in [event[:3] for event in probe.state["events"]])
    finally:
        screen.perform(Press(("CapsLock",)))


def test_a_busy_app_still_reads_each_key_as_it_was_meant(desktop, probe, screen):
    screen.perform(Press(("End",)))
    before = dumped_layout(desktop)
    probe.tell("stall", 1.5)
    screen.perform(Type(MANY))
    screen.close()
    arrives(probe, MANY)
    assert dumped_layout(desktop) == before


def test_a_frozen_app_is_an_error_that_does_not_quote_the_text(monkeypatch, probe, screen):
    monkeypatch.setattr("screenlore.screens.desktop.x11.spare_keys.PING_SECONDS", 0.2)
    probe.tell("stall", 60)
    with pytest.raises(ScreenError, match="read no keys") as failure:
        screen.perform(Type(MANY))
    assert str(failure.value).isascii()


def test_keys_that_a_killed_run_left_bound_are_used_again(probe, screen):
    killed = f"""import os; from screenlore.screens.desktop import open_desktop
from screenlore.core.actions import Type
open_desktop('').perform(Type({MANY[:60]!a})); os._exit(0)"""
    subprocess.run([sys.executable, "-c", killed], check=True)
    arrives(probe, MANY[:60])
    screen.perform(Type(MANY[60:]))
    arrives(probe, MANY)


def test_chromium_reads_lent_keys_too(desktop, opened):
    (form := desktop.home / "form.html").write_text(
        document("<title>Form</title><input autofocus oninput=document.title='Typed'+value>"), "utf-8"
    )
    browser = desktop.start(
        *(need_chromium(), "--no-sandbox", "--no-first-run", "--disable-gpu", "--disable-quic"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *("--password-store=basic", f"--user-data-dir={desktop.home}/chromium", f"--app={form.as_uri()}"),
    )
    try:
        screen = opened("window=Form", timeout=60)
        title = lambda: screen._system.windows()[-1].title  # noqa: E731
        eventually(lambda: screen.perform(Type("-")) or title().startswith("Typed"))
        screen.perform(Type(FOREIGN + MANY + "."))
        eventually(lambda: title().endswith("."))
        assert title().removeprefix("Typed").lstrip("-") == FOREIGN + MANY + "."
    finally:
        end(browser)


def test_held_keys_apply_until_they_are_released(probe, screen):
    screen.perform(KeyDown(("Shift",)))
    screen.perform(Press(("a",)))
    screen.perform(Press(("Shift", "b")))
    assert held_down()
    screen.perform(KeyUp(("Shift",)))
    screen.perform(Press(("c",)))
    arrives(probe, "ABc")
    assert not held_down()


@pytest.mark.parametrize("failing", [Type("\0"), Drag(Point(9, 90), Point(9999, 9))])
def test_an_error_releases_everything(screen, failing):
    screen.perform(KeyDown(("Control", "Alt")))
    screen.perform(MouseDown(node(screen, "Waiting").box.center))
    assert len(held_down()) == 3
    with pytest.raises(InputError):
        screen.perform(failing)
    eventually(lambda: not held_down())


def test_ctrl_c_in_the_middle_of_a_press_releases_it(screen):
    def interrupt():
        eventually(lambda: "button 1" in held_down())
        os.kill(os.getpid(), signal.SIGINT)

    point = node(screen, "Waiting").box.center
    screen.perform(KeyDown(("Shift",)))
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        screen.perform(LongPress(point, 60))
    eventually(lambda: not held_down())


@pytest.mark.parametrize("after", range(1, 8))
def test_ctrl_c_after_any_event_of_a_chord_releases_it(monkeypatch, opened, after):
    screen = opened("")
    keyboard = screen._system.input._keyboard
    send, sent = keyboard._send, []

    def interrupted(*event):
        send(*event)
        sent.append(event)
        if len(sent) == after:
            raise KeyboardInterrupt

    monkeypatch.setattr(keyboard, "_send", interrupted)
    with pytest.raises(KeyboardInterrupt):
        screen.perform(Press(("Control", "?")))
    assert not held_down()


def test_a_program_that_dies_without_closing_leaves_nothing_down(desktop):
    careless = """from screenlore.screens.desktop import open_desktop
from screenlore.core.actions import KeyDown
open_desktop('').perform(KeyDown(('Shift',))); raise SystemExit('pressed')"""
    ran = subprocess.run([sys.executable, "-c", careless], capture_output=True, text=True)
    assert ran.stderr == "pressed\n"
    assert not held_down()
