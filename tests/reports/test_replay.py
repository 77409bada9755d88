import copy
from pathlib import Path
from xml.etree import ElementTree

import pytest

from screenlore.automation.flows.syntax import read_flow
from screenlore.automation.trace.writer import TRACE
from screenlore.core.actions import Click, Press
from screenlore.reports.junit import render_junit
from screenlore.reports.replay import render_replay
from screenlore.screens.specs import open_screen
from tests.support.browser import eventually, need_chromium

SAMPLES = Path(__file__).parents[1] / "samples"
HOSTILE = '</title></script><img src=x onerror="document.title=1">\x1b'


@pytest.fixture
def trace():
    return TRACE.load(SAMPLES / "trace-1/trace.json")


def test_a_version_1_flow_opens_whole():
    flow = read_flow(SAMPLES / "flow-1.yaml")
    assert len({entry.step.name for entry in flow.entries}) == 22
    assert flow.settings.model_fields_set >= {
        "launch",
        "viewport",
        "scale",
        "storage_state",
        "vars",
        "secrets",
    }


def test_a_version_1_trace_plays_in_a_browser_and_its_text_stays_text(trace, tmp_path):
    need_chromium()
    trace["name"] = trace["steps"][0]["detail"] = trace["steps"][-1]["seen"] = HOSTILE
    html = render_replay(trace, SAMPLES / "trace-1")
    assert "http" not in html.replace("http-equiv", "").replace("base64,", " ").split("<defs>")[0]
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    screen = open_screen(tmp_path / "report.html")

    def heading():
        return [node.name for node in screen.tree().walk() if node.role == "heading"][1]

    try:
        assert heading().startswith("expect Payment 4418 failed")
        assert screen.tree().title.startswith("</title>")
        names = [node.name for node in screen.tree().walk()]
        assert "What flashed" in names
        assert any("Seen instead" in name for name in names)
        screen.perform(Press(("ArrowUp",)))
        eventually(lambda: "<img src=x" in heading())
        screen.perform(Click([node for node in screen.tree().walk() if node.role == "button"][-1].box.center))
        eventually(lambda: heading().startswith("expect"))
    finally:
        screen.close()


@pytest.mark.parametrize("kind", ["absent", "ambiguous", "not_actionable", "unmet"])
def test_junit_stays_well_formed_and_calls_a_failed_step_a_failure(trace, kind):
    result = copy.deepcopy(trace) | {"name": HOSTILE, "not_run": [], "report": "report.html"}
    result["steps"][-1]["error"] = {"kind": kind, "message": HOSTILE}
    failure = ElementTree.fromstring(render_junit(result)).find(".//failure")
    assert failure.get("message") == HOSTILE.replace("\x1b", "\ufffd")
