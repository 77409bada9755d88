"""Each command with each way of writing a model."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from screenlore.core.geometry import Box
from screenlore.core.tree import Node, Tree
from screenlore.models.runtimes import local
from tests.support import scenes
from tests.support.browser import document, need_chromium
from tests.support.checkpoints import tiny_qwen3_vl

pytestmark = pytest.mark.weights

# One reply serves every request: it opens with a yes, and lists one thing with its text and box.
REPLY = 'Yes: [{"bbox_2d": [100, 200, 300, 400], "label": "Invoices"}]'
COMMANDS = {
    "find": ["find", "screen.png", "Invoices"],
    "read": ["read", "screen.png"],
    "count": ["count", "screen.png", "Invoices"],
    "ask": ["ask", "screen.png", "Are these invoices?"],
    "watch": ["watch", "clip.gif", "--describe", "--no-text"],
    "run": ["run", "flow.yaml", "--out", "report"],
}


@pytest.fixture(autouse=True)
def files(own_folder):
    screen = scenes.page(rows=0)
    scenes.write(screen, (80, 100), "Invoices", size=24)
    screen.save("screen.png")
    toasted = screen.copy()
    scenes.toast(toasted, "Payment failed")
    screen.save("clip.gif", save_all=True, append_images=[toasted, screen], duration=1000)
    Path("tree.json").write_text(
        json.dumps(Tree((Node("text", Box(64, 80, 192, 160), "Invoices"),)).to_json())
    )
    Path("page.html").write_text(document("<h1>Invoices</h1>"))
    Path("flow.yaml").write_text("screen: page.html\nsteps:\n  - check: Are these invoices?\n")


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return tiny_qwen3_vl(tmp_path_factory.mktemp("models") / "qwen3-vl-2b-instruct", [REPLY])


@pytest.fixture
def mlx_stand_in(monkeypatch):
    step = SimpleNamespace(text=REPLY, finish_reason="stop", prompt_tokens=1, generation_tokens=1)
    package = SimpleNamespace(load=lambda *_, **__: (None, None), stream_generate=lambda *_, **__: [step])
    monkeypatch.setitem(sys.modules, "mlx_vlm", package)
    monkeypatch.setitem(sys.modules, "mlx_vlm.utils", SimpleNamespace(get_model_path=Path))
    monkeypatch.setitem(sys.modules, "mlx_vlm.prompt_utils", SimpleNamespace(get_chat_template=lambda *_: ""))
    monkeypatch.setattr(local, "_LOADED", dict(local._LOADED))


def check(command, outcome):
    assert outcome.code == 0, outcome.err
    if command == "watch":
        assert "Yes:" in outcome.out
    elif command == "run":
        assert outcome.json["status"] == "passed"
    elif command == "ask":
        assert outcome.json["text"] == REPLY
    else:
        (thing,) = outcome.json["spans" if command == "read" else "matches"]
        assert thing["box"] == [64, 80, 192, 160]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_every_spelling(cli, serve, configure, checkpoint, mlx_stand_in, command):
    if command == "run":
        need_chromium()
    server = serve(lambda request: REPLY)
    configure(f"""
        default = "route"
        models.named = {{id = "Qwen/Qwen3-VL-2B-Instruct", url = "{server.url}", record = "calls.jsonl"}}
        routes.route = {{first = ["named"]}}
    """)
    spellings = [
        f"Qwen/Qwen3-VL-2B-Instruct@{server.url}",
        f"mine@{server.url}#qwen3-vl",
        f"hf:{checkpoint}",
        "mlx:mlx-community/Qwen3-VL-2B-Instruct-4bit",
        "named",
        "replay:calls.jsonl",
    ]

    # Each run starts a browser, and the other commands show that all spellings load alike.
    for spelling in spellings[-2:] if command == "run" else spellings:
        check(command, cli(*COMMANDS[command], "--model", spelling, "--json"))
    check(command, cli(*COMMANDS[command], "--json"))


@pytest.mark.parametrize("model", ["builtin", "tree"])
def test_count_and_ask_with_the_built_in_models(cli, model):
    options = ["--model", model, "--tree", "tree.json"]

    assert cli(*COMMANDS["count"], *options).out == "1\n"
    nothing = cli("count", "screen.png", "Receipts", *options, "--json")
    assert (nothing.code, nothing.json["count"], nothing.json["matches"]) == (0, 0, [])
    assert cli("ask", "screen.png", "Why is the sky blue?", *options).code == 2


@pytest.mark.parametrize(
    ("command", "reply", "code", "kind"),
    [("find", "[-1,-1]", 1, None), ("find", "la la", 3, "unreadable_reply"), ("read", "", 2, "unsupported")],
)
def test_absent_unreadable_and_unsupported_have_their_own_exit_codes(cli, serve, command, reply, code, kind):
    outcome = cli(*COMMANDS[command], "--model", f"UI-Venus-1.5-2B@{serve([reply]).url}", "--json")

    assert (outcome.code, outcome.json.get("error", {}).get("kind")) == (code, kind)


def test_a_models_words_cannot_drive_the_terminal(cli, serve):
    assert cli(*COMMANDS["ask"], "--model", f"a@{serve([chr(27) + '[2Jhi']).url}").out == "\\u001b[2Jhi\n"
