"""The median time of a click, beside that of Playwright's `get_by_role(...).click()` on the same page."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import sync_playwright

import screenlore
from screenlore.screens.chromium import QUIET_SWITCHES, find_chromium
from screenlore.screens.specs import open_screen

PAGE = Path(__file__).with_name("sites") / "buttons.html"
BUTTONS = {
    "text": ("Approve", "Send reminder", "Export", "Archive"),
    "icon": ("Search", "Delete", "Download", "Add"),
}
PAUSES = {"page already still": 1.0, "back to back": 0.0}

Medians = dict[tuple[str, str], float]


def measure(click: Callable[[str], object], evaluate: Callable[[str], object], count: int) -> Medians:
    medians = {}
    for kind, names in BUTTONS.items():
        click(names[-1])  # loads whatever the tool loads on first use
        for pace, pause in PAUSES.items():
            evaluate("clicked.length = 0")
            wanted, seconds = [names[number % len(names)] for number in range(count)], []
            for name in wanted:
                time.sleep(pause)
                began = time.perf_counter()
                click(name)
                seconds.append(time.perf_counter() - began)
            if (clicked := evaluate("clicked")) != wanted:
                raise SystemExit(f"The page took clicks on {clicked}, and not on {wanted}.")
            medians[kind, pace] = statistics.median(seconds)
    return medians


def compare(model: str, count: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_SWITCHES)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(PAGE.as_uri())
        theirs = measure(
            lambda name: page.get_by_role("button", name=name, exact=True).click(), page.evaluate, count
        )
        browser.close()
    screen = open_screen(PAGE)
    with screenlore.connect(screen, model=model) as session:
        ours = measure(session.click, screen.evaluate, count)
    print(f"{f'Median of {count} clicks, ms':26}{model:>10}{'Playwright':>12}{'ratio':>7}")
    for key, seconds in ours.items():
        print(
            f"{', '.join(key):26}{seconds * 1000:10.0f}{theirs[key] * 1000:12.0f}{seconds / theirs[key]:7.1f}"
        )
