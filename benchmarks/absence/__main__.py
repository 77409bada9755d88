"""Does `expect_absent` ever pass over a message that showed, and how often does it refuse where none did?

A click brings a message of 0.1 to 2 s, up to 1 s late, beside spinners and tickers. The toasts and spinners
are real libraries, which the first run installs with npm. Playwright judges the same trials at the same time.

    python -m benchmarks.absence LOG.jsonl [--trials 500] [--first 0] [--no-message]

Trials are added to the log, and the table is of all that it holds.
"""

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

import screenlore
from screenlore.screens.browser.screen import BrowserScreen
from screenlore.screens.chromium import QUIET_SWITCHES
from tests.support.browser import need_chromium, serving

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "screenlore-absence"
NPM = (
    *("notyf@3.10.0", "toastify-js@1.12.0", "izitoast@1.6.0", "sweetalert2@11.26.26", "bootstrap@5.3.9"),
    *("spinkit@2.0.1", "nprogress@0.2.0"),
)
TOASTS = ("notyf", "toastify", "izitoast", "sweetalert", "bootstrap", "status line")
SPINNERS = ("none", "none", "chase", "wave", "flow", "circle-fade", "bootstrap", "nprogress")
# Each message, and the part of it that is asked about.
MESSAGES = (
    ("Payment 4417 failed", "failed"),
    ("Upload rejected by the server", "Upload rejected"),
    ("Could not save your changes", "Could not save"),
    ("Error 502", "Error"),
    ("Connection lost, retrying", "Connection lost"),
    ("FAILED", "FAILED"),
)
HOLD_MILLISECONDS = 1500
BUSY_LOOP = "import os; parent = os.getppid()\nwhile os.getppid() == parent: pass"


def install():
    site = CACHE / "node_modules"
    if not site.is_dir():
        quiet = ("--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts")
        subprocess.run(["npm", "install", "--prefix", CACHE, *quiet, *NPM], check=True)
    for name in ("page.html", "page.js"):
        shutil.copy(Path(__file__).with_name(name), site)
    return site


def draw(seed, has_message):
    rng = random.Random(seed)
    message, wanted = rng.choice(MESSAGES)
    toast, delay = rng.choice(TOASTS), rng.uniform(0, 1)
    return {
        "seed": seed,
        "toast": toast if has_message else "none",
        "message": message,
        "wanted": wanted,
        "delay": delay,
        "seconds": math.exp(rng.uniform(math.log(0.1), math.log(2))),
        "spinner": rng.choice(SPINNERS),
        "spin": delay + rng.choice([0, rng.uniform(0, 1.5)]),
        "ticker": rng.choice(["none", "clock", "counter"]),
        "theme": rng.choice(["light", "dark"]),
        "busy": has_message and seed % 2 == 1,
    }


@contextmanager
def busy_loops(count):
    with ExitStack() as loops:
        for _ in range(count):
            loop = loops.enter_context(subprocess.Popen([sys.executable, "-c", BUSY_LOOP]))
            loops.callback(loop.kill)
        yield


def ours(session, point, wanted):
    session.click(point)
    began = time.monotonic()
    try:
        session.expect_absent(wanted)
        said = ""
    except screenlore.ExpectationUnmet as error:
        said = str(error)
    answer = "cannot tell" if said.startswith("Cannot tell") else "seen" if said else "absent"
    return {"screenlore": answer, "said": said, "took": time.monotonic() - began}


def playwrights(page, wanted):
    """The usual assertion, and then a wait as long as our hold."""
    page.wait_for_function("truth.clicked", timeout=60_000)
    message = page.get_by_text(wanted).first
    answers = {"to_be_hidden": "absent", "wait_for": "seen"}
    try:
        expect(message).to_be_hidden(timeout=1)
    except AssertionError:
        answers["to_be_hidden"] = "seen"
    try:
        message.wait_for(state="visible", timeout=HOLD_MILLISECONDS)
    except PlaywrightTimeout:
        answers["wait_for"] = "absent"
    return answers


def run(trials, site):
    with ExitStack() as stack:
        port = stack.enter_context(serving(site))
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=need_chromium(), args=list(QUIET_SWITCHES))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        target = page.context.new_cdp_session(page).send("Target.getTargetInfo")["targetInfo"]["targetId"]
        screen = BrowserScreen.observe(browser.bind("absence")["endpoint"], target)
        # Pixels only: the tree would tell screenlore what the DOM holds.
        session = stack.enter_context(screenlore.connect(screen, model="builtin"))
        worker = stack.enter_context(ThreadPoolExecutor(1))
        for trial in trials:
            page.goto(f"http://127.0.0.1:{port}/page.html?{urlencode({'trial': json.dumps(trial)})}")
            button = page.locator("#send").bounding_box()
            with busy_loops(os.cpu_count() if trial["busy"] else 0):
                judging = worker.submit(ours, session, (button["x"] + 20, button["y"] + 20), trial["wanted"])
                answers = playwrights(page, trial["wanted"])
                page.wait_for_function("truth.done", timeout=60_000)
            answers |= judging.result()
            yield trial | answers | {"truth": page.evaluate("truth"), "load": os.getloadavg()[0]}


def report(rows):
    groups = {
        "a message": [row for row in rows if row["toast"] != "none" and not row["busy"]],
        "a message, and a busy loop on each core": [row for row in rows if row["busy"]],
        "no message": [row for row in rows if row["toast"] == "none"],
    }
    print(
        "| Trials | Load | Seen | Cannot tell | Passed | `to_be_hidden` passed | `wait_for` passed | Time |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name, group in groups.items():
        if group:
            answers, loads = Counter(row["screenlore"] for row in group), [row["load"] for row in group]
            cells = [
                f"{len(group)} with {name}",
                f"{median(loads):.1f} ({min(loads):.1f} to {max(loads):.1f})",
                *(answers[answer] for answer in ("seen", "cannot tell", "absent")),
                *(sum(row[peer] == "absent" for row in group) for peer in ("to_be_hidden", "wait_for")),
                f"{median(row['took'] for row in group):.1f} s",
            ]
            print(f"| {' | '.join(map(str, cells))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("log", type=Path)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--no-message", action="store_true")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.trials)
    with arguments.log.open("a") as log:
        for row in run([draw(seed, not arguments.no_message) for seed in seeds], install()) if seeds else ():
            print(json.dumps(row), file=log, flush=True)
    report([json.loads(line) for line in arguments.log.read_text().splitlines()])


if __name__ == "__main__":
    main()
