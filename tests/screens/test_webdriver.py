"""Firefox, a WebDriver server and a Selenium driver, all real. test_contract.py has the rest."""

import subprocess
from pathlib import Path

import pytest
from selenium import webdriver

import screenlore
from screenlore.automation.flows.plan import RunOptions
from screenlore.automation.flows.runner import run_flow
from screenlore.automation.safety.guard import Guard
from screenlore.automation.safety.policy import NeedsUser, Policy, Refused
from screenlore.core.actions import Click, Navigate
from tests.support.agents import at
from tests.support.browser import closed_port, document, need_chromium, need_firefox, serving
from tests.support.desktop import need

pytestmark = pytest.mark.usefixtures("own_folder")

APP = """<script>say = text => said.textContent = text</script>
<p><label>Size <select onchange="say(`Chose ${value}`)"><option>Small<option>Large</select></label>
<button onclick="say(confirm('Really?') ? 'Agreed' : 'Declined')">Ask</button>
<button onclick="say(`Hello ${prompt('Who is it?')}`)">Greet</button>
<button onclick="file.click()">Attach</button><input type=file id=file hidden onchange="say(files[0].name)">
<a href=second.html target=_blank>Help</a><p id=said>Nothing yet
<p style="margin-top: 1500px"><button onclick="this.textContent = 'Reached'">Far away</button>"""
FLOW = """screen: app.html
browser: firefox
timeout: 60
steps:
  - select: {into: Size, option: Large}
  - expect: Chose Large
  - click: Ask
  - click: Cancel
  - expect: Declined
  - click: Greet
  - expect: Who is it?
  - type: "Ada\\n"
  - expect: Hello Ada
  - upload: {into: Attach, files: second.html}
  - expect: second.html
  - click: Help
  - expect: The second page
  - go_back
  - click: Far away
  - expect: Reached
"""


@pytest.fixture
def app():
    Path("second.html").write_text(document("The second page"), encoding="utf-8")
    Path("app.html").write_text(document(APP), encoding="utf-8")
    return Path("app.html").resolve().as_uri()


def test_firefox_has_lists_dialogs_uploads_tabs_and_scrolling(app):
    need_firefox()
    Path("flow.yaml").write_text(FLOW, encoding="utf-8")
    assert not run_flow(Path("flow.yaml"), RunOptions()).error


def test_firefox_cannot_be_fenced_so_it_gets_no_variable_unasked(app, monkeypatch):
    monkeypatch.setenv("TOKEN", "plum")
    Path("flow.yaml").write_text(
        'screen: app.html\nbrowser: firefox\nsteps: [type: "${TOKEN}"]', encoding="utf-8"
    )
    assert "--secret TOKEN" in str(run_flow(Path("flow.yaml"), RunOptions(dry_run=True)).error)


def test_an_agent_in_firefox_may_open_its_own_site_and_is_stopped_on_another(app):
    need_firefox()
    with (
        serving(".") as other_port,
        serving(".") as port,
        screenlore.connect(f"http://127.0.0.1:{port}/app.html", browser="firefox", timeout=60) as session,
        Guard(session._context, Policy()) as guard,
    ):
        other = f"http://127.0.0.1:{other_port}/second.html"
        Path("links.html").write_text(document(f"<a href={other}>Leave</a>"), encoding="utf-8")
        with pytest.raises(Refused):
            guard.perform(Navigate(other))
        guard.perform(Navigate(f"http://127.0.0.1:{port}/links.html"))
        with pytest.raises(NeedsUser, match="has come to"):
            guard.perform(Click(at(session, "Leave")))


@pytest.fixture
def driver():
    options = webdriver.ChromeOptions()
    options.binary_location = need_chromium()
    for switch in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(switch)
    service = webdriver.ChromeService(need("chromedriver"), closed_port(), log_output=subprocess.DEVNULL)
    with webdriver.Chrome(options, service) as driver:
        yield driver


def test_the_fixture_takes_a_tests_selenium_driver_and_leaves_its_dialog_alone(app, driver, screen):
    driver.get(app)
    screen.click("Ask", timeout=60)
    screen.expect("Really?", timeout=60)
    driver.switch_to.alert.accept()
    screen.expect("Agreed", timeout=60)


def test_a_server_opens_a_session_with_the_capabilities_in_the_address(app, driver):
    switches = '["--headless","--no-sandbox","--disable-dev-shm-usage"]'
    wanted = f'goog:chromeOptions={{"binary":"{need_chromium()}","args":{switches}}}'
    with screenlore.connect(f"webdriver:{driver.service.service_url}?{wanted}", timeout=60) as session:
        assert session.screenshot().size == (1280, 800)
        session.go_to(app)
        session.select("Large", into="Size")
        session.expect("Chose Large")
    with pytest.raises(screenlore.ScreenError, match="does not answer"):
        screenlore.connect(f"webdriver:127.0.0.1:{closed_port()}")
