"""What holds for every command: its help, its errors, and that no text drives the terminal."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from PIL import Image

from screenlore.cli.app import COMMANDS, build_app
from screenlore.testing import ScriptedServer, ServerReply

HOSTILE = "[bold red]x[/nope]\x1b[2J\x1b]0;title\x07\x9b1m"
# Each names something that is not there.
MISTAKES = {
    "ask": ["{}", "Why?"],
    "batch": ["read", "{}"],
    "capture": ["suite", "--screen", "{}"],
    "compare": ["{}", "builtin", "tree"],
    "count": ["{}", "Save"],
    "cutout": ["{}", "-o", "out.png"],
    "do": ["Pay", "--screen", "page.html", "--model", "{}"],
    "doctor": ["--model", "{}"],
    "elements": ["{}"],
    "eval": ["{}"],
    "find": ["{}", "Save"],
    "label": ["{}", "--no-open"],
    "learn": ["icons", "--screen", "{}"],
    "mcp": ["--screen", "page.html", "--model", "{}"],
    "models": ["--config", "{}"],
    "read": ["{}"],
    "run": ["{}"],
    "serve": ["--config", "{}"],
    "studio": ["{}", "--no-open"],
    "table": ["{}"],
    "watch": ["{}"],
}

pytestmark = pytest.mark.usefixtures("own_folder")


def is_inert(outcome):
    return not re.search("[\x1b\x07\x9b]", outcome.out + outcome.err)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_shows_an_example_that_can_be_pasted(cli, name):
    shown = cli(name, "--help")
    example = shown.out.partition("Example:\n")[2].partition("\n\n")[0]
    program, command, *arguments = shlex.split(example.replace("\\\n", ""))
    assert (shown.code, program, command) == (0, "screenlore", name)
    parser = typer.main.get_command(build_app(name))
    assert {"as_json", "debug"} <= parser.make_context(name, arguments).params.keys()


def test_the_package_the_plugin_and_every_help_load_no_library_but_typer():
    program = f"""if True:
        import sys, pytest, typer
        before = set(sys.modules)
        import screenlore.pytest_plugin
        from screenlore.cli.app import run
        assert not any(run([name, "--help"]) for name in {COMMANDS}) and not run([])
        print(*set(sys.modules) - before, file=sys.stderr)
    """
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    modules = loaded.stderr.split()
    assert {name.split(".")[0] for name in modules if name[0] != "_"} - sys.stdlib_module_names <= {
        "screenlore",
        "typer",
    }
    floors = {name.split(".")[1] for name in modules if name.startswith("screenlore.")}
    assert floors == {"cli", "core", "pytest_plugin"}


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "schema"])  # which takes no input
def test_bad_input_is_exit_2_in_two_lines_and_in_json_and_stays_text(cli, name):
    arguments = [word.format(HOSTILE) for word in MISTAKES[name]]
    plain, as_json, debugged = (cli(name, *arguments, *flags) for flags in ([], ["--json"], ["--debug"]))
    assert (plain.code, plain.out, as_json.code) == (2, "", 2)
    assert plain.err.startswith("error: ")
    assert len(plain.err.splitlines()) <= 2
    assert as_json.json["error"]["kind"] == "input"
    assert "[bold red]x[" in as_json.json["error"]["message"]
    assert "Traceback" in debugged.err
    assert all(map(is_inert, (plain, as_json, debugged)))


@pytest.mark.parametrize("name", COMMANDS)
def test_bad_usage_is_exit_2_too(cli, name):
    outcome = cli(name, f"--{HOSTILE}", "--json")
    assert (outcome.code, outcome.json["error"]["kind"]) == (2, "usage")
    assert is_inert(outcome)


@pytest.mark.parametrize("status", [200, 400])
@pytest.mark.parametrize(
    "arguments",
    [
        ["find", "shots/a.png", "Save"],
        ["read", "shots/a.png"],
        ["ask", "shots/a.png", "Why?"],
        ["batch", "find", "shots", "Save"],
        ["eval", "shots"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_replies_and_names_stay_text(cli, arguments, status):
    Path("shots").mkdir()
    Image.new("RGB", (64, 64)).save("shots/a.png")
    Path("shots", HOSTILE.replace("/", "") + ".png").write_bytes(b"no image")
    case = {"id": HOSTILE, "image": "a.png", "kind": "click", "question": "Save", "box": [0, 0, 9, 9]}
    Path("shots/cases.jsonl").write_text(json.dumps(case))
    found = json.dumps([{"bbox_2d": [1, 1, 500, 500], "label": HOSTILE}], ensure_ascii=False)
    with ScriptedServer(lambda _: ServerReply(found if status == 200 else HOSTILE, status=status)) as server:
        outcome = cli(*arguments, "--model", f"[bold red]x[/nope]@{server.url}")
    assert server.requests
    assert "[bold red]x[" in outcome.out + outcome.err
    assert outcome.code != 4
    assert is_inert(outcome)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_a_short_error():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "screenlore", "--version"]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1)
    assert "No space" in ended.stderr
