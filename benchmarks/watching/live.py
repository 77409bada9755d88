"""The rows that are measured on a live browser."""

import bisect
import math
import socket
import statistics
import threading
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from dataclasses import asdict
from types import SimpleNamespace
from urllib.parse import quote

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.watching import peers, scoring, scripts
from benchmarks.watching.recordings import STAGE
from screenlore.core.images import load_image
from screenlore.screens.chromium import QUIET_SWITCHES, find_chromium
from screenlore.screens.specs import open_screen
from screenlore.verbs.watch import watch
from screenlore.watching.watcher import Watcher


class Tap:
    """Passes a screen's frames on, and keeps them so that the peers are judged on the same ones."""

    def __init__(self, screen):
        self._screen, self.times, self.frames = screen, [], []

    def next_frame(self, timeout):
        if frame := self._screen.next_frame(timeout):
            self.frames.append(frame.picture.to_png())
            self.times.append(frame.time)
        return frame

    def at(self, moment):
        return self.frames[max(bisect.bisect(self.times, moment) - 1, 0)]


@contextmanager
def staged(size):
    """A page that we script, and a screen attached to it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with sync_playwright() as playwright:
        switches = [*QUIET_SWITCHES, f"--remote-debugging-port={port}"]
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=switches)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.goto(STAGE.as_uri())
        with closing(open_screen(f"cdp:127.0.0.1:{port}")) as screen:
            tap = Tap(screen)
            with closing(Watcher(tap)) as watcher:
                yield page, watcher, tap


def _build(page, watcher, script):
    page.evaluate("script => build(script)", asdict(script))
    watcher.settle(time.monotonic(), 5)


def _play(page):
    """The monotonic time at which each frame was drawn, and how far into the script that was."""
    drawn = page.evaluate("play()")
    offset = time.monotonic() - time.time()
    return [(wall + offset, seconds) for wall, seconds in drawn]


def transients(options):
    total = ours = shots = 0
    for seed in range(options.first, options.first + (options.count or 6)):
        script = scripts.toasts(seed)
        with staged(script.size) as (page, watcher, tap):
            _build(page, watcher, script)
            events, origin = [], time.monotonic()
            watching = watch(SimpleNamespace(_watcher=watcher), timeout=script.seconds + 1)
            reader = threading.Thread(target=events.extend, args=(watching,))  # OCR runs as the page plays
            reader.start()
            drawn = _play(page)
            reader.join()
        began = drawn[0][0] - drawn[0][1]
        for toast in script.of_kind("toast"):
            hit = scoring.caught({**toast, "start": toast["start"] + began - origin}, events)
            total, ours = total + 1, ours + hit
            if not hit:
                print(f"missed in {script.name}: {toast}", flush=True)
            seconds = range(math.ceil(toast["start"]), math.floor(toast["start"] + toast["seconds"]) + 1)
            texts = (peers.text_near(load_image(tap.at(began + second)), toast) for second in seconds)
            shots += any(scoring.has_line(text, toast["text"]) for text in texts)
    print(f"screenlore: {ours} of {total} ({ours / total:.1%})")
    print(f"a screenshot each second: {shots} of {total} ({shots / total:.1%})")


def _peer_waits(tap, began):
    """When each rule would have gone on. They are spared the time that a screenshot takes to arrive."""
    equal = began + 0.1
    while tap.at(equal) != tap.at(equal - 0.1):
        equal += 0.1
    quiet = began
    for moment in tap.times:
        quiet = moment if quiet <= moment < quiet + 0.5 else quiet
    sleeps = {f"a sleep of {seconds} s": began + seconds for seconds in (0.3, 1, 2)}
    return {**sleeps, "two equal hashes 100 ms apart": equal, "500 ms of quiet": quiet + 0.5}


def settling(options):
    delays = defaultdict(list)
    with staged((1280, 800)) as (page, watcher, tap):
        for seed in range(options.first, options.first + (options.count or 80)):
            script = scripts.loading(seed)
            _build(page, watcher, script)
            page.evaluate("() => { window.playing = play() }")
            began = time.monotonic()
            watcher.settle(began, 15)
            ready = time.monotonic()
            drawn, offset = page.evaluate("playing"), time.monotonic() - time.time()
            end = next(wall + offset for wall, seconds in drawn if seconds >= script.cues[-1]["start"])
            watcher.settle(end, 5)
            if ready < end:
                print(
                    f"early in {script.name}, at {ready - began:.2f} s: {script.of_kind('busy')}", flush=True
                )
            for name, moment in {"screenlore": ready, **_peer_waits(tap, began)}.items():
                delays[name].append(moment - end)
            del tap.frames[:-1], tap.times[:-1]
    for name, waits in delays.items():
        late = [wait for wait in waits if wait >= 0]
        delay = f"{1000 * statistics.median(late):.0f} ms" if late else "none"
        print(f"{name}: early in {len(waits) - len(late)} of {len(waits)}; median delay of the rest {delay}")


def idle_cpu(options):
    """The whole tree of processes counts: ours, Playwright's driver and the browser."""
    pages = {"a still page": "<p>Invoices", "a page with a blinking caret": "<input autofocus>"}
    for name, html in pages.items():
        with watch("data:text/html," + quote(html), timeout=23) as watching:
            reader = threading.Thread(target=list, args=(watching,))
            reader.start()
            time.sleep(3)
            tree = [psutil.Process(), *psutil.Process().children(recursive=True)]
            before = [sum(process.cpu_times()[:2]) for process in tree]
            time.sleep(18)
            used = [(sum(p.cpu_times()[:2]) - old) / 18 for p, old in zip(tree, before, strict=True)]
            reader.join()
        print(f"{name}: {used[0]:.1%} of a core in screenlore, {sum(used):.1%} with the browser")
