import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from screenlore import watch
from screenlore.core.errors import ScreenError
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.watching.backlog import Backlog, picture_bytes
from screenlore.watching.event import Event
from screenlore.watching.lag import Lag
from screenlore.watching.watcher import Watcher
from tests.support.browser import eventually
from tests.support.scenes import frame_of, kinds, page, spinner, toast


class Source:
    def __init__(self):
        self.items = queue.Queue()
        self.show(page())

    def show(self, image, at=None):
        self.items.put(frame := frame_of(image, at or time.monotonic()))
        return frame

    def next_frame(self, timeout):
        try:
            item = self.items.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        return item


@pytest.fixture
def source():
    return Source()


@pytest.fixture
def watcher(source):
    with closing(Watcher(source)) as watching:
        watching.latest()
        yield watching


def events_from_now(watcher):
    return (event for events, _ in watcher.batches() for event in events)


def test_unchanged_then_settled(source, watcher):
    assert watcher.settle(time.monotonic(), 20).status == "unchanged"
    acted, first, image = time.monotonic(), watcher.latest(), page()
    toast(image, "Saved")
    shown = source.show(image)
    assert watcher.newer_frame(first, 20) is shown
    readiness = watcher.settle(acted, 20)
    assert (readiness.status, readiness.frame) == ("settled", shown)
    assert watcher.newer_frame(shown, 0) is None


def test_a_transient_takes_the_place_of_the_change_that_it_seemed(source, watcher):
    followed, image = events_from_now(watcher), page()
    toast(image, "Saved")
    source.show(image)
    eventually(lambda: kinds(watcher.events(0)) == ["change"])
    source.show(page())
    eventually(lambda: kinds(watcher.events(0)) == ["transient"])
    assert watcher.events(time.monotonic()) == []
    watcher.close()
    assert kinds(followed) == ["change", "transient"]


def test_an_endless_spinner_is_busy():
    class Spinning:
        def next_frame(self, timeout):
            time.sleep(timeout)
            spinner(image := page(), now := time.monotonic())
            return frame_of(image, now)

    with closing(Watcher(Spinning())) as watcher:
        eventually(lambda: "busy" in kinds(watcher.events(0)))
        readiness = watcher.settle(time.monotonic(), 0.5)
        assert readiness.status == "busy"
        assert readiness.moving[0].contains(Box(486, 106, 514, 134).center)
        assert watcher.settle(time.monotonic(), 20, ignore_busy_before=time.monotonic()).status == "unchanged"


def test_a_dead_source_fails_every_call(source, watcher):
    followed = events_from_now(watcher)
    source.items.put(ScreenError("The browser has closed."))
    for call in (
        lambda: next(followed),
        watcher.latest,
        lambda: watcher.events(0),
        lambda: watcher.settle(0, 1),
    ):
        with pytest.raises(ScreenError, match="has closed"):
            call()


def test_watching_can_be_closed_while_another_thread_waits_on_it(watcher):
    waiting = threading.Event()
    watching = watch(SimpleNamespace(_watcher=watcher), text=False, on_progress=lambda *_: waiting.set())
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(list, watching)
        waiting.wait()
        watching.close()
        assert reader.result() == []


def test_frames_are_awaited_for_longer_while_they_queue():
    lag = Lag()
    for index in range(10):
        lag.note(painted=index * 0.02, arrived=0.07 + index * 0.05)
    assert lag.at(0.55) > 0.3
    assert lag.at(0.7) < 0.1


def test_what_a_slow_reader_has_no_room_for_becomes_one_gap():
    backlog, crop = Backlog(), Picture(np.zeros((800, 1280, 3), np.uint8))
    for second in range(500):
        backlog.add(Event("change", second, second, Box(0, 0, 9, 9), crop=crop))
    gap, *kept = backlog.take()
    assert sum(map(picture_bytes, kept)) < 101e6
    assert (gap.kind, gap.start, gap.end, kept[-1].start) == ("gap", 0, kept[0].start - 1, 499)
