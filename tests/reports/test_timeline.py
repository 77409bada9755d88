import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from screenlore.core.images import Picture
from screenlore.reports.timeline import Timeline
from screenlore.screens.chromium import QUIET_SWITCHES
from tests.support.browser import need_chromium

LONG = "\n".join(f"<b>Line {number}" for number in range(1, 21))
# In the order of a live watch: kind, start, end, text.
EVENTS = [
    ("busy", 1.0, None, None),
    ("transient", 5.0, 5.01, "Saved"),
    ("transient", 5.0, 5.01, None),
    ("transient", 5.02, 5.03, None),
    ("transient", 2.0, 9.0, "Over them all"),
    ("change", 0.5, 0.5, LONG),
    ("change", 20.0, 20.0, "Sent"),
    ("transient", 20.0, 24.0, "Sent"),
    ("busy", 1.0, 30.0, None),
    *(("change", 600 - number / 100, 600.0, None) for number in range(3)),
]


def filled(level):
    return Picture(np.full((40, 120, 3), level, np.uint8))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need_chromium(), args=list(QUIET_SWITCHES))


@pytest.fixture
def page(browser, tmp_path):
    timeline = Timeline("clip", filled(255))
    for kind, start, end, text in EVENTS:
        event = {"kind": kind, "start": start, "end": end, "box": [0, 0, 9, 9], "text": text}
        timeline.add(event, filled(0), filled(200))
    (tmp_path / "timeline.html").write_text(timeline.render(600), encoding="utf-8")
    with browser.new_page(viewport={"width": 960, "height": 700}) as page:
        page.goto((tmp_path / "timeline.html").as_uri())
        yield page


def test_each_event_is_listed_once_in_order_and_long_text_says_that_it_is_cut(page):
    times = ["0:00.50", "0:01.00", "0:02.00", "0:05.00", "0:05.00", "0:05.02", "0:20.00"]
    assert page.locator("article code").all_text_contents() == [*times, "9:59.98", "9:59.99", "10:00.00"]
    expect(page.locator("#event-7 b")).to_have_text("transient")
    expect(page.locator(".rail a", has_text="Saved")).to_have_attribute("title", "0:05.00 transient: Saved")
    expect(page.get_by_text("<b>Line 20")).to_be_hidden()
    page.get_by_text("16 more lines").click()
    expect(page.get_by_text("<b>Line 20")).to_be_visible()


def test_every_mark_takes_a_click_and_a_key_though_its_kind_is_filtered_out(page):
    page.get_by_label("transient (5)").uncheck()
    for mark in page.locator(".rail a").all():
        mark.click()  # it fails if another mark would take the click
        expect(page.locator(f"article:target{mark.get_attribute('href')} code")).to_be_in_viewport()
    page.locator("[href='#event-4']").press("Enter")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#event-5")).to_be_focused()
    header = page.locator("header").bounding_box()
    assert page.locator("#event-5").bounding_box()["y"] >= header["y"] + header["height"]


def test_the_picture_that_is_chosen_is_the_one_enlarged(page):
    before, after = page.locator("#event-3 img").all()
    large = page.locator("dialog img")
    after.click()
    assert large.get_attribute("src") == after.get_attribute("src") != before.get_attribute("src")
    assert large.bounding_box()["width"] > 3 * after.bounding_box()["width"]
    page.keyboard.press("ArrowLeft")
    assert large.get_attribute("src") == before.get_attribute("src")
    page.keyboard.press("Escape")
    expect(large).to_be_hidden()
