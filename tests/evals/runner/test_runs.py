import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PIL import Image

from screenlore import InputError, load_model
from screenlore.evals.evaluate import compare, evaluate
from screenlore.evals.runner.log import open_log
from screenlore.testing import ScriptedModel, ScriptedServer, ServerReply
from tests.support.browser import eventually
from tests.support.cluster import local_cluster
from tests.support.scored import HIT, MISS, clicks, replaying, reply_at, write_lines, write_suite

ACTIVITY = {"kind": "activity", "question": "What is going on?", "answer": "Paying a bill", "facts": ["bill"]}
TREE = {
    "title": "notes.txt - Mousepad",
    "app": "mousepad",
    "roots": [
        {"role": "button", "name": name, "box": [10, 10, 30, 30]}
        for name in ("Save", "About MOUSEPAD", "Xfce  Editor help")
    ],
}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def suite(tmp_path):
    return write_suite(tmp_path / "suite", clicks(6))


@pytest.fixture
def server():
    with ScriptedServer(lambda request: reply_at(HIT)) as scripted:
        yield scripted


def configure(server, keys=""):
    Path("screenlore.toml").write_text(f'[models.m]\nid = "m"\nurl = "{server.url}"\nretries = 0\n{keys}\n')


def logged(folder="out"):
    return [json.loads(line) for line in Path(folder, "replies.jsonl").read_text().splitlines()[1:]]


def test_a_limited_run_is_taken_up_and_scoring_again_needs_no_server(suite, server):
    model = f"m@{server.url}"
    assert evaluate(suite, model, limit=2).cases == 2
    assert evaluate(suite, load_model(model), workers=3).correct == 6
    assert len(server.requests) == 6 + 2  # The first two were asked again, as a check.
    server.close()
    rows = clicks(6)
    rows[0]["box"] = [100, 50, 120, 70]
    write_lines(suite / "cases.jsonl", rows)
    again = evaluate(suite, model)
    assert (again.correct, again.errors) == (5, 0)


def test_the_same_question_on_two_screens_is_asked_twice(tmp_path):
    suite = write_suite(tmp_path / "suite", [row | {"question": "Save"} for row in clicks(2)])
    with ScriptedServer([reply_at(HIT), reply_at(MISS)]) as server:
        assert evaluate(suite, f"m@{server.url}").correct == 1
    assert evaluate(suite, f"m@{server.url}").correct == 1


def test_whatever_changes_is_asked_again(suite, server):
    def asked():
        result = evaluate(suite, "m")
        assert result.errors == 0
        return result.cases - result.about["reused"]

    configure(server)
    assert asked() == 6
    configure(server, "timeout = 50\ndeclared = {disk_gib = 4}")
    assert asked() == 0
    write_lines(suite / "cases.jsonl", [clicks(1)[0] | {"question": "another"}, *clicks(6)[1:]])
    assert asked() == 1
    Image.new("RGB", (200, 100), "red").save(suite / "s1.png")
    assert asked() == 1
    (suite / "s2.tree.json").write_text(json.dumps(TREE))
    assert asked() == 1
    Path("locate.txt").write_text("Find {query}")
    for keys in ("temperature = 0.5", 'declared = {revision = "2"}', 'prompts = {locate = "locate.txt"}'):
        configure(server, keys)
        assert asked() == 6
    Path("locate.txt").write_text("Point at {query}")
    assert asked() == 6


def test_a_changed_replay_a_changed_member_and_a_new_object_are_not_served_from_the_log(suite, tmp_path):
    Path("screenlore.toml").write_text('[routes.r]\nfirst = ["replay:a.jsonl"]\n')
    for wrong in (0, 4):
        spelled = replaying(tmp_path / "a.jsonl", 6, range(wrong))
        scripted = ScriptedModel([MISS] * wrong + [HIT] * (6 - wrong))
        assert [evaluate(suite, model).correct for model in (spelled, "r", scripted)] == [6 - wrong] * 3


def test_a_killed_run_with_a_torn_last_line_loses_and_repeats_nothing(suite):
    released = threading.Event()

    def reply(request):
        if "target 3" in request.text:
            released.wait(120)
        return reply_at(HIT)

    with ScriptedServer(reply) as server:
        model = f"m@{server.url}"
        run = subprocess.Popen(
            [sys.executable, "-m", "screenlore", "eval", suite, "-m", model, "--out", "out"]
        )
        try:
            eventually(lambda: len(server.requests) == 4, 120)
            with pytest.raises(InputError, match="Another run"):
                evaluate(suite, model, out="out")
        finally:
            run.kill()
            run.wait()
            released.set()
        assert [record["case"] for record in logged()] == ["c0", "c1", "c2"]
        log = Path("out/replies.jsonl")
        os.truncate(log, log.stat().st_size - 20)
        assert evaluate(suite, model, out="out").correct == 6
        asked = [request.text.partition(".")[0][-1] for request in server.requests[4:]]
        assert (sorted(asked[:2]), asked[2:]) == (["0", "1"], list("2345"))  # a check, and then the rest


def test_a_dead_server_is_an_error_and_is_not_asked_for_ever(cli, tmp_path):
    suite, healthy = write_suite(tmp_path / "suite", clicks(30)), threading.Event()
    with ScriptedServer(lambda _: reply_at(HIT) if healthy.is_set() else ServerReply(status=503)) as server:
        configure(server)
        outcome = cli("eval", suite, "-m", "m", "--json")
        assert (outcome.code, len(server.requests)) == (3, 10)
        assert [outcome.json[key] for key in ("cases", "correct", "errors", "accuracy")] == [30, 0, 30, None]
        assert "503" in outcome.err
        versus = cli("compare", suite, "m", replaying(tmp_path / "a.jsonl", 30), "--json").json
        assert [versus[key] for key in ("winner", "difference", "p_value", "conclusive")] == [None] * 3 + [
            False
        ]
        healthy.set()
        assert cli("eval", suite, "-m", "m", "--json").json["accuracy"] == 1


def test_a_damaged_image_is_an_error_and_with_none_at_all_nothing_is_run(cli, suite, server):
    (suite / "s0.png").write_text("no image")
    (suite / "s1.png").unlink()
    result = evaluate(suite, f"m@{server.url}")
    assert (result.errors, result.correct, result.accuracy) == (2, 4, 1)
    for image in suite.glob("*.png"):
        image.unlink()
    assert cli("eval", suite, "-m", f"m@{server.url}").code == 2


def test_a_failed_judge_leaves_cases_unscored_and_is_asked_again(cli, tmp_path):
    suite = write_suite(
        tmp_path / "suite", [ACTIVITY | {"id": f"c{n}", "image": f"s{n}.png"} for n in range(4)]
    )
    write_lines(Path("venus.jsonl"), [{"id": f"c{n}", "raw": f"Answer {n}" * (n < 3)} for n in range(4)])
    with ScriptedServer(["A fine answer, I think.", ServerReply(status=500), "1", "1", "2", "2"]) as server:
        configure(server)
        arguments = (
            "eval",
            suite,
            "-m",
            "replay:venus.jsonl",
            "--judge",
            "m",
            "--json",
            "--min-accuracy",
            "0.2",
        )
        first, second = cli(*arguments), cli(*arguments)
    assert [first.json[key] for key in ("correct", "unscored", "errors", "accuracy")] == [0.5, 2, 0, 0.25]
    assert (first.code, second.code, second.json["correct"], second.json["unscored"]) == (3, 0, 2.5, 0)
    for request in server.requests:
        assert "Paying a bill" in request.text
        assert "venus" not in request.text
        assert not request.images


def test_the_tree_gives_no_identity_away_and_can_be_withheld(tmp_path):
    identity = {
        "id": "i",
        "kind": "identity",
        "image": "s0.png",
        "answer": "Mousepad",
        "aliases": ["Xfce Editor"],
    }
    suite = write_suite(tmp_path / "suite", [identity, clicks(1)[0] | {"from_tree": True}])
    (suite / "s0.tree.json").write_text(json.dumps(TREE))
    with ScriptedServer(lambda request: reply_at(HIT if '"Save"' in request.text else MISS)) as server:
        result = evaluate(suite, f"m@{server.url}")
    assert evaluate(suite, f"m@{server.url}", tree=False).way == "without tree"
    named, clicked, *treeless = (request.text.lower() for request in server.requests)
    assert '"save"' in named
    assert not any(word in named for word in ("mousepad", "xfce", "notes.txt"))
    assert "about mousepad" in clicked
    assert ["save" in text for text in treeless] == [False, False]
    assert (result.way, result.correct, result.without_tree.correct) == ("with tree", 1, 0)
    assert any("copying" in note for note in result.notes)
    assert evaluate(suite, "tree").by["category"]["identity"].correct == 1


def test_the_verdict_says_when_it_differs_without_the_tree_and_what_a_model_cannot_serve(tmp_path):
    rows = [*clicks(2, 2), {"kind": "count", "image": "s0.png", "question": "cats", "count": 1}]
    suite = write_suite(tmp_path / "suite", rows)
    (suite / "s0.tree.json").write_text(json.dumps(TREE))
    with (
        ScriptedServer(lambda request: "[100,200]" if '"Save"' in request.text else "[900,900]") as copier,
        ScriptedServer(lambda request: "[100,200]" if "target 0" in request.text else "[900,900]") as seer,
    ):
        names = [f"UI-Venus-1.5@{server.url}" for server in (copier, seer)]
        result = compare(suite, names)
        assert compare(suite, names, tree=True).without_tree is None
    assert [result.winner, result.without_tree["winner"]] == names
    assert f"Without the tree the verdict differs. {names[1]} wins on accuracy" in result.reason
    assert f"{names[0]} cannot serve any count case." in result.reason


@pytest.mark.parametrize(("minimum", "code"), [("0.5", 0), ("0.51", 1), ("50", 2), ("nan", 2)])
def test_min_accuracy_gates(cli, suite, tmp_path, minimum, code):
    model = replaying(tmp_path / "a.jsonl", 6, range(3))
    assert cli("eval", suite, "-m", model, "--min-accuracy", minimum).code == code


def test_a_model_that_can_serve_no_case_says_why(cli, suite):
    outcome = cli("eval", suite, "-m", "tree")
    assert outcome.code == 2
    assert "needs an accessibility tree" in outcome.err


def test_figures_say_how_they_are_known_and_the_warm_up_is_left_out(suite, server):
    configure(server, "input_price = 1\noutput_price = 2")
    measured = evaluate(suite, "m", out="out")
    seconds = sorted(record["seconds"] for record in logged()[1:])
    assert measured.figures["latency_p50_ms"].value == pytest.approx(1000 * seconds[2])
    bases = {name: figure.basis for name, figure in measured.figures.items()}
    assert (bases["first_token_ms"], bases["price_per_1000"]) == ("measured", "estimated")
    assert {bases[name] for name in ("disk_gib", "memory_gib", "device", "formula")} == {"unknown"}

    configure(
        server,
        "declared = {first_token_ms = 240, tokens_per_second = 25, disk_gib = 3, memory_gib = 1, bits = 16}",
    )
    figures = evaluate(suite, "m", out="out").figures
    assert (figures["formula"].value, figures["formula"].basis) == (0.125, "declared")
    assert (figures["gib_at_4_bits"].value, figures["gib_at_4_bits"].basis) == (0.75, "estimated")


def test_an_id_tells_size_precision_and_licence_and_a_key_in_the_address_is_not_stored(suite, server):
    venus, qwen = f"UI-Venus-1.5-2B-Q4_K_M@{server.url}?key=hunter2", f"Qwen3-VL-8B-Instruct-FP8@{server.url}"
    result = compare(suite, venus, qwen, out="out")
    assert [model.figures["bits"].value for model in result.models] == [4, 8]
    assert result.models[0].figures["gib_at_4_bits"].value == pytest.approx(1e9 / 2**30)
    assert "research and education" in result.decision.read_text()
    assert not any("hunter2" in path.read_text() for path in Path("out").iterdir())


def test_a_cluster_that_loses_a_worker_gives_the_same_result(tmp_path):
    suite, stalled, released = (
        write_suite(tmp_path / "suite", clicks(12, 2)),
        threading.Event(),
        threading.Event(),
    )
    Path("locate.txt").write_text("Our own words for {query}")

    def reply(request):
        number = int(request.text.rpartition(" ")[2])
        if number == 5 and not stalled.is_set():
            stalled.set()
            released.wait(120)
        return reply_at(MISS if number % 3 else HIT)

    def kill_a_worker():
        stalled.wait(120)
        os.kill(cluster.workers[0].pid, 9)
        released.set()

    def take_the_files_away(done, total):
        if done:
            Path("locate.txt").unlink(missing_ok=True)

    with ScriptedServer(reply) as server, local_cluster() as cluster:
        configure(server, 'prompts = {locate = "locate.txt"}')
        threading.Thread(target=kill_a_worker, daemon=True).start()
        spread = evaluate(
            suite, "m", out="out", cluster=cluster.scheduler_address, on_progress=take_the_files_away
        )
        assert released.is_set()
        cluster.wait_for_workers(2)  # closing a cluster while a worker restarts can hang
        Path("locate.txt").write_text("Our own words for {query}")
        alone = evaluate(suite, "m", out="alone")
    assert (spread.correct, spread.errors, spread.by) == (4, 0, alone.by)
    assert sorted(record["key"] for record in logged()) == sorted(record["key"] for record in logged("alone"))


def test_a_version_1_log_opens_whole_and_a_newer_one_is_refused(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "samples/run-log-1", "old")
    records = logged("old")
    assert {record["status"] for record in records} == {"answered", "unreadable", "unsupported", "error"}
    with open_log(Path("old")) as log:
        for record in records:
            assert log.reply(record["key"]) | {"version": 1, "crc": record["crc"]} == record
            assert log.lacks(record["key"]) == (record["status"] == "error")
    write_lines(Path("old/replies.jsonl"), [{"format": "run log", "version": 99}])
    with pytest.raises(InputError, match="Upgrade"), open_log(Path("old")):
        pass


def test_a_tag_named_as_one_of_our_tables_is_kept_apart_from_it(tmp_path):
    tags = {"category": "absent", "total": "large"}
    suite = write_suite(tmp_path / "suite", [row | {"tags": tags} for row in clicks(2)])
    result = evaluate(suite, replaying(tmp_path / "a.jsonl", 2), out="out")
    assert ",total,all," in Path("out/summary.csv").read_text("utf-8")
    assert (list(result.by["category"]), list(result.by["category tag"])) == (["click"], ["absent"])
    assert result.totals["present"].cases == 2


def test_results_in_the_suites_own_folder_leave_its_cases_alone(tmp_path):
    text, model = "id,kind,image,question,size\nc0,absent,a.png,Save,200 100\n", replaying(Path("a.jsonl"), 1)
    for name in ("cases.csv", "summary.csv"):
        Path(name).write_text(text)
    with pytest.raises(InputError, match="would replace the suite"):
        evaluate("summary.csv", model, out=".")
    assert [evaluate(".", model, out=".").cases for _ in range(2)] == [1, 1]
    assert Path("cases.csv").read_text() == text


def test_a_key_in_the_address_is_in_no_answer_recording_or_batch(cli, suite, server, monkeypatch):
    model = f"m@{server.url}?key=hunter2"
    assert [evaluate(suite, load_model(model), out="out").about["reused"] for _ in range(2)] == [0, 6]
    monkeypatch.setenv("SCREENLORE_RECORD", "out/calls.jsonl")
    assert "hunter2" not in cli("find", suite / "s0.png", "Save", "-m", model, "--json").out
    assert cli("batch", "find", suite, "Save", "-m", model, "--out", "out/batch").code == 0
    assert not [path for path in Path("out").rglob("*.jsonl") if "hunter2" in path.read_text()]


def test_a_key_in_the_address_of_a_routes_member_is_not_stored(suite, server):
    member = f"m@{server.url}?key=hunter2"
    Path("screenlore.toml").write_text(
        f'[routes.a]\nfirst = ["{member}"]\n[routes.b]\nby_task = {{locate = "{member}"}}\n'
    )
    result = compare(suite, "a", "b", out="out")
    assert "hunter2" not in json.dumps(result.to_json())
    assert not [path.name for path in Path("out").iterdir() if "hunter2" in path.read_text()]
