import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.browser import document, need_chromium

CONFTEST = """
import pytest

@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return {{**browser_type_launch_args, "executable_path": {browser!r}}}
"""

APP = """<button id=pay onclick="toast('Payment 4417 failed')">Pay</button>
<button id=ask onclick="toast('Answer was ' + confirm('Sure?'))">Ask</button>
<button id=load onclick="setTimeout(() => fetch('/total').then(r => r.text()).then(toast), 300)">Load</button>
<p id=t style="margin-top:200px"></p>
<script>function toast(text) {
  t.textContent = text; requestAnimationFrame(() => setTimeout(() => t.textContent = '', 250)) }</script>"""

SUITE = """
import pytest

@pytest.fixture
def app(page):
    page.route("**/", lambda route: route.fulfill(path="app.html"))
    page.route("**/total", lambda route: route.fulfill(body="Total 98"))
    page.goto("http://127.0.0.1/")
    yield
    assert not page.is_closed()

def test_a_flash_counts_once(app, page, screen):
    page.click("#pay")
    screen.expect("Payment 4417 failed")
    page.wait_for_timeout(500)
    with pytest.raises(AssertionError):
        screen.expect("Payment 4417 failed", timeout=0.5)
    with pytest.raises(AssertionError, match="flashed"):
        screen.expect_absent("Payment 4417 failed")
    page.keyboard.press("a")
    screen.expect_absent("Payment 4417 failed")

def test_dialogs_and_routes_stay_the_tests_own(app, page, screen):
    page.click("#ask")
    screen.expect("Answer was false")
    page.on("dialog", lambda dialog: dialog.accept())
    screen.click("Ask")
    screen.expect("Answer was true")
    page.click("#load")
    screen.expect("Total 98")

@pytest.mark.browser_context_args(device_scale_factor=2)
def test_at_an_emulated_scale(app, screen):
    screen.click("Pay")
    screen.expect("Payment 4417 failed")

@pytest.mark.screen("app.html")
def test_without_playwright(screen):
    screen.click("Pay")
    screen.expect("Payment 4417 failed")

def test_what_came_before_the_last_click_does_not_count(app, page, screen):
    page.click("#pay")
    page.wait_for_timeout(1000)
    page.mouse.click(600, 600)
    with pytest.raises(AssertionError):
        screen.expect("Payment 4417 failed", timeout=0.5)

def test_own_assert(app, screen):
    assert not screen.find("Pay")

def test_unmet(app, page, screen):
    page.click("#pay")
    screen.expect("Payment 4418 failed", timeout=2)
"""


@pytest.mark.alone
def test_the_fixture_beside_pytest_playwright_under_xdist(tmp_path):
    (tmp_path / "conftest.py").write_text(CONFTEST.format(browser=need_chromium()))
    (tmp_path / "app.html").write_text(document(APP))
    (tmp_path / "test_app.py").write_text(SUITE)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    output = subprocess.run(
        [sys.executable, "-m", "pytest", "-n", "2", "-q"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    ).stdout
    assert "2 failed, 5 passed" in output, output
    assert "FAILED test_app.py::test_unmet" in output
    replay = Path(re.search(r"Replay: (\S+)", output)[1])
    assert "Payment 4417 failed" in replay.read_text(encoding="utf-8")
    kept = sorted(folder.name.partition("-")[0] for folder in (tmp_path / "screenlore-runs").iterdir())
    assert kept == [
        "test_a_flash_counts_once",
        "test_own_assert",
        "test_unmet",
        "test_what_came_before_the_last_click_does_not_count",
    ]
