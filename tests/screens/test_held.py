import pytest

from screenlore.screens.held import Held


def strokes(log, name):
    return name, lambda: log.append(f"{name} down"), lambda: log.append(f"{name} up")


def test_an_interrupt_releases_what_the_block_pressed_and_no_more():
    held, log = Held(), []
    held.press(*strokes(log, "shift"))
    with (
        pytest.raises(KeyboardInterrupt),
        held.holding(*strokes(log, "shift")),
        held.holding(*strokes(log, "a")),
    ):
        raise KeyboardInterrupt
    assert log == ["shift down", "a down", "a up"]


def test_one_failed_release_does_not_keep_the_others_down():
    held, log = Held(), []
    held.press(*strokes(log, "control"))
    held.press("broken", lambda: None, lambda: 1 / 0)
    held.press(*strokes(log, "alt"))
    with pytest.raises(ZeroDivisionError):
        held.release_all()
    assert log[2:] == ["alt up", "control up"]
