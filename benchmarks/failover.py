"""Does a fallback of another dialect give the right pixel, whatever the first endpoint does?

    python -m benchmarks.failover [--calls 1000] [--fault stalling]

The first endpoint is configured as UI-Venus-1.5 (a scale of 1000, sides in multiples of 32). The fallback is
UI-TARS-1.5 (pixels of the resized image, multiples of 28). Both are scripted loopback servers. The fallback
looks for a square in the image that it is sent, so a wrong resize or scale shows as a miss.
"""

import argparse
import functools
import math
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import screenlore
from screenlore.testing import ScriptedServer, ServerReply
from tests.support.browser import closed_port
from tests.support.seeing_models import screen_with, seeing_server

BABBLE = [
    "",
    "la la la",
    "Perhaps [120,340], or else not.",
    "[412,",
    "[4120,870]",
    "<think>[5,5]",
    "[0,0,0,0]",
]
FAULTS = {
    "refusing": None,
    # Half of this text is a whole answer, and a wrong one.
    "stalling": lambda: ServerReply("[10,10]" * 2, fault="stall"),
    "cutting": lambda: ServerReply("[10,10]" * 2, fault="cut"),
    "babbling": lambda: random.choice(BABBLE),
}
CONFIGURATION = """
[models]
first = {{id = "UI-Venus-1.5-2B", url = "{first}", timeout = {timeout}}}
fallback = {{id = "UI-TARS-1.5-7B", url = "{fallback}"}}
[routes]
no-cooldown = {{first = ["first", "fallback"], cooldown = 0}}
default = {{first = ["first", "fallback"]}}
"""
ROW = "{:15}{:13}{:>6}{:>6}{:>6}{:>15}{:>11}"
TOLERANCE = 1.5  # pixels: the stand-in rounds a box on the resized image


def make_screens(count):
    chance = random.Random(0)
    sizes = [(chance.randint(640, 1920), chance.randint(480, 1080)) for _ in range(count)]
    targets = [(chance.randint(8, width - 8), chance.randint(8, height - 8)) for width, height in sizes]
    return [(screen_with(size, target), target) for size, target in zip(sizes, targets, strict=True)]


def remembering(reply):
    """Each image is decoded once, so that the stand-in's time does not swamp ours."""
    replies = {}

    def remembered(request):
        key = request.body["messages"][0]["content"][0]["image_url"]["url"]
        if key not in replies:
            replies[key] = reply(request)
        return replies[key]

    return remembered


def call(model, case):
    screen, target = case
    started = time.perf_counter()
    try:
        point = screenlore.find(screen, "the square", model=model).point
        outcome = "right" if point and math.dist(point, target) <= TOLERANCE else "wrong"
    except screenlore.ModelError:
        outcome = "error"
    return outcome, time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--fault", choices=FAULTS, action="append")
    parser.add_argument("--threads", type=int, default=16)
    options = parser.parse_args()
    random.seed(0)
    screens = make_screens(100)
    cases = [screens[number % len(screens)] for number in range(options.calls)]
    print(ROW.format("first endpoint", "model", "right", "wrong", "error", "sent to first", "median ms"))
    with (
        ScriptedServer(remembering(seeing_server("ui-tars"))) as fallback,
        tempfile.TemporaryDirectory() as folder,
    ):
        for fault in options.fault or FAULTS:
            with ScriptedServer(lambda request, fault=fault: FAULTS[fault]()) as first:
                url = first.url if FAULTS[fault] else f"http://127.0.0.1:{closed_port()}/v1"
                timeout = 0.2 if fault == "stalling" else 60
                config = Path(folder, f"{fault}.toml")
                config.write_text(CONFIGURATION.format(first=url, fallback=fallback.url, timeout=timeout))
                for name in ("first", "no-cooldown", "default"):
                    model = screenlore.load_model(name, config=config)
                    with ThreadPoolExecutor(options.threads) as pool:
                        outcomes, seconds = zip(*pool.map(functools.partial(call, model), cases), strict=True)
                    counts = map(outcomes.count, ("right", "wrong", "error"))
                    sent = len(first.requests) if FAULTS[fault] else "-"
                    print(ROW.format(fault, name, *counts, sent, round(statistics.median(seconds) * 1000)))
                    first.requests.clear()
                    fallback.requests.clear()


if __name__ == "__main__":
    main()
