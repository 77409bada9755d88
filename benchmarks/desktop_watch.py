"""What watching a 1080p X11 desktop costs when it is idle, and how many short toasts it catches.

The desktop holds a GTK window with a blinking caret. CPU counts this process and the X server. The peers
take screenshots with mss and compare each with the last; they are credited with any toast that they saw.
Each idles alone; then all watch the same toasts at once.
"""

import argparse
import random
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import mss
import psutil

import screenlore
from tests.support.desktop import Probe, VirtualDesktop

SIZE = (1920, 1080)
LAST_WORDS = "That is all"
TOAST_RED = (0xD7, 0x00, 0x22)
WORDS = ("Payment", "Invoice", "Upload", "Order", "Backup"), ("failed", "saved", "declined", "sent")


class Stage:
    """The toast that is due, for the peers, which read no text, and the toasts that each watcher caught."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.due: tuple[str, int, int] | None = None
        self.caught: dict[str, set[str]] = defaultdict(set)


@contextmanager
def watching(name: str, stage: Stage) -> Iterator[None]:
    events = screenlore.watch("desktop", until=LAST_WORDS)

    def collect() -> None:
        stage.caught[name].update(event.text for event in events if event.kind == "transient")

    reader = threading.Thread(target=collect, daemon=True)
    reader.start()
    yield
    stage.probe.tell("toast", LAST_WORDS, 1000, 0, 0)
    reader.join(30)
    time.sleep(1.5)


@contextmanager
def polling(rate: float, name: str, stage: Stage) -> Iterator[None]:
    stop = threading.Event()

    def poll() -> None:
        last, due = None, time.monotonic()
        with mss.MSS() as grabber:
            while not stop.wait(max(due - time.monotonic(), 0)):
                due += 1 / rate
                shot = grabber.grab(grabber.monitors[0])
                if shot.raw != last and (toast := stage.due):
                    at = 4 * ((toast[2] + 3) * SIZE[0] + toast[1] + 3)
                    if tuple(shot.raw[at : at + 3][::-1]) == TOAST_RED:
                        stage.caught[name].add(toast[0])
                last = shot.raw

    poller = threading.Thread(target=poll)
    poller.start()
    try:
        yield
    finally:
        stop.set()
        poller.join()


WATCHERS = {"screenlore": watching, "mss-20": partial(polling, 20), "mss-1": partial(polling, 1)}


def idle_share(desktop: VirtualDesktop, seconds: float) -> list[float]:
    processes = psutil.Process(), psutil.Process(desktop.server.pid)
    before = [sum(process.cpu_times()[:2]) for process in processes]
    time.sleep(seconds)
    return [
        (sum(each.cpu_times()[:2]) - spent) / seconds for each, spent in zip(processes, before, strict=True)
    ]


def show_toasts(stage: Stage, count: int, milliseconds: int, seed: int) -> set[str]:
    dice, shown = random.Random(seed), set()
    for number in dice.sample(range(1000, 10000), count):
        text = f"{dice.choice(WORDS[0])} {number} {dice.choice(WORDS[1])}"
        stage.due = text, dice.randrange(SIZE[0] - 250), dice.randrange(SIZE[1] - 60)
        stage.probe.tell("toast", text, milliseconds, *stage.due[1:])
        shown.add(text)
        time.sleep(dice.uniform(0.6, 1.0))
    time.sleep(2)
    return shown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--watcher", choices=WATCHERS, action="append")
    parser.add_argument("--idle-seconds", type=float, default=15)
    parser.add_argument("--toasts", type=int, default=100)
    parser.add_argument("--milliseconds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with VirtualDesktop(SIZE) as desktop, desktop.entered(), Probe(desktop) as probe:
        names, stage = arguments.watcher or WATCHERS, Stage(probe)
        for name in names:
            with WATCHERS[name](name, stage):
                time.sleep(2)
                ours, server = idle_share(desktop, arguments.idle_seconds)
            print(f"{name}: idle, {ours + server:.1%} of a core ({server:.1%} in the X server)", flush=True)
        with ExitStack() as together:
            for name in names:
                together.enter_context(WATCHERS[name](name, stage))
            shown = show_toasts(stage, arguments.toasts, arguments.milliseconds, arguments.seed)
    for name in names:
        print(f"{name}: caught {len(shown & stage.caught[name])}/{len(shown)} of {arguments.milliseconds} ms")
    if misread := stage.caught["screenlore"] - shown - {LAST_WORDS}:
        print(f"screenlore also reported: {sorted(misread)}")


if __name__ == "__main__":
    main()
