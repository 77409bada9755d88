import sys
import time
from contextlib import closing

import pytest

from screenlore.core.actions import Click, Type
from screenlore.core.errors import MissingExtra, ScreenError
from screenlore.core.geometry import Point
from screenlore.screens.android import open_android
from tests.support.browser import closed_port
from tests.support.phone import Phone, adb_server, only_adb_at

NO_PERMISSIONS = "no permissions (user in plugdev group; are your udev rules wrong?)"


@pytest.mark.parametrize(
    ("states", "serial", "message"),
    [
        ({}, None, "No Android device is connected"),
        ({"a": "device", "b": "device"}, None, "Several.*android:a, android:b"),
        ({"a": "device", "b": "unauthorized"}, None, "Several"),
        ({"a": "unauthorized"}, None, "has not authorised this computer.*prompt"),
        ({"a": "offline"}, None, "is offline"),
        ({"a": NO_PERMISSIONS}, None, "udev rule"),
        ({"a": "recovery"}, "a", "in recovery mode"),
        ({"a": "device"}, "b", "serial 'b'.*android:a"),
    ],
)
def test_each_state_of_affairs_has_its_own_error(states, serial, message):
    phones = {name: Phone(state=state) for name, state in states.items()}
    with adb_server(**phones), pytest.raises(ScreenError, match=message):
        open_android(serial)


def test_a_device_is_chosen_by_serial_by_the_environment_or_as_the_only_one_online(monkeypatch):
    def width(serial):
        with closing(open_android(serial)) as screen:
            return screen.capture().picture.size.width

    with adb_server(**{"a": Phone((300, 600)), "127.0.0.1:1": Phone((320, 600))}) as phones:
        assert width("127.0.0.1:1") == 320
        with monkeypatch.context() as patch:
            patch.setenv("ANDROID_SERIAL", "a")
            assert width(None) == 300
        phones["a"].state = "offline"
        assert width(None) == 320


def test_no_adb_server_and_no_library(monkeypatch):
    with only_adb_at(closed_port()), pytest.raises(ScreenError, match="Cannot reach the adb server"):
        open_android(None)
    monkeypatch.setitem(sys.modules, "screenlore.screens.android.device", None)
    with pytest.raises(MissingExtra, match=r"\.\[android\]"):
        open_android(None)


def test_a_warning_before_the_screenshot_is_skipped(phone, screen):
    usual = screen.capture().picture
    phone.canned["screencap"] = b"[Warning] Multiple displays were found\n" + usual.to_png(), 0
    assert screen.capture().picture.digest == usual.digest


@pytest.mark.parametrize(
    ("keep", "status", "message"), [(0, 1, "no screenshot"), (200, 0, "damaged"), (200, None, "broke off")]
)
def test_a_bad_screenshot_is_an_error_of_the_screen(phone, screen, keep, status, message):
    phone.canned["screencap"] = screen.capture().picture.to_png()[:keep], status
    with pytest.raises(ScreenError, match=message):
        screen.capture()


def test_a_device_that_is_unplugged(phone, screen):
    phone.state = "offline"
    with pytest.raises(ScreenError, match="pixel stopped responding"):
        screen.next_frame(1)


def test_refused_input_is_an_error_that_does_not_quote_the_text(phone, screen):
    phone.canned["input"] = "java.lang.SecurityException: Injecting requires INJECT_EVENTS permission", 0
    with pytest.raises(ScreenError, match="Security settings"):
        screen.perform(Click(Point(1, 1)))
    phone.canned["input"] = "Error: Invalid arguments: hunter2", 0
    with pytest.raises(ScreenError, match="input text") as failure:
        screen.perform(Type("hunter2"))
    assert "hunter2" not in str(failure.value)


def test_a_long_wait_between_two_polls_is_a_gap(screen):
    first = screen.next_frame(5)
    time.sleep(1.6)
    assert screen.next_frame(5).gap_since == first.time
