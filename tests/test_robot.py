"""The keywords, run by the real `robot`."""

import subprocess
import sys
from pathlib import Path

from robot.api import ExecutionResult

from tests.support.browser import document, need_chromium

APP = """<label>Name <input id=who></label>
<button onclick="said.textContent = `Hello ${who.value}`">Greet</button>
<p>Total: 12<p id=said>"""
SUITE = """*** Settings ***
Library       screenlore.robot.Screenlore
Test Setup    Open Screen    app.html    timeout=60    viewport=600x300

*** Test Cases ***
Greets
    Type      007    into=Name    clear=true
    Press     Backspace    times=1
    Click     Greet
    Expect    Hello 00
    ${total}=    Read    Total
    Should Be Equal    ${total}    12

Fails
    Click    Greet all    timeout=0.5
"""


def test_a_suite_passes_fails_and_links_to_its_replays(own_folder):
    need_chromium()
    Path("app.html").write_text(document(APP), encoding="utf-8")
    Path("app.robot").write_text(SUITE, encoding="utf-8")
    done = subprocess.run([sys.executable, "-m", "robot", "app.robot"], capture_output=True, text=True)
    greets, fails = ExecutionResult("output.xml").suite.tests
    assert (greets.status, greets.message, fails.status, done.stderr) == ("PASS", "", "FAIL", "")
    assert 'Could not find "Greet all"' in fails.message
    replays = list(Path("screenlore").glob("*/report.html"))
    assert len(replays) == 2
    assert all(replay.parent.name in Path("output.xml").read_text("utf-8") for replay in replays)
