"""The examples in the README and the page on flows, run as written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support.browser import need_chromium
from tests.support.clips import encode, toast_shots

ROOT = Path(__file__).parent.parent


def first_block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.mark.parametrize("page", ["README.md", "docs/flows.md"])
@pytest.mark.alone
def test_the_python_example(page, monkeypatch):
    need_chromium()
    monkeypatch.chdir(ROOT)
    names = {}
    exec(first_block(page, "python"), names)
    assert "session" in names


@pytest.mark.alone
def test_the_flow(cli, tmp_path):
    need_chromium()
    (tmp_path / "flow.yaml").write_text(first_block("README.md", "yaml"), encoding="utf-8")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    result = cli("run", tmp_path / "flow.yaml", "--out", tmp_path / "run")
    assert result.code == 0, result.err


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_commands_that_need_no_model(cli, tmp_path, monkeypatch):
    """`run` has a test of its own. The screenshot is of the flow's app, with its invoices loaded."""
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    shutil.copy(next(ROOT.glob("examples/suite/screens/ledger-6*.png")), "screen.png")
    encode(tmp_path / "recording.mp4", toast_shots())
    blocks = re.findall(r"```sh\n(screenlore .*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    commands = [shlex.split(line, comments=True)[1:] for line in blocks[0].splitlines()]
    assert [command[0] for command in commands] == ["run", "find", "read", "watch", "compare"]
    for command in commands[1:]:
        result = cli(*command)
        assert result.code == 0, (command, result.err)
    assert Path("timeline.html").exists()
    assert list(Path("screenlore-runs").glob("*/DECISION.md"))
