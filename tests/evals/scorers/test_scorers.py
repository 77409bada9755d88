import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco

from screenlore import UnreadableReply, Unsupported
from screenlore.core.answers import CountAnswer, LocateAnswer, Match, ReadAnswer, SegmentAnswer, Span
from screenlore.core.geometry import Box, Point
from screenlore.evals.case_samples import hiding
from screenlore.evals.evaluate import evaluate
from screenlore.evals.scorers.judge import read_score
from screenlore.evals.scorers.overlap import THRESHOLDS, box_rates
from screenlore.evals.scorers.text import says
from screenlore.testing import ScriptedModel
from tests.support.scored import HIT, MISS, clicks, write_suite


@pytest.fixture
def score(tmp_path):
    def run(rows, replies):
        rows = [{"id": f"c{n}", "image": f"s{n}.png", "question": "it", **row} for n, row in enumerate(rows)]
        return evaluate(write_suite(tmp_path, rows), ScriptedModel(replies), out=tmp_path / "out")

    return run


@pytest.mark.parametrize(
    ("reply", "wanted", "expected"),
    [
        ("It reads  “Don’t SAVE”.", "don't save", True),
        ("The total is 42.", "42", True),
        ("$1,200.00", "$1,200", True),
        ("142", "42", False),
        ("42.5", "42", False),
        ("1,000", "1", False),
        ("INV-10145, then INV-1014", "INV-1014", True),
        ("I cannot tell", "No", False),
        ("按钮是保存文件", "保存", True),
        ("", "Save", False),
        ("Save", " ", False),
    ],
)
def test_a_reply_says_the_text(reply, wanted, expected):
    assert says(reply, wanted) == expected


def test_identity_takes_the_name_or_an_alias_as_whole_words(score):
    case = {"kind": "identity", "answer": "Mail", "aliases": ["Post App"]}
    assert score([case] * 4, ["This is mail.", "the post app", "Gmail", ""]).correct == 2


def test_point_hits_are_counted_apart_from_label_hits_and_an_echo_is_neither(score):
    def named(label):
        return LocateAnswer((Match(Point(*MISS), label=label),))

    case = {"kind": "click", "box": [10, 10, 30, 30], "label": "Save", "question": "keep the file"}
    rows = [*[case] * 5, case | {"question": "Save"}]
    result = score(rows, [(30, 30), named("save…"), named("Save as"), MISS, None, named("Save")])
    assert result.correct == 2
    assert result.metrics == {
        "point_hits": 1,
        "label_hits": 1,
        "wrong_refusals": 1,
        "wrong_refusal_rate": 1 / 6,
    }


def test_only_a_refusal_passes_an_absent_case(score):
    replies = [None, HIT, UnreadableReply("garbage", "???"), Unsupported("no"), HIT]
    result = score([*[{"kind": "absent"}] * 4, clicks(5)[4]], replies)
    assert result.metrics["rejection_rate"] == 0.25
    assert (result.unreadable, result.unsupported, result.errors) == (1, 1, 0)
    assert (result.totals["present"].accuracy, result.totals["all"].accuracy, result.accuracy) == (
        1,
        0.4,
        0.4,
    )


def test_with_no_judge_activity_goes_by_key_facts_and_says_so(score):
    case = {"kind": "activity", "answer": "Paying an invoice", "facts": ["paying", "invoice"]}
    rows = [case, case, case, case | {"facts": []}]
    result = score(rows, ["Paying invoices", "Looking at an invoice", " ", "Paying an invoice"])
    assert (result.correct, result.unscored, result.accuracy) == (1.5, 1, 0.5)
    assert any("key facts" in note and "no judge" in note for note in result.notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(("2", 2), ("**Score:** 1", 1), ("0.", 0), ("2/2", 2), ('```json\n{"score": 1}\n```', 1)),
        *(("It names the app.\nScore: 1", 1), ("It covers 2 of the 3 points", None), ("3", None)),
        *(("10", None), ("1.5", None), ("1\n2", None), ("", None), ('{"score": true}', None), ("[2]", None)),
        ("```\n1\n```\n```\n2\n```", None),
    ],
)
def test_a_judges_score_is_read_only_where_it_is_plain(text, expected):
    assert read_score(text) == expected


def test_boxes_match_at_the_thresholds_that_pycocotools_iou_reaches():
    random = np.random.default_rng(0)
    for true, found in random.uniform([0, 0, 60, 60], [20, 20, 80, 80], (50, 2, 4)):
        overlap = coco.iou([list(found)], [list(true)], [0])[0, 0]
        precision, _ = box_rates([Box.from_xywh(*true)], [Box.from_xywh(*found)])
        assert list(precision) == list(overlap >= THRESHOLDS)


def test_f1_is_formed_from_mean_precision_and_mean_recall(score):
    def found(*boxes):
        return CountAnswer(len(boxes), tuple(Match(Box(*box).center, Box(*box)) for box in boxes))

    one, two, nearly_one = [0, 0, 10, 10], [50, 50, 60, 60], [0, 0, 10, 7]
    rows = [{"kind": "detect", "boxes": boxes} for boxes in ([one, two], [one])]
    result = score(rows, [found(one), found(nearly_one, nearly_one)])
    # Up to 0.7: precision (1 + 1/2) / 2, recall (1/2 + 1) / 2. Above: precision 1/2, recall 1/4.
    assert result.metrics["detect_f1"] == pytest.approx((0.75 + 1 / 3) / 2)


def test_ocr_needs_the_text_and_the_place_and_counts_must_be_exact(score):
    boxes = [0, 0, 40, 10], [50, 0, 90, 10]
    spans = [{"text": text, "box": box} for text, box in zip(("Save", "file"), boxes, strict=True)]
    words = Span("save", Box(*boxes[0])), Span("flie", Box(*boxes[1]))
    line = ReadAnswer((Span("save flie", Box(0, 0, 90, 10), words=words),))
    counts = [{"kind": "count", "count": 0}] * 3
    result = score([{"kind": "ocr", "spans": spans}, *counts], [line, 0, 1, UnreadableReply("", "")])
    assert result.metrics == {"ocr_f1": 0.5, "exact_counts": 1 / 3}


def test_mask_metrics_agree_with_pycocotools(score, tmp_path):
    random = np.random.default_rng(1)
    true, found = random.random((2, 4, 100, 200)) < random.uniform(0.05, 0.9, (2, 4, 1, 1))
    for number, mask in enumerate(true):
        Image.fromarray(mask).save(tmp_path / f"m{number}.png")
    rows = [{"kind": "mask", "mask": f"m{number}.png"} for number in range(4)]
    result = score(rows, [SegmentAnswer(mask.astype(np.float32)) for mask in found])
    pairs = [
        [coco.encode(np.asfortranarray(m, np.uint8)) for m in pair] for pair in zip(true, found, strict=True)
    ]
    shared, joint = (sum(int(coco.area(coco.merge(pair, intersect=how))) for pair in pairs) for how in (1, 0))
    assert result.metrics["ciou"] == pytest.approx(shared / joint)
    assert result.metrics["giou"] == pytest.approx(np.mean([coco.iou([a], [b], [0]) for a, b in pairs]))


def test_a_mattes_error_is_in_thousandths_and_no_matte_is_all_clear(score, tmp_path):
    Image.new("L", (200, 100), 102).save(tmp_path / "m.png")
    replies = [SegmentAnswer(np.full((100, 200), 0.6, np.float32)), SegmentAnswer()]
    assert score([{"kind": "matte", "mask": "m.png"}] * 2, replies).metrics["mad"] == pytest.approx(300)


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ({"app": "Mail", "activity": "writing", "elements": ["Send"], "spoken": "Click Send"}, True),
        ({"app": "Mail", "activity": "", "elements": ["Send"], "spoken": "Click Send"}, False),
        ({"app": "Mail", "activity": "writing", "elements": [], "spoken": "Click Send"}, False),
        ({"app": "Mail", "activity": "writing", "elements": ["Send"], "spoken": "Send at 840,96"}, False),
        ({}, False),
    ],
)
def test_a_pace_fixture_passes_if_every_check_does_and_its_prompt_names_no_app(tmp_path, reply, passes):
    (tmp_path / "send.txt").write_text(
        "USER: click send\nAPP_FRONTMOST: Mail\nAX_TREE:\n  [0] button|840,96|Send|\n"
        "OCR_TEXT:\nMail: draft\n\n"
        "EXPECT_APP: Mail\nEXPECT_ACTIVITY: writing a message\nEXPECT_ELEMENTS_MIN: 1\n"
        "SPOKEN_MUST_CONTAIN: Send\nSPOKEN_MUST_NOT_CONTAIN: 840\n"
    )
    model = ScriptedModel([f"Here: {json.dumps(reply)}"])
    assert evaluate(tmp_path, model, out=tmp_path / "out").correct == passes
    assert "draft" in model.requests[0].question
    assert "Mail" not in model.requests[0].question


def test_the_recorded_screenspot_pro_run_scores_as_published(cli, shared_data, tmp_path):
    data = shared_data / "recorded-replies"
    arguments = ("eval", data / "screenspot-pro", "-m", f"replay:{data / 'SSPro.jsonl'}", "--out", tmp_path)
    result = cli(*arguments, "--json").json
    assert [result[key] for key in ("cases", "correct", "unscored", "errors")] == [1581, 1060, 0, 0]
    rows = list(map(json.loads, (data / "SSPro.jsonl").read_text(encoding="utf-8").splitlines()))
    assert len(result["by"]["group / target"]) == 12
    for name, tally in result["by"]["group / target"].items():
        marks = [row["correctness"] for row in rows if f"{row['group']} / {row['ui_type']}" == name]
        assert (tally["correct"], tally["cases"]) == (marks.count("correct"), len(marks))


def test_a_pace_pattern_is_searched_for_and_one_that_never_ends_is_an_error(tmp_path):
    for name, pattern in (("a", "(?i)^A{40}(?=!)"), ("b", "^b"), ("c", "(a|aa)+$")):
        (tmp_path / f"{name}.txt").write_text(f"USER: speak\nSPOKEN_MUST_MATCH_REGEX: {pattern}\n")
    result = evaluate(tmp_path, ScriptedModel(["a" * 40 + "!"] * 3), out=tmp_path / "out")
    assert (result.cases, result.correct, result.errors) == (3, 1, 1)
    assert "regular expression ran for over" in result.notes[0]


def test_no_reply_or_name_makes_the_search_for_it_endless():
    assert not says("1" * 100_000, "1")
    assert hiding(["- " * 30 + "x y", "--"])("-" * 60 + "X_Y") == "-" * 60 + "…"
