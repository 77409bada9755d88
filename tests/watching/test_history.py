import random

import numpy as np
import pytest

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.watching.history import History, just_before
from tests.support.scenes import TOAST, frame_of, page, toast


@pytest.mark.parametrize("seed", range(5))
def test_any_part_at_any_time_is_as_it_was_shown(seed):
    rng, shown = random.Random(seed), [np.zeros((131, 203, 3), np.uint8)]
    history = History(Frame(0, Picture(shown[0])))
    for time in range(1, 40):
        resized = np.zeros((rng.randrange(90, 200), rng.randrange(90, 300), 3), np.uint8)
        pixels = resized if rng.random() < 0.05 else shown[-1].copy()
        for _ in range(rng.randrange(3)):
            x, y, side = rng.randrange(90), rng.randrange(90), rng.choice([1, 9, 150])
            pixels[y : y + side, x : x + side, rng.randrange(3)] = 6 * time
        shown.append(pixels)
        history.record(Frame(time, Picture(pixels)))
    for time, pixels in enumerate(shown):
        box = Box.from_xywh(*(rng.randrange(1, 80) for _ in range(4)))
        assert np.array_equal(history.picture(time + 0.5).pixels, pixels)
        assert np.array_equal(history.picture(time, box).pixels, Picture(pixels).crop(box).pixels)


def test_a_long_busy_step_does_not_push_out_a_toast():
    history, flashed = History(frame_of(page(), 0)), page()
    toast(flashed, "Payment failed")
    history.keep_since = 0
    history.record(frame_of(flashed, 1))
    for step in range(400):
        image = page()
        image.paste((step % 2 * 200, 0, 0), (0, 0, 640, 300))
        history.record(frame_of(image, 1.1 + step / 30))
    assert history._bytes <= 64 * 2**20
    assert [change.time for change in history.changes(0, box=Box(*TOAST))] == [1, 1.1]
    assert np.array_equal(history.picture(just_before(1.1), Box(*TOAST)).pixels, flashed.crop(TOAST))
    gaps = history.gaps(0)
    assert gaps
    assert not any(gap.box.overlaps(Box(*TOAST)) for gap in gaps)


def test_lost_frames_are_a_gap():
    history = History(frame_of(page(), 0))
    history.record(Frame(2, history.latest.picture, after_gap=True))
    assert history.gaps(1) == [(0, 2, (0, 0, 640, 400))]
    assert history.gaps(2) == []
