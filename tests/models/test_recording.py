import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import screenlore
from screenlore.core import actions as act
from screenlore.core.answers import (
    ActionAnswer,
    CountAnswer,
    LocateAnswer,
    Match,
    ReadAnswer,
    SegmentAnswer,
    Span,
    TextAnswer,
    Usage,
)
from screenlore.core.errors import InputError, ModelError, UnreadableReply, Unsupported
from screenlore.core.geometry import Box, Point
from screenlore.core.requests import Ask, Count, Describe, Locate, NextAction, PastStep, Patch, Read, Segment
from screenlore.models.loading import load_model
from screenlore.models.recording import Recorder
from screenlore.testing import ScriptedModel
from tests.support.seeing_models import blank, screen_with

SAMPLE = Path(__file__).parents[1] / "samples" / "recorded-replies-1.jsonl"
IMAGE = screen_with((20, 10), (5, 5), half=2)
BOX = Box(1, 2, 7.5, 8)
MATCH = Match(Point(3, 4), BOX, "Größe", 0.5, kind="checkbox", states=frozenset({"checked"}))
CLICKED = ActionAnswer((act.Click(Point(1, 2)), act.Press(("Control", "s"))), "why")
CALLS = [
    (Locate(IMAGE, "a"), LocateAnswer((MATCH, MATCH), ambiguous=True, raw="[1,2]", usage=Usage(9, 3, 0.25))),
    (Locate(IMAGE, "a", wants_field=True), LocateAnswer(nearest=(MATCH,))),
    (Read(IMAGE), ReadAnswer((Span("two\u2028lines 你好", BOX, 0.75, (Span("two", BOX),)),))),
    (Count(IMAGE, "a"), CountAnswer(7, (MATCH,))),
    (Segment(IMAGE, box=BOX), SegmentAnswer(np.eye(10, 20, dtype=np.float32), (MATCH,))),
    (Segment(IMAGE, "nothing"), SegmentAnswer()),
    (Ask(IMAGE, "a"), TextAnswer("yes")),
    (Describe(IMAGE, (Patch(1.0, BOX, IMAGE),)), TextAnswer("A toast.")),
    (NextAction(IMAGE, "a"), CLICKED),
    (NextAction(IMAGE, "a", history=(PastStep(IMAGE, CLICKED),)), ActionAnswer((act.Finish("ok"),))),
]


def record(calls, path="calls.jsonl"):
    recorder = Recorder(ScriptedModel([answer for _, answer in calls]), Path(path))
    for request, _ in calls:
        recorder.answer(request)


@pytest.mark.parametrize("path", ["calls.jsonl", SAMPLE], ids=["fresh", "the sample of version 1"])
def test_every_kind_of_answer_comes_back_as_it_was(path):
    record(CALLS)

    for request, answer in reversed(CALLS):
        replayed = load_model(f"replay:{path}").answer(request)

        assert replace(replayed, model="", seconds=0.0, attempts=()) == answer
        assert np.array_equal(getattr(replayed, "alpha", None), getattr(answer, "alpha", None))
        assert (replayed.model, replayed.attempts[0].model) == (f"replay:{path}", "scripted")


@pytest.mark.parametrize(
    "request_", [Locate(IMAGE, "b"), Locate(screen_with((20, 10)), "a"), Ask(IMAGE, "b", case_id="7")]
)
def test_a_miss_is_an_error(request_):
    record(CALLS)

    with pytest.raises(ModelError, match="no recorded reply"):
        load_model("replay:calls.jsonl").answer(request_)


def test_the_case_id_comes_before_the_hash():
    record([(Ask(IMAGE, "same", case_id="one"), "first"), (Ask(IMAGE, "same", case_id="two"), "second")])
    replay = load_model("replay:calls.jsonl")

    assert replay.answer(Ask(blank(1, 1), "reworded", case_id="one")).text == "first"
    assert replay.answer(Ask(IMAGE, "same", case_id="new")).text == "second"


@pytest.mark.parametrize("error", [UnreadableReply("garbled", "la la"), Unsupported("unable")])
def test_a_models_own_failure_is_replayed_but_an_outage_is_not(error):
    for request, failure in ((Read(IMAGE), error), (Ask(IMAGE, "a"), ModelError("down"))):
        with pytest.raises(type(failure)):
            record([(request, failure)])

    with pytest.raises(type(error), match=str(error)):
        load_model("replay:calls.jsonl").answer(Read(IMAGE))
    with pytest.raises(ModelError, match="no recorded reply"):
        load_model("replay:calls.jsonl").answer(Ask(IMAGE, "a"))


def test_the_environment_or_the_configuration_records_any_model(serve, configure, monkeypatch):
    server = serve(["[500,500]"])
    configure(f'[models.m]\nid = "UI-Venus-1.5-2B@{server.url}"\nrecord = "out/venus.jsonl"')
    with monkeypatch.context() as patch:
        patch.setenv("SCREENLORE_RECORD", "all.jsonl")
        screenlore.find(IMAGE, "a", model="m")
    server.close()

    for spelling in ("replay:all.jsonl", "replay:out/venus.jsonl", "replay:all.jsonl#generic"):
        assert screenlore.find(IMAGE, "a", model=spelling).point == (10, 5)
    with pytest.raises(UnreadableReply):
        screenlore.find(IMAGE, "a", model="replay:all.jsonl#wevisone")


def test_a_torn_line_costs_only_itself_and_new_lines_are_seen():
    record([(Ask(IMAGE, "a"), "kept"), (Ask(IMAGE, "b"), "torn")])
    path, replay = Path("calls.jsonl"), load_model("replay:calls.jsonl")
    path.write_bytes(path.read_bytes()[:-30])

    with pytest.raises(ModelError, match="1 of its lines are damaged"):
        replay.answer(Ask(IMAGE, "b"))
    record([(Ask(IMAGE, "c"), "later")])

    assert [replay.answer(Ask(IMAGE, question)).text for question in "ac"] == ["kept", "later"]


def test_nothing_is_appended_to_a_file_of_something_else():
    Path("notes.txt").write_text("mine\n")

    with pytest.raises(InputError, match="other than a recording"):
        record(CALLS, "notes.txt")
    assert Path("notes.txt").read_text() == "mine\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "There is no file of recorded replies"),
        ("id,raw\n1,[2]\n", "holds no recorded replies"),
        ('{"format": "recorded reply", "version": 2, "case": {"id": "1"}}', "line 1.*Upgrade screenlore"),
        (
            '{"format": "recorded reply", "kind": "read", "case_id": "1", '
            '"answer": {"spans": [{"text": "a", "box": [0, 0, 1, NaN]}]}}',
            "damaged",
        ),
        ('\n{"id": 1, "raw": "schön"}', "line 2.*not UTF-8"),
        ('{"format": "recorded reply", "kind": "read", "case_id": "1", "answer": {"spans": 5}}', "damaged"),
    ],
)
def test_a_file_that_cannot_be_replayed_says_why(content, message):
    if content:
        Path("calls.jsonl").write_text(content, "cp1252")

    with pytest.raises(InputError, match=message):
        load_model("replay:calls.jsonl").answer(Read(IMAGE, case_id="1"))


def test_another_tools_raw_replies_are_read_by_case_id():
    Path("run.jsonl").write_text('{"id": 1, "raw": "[500,500]"}\r\n\r\n{"id": 2, "raw": null}\r\n', "utf-16")
    replay = load_model("replay:run.jsonl#ui-venus")

    assert replay.answer(Locate(IMAGE, "a", case_id="1")).point == (10, 5)
    with pytest.raises(UnreadableReply):
        replay.answer(Locate(IMAGE, "a", case_id="2"))


def test_a_recording_that_went_through_other_tools_means_the_same():
    span = {"text": None, "box": ["0", "0", "9", "9"], "score": "0.5"}
    line = {
        "format": "recorded reply",
        "version": 1.0,
        "kind": "read",
        "case_id": "zoe\u0308",
        "seconds": None,
    }
    line |= {"usage": {"prompt_tokens": "9", "later_key": 1}, "answer": {"spans": [span]}}
    Path("calls.jsonl").write_text(json.dumps(line))

    answer = load_model("replay:calls.jsonl").answer(Read(IMAGE, case_id="zoë"))

    assert (answer.text, answer.spans[0].score, answer.usage.prompt_tokens) == ("", 0.5, 9)


def test_mai_uis_own_file_replays_with_no_images_and_no_dialect_named(shared_data):
    path = shared_data / "recorded-replies" / "SSPro.jsonl"
    replay, correct = load_model(f"replay:{path}"), 0

    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        answer = replay.answer(Locate(blank(*row["img_size"]), row["instruction"], case_id=row["id"]))
        correct += Box(*row["bbox"]).contains(answer.point)

    assert correct == 1060
