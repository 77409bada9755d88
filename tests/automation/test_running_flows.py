import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from screenlore.automation.trace.writer import TRACE
from tests.support.browser import closed_port, document, eventually, is_alive, need_chromium

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    need_chromium()
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("app", ["invoices.html", "invoices-canvas.html"])
@pytest.mark.alone
def test_the_example_passes(cli, app):
    result = cli(
        "run", EXAMPLES / "invoices.yaml", "--screen", EXAMPLES / app, "--json", "--var", "name=José"
    )
    assert result.code == 0, result.err
    assert result.json["status"] == "passed"
    assert [step["line"] for step in result.json["steps"]] == list(range(7, 15))
    assert result.json["steps"][6]["detail"] == "$1,240.50 not sent: Danke schön, José"
    trace = TRACE.load(Path(result.json["report"]).with_name("trace.json"))
    assert {"change", "transient"} <= {event["kind"] for event in trace["events"]}
    assert "Payment 4417 failed" in [event["text"] for event in trace["events"]]


@pytest.mark.alone
def test_the_example_fails_usefully_when_the_toast_differs(cli, tmp_path):
    shutil.copy(EXAMPLES / "invoices.html", tmp_path)
    flow = (EXAMPLES / "invoices.yaml").read_text(encoding="utf-8")
    wrong = flow.replace("expect: Payment 4417 failed", "expect: {text: Payment 4418 failed, timeout: 5}")
    (tmp_path / "flow.yaml").write_text(wrong, encoding="utf-8")
    result = cli("run", "flow.yaml", "--out", "run", "--junit", "junit.xml")
    assert result.code == 1
    assert 'line 12: Expected "Payment 4418 failed"' in result.err
    assert 'Seen instead: "Payment 4417 failed" (flashed)' in result.err
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "errors", "skipped")] == ["8", "1", "0", "2"]
    assert "Seen instead" in (tmp_path / "run/report.html").read_text(encoding="utf-8")


def test_an_unreachable_page_is_a_screen_failure_that_keeps_its_secret(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("ACCESS", "open sesame")
    (tmp_path / "flow.yaml").write_text(
        f"screen: http://127.0.0.1:{closed_port()}/?key=${{ACCESS}}\nsteps: [wait]"
    )
    result = cli("run", "flow.yaml", "--json", "--out", "run", "--debug")
    assert (result.code, result.json["error"]["kind"]) == (3, "screen")
    assert "CONNECTION_REFUSED" in result.err
    stored = "".join(path.read_text(encoding="utf-8") for path in (tmp_path / "run").iterdir())
    assert "sesame" not in result.out + result.err + stored


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("signal_name", "code", "status"),
    [
        ("SIGINT", 130, "failed"),
        ("SIGTERM", 130, "failed"),
        ("SIGHUP", 130, "failed"),
        ("SIGKILL", -9, "running"),
    ],
)
def test_a_stopped_run_leaves_its_trace_and_no_browser_or_program(tmp_path, signal_name, code, status):
    (tmp_path / "page.html").write_text(document("<button>Go</button>"))
    (tmp_path / "flow.yaml").write_text(
        "screen: page.html\nlaunch: sh -c 'sleep 99 & sleep 99'\n"
        "timeout: 100\nsteps: [press: a, expect: Never]"
    )
    trace = tmp_path / "run/trace.json"
    with subprocess.Popen(
        [sys.executable, "-m", "screenlore", "run", "flow.yaml", "--out", "run", "--allow-launch"],
        start_new_session=True,
    ) as process:
        eventually(lambda: trace.exists() and json.loads(trace.read_text())["steps"], 90)
        started = psutil.Process(process.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole process group.
        (os.killpg if signal_name == "SIGINT" else os.kill)(process.pid, getattr(signal, signal_name))
    assert process.returncode == code
    record = TRACE.load(trace)
    assert (record["status"], record["steps"][0]["status"]) == (status, "passed")
    assert trace.with_name("report.html").exists() == (status == "failed")
    assert eventually(lambda: started and not any(map(is_alive, started)))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_launched_program_gets_its_words_whole_and_is_ended(cli, tmp_path):
    (tmp_path / "app.py").write_text(
        "import os, sys\nprint(os.getpid(), sys.argv[1:], file=open('log', 'w'), flush=True)\n"
        "import time; time.sleep(99)"
    )
    (tmp_path / "flow.yaml").write_text(
        f"screen: about:blank\nlaunch: {sys.executable} app.py ${{x}}\nsteps: [wait]"
    )
    assert cli("run", "flow.yaml", "--allow-launch", "--var", "x=a b; $(c)").code == 0
    pid, words = (tmp_path / "log").read_text().split(" ", 1)
    assert words == "['a b; $(c)']\n"
    assert not psutil.pid_exists(int(pid))


def test_a_launched_server_is_waited_for_and_a_crash_is_named(cli, tmp_path):
    port = closed_port()
    (tmp_path / "next.html").write_text(document("<p>Second page"))
    (tmp_path / "app.py").write_text(
        "import sys, time, http.server as h\nif sys.argv[1] == 'crash': sys.exit('no database')\n"
        "time.sleep(2)\n"
        f"h.test(h.SimpleHTTPRequestHandler, h.ThreadingHTTPServer, port={port}, bind='127.0.0.1')"
    )
    (tmp_path / "flow.yaml").write_text(
        f"screen: 127.0.0.1:{port}\nlaunch: ['{sys.executable}', app.py, '${{mode}}']\ntimeout: 60\n"
        "steps: [go_to: /next.html, expect: Second page]"
    )
    assert cli("run", "flow.yaml", "--allow-launch", "--var", "mode=serve").code == 0
    crashed = cli("run", "flow.yaml", "--allow-launch", "--var", "mode=crash")
    assert crashed.code == 3
    assert "exited with 1. no database" in crashed.err
