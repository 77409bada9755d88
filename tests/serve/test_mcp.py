import base64
import io
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types
from PIL import Image

from screenlore.automation.flows.plan import RunOptions
from screenlore.automation.flows.runner import run_flow
from tests.conftest import ROOT
from tests.support.browser import document, eventually, is_alive, need_chromium, serving
from tests.support.desktop import Probe, shared_desktop, x_connection

COMMAND = [sys.executable, "-m", "screenlore", "mcp", "--viewport", "700x300"]
ACCOUNT = """
<p><button onclick="said.textContent = `Deleted ${++window.times} times`">Delete account</button>
<p><label>Token <input></label>
<p id=said>Nothing yet<script>times = 0</script>
"""


class Driver:
    """The official client, made synchronous. The person gives `answers` in turn."""

    def __init__(self, answers):
        self.answers, self.questions = list(answers), []

    async def ask(self, context, request):
        self.questions.append(request.message)
        return self.answers.pop(0)

    def result(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, *, fails=False, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error == fails, result.content[0].text
        return result.content[0].text


@contextmanager
def driving(screen, *flags, answers=None, mode="auto", env=None):
    need_chromium()
    driver = Driver(answers or ())
    arguments = [*COMMAND[1:], "--screen", str(screen), "--timeout", "60", *flags]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=env)
    client = Client(server, mode=mode, elicitation_callback=driver.ask if answers else None)
    with (
        start_blocking_portal() as driver.portal,
        driver.portal.wrap_async_context_manager(client) as driver.client,
    ):
        yield driver


def yes(**content):
    return types.ElicitResult(action="accept", content=content)


@pytest.fixture
def account():
    (path := Path("account.html")).write_text(document(ACCOUNT), encoding="utf-8")
    return path


def test_the_official_client_pays_an_invoice():
    # The example's toast shows for 150 ms, and a starved machine may draw no frame in that time.
    example = (ROOT / "examples" / "invoices.html").read_text("utf-8")
    assert example.count("true, 150)") == 1
    Path("invoices.html").write_text(example.replace("true, 150)", "true, 2000)"), encoding="utf-8")
    flags = ("--viewport", "1280x800", "--out", "run")
    with driving("invoices.html", *flags, answers=[yes(agree=True), yes()]) as mcp:
        tools = mcp.portal.call(mcp.client.list_tools).tools
        assert {tool.name for tool in tools} == {
            *("look", "find", "read", "table", "wait", "events", "click", "type", "press", "select", "set"),
            *("hover", "drag", "upload", "scroll", "go_to", "go_back", "save_flow"),
        }
        x, y = re.search(r'button "Load invoices" \((\d+), (\d+)\)', mcp.call("look")).groups()
        mcp.call("click", x=int(x), y=int(y))
        mcp.call("wait", text="INV-1014")
        assert mcp.call("find", target="Pay").startswith("Ambiguous, as 4 things fit")
        assert mcp.call("find", target="Delete account").startswith("Absent.")
        text, image = mcp.result("click", target="Pay right of INV-1014", image=True).content
        assert "Amount due" in text.text
        assert Image.open(io.BytesIO(base64.b64decode(image.data))).size == (1280, 800)
        assert mcp.call("read", label="Amount due") == "$1,240.50"
        mcp.call("type", text="Danke schön", into="Note")
        mcp.call("events")
        mcp.call("press", keys="Enter")
        assert "It showed" in mcp.call("wait", text="Payment 4417 failed")
        mcp.call("wait", text="Payment 4417 failed", gone=True)
        events = mcp.call("events")
        assert "Payment 4417 failed" in events
        assert "INV-1011" not in events
        assert "$1,240.50 not sent: Danke schön" in mcp.call("read")
    assert ['"Pay"' in mcp.questions[0], '"Send payment"' in mcp.questions[1]] == [True, True]
    steps = json.loads(Path("run/trace.json").read_text("utf-8"))["steps"]
    assert [step["action"] for step in steps if step["acted"]] == ["click", "click", "type", "press"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_only_a_yes_lets_a_risky_click_through(account, mode):
    answers = [types.ElicitResult(action="decline"), yes(agree=False), yes(agree=True)]
    with driving(account, answers=answers, mode=mode) as mcp:
        for _ in range(2):
            assert "said no" in mcp.call("click", target="Delete account", fails=True)
        assert "Deleted 1 times" in mcp.call("click", target="Delete account")
        assert len(mcp.questions) == 3
        if mode == "auto":  # where a question is a result, which a client may leave unanswered
            call = mcp.client.session.call_tool
            click = {"name": "click", "arguments": {"target": "Delete account"}, "allow_input_required": True}
            asked = mcp.portal.call(lambda: call(**click))
            assert "Deleted 1 times" in mcp.call("read")
            late = {"input_responses": {"consent": yes()}, "request_state": asked.request_state}
            assert "lapsed" in mcp.portal.call(lambda: call(**click, **late)).content[0].text


def test_a_client_that_cannot_ask_is_refused_and_never_sees_a_secret(account):
    with driving(account, "--secret", "TOKEN", env={"TOKEN": "correct-horse-battery"}) as mcp:
        assert "--yes" in mcp.call("click", target="Delete account", fails=True)
        assert "both x and y" in mcp.call("click", x=5, fails=True)
        assert "not on the screen" in mcp.call("click", x=5000, y=5, fails=True)
        told = [mcp.call("type", text="${TOKEN}", into="Token"), *map(mcp.call, ("look", "read", "events"))]
    assert "horse" not in "".join(told)
    assert 'field "Token field" value="•••"' in told[1]
    assert "Nothing yet" in told[1]


ORDER = """<p><label>Name <input id=who></label> <label><input type=checkbox id=rush> Rush</label>
<label>Size <select id=kind><option>Small<option>Large</select></label>
<p><button onclick="file.click()">Attach</button><input type=file id=file hidden
onchange="said.textContent = [who.value, rush.checked, kind.value, file.files[0].name].join(' and ')">
<table cellpadding=6><tr><th>Part<th>Price<tr><td>Washer<td>0.20<tr><td>Spring<td>1.10</table>
<p id=said>Nothing yet"""


def test_a_client_takes_a_flows_steps_and_saves_them():
    Path("order.html").write_text(document(ORDER), encoding="utf-8")
    Path("papers").mkdir()
    Path("papers/plan.txt").write_text("A plan", encoding="utf-8")
    with driving("order.html", "--files", "papers", "--viewport", "800x400") as mcp:
        names = re.findall(r'\b(?:field|checkbox|select|button) "([^"]+)"', mcp.call("look"))
        assert names == ["Name field", "Rush", "Size dropdown", "Attach"]
        assert "no effect" not in mcp.call("type", text="Ada", into=names[0])
        mcp.call("set", target=names[1], to=True)
        mcp.call("select", option="Large", into=names[2])
        assert mcp.call("table").split() == ["Part,Price", "Washer,0.20", "Spring,1.10"]
        assert mcp.call("read", label="Price in the row of Spring") == "1.10"
        assert "Attach" in mcp.call("click", target="Attach all", fails=True)
        assert "papers" in mcp.call("upload", files=["../order.html"], into="Attach", fails=True)
        assert "Ada and true and Large and plan.txt" in mcp.call("upload", files=["plan.txt"], into="Attach")
        for file in ("../order.yaml", "order.html"):
            assert "as a .yaml file in" in mcp.call("save_flow", file=file, fails=True)
        mcp.call("save_flow", file="order.yaml")
    result = run_flow(Path("order.yaml"), RunOptions(), out=Path("run"))
    assert not result.error
    assert [step["action"] for step in result.steps] == ["type", "set", "select", "upload", "expect"]


def test_yes_agrees_beforehand_but_opens_no_other_site(tmp_path):
    with serving(tmp_path) as port:
        link = f'<p style="margin-top: 300px"><a href="http://localhost:{port}/index.html">Elsewhere</a>'
        Path("index.html").write_text(document(ACCOUNT + link), encoding="utf-8")
        with driving(f"http://127.0.0.1:{port}/index.html", "--yes") as mcp:
            assert "Deleted 1 times" in mcp.call("click", target="Delete account")
            assert "Elsewhere" in mcp.call("scroll", pixels=1000)
            assert "was blocked" in mcp.call("click", target="Elsewhere")


def test_on_a_desktop_the_person_may_use_the_mouse_between_calls(request):
    with (
        shared_desktop(request.config).entered() as desktop,
        Probe(desktop, blink=False),
        driving("desktop:window=Probe", env=desktop.env) as mcp,
    ):
        assert "Waiting" in mcp.call("look")
        with x_connection() as connection:
            connection.core.WarpPointer(0, connection.root, 0, 0, 0, 0, 1100, 650)
            connection.sync()
        assert "The screen changed" in mcp.call("click", target="Go")


@pytest.mark.parametrize("leaving", ["closes its pipe", "sends a signal"])
def test_only_the_protocol_is_printed_and_no_browser_is_left(account, leaving):
    need_chromium()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "events"}},
    ]
    if leaving == "sends a signal":
        endless = {"name": "wait", "arguments": {"text": "Never", "timeout": 290}}
        messages.append({"id": 3, "method": "tools/call", "params": endless})
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "--screen", account], text=True, **pipes) as process:
        try:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            assert [json.loads(process.stdout.readline())["id"] for _ in range(2)] == [1, 2]
            children = psutil.Process(process.pid).children(recursive=True)
            (process.stdin.close if leaving == "closes its pipe" else process.terminate)()
            assert process.wait(120) == (0 if leaving == "closes its pipe" else 130)
        finally:
            process.kill()
        assert (process.stdout.read(), process.stderr.read()) == ("", "")
    assert len(children) > 1
    eventually(lambda: not any(map(is_alive, children)))


def test_a_screen_that_cannot_be_opened_is_an_error_on_standard_error():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "--screen", "missing.html"], text=True, **pipes) as process:
        assert process.wait(120) == 2
        assert process.stdout.read() == ""
        assert re.fullmatch(r"error: .*missing\.html.*\n(.*\n)?", process.stderr.read())


def test_a_password_stays_out_of_the_trace_whatever_its_label():
    Path("login.html").write_text(document("<label>Zugang <input type=password></label>"), encoding="utf-8")
    with driving("login.html", "--out", "run") as driver:
        driver.call("type", text="Zebra-4471", into="Zugang")
        stored = Path("run/trace.json").read_text(encoding="utf-8")
    assert "into Zugang" in stored
    assert "Zebra" not in stored
