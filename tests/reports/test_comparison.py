import csv
import json
from pathlib import Path

import pytest

from screenlore.evals.evaluate import compare, evaluate
from tests.support.browser import need_chromium
from tests.support.scored import HIT, clicks, replaying, reply_at, write_lines, write_suite

HOSTILE = '</script><img src=x onerror="document.title=1">\x1b[2J [bold]'


@pytest.fixture(scope="module")
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=need_chromium()).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(("data:", "file:")) or faults.append(sent))
        yield page
    assert not faults


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("report"), clicks(8, 2)
    rows[7] |= {"question": "=cmd|" + HOSTILE}
    first = replaying(folder / "a.jsonl", 8, wrong=[0, 1, 2], missing=[6])
    replaying(folder / "b.jsonl", 8, wrong=[0])
    with (folder / "b.jsonl").open("a") as replies:
        replies.write(json.dumps({"id": "c7", "raw": "@SUM(1)" + HOSTILE}) + "\n")
    (folder / "c.toml").write_text(
        '[models."<b>x|y"]\nid = "replay:b.jsonl"\ndeclared = {latency_p50_ms = 850, device = "<i>ANE"}\n'
    )
    suite = write_suite(folder / "suite", rows)
    return compare(suite, first, "<b>x|y", out=folder / "out", config=folder / "c.toml")


def test_the_report_shows_the_verdict_each_point_and_the_disagreements(page, compared):
    page.goto(compared.report.as_uri())
    assert page.inner_text("h1") == "<b>x|y wins not conclusive provisional"
    assert page.locator(".scatter circle").count() == 1
    assert page.locator("article").count() == page.locator("article image").count() == 8
    pins = page.locator("article").nth(1).locator(".pin").all()
    assert [pin.get_attribute("transform").partition(")")[0] for pin in pins] == [
        "translate(150 80",
        "translate(20 20",
    ]
    page.click("nav >> text=Disagreements")
    assert page.locator("article small:first-child").all_inner_texts() == [f"click · c{n}" for n in (1, 2, 7)]
    page.fill("#search", "sum(")
    assert page.locator("article pre").last.text_content() == "@SUM(1)" + HOSTILE
    assert page.locator("img").count() == 0
    page.fill("#search", "")
    page.click("nav >> text=Errors and unscored")
    assert "no recorded reply" in page.inner_text("article")


def test_misses_in_different_places_are_one_click_away_and_survive_back(page, tmp_path):
    places = {"a": [(150, 80), (150, 80), HIT], "b": [(151, 80), (90, 20), HIT]}
    for name, points in places.items():
        write_lines(tmp_path / name, [{"id": f"c{n}", "raw": reply_at(at)} for n, at in enumerate(points)])
    suite = write_suite(tmp_path / "suite", clicks(3))
    result = compare(suite, *(f"replay:{tmp_path / name}" for name in places), out=tmp_path / "out")
    page.goto(result.report.as_uri())
    page.click(".jumps >> text=Disagreements")
    assert 0 < page.locator("article").bounding_box()["y"] < page.viewport_size["height"] / 2
    assert page.locator("article .name").all_inner_texts() == [each.model for each in result.models]
    page.fill("#search", "target")
    page.goto("data:text/html,elsewhere")
    page.go_back()
    assert page.locator("article small:first-child").all_inner_texts() == ["click · c1"]
    assert page.input_value("#search") == "target"


def test_cases_past_the_first_block_are_all_there(page, tmp_path):
    rows = [row | {"size": [200, 100]} for row in clicks(2100, 700)]
    model = replaying(tmp_path / "a.jsonl", 2100, wrong=[2099])
    page.goto(evaluate(write_suite(tmp_path / "suite", rows), model, out=tmp_path / "out").report.as_uri())
    page.wait_for_selector("#count:has-text('100 of 2,100')")
    page.click("#more")
    assert page.locator("article").count() == 200
    page.click("text=Any wrong")
    assert page.inner_text("article h3") == "target 2099"


def test_the_csv_holds_every_reply_and_no_formula(compared):
    with (compared.report.parent / "scores.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["score"] for row in rows[::2]] == ["0.0"] * 3 + ["1.0"] * 3 + ["", "1.0"]
    assert (rows[-1]["status"], rows[-1]["reply"]) == ("unreadable", "'@SUM(1)" + HOSTILE)
    assert rows[-1]["question"].startswith("'=cmd")
    summary = (compared.report.parent / "summary.csv").read_text(encoding="utf-8-sig")
    assert "<b>x|y,as recorded,cost,latency_p50_ms,850" in summary


def test_the_decision_records_the_hash_the_rule_and_the_doubt(compared):
    text = compared.decision.read_text(encoding="utf-8")
    assert text.startswith("# Decision: \\<b>x\\|y\n")
    for fact in (
        compared.suite["hash"],
        "A lead of 5 points",
        "could be noise",
        "provisional",
        "850 ms, declared",
    ):
        assert fact in text


def test_names_cannot_drive_the_terminal(cli, tmp_path):
    rows = [clicks(1)[0] | {"target": "icon"}]
    model = replaying(tmp_path / "[bold]\x1b[2J.jsonl", 1)
    outcome = cli("eval", write_suite(tmp_path / "suite", rows), "-m", model, "--out", tmp_path / "out")
    assert "[bold]\\u001b[2J.jsonl" in outcome.out
    assert "icon" in outcome.out
    assert "100.0%  1/1 (21–100)" in outcome.out


def test_a_win_on_a_tie_breaker_is_not_headed_conclusive(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = replaying(Path("a.jsonl"), 8), replaying(Path("mine.jsonl"), 8, wrong=range(7))
    result = compare(write_suite(tmp_path / "suite", clicks(8)), *models, margin=100, prefer="mine")
    page.goto(result.report.as_uri())
    assert page.inner_text("h1") == "replay:mine.jsonl wins but replay:a.jsonl is more accurate"
