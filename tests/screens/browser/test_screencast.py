import base64
import threading
import time

import numpy as np
import pytest

from screenlore.core.frames import Frame
from screenlore.core.images import Picture
from screenlore.screens.browser.screencast import Screencast
from screenlore.screens.feed import FrameFeed


def drained(feed):
    return list(iter(lambda: feed.get(0), None))


def played(*messages, keeps_last=True):
    """Each message is a shade, when it was painted, and when Chromium got room for it."""
    feed, start = FrameFeed(), time.time() - 4
    screencast, frames = Screencast(feed), []
    for shade, painted, freed in messages:
        data = base64.b64encode(Picture(np.full((4, 4, 3), shade, np.uint8)).to_png()).decode()
        times = {"painted": start + painted, "freed": freed and start + freed}
        screencast.receive({"data": data, "lost": False, "isFirst": False, "keepsLast": keeps_last, **times})
        frames += drained(feed)
    gaps = [round(frame.time - frame.gap_since, 1) for frame in frames if frame.after_gap]
    return [int(frame.picture.pixels[0, 0, 0]) for frame in frames], gaps


@pytest.mark.parametrize(
    ("messages", "shades", "gaps"),
    [
        pytest.param([(1, 0, 0), (1, 1, 0), (2, 2, 0.1)], [1, 2], [], id="a still page"),
        pytest.param([(1, 0, 0), (2, 1, 1.01)], [1, 2], [1.0], id="no room for a second"),
        pytest.param([(1, 0, 0), (1, 1, 1.01)], [1, 1], [1.0], id="no room, and it looks the same again"),
        pytest.param([(1, 0, 0), (2, 2, 1)], [1, 2], [], id="no room, but nothing was painted"),
        pytest.param([(1, 0, 0), (3, 1.03, 0), (2, 1, 0)], [1, 3], [], id="overtaken at once"),
        pytest.param([(1, 0, 0), (3, 1.3, 0), (2, 1, 0)], [1, 3, 3], [0.3], id="overtaken after a while"),
    ],
)
def test_a_gap_is_where_something_may_have_been_lost(messages, shades, gaps):
    assert played(*messages) == (shades, gaps)


def test_an_old_chromium_that_had_no_room_may_have_lost_anything():
    assert played((1, 0, 0), (2, 2, 1), keeps_last=False) == ([1, 2], [2.0])


def test_a_full_feed_loses_its_oldest_frames_and_says_so():
    feed = FrameFeed()
    for number in range(1000):
        feed.put(Frame(number, None), 2**20)
    frames = drained(feed)
    assert len(frames) < 1000
    assert frames[-1].time == 999
    assert [frame.gap_since for frame in frames] == [0] + [None] * (len(frames) - 1)


def test_a_frame_that_is_on_its_way_is_not_taken_for_a_still_page():
    feed, frame = FrameFeed(), Frame(1, None)
    feed.expect(True)
    threading.Timer(0.2, feed.put, (frame, 1)).start()
    assert feed.get(0.01) is frame
    feed.expect(False)
    assert feed.get(0.01) is None


def test_a_reader_that_is_behind_skips_frames_but_leaves_no_gap():
    feed = FrameFeed()
    for number in range(300):
        feed.put(Frame(number / 60, None), 1)
    times = [frame.time for frame in drained(feed)]
    assert len(times) < 100
    assert times[-1] == 299 / 60
    assert max(np.diff(times)) < 0.1
