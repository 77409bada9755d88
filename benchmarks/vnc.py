"""Watching a real TigerVNC server: the cost while it is idle, and the toasts that are caught.

python -m benchmarks.vnc [--toasts N] [--quality 0..9]
"""

import argparse
import random
import time

import screenlore
from tests.support.desktop import Probe
from tests.support.remote import TigerVnc

IDLE_SECONDS, TOAST_MILLISECONDS = 20, 300
WORDS = ("Payment", "Upload", "Export", "Backup"), ("failed", "finished", "was cancelled")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toasts", type=int, default=100)
    parser.add_argument("--quality", type=int)
    options, rng = parser.parse_args(), random.Random(1)
    with TigerVnc((1920, 1080)) as server, Probe(server, blink=False) as probe:
        query = "" if options.quality is None else f"?quality={options.quality}"
        with screenlore.connect(server.spec + query) as session:
            session.wait()
            time.sleep(2)
            began = time.process_time()
            time.sleep(IDLE_SECONDS)
            print(f"Idle: {(time.process_time() - began) / IDLE_SECONDS:.2%} of a core", flush=True)
            caught = polled = 0
            for _ in range(options.toasts):
                text = f"{rng.choice(WORDS[0])} {rng.randint(1000, 9999)} {rng.choice(WORDS[1])}"
                session.press("Shift")
                probe.tell("toast", text, TOAST_MILLISECONDS, rng.randint(0, 1600), rng.randint(0, 1000))
                # The peer is a screenshot each second, which falls anywhere after the toast came.
                time.sleep(phase := rng.random())
                shot = session.screenshot()
                time.sleep(max(0.5 - phase, 0))
                polled += bool(screenlore.find(shot, text))
                try:
                    session.expect(text, timeout=2)
                    caught += 1
                except screenlore.ExpectationUnmet as error:
                    print(error)
            print(f"Of {options.toasts} toasts: {caught} caught; a screenshot each second has {polled}")


if __name__ == "__main__":
    main()
