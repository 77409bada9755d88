"""The examples and the links of the README, the guide to contributing and the manual."""

import ast
import builtins
import inspect
import re
import shlex
import shutil
import socket
import sys
import textwrap
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

import screenlore
from screenlore.automation.flows.steps import STEPS
from screenlore.automation.flows.syntax import read_flow
from screenlore.cli.app import build_app
from screenlore.evals.datasets.opening import open_suite
from screenlore.evals.tasks.suite import read_tasks
from screenlore.models.config import read_config
from tests.support.browser import need_chromium
from tests.support.clips import encode, toast_shots

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "CONTRIBUTING.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, *languages):
    return [block for language, block in FENCE.findall(text_of(page)) if language in languages]


def every_block(language):
    found = [(f"{page}-{n}", block) for page in PAGES for n, block in enumerate(blocks(page, language), 1)]
    assert found
    return pytest.mark.parametrize("block", [pytest.param(block, id=name) for name, block in found])


def prose_of(page):
    return FENCE.sub("", text_of(page))


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    others = ["CHANGELOG.md", *ROOT.glob("benchmarks/*/*.md"), *ROOT.glob("scripts/*/*.md")]
    broken = []
    for page in [*PAGES, *others, *ROOT.glob("training/*/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = (ROOT / page).parent / file if file else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page} links to {file}#{anchor}")
    assert not broken


@pytest.mark.parametrize("name", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_the_source_files_that_a_page_names_exist(name):
    paths = re.findall(r"`(\w+/(?:\w+/)*(?:\w+\.py)?)`", prose_of(name))
    assert paths
    assert not [p for p in paths if not ((ROOT / p).exists() or (ROOT / "src/screenlore" / p).exists())]


def test_the_table_of_steps_lists_every_step():
    table = text_of("docs/flows.md").partition("\n## Steps\n")[2].partition("\n#")[0]
    first_cells = "".join(re.findall(r"^\|([^|]+)", table, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(STEPS)


@every_block("yaml")
def test_a_yaml_example_is_read(block, tmp_path):
    text = textwrap.dedent(block)
    keys = re.findall(r"^(\w+):", text, re.MULTILINE)
    file = tmp_path / "cases.yaml"
    if "cases" in keys or "tasks" in keys:
        file.write_text(text, encoding="utf-8")
        shutil.copytree(ROOT / "examples/agent", tmp_path, dirs_exist_ok=True)
        assert open_suite(file).cases if "cases" in keys else read_tasks(file, allow_outside=False).tasks
        return
    # A block may show only some steps, or only some settings.
    if "steps" not in keys:
        text = f"{text}steps: [wait]\n" if keys else f"steps:\n{text}"
    file.write_text(text, encoding="utf-8")
    (tmp_path / "login.yaml").write_text("steps: [wait]", encoding="utf-8")  # which one includes
    assert read_flow(file).entries


@every_block("toml")
def test_a_configuration_is_read(block, tmp_path):
    (tmp_path / "screenlore.toml").write_text(block, encoding="utf-8")
    assert read_config(tmp_path / "screenlore.toml", chosen=True).names


def command_lines(page):
    """The arguments of each `screenlore` command, in a block or in a sentence."""
    lines = "".join(blocks(page, "sh", "console")).replace("\\\n", " ").splitlines()
    lines += [span.replace("\n", " ") for span in re.findall(r"`([^`]+)`", prose_of(page))]
    for line in lines:
        if match := re.match(r"\s*(?:\$ )?(?:\w+=\S+ )*screenlore (.+)", line):
            # The last line of a quoted script ends with a quote that it did not open.
            yield shlex.split(match[1].removesuffix("'" * (match[1].count("'") % 2)), comments=True)


def test_command_lines_use_commands_and_options_that_exist():
    program = typer.main.get_command(build_app())
    lines = [(page, words) for page in PAGES for words in command_lines(page)]
    assert lines
    for page, words in lines:
        command = program if words[0].startswith("-") else program.commands.get(words[0])
        assert command, f"{page}: there is no command {words[0]}"
        known = {"--help", *(name for each in command.params for name in each.opts + each.secondary_opts)}
        used = {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)}
        assert used <= known, f"{page}: {words[0]} has no {used - known}"


@every_block("python")
def test_a_python_example_uses_names_that_exist(block):
    nodes = list(ast.walk(ast.parse(block)))
    # An example may go on from an earlier one, which imported the package and opened a session.
    defined = {"screenlore", "session", "pytest", *dir(builtins)}
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.ClassDef(name=name):
                defined.add(name)
            case ast.FunctionDef(name=name):
                defined.add(name)
            case ast.alias(name=name, asname=alias):
                defined.add(alias or name)
            case ast.ImportFrom(module=module, names=names) if module.startswith("screenlore"):
                assert all(hasattr(import_module(module), each.name) for each in names)
    assert {node.id for node in nodes if isinstance(node, ast.Name)} <= defined

    session = screenlore.Session.__new__(screenlore.Session)
    owners = {"screenlore": screenlore, "session": session, "screen": session}
    for node in nodes:
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=owner), attr=name)) if owner in owners:
                signature = inspect.signature(getattr(owners[owner], name))
                signature.bind(*node.args, **{keyword.arg: None for keyword in node.keywords})


@pytest.mark.parametrize("name", ["README.md", "docs/flows.md"])
@pytest.mark.alone
def test_the_python_example_runs(name, monkeypatch):
    need_chromium()
    monkeypatch.chdir(ROOT)
    names = {}
    exec(blocks(name, "python")[0], names)
    assert "session" in names


@pytest.mark.alone
def test_the_flow_of_the_readme_runs(cli, tmp_path):
    need_chromium()
    (tmp_path / "flow.yaml").write_text(blocks("README.md", "yaml")[0], encoding="utf-8")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    result = cli("run", tmp_path / "flow.yaml", "--out", tmp_path / "run")
    assert result.code == 0, result.err


def test_the_commands_of_the_readme_that_need_no_model_run(cli, tmp_path, monkeypatch):
    """`run` has a test of its own. The screenshot is of the flow's app, with its invoices loaded."""
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    shutil.copy(next(ROOT.glob("examples/suite/screens/ledger-6*.png")), "screen.png")
    encode(tmp_path / "recording.mp4", toast_shots())
    block = next(block for block in blocks("README.md", "sh") if block.startswith("screenlore run"))
    commands = [shlex.split(line, comments=True)[1:] for line in block.splitlines()]
    assert [command[0] for command in commands] == ["run", "find", "read", "table", "watch", "compare"]
    for command in commands[1:]:
        result = cli(*command)
        assert result.code == 0, (command, result.err)
    assert Path("timeline.html").exists()
    assert list(Path("screenlore-runs").glob("*/DECISION.md"))


@pytest.fixture
def quickstart(cli, own_folder):
    """The page's YAML blocks, and a function that runs a flow on the page's app, served on a free port."""
    need_chromium()
    Path("screenlore").symlink_to(ROOT)
    first, vague, mended, login, launch = blocks("docs/quickstart.md", "yaml")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])

    def run(flow):
        text = (flow + launch).replace("3000", port).replace("python3", shlex.quote(sys.executable))
        Path("first.yaml").write_text(text, encoding="utf-8")
        return cli("run", "first.yaml", "--allow-launch", "--out", "results")

    return SimpleNamespace(first=first, vague=vague, mended=mended, login=login, run=run)


def test_the_quickstart_fails_with_the_message_that_it_quotes(quickstart):
    result = quickstart.run(quickstart.first + quickstart.vague)
    quoted = next(block for block in blocks("docs/quickstart.md", "") if "error:" in block)
    assert result.code == 1
    # Times and positions depend on the machine and its fonts.
    assert re.sub(r" +[\d.]+ s|\(\d+, \d+\)", "", quoted) in re.sub(
        r" +[\d.]+ s|\(\d+, \d+\)", "", result.err
    )


def test_the_quickstart_passes_once_it_is_mended(quickstart):
    result = quickstart.run(quickstart.first + quickstart.mended)
    assert result.code == 0, result.err


def test_the_quickstart_logs_in_and_shows_no_password(quickstart, monkeypatch):
    password = re.search(r"\$ PASSWORD=(\S+)", text_of("docs/quickstart.md"))[1]
    monkeypatch.setenv("PASSWORD", password)
    result = quickstart.run(quickstart.login)
    assert result.code == 0, result.err
    assert password not in result.out + result.err + Path("results/report.html").read_text(encoding="utf-8")
