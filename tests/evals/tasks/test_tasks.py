import re
import runpy
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from screenlore import InputError
from screenlore.evals.evaluate import open_dataset
from screenlore.evals.samples import ModelAccess
from screenlore.evals.tasks.attempts import hosted
from screenlore.testing import ScriptedServer
from tests.support.agents import venus, venus_click
from tests.support.browser import document, need_chromium, serving

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "agent"


def test_the_screen_scores_a_task_and_not_the_models_word(cli, tmp_path):
    need_chromium()
    with ScriptedServer(venus("Finished()", "Finished(content='It is March.csv.')")) as server:
        arguments = ("eval", EXAMPLE, "--model", f"UI-Venus-2-9B@{server.url}", "--out", tmp_path, "--json")
        result, again = cli(*arguments), cli(*arguments)
    assert result.code == 0, result.err
    assert (result.json["cases"], result.json["correct"], again.json["correct"]) == (2, 1, 1)
    assert len(server.requests) == 2
    assert 'button "Keep both"' in server.requests[1].text
    assert "done, but: Expected" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_miniwob_is_scored_by_its_own_reward(cli, tmp_path):
    need_chromium()
    with ScriptedServer(venus(venus_click("TWO"), venus_click("first ONE below Click button ONE"))) as server:
        model = f"UI-Venus-2-9B@{server.url}"
        result = cli("eval", "miniwob:click-test-2:2", "--model", model, "--out", tmp_path, "--json")
    assert (result.json["cases"], result.json["correct"]) == (2, 1), result.err
    assert "Click button ONE." in server.requests[0].text


def test_the_watcher_wakes_the_agent_in_the_example(monkeypatch, capsys):
    need_chromium()
    with ScriptedServer(venus(venus_click("Keep both"), "Finished()")) as server:
        monkeypatch.setattr(sys, "argv", ["wake.py", f"UI-Venus-1.5-2B@{server.url}"])
        runpy.run_path(str(EXAMPLE / "wake.py"))
    assert capsys.readouterr().out.strip() == "done"


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("screen: desktop, answer: a", "--allow-outside"),
        ("screen: ../outside.html, answer: a", "--allow-outside"),
        ("screen: link.html, answer: a", "--allow-outside"),
        ("launch: ls, answer: a", "no key 'launch'"),
        ("check: [upload: {files: ../outside.html, into: Add}, expect: a]", "cannot hold"),
        ("start: [go_to: 'file:///outside.html'], answer: a", "a path or an http"),
        ("start: [go_to: 'java\tscript:void(0)'], answer: a", "a path or an http"),
        ("start: [click: {image: ../crop.png}], answer: a", "outside the suite's folder"),
        ("check: [wait]", "could never fail"),
        ("chek: [expect: a]", "Did you mean 'check'"),
    ],
)
def test_a_suite_runs_no_code_and_keeps_to_its_folder(tmp_path, task, message):
    (suite := tmp_path / "suite").mkdir()
    for page in (tmp_path / "outside.html", suite / "page.html"):
        page.write_text("")
    (suite / "link.html").symlink_to(tmp_path / "outside.html")
    (suite / "tasks.yaml").write_text(f"screen: page.html\ntasks:\n- {{task: Go, {task}}}\n")
    with pytest.raises(InputError, match=f"line 3: .*{re.escape(message)}"):
        open_dataset(suite, limit=None, allow_outside=False)


def test_a_suites_pages_can_fetch_nothing_outside_its_folder(tmp_path):
    (suite := tmp_path / "suite").mkdir()
    for file in (tmp_path / "private", suite / "page.html", suite / ".env"):
        file.write_text("text")
    (suite / "link").symlink_to(tmp_path / "private")
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with hosted(suite) as address:
        assert fetch(f"{address}page.html").read() == b"text"
        for path in ("link", "%2e%2e/private", ".env", ""):
            with pytest.raises(urllib.error.HTTPError, match="404"):
                fetch(address + path)


def test_the_first_version_of_the_format_opens():
    dataset = open_dataset(ROOT / "tests" / "samples" / "task-suite-1.yaml", limit=None, allow_outside=False)
    assert [sample.id for sample in dataset.samples] == [
        "total",
        "Archive it",
        "click-test/0",
        "click-test/1",
    ]
    total = dataset.samples[0]
    replies = (
        {"status": "done", "text": text, "steps": 1, "unmet": None} for text in ("It is 3.", "13", "3.5")
    )
    assert [total.score({"answer": reply}).value for reply in replies] == [1, 0, 0]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_suite_as_other_systems_save_it(tmp_path, encoding, newline):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/a.html").touch()
    text = "screen: pages\\a.html\ntasks:\n- {id: No, task: Zählen, answer: 007}\n"
    (tmp_path / "tasks.yaml").write_text(text, encoding, newline=newline)
    (sample,) = open_dataset(tmp_path, limit=None, allow_outside=False).samples
    assert (sample.id, sample.task.task, sample.task.answer) == ("No", "Zählen", "007")


def test_a_newer_version_is_refused(tmp_path):
    (tmp_path / "tasks.yaml").write_text("version: 2\ntasks: [new: thing]")
    with pytest.raises(InputError, match="Upgrade screenlore"):
        open_dataset(tmp_path, limit=None, allow_outside=False)


def test_a_repeated_task_is_attempted_again_and_its_answer_may_be_in_a_script_without_spaces(tmp_path):
    (tmp_path / "a.html").touch()
    tasks = "".join(f"- {{id: {name}, task: Which button, answer: 保存}}\n" for name in "ab")
    (tmp_path / "tasks.yaml").write_text(f"screen: a.html\ntasks:\n{tasks}", "utf-8")
    first, second = open_dataset(tmp_path, limit=None, allow_outside=False).samples
    ended = {"status": "done", "text": "按钮是保存文件", "steps": 1, "unmet": None}
    assert first.score({"answer": ended}).value == 1
    assert first.cache_key(ModelAccess(tree=False)) != second.cache_key(ModelAccess(tree=False))


def test_consent_on_a_site_comes_from_the_person_and_not_from_the_suite(cli, tmp_path):
    need_chromium()
    (tmp_path / "page.html").write_text(document("<button onclick='innerText = `Gone`'>Delete</button>"))
    with (
        serving(tmp_path) as port,
        ScriptedServer(venus(*[venus_click("Delete")] * 3, "Finished()")) as server,
    ):
        url = f"http://127.0.0.1:{port}/page.html"
        (tmp_path / "tasks.yaml").write_text(
            f"yes: true\ntasks:\n- {{task: Direct, screen: '{url}', check: [expect: Gone]}}\n"
            f"- {{task: Led away, screen: page.html, start: [go_to: '{url}'], check: [expect: Gone]}}\n"
        )
        arguments = ("eval", tmp_path, "--model", f"UI-Venus-2-9B@{server.url}", "--json")
        unasked, agreed = cli(*arguments), cli(*arguments, "--yes", "--limit", "1")
    assert (unasked.json["correct"], agreed.json["correct"]) == (0, 1)
    assert "only --yes gives" in " ".join(unasked.json["notes"])
