"""A resumed eval or batch, after the server behind the address has changed, or has not."""

import itertools
import json
import random
from pathlib import Path

import pytest

from screenlore.jobs.resuming import answers_alike
from screenlore.models.runtimes.served import ServedRuntime
from screenlore.testing import ScriptedServer, ServerReply
from tests.support.scored import HIT, MISS, clicks, reply_at, write_lines, write_suite

CASES = 12


class Runs:
    """Runs a command against a server that points where `self.point()` says."""

    def __init__(self, cli, verb):
        self.cli, self.verb, self.point = cli, verb, lambda: HIT
        self.server = ScriptedServer(
            lambda _: reply_at(point) if (point := self.point()) else ServerReply(status=503)
        )
        write_suite(Path("suite"), clicks(CASES))
        Path("screenlore.toml").write_text(f'models.m = {{id = "m", url = "{self.server.url}", retries = 0}}')

    def call(self):
        words = ["eval", "suite"] if self.verb == "eval" else ["batch", "find", "suite", "Save"]
        return self.cli(*words, "-m", "m", "--out", "out", "--json")

    def __call__(self):
        """How many hit, how many requests that took, and the notes."""
        before, result = len(self.server.requests), self.call().json
        if self.verb == "eval":
            hits, notes = result["correct"], " ".join(result["notes"])
        else:
            rows = map(json.loads, Path("out/results.jsonl").read_text().splitlines())
            hits, notes = sum(row["matches"][0]["point"][0] < 30 for row in rows), result["note"] or ""
        return hits, len(self.server.requests) - before, notes

    @property
    def log(self):
        return Path("out", "replies.jsonl" if self.verb == "eval" else "batch-log.jsonl").read_bytes()


@pytest.fixture(params=["eval", "batch"])
def run(request, cli, own_folder):
    runs = Runs(cli, request.param)
    with runs.server:
        yield runs


def test_swapped_weights_are_asked_afresh_and_the_old_replies_are_kept(run):
    assert [run(), run()] == [(CASES, CASES, ""), (CASES, 6, "")]
    before = run.log

    run.point = lambda: MISS
    hits, asked, notes = run()
    assert (hits, asked, "has changed" in notes, run.log.startswith(before)) == (0, 6 + CASES, True, True)
    assert run() == (0, 6, "")

    run.point, before = lambda: HIT, run.log
    assert (run(), run.log) == ((CASES, 6 + 6, ""), before)


def test_what_the_server_says_of_the_weights_counts_and_its_clock_does_not(run, monkeypatch):
    clock, entry = itertools.count(), {"id": "m", "root": "/weights/old"}
    monkeypatch.setattr(ServedRuntime, "_listed", lambda _: {"m": entry | {"created": next(clock)}})
    assert [run()[1], run()[1]] == [CASES, 6]
    entry["root"] = "/weights/new"
    _, asked, notes = run()
    assert (asked, "has changed" in notes) == (CASES, True)


def test_a_server_that_is_a_little_noisy_keeps_its_log(run):
    chance = random.Random(0)
    run.point = lambda: (HIT[0] + chance.randint(-2, 2), HIT[1] + chance.randint(-2, 2))
    run()
    before, slips = run.log, iter([MISS])
    run.point = lambda near=run.point: next(slips, None) or near()
    assert (run()[::2], run.log) == ((CASES, ""), before)


def test_nothing_is_added_to_replies_that_could_not_be_checked(run):
    run()
    before, run.point = run.log, lambda: None
    hits, _, notes = run()
    assert (hits, "without a check" in notes) == (CASES, True)

    write_suite(Path("more"), clicks(CASES + 1))
    Path(f"more/s{CASES}.png").rename(f"suite/s{CASES}.png")
    write_lines(Path("suite/cases.jsonl"), clicks(CASES + 1))
    starting = iter([None] * 3)
    run.point = lambda: next(starting, MISS)
    assert (run.call().code, run.log) == (3, before)


def test_a_server_that_answers_to_any_id_is_known_by_the_model_that_it_lists(cli, own_folder):
    suite, listed = write_suite(Path("suite"), clicks(CASES)), ["small.gguf"]
    with ScriptedServer(lambda _: reply_at(HIT), models=listed) as server:
        for listed[0], changed in (("small.gguf", False), ("small.gguf", False), ("large.gguf", True)):
            assert (
                "has changed" in str(cli("eval", suite, "-m", f"m@{server.url}", "--json").json)
            ) == changed


def point_at(x):
    return {"matches": [{"point": [x, 0]}]}


@pytest.mark.parametrize(
    ("then", "now", "alike"),
    [
        (lambda luck: point_at(500 * (luck < 0.1)), None, True),
        (lambda luck: point_at(100 * luck), None, True),
        (lambda luck: {"text": "Notes" if luck < 0.9 else "It is a text editor."}, None, True),
        (lambda luck: point_at(500 * (luck < 0.7)), lambda luck: point_at(0), False),
        (lambda luck: point_at(30 * luck), lambda luck: point_at(200 + 30 * luck), False),
        (lambda luck: {"text": "Notes"}, lambda luck: {"text": "It is Notes."}, False),
        (lambda luck: {"count": 3}, lambda luck: {"count": 4}, False),
    ],
)
def test_noise_is_told_from_a_change(then, now, alike):
    luck = random.Random(0).random
    samples = ((then(luck()), lambda: (now or then)(luck())) for _ in itertools.count())
    assert sum(answers_alike(samples) == alike for _ in range(300)) >= 285
