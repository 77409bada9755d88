"""From the command line: a task, the flow that it saves, and healing that flow."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from screenlore.automation.flows.recorder import RecordedStep
from screenlore.automation.flows.syntax import read_flow
from screenlore.automation.flows.variables import Variables
from screenlore.automation.flows.writing import FlowWriter
from screenlore.automation.trace.writer import TRACE
from screenlore.testing import ScriptedServer
from tests.support.agents import venus, venus_click
from tests.support.browser import document, need_chromium

PAGE = """<style>td { padding: 8px 20px }</style>
<table><tr><td>INV-11<td><button>Open</button>
  <tr><td>INV-12<td><button onclick="more.hidden = false">Open</button></table>
<svg onclick="window.marked = true" style="position: fixed; left: 620px; top: 60px" width=40 height=40>
  <path d="M2 2h36L14 20l24 18H8l-6-9 9-9z" fill="#c60" /></svg>
<div id=more hidden><p><label>Note <input id=note></label><p>
  <button onclick="said.innerText = window.marked && note.value == 'No: #1' ? 'All filed' : 'Wrong'"
  >Send</button></div>
<p id=said>"""
FILING = (
    venus_click("Open right of INV-12"),
    "Click(box=(500,100))",
    venus_click("Note field"),
    "Type(content='No: #1')",
    venus_click("Send"),
    "Finished(content='Filed')",
)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    need_chromium()
    monkeypatch.chdir(tmp_path)
    Path("page.html").write_text(document(PAGE))


def test_a_task_saves_as_a_flow_that_replays_with_no_model_and_heals(cli):
    with ScriptedServer(venus(*FILING)) as server:
        options = ("--model", f"UI-Venus-2-9B@{server.url}", "--yes", "--save", "flows/file.yaml", "--json")
        result = cli("do", "File INV-12", "--screen", "page.html", *options)
    assert (result.code, result.json["status"], result.json["answer"]) == (0, "done", "Filed"), result.err
    assert "<dd>Next.</dd>" in Path(result.json["report"]).read_text(encoding="utf-8")
    flow, (crop,) = Path("flows/file.yaml"), Path("flows").glob("*/*.png")
    assert flow.read_text().splitlines()[3:] == [
        'screen: "../page.html"',
        "steps:",
        "  - click: Open right of INV-12",
        f"  - click: {{image: file.crops/{crop.name}}}",
        '  - type: {into: Note, text: "No: #1"}',
        "  - click: Send",
        "  - expect: All filed",
    ]

    replayed = cli("run", flow)
    assert replayed.code == 0, replayed.err

    moved = PAGE.replace("left: 620px", "left: 900px").replace(">Send<", ">Archive<")
    Path("page.html").write_text(document(moved))
    saved = flow.read_text()
    with ScriptedServer(venus(venus_click("Archive"), "Finished()")) as server:
        options = ("--model", f"UI-Venus-2-9B@{server.url}", "--timeout", "3", "--save", "flows/new.yaml")
        result = cli("run", flow, "--heal", "--allow-outside", *options)
    assert result.code == 0, result.err
    assert 'click target "Send"' in server.requests[0].text
    assert "-  - click: Send\n+  - click: Archive\n" in result.out
    assert (flow.read_text(), Path("flows/new.yaml").read_text()) == (saved, saved.replace("Send", "Archive"))


def test_a_do_step_stops_at_what_needs_consent_and_a_written_step_does_not(cli):
    steps = ["click: second Open", "click: Send", "expect: Wrong", "do: Send it for ${who}", "wait"]
    Path("flow.yaml").write_text("screen: page.html\nsteps:\n" + "".join(f"- {step}\n" for step in steps))
    with ScriptedServer(venus(venus_click("Send"))) as server:
        options = ("--model", f"UI-Venus-2-9B@{server.url}", "--eyes", "builtin", "--var", "who=Ada")
        result = cli("run", "flow.yaml", *options, "--json")
    assert (result.code, result.json["error"]["kind"]) == (1, "not_done")
    assert 'needs_user. This needs a person\'s consent: Click "Send"?' in result.err
    assert "Send it for Ada" in server.requests[0].text
    assert [turn["status"] for turn in result.json["steps"][3]["turns"]] == ["refused"]
    assert [step["action"] for step in result.json["not_run"]] == ["wait"]


def test_with_no_acting_model_it_says_how_to_get_one(cli):
    result = cli("do", "File it", "--screen", "page.html", "--json")
    assert (result.code, result.json["status"], result.json["error"]["kind"]) == (2, "failed", "unsupported")
    assert "vllm serve" in result.err


@pytest.mark.parametrize(
    "text", ["No", "007", "a: b #c", '"q" \\ \n\t', "${HOME} ${", "{x}, 你好 😀\x85\x7f", " *", ""]
)
def test_saved_text_stays_text(text, tmp_path):
    writer = FlowWriter(tmp_path / "flow.yaml")
    writer.save(
        writer.flow(
            f"Type {text}",
            {"screen": "desktop"},
            [RecordedStep("#", text), RecordedStep("type", {"text": text})],
        )
    )
    (step,) = (entry.step for entry in read_flow(tmp_path / "flow.yaml").entries)
    assert Variables({}, ()).fill(step.text) == text


def test_at_a_terminal_it_asks_and_ctrl_c_ends_the_run():
    pty = pytest.importorskip("pty")
    Path("page.html").write_text(
        document("<button onclick='this.remove()'>Pay</button> <button>Erase</button>")
    )
    ours, theirs = pty.openpty()

    def read_until(text, said=b""):
        while text not in said:
            said += os.read(ours, 1024)

    with ScriptedServer(venus(venus_click("Pay"), venus_click("Erase"))) as server:
        command = ("do", "Pay", "--screen", "page.html", "-m", f"UI-Venus-2-9B@{server.url}", "--out", "run")
        with subprocess.Popen(
            [sys.executable, "-m", "screenlore", *command], stdin=theirs, stderr=theirs
        ) as run:
            os.close(theirs)
            try:
                read_until(b'Click "Pay"? [y/N]')
                os.write(ours, b"y\n")
                read_until(b'Click "Erase"? [y/N]')
            finally:
                run.send_signal(signal.SIGINT)
    os.close(ours)
    (step,) = TRACE.load(Path("run/trace.json"))["steps"]
    assert (run.returncode, step["error"]["kind"]) == (130, "interrupted")
    assert [turn["acted"] is not None for turn in step["turns"]] == [True, False]
