"""Quick versions of the fault runs in benchmarks/, for eval, batch and capture alike."""

import sys

import pytest

from benchmarks import kills
from screenlore.core.locks import locked
from screenlore.testing import ScriptedServer
from tests.support.scored import HIT, clicks, reply_at, write_suite


@pytest.mark.parametrize("command", ["eval", "batch"])
def test_a_killed_run_resumes_to_the_same_result(tmp_path, command):
    assert "all resumed alike" in kills.kill_runs(command, tmp_path, 1)


@pytest.fixture(params=["eval", "batch"])
def command(request, tmp_path):
    suite = write_suite(tmp_path / "suite", clicks(12))
    words = ["eval", suite] if request.param == "eval" else ["batch", "find", suite, "Save"]
    with ScriptedServer(lambda _: reply_at(HIT)) as server:
        yield [*words, "--model", f"m@{server.url}", "--out", tmp_path / "out"], server


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_named_and_costs_only_the_reply_that_did_not_fit(cli, command, tmp_path, monkeypatch):
    import resource

    arguments, server = command
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a file that was cut short
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        full = cli(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (full.code, "Free some space" in full.err) == (2, True)
    logged = len(server.requests) - 1
    assert 0 < logged < 12
    assert cli(*arguments).code == 0
    assert len(server.requests) == 12 + 1 + min(logged, kills.CHECKED)
    assert not list((tmp_path / "out").glob("*.tmp"))


def test_a_second_run_on_one_folder_is_refused_before_it_asks_anything(cli, command, tmp_path):
    arguments, server = command
    with locked(tmp_path / "out/replies.jsonl"), locked(tmp_path / "out/batch-log.jsonl"):
        second = cli(*arguments)
    assert (second.code, "Another run is writing" in second.err, server.requests) == (2, True, [])
