"""A second run, a full disk, a browser that dies, and a long run."""

import errno
import os
import threading
from pathlib import Path

import psutil
import pytest

import screenlore
from screenlore import InputError, ScreenError
from screenlore.automation.secrets import Secrets
from screenlore.automation.trace.evidence import Evidence
from screenlore.automation.trace.writer import TRACE, Trace
from screenlore.core.files import Format
from screenlore.testing import ScriptedServer
from tests.support.browser import document, eventually, is_alive, need_chromium


@pytest.fixture
def flow(tmp_path, monkeypatch):
    need_chromium()
    monkeypatch.chdir(tmp_path)
    Path("page.html").write_text(document("<button>Go</button>"))
    Path("flow.yaml").write_text("screen: page.html\ntimeout: 100\nsteps: [click: Go, expect: Never, wait]")
    return "flow.yaml"


def test_one_run_at_a_time_writes_a_folder(cli, flow, on_page):
    with on_page("<p>First", out="run") as first:
        first.wait()
        with ScriptedServer([]) as server:
            do = ("do", "Go", "--screen", "page.html", "--model", f"UI-Venus-2-9B@{server.url}")
            for command in (("run", flow), do):
                second = cli(*command, "--out", "run")
                assert (second.code, "Another run is writing" in second.err) == (2, True)
    assert [step["action"] for step in TRACE.load(Path("run/trace.json"))["steps"]] == ["wait"]
    with pytest.raises(InputError, match="no page"):
        screenlore.connect("gone.html", out="run")
    assert TRACE.load(Path("run/trace.json"))["status"] == "failed"
    on_page("<p>Third", out="run")
    assert not Path("run/report.html").exists()  # the earlier run's


def test_a_full_disk_stops_the_flow_and_hides_no_step_that_was_taken(cli, flow, monkeypatch):
    def sync(_):
        if Path("run/trace.json").exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)
    result = cli("run", flow, "--out", "run", "--json")
    assert (result.code, "No space left" in result.err) == (2, True)
    assert [[step["action"] for step in result.json[key]] for key in ("steps", "not_run")] == [
        ["click"],
        ["expect", "wait"],
    ]
    assert TRACE.load(Path("run/trace.json"))["status"] == "running"
    assert not list(Path("run").rglob("*.tmp"))


def test_a_browser_that_dies_mid_flow(cli, flow):
    earlier, started = set(psutil.Process().children(recursive=True)), []

    def kill_the_browser():
        eventually(
            lambda: Path("run/trace.json").exists() and TRACE.load(Path("run/trace.json"))["steps"], 90
        )
        drivers = set(psutil.Process().children()) - earlier
        started.extend(each for driver in drivers for each in (driver, *driver.children(recursive=True)))
        for browser in (child for driver in drivers for child in driver.children()):
            browser.kill()

    (killer := threading.Thread(target=kill_the_browser)).start()
    result = cli("run", flow, "--out", "run", "--json")
    killer.join()
    assert (result.code, result.json["error"]["kind"]) == (3, ScreenError.kind)
    assert [step["status"] for step in result.json["steps"]] == ["passed", "failed"]
    assert "crashed" in Path(result.json["report"]).read_text(encoding="utf-8")
    assert eventually(lambda: started and not any(map(is_alive, started)))


def test_what_a_long_run_writes_grows_only_with_its_length(tmp_path, monkeypatch):
    def steps_written(steps):
        sizes = []
        monkeypatch.setattr(Format, "save", lambda self, path, record: sizes.append(len(record["steps"])))
        trace = Trace(tmp_path, Secrets(lambda picture: ()), name="Long", screen="desktop", model="builtin")
        for _ in range(steps):
            trace.add_step("press", "a", 0, Evidence(), None)
        trace.close()
        assert sizes[:200] == list(range(200))
        return sum(sizes)

    assert steps_written(10_000) < 15 * steps_written(1_000)
