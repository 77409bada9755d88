"""Positions, counts and text, from each family's own way of writing them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from screenlore.core.errors import UnreadableReply
from screenlore.core.geometry import Box, Size
from screenlore.core.requests import Ask, Count, Locate, Read
from screenlore.models.dialects.base import Options
from screenlore.models.dialects.registry import DIALECTS
from tests.support.seeing_models import SPEAKERS, blank, written

SCREEN = blank(2000, 1000)


def locate(dialect, reply, image=SCREEN, **options):
    return DIALECTS[dialect](Options(**options)).parse(Locate(image, "Save"), reply)


def test_every_dialect_that_locates_has_a_speaker_in_these_tests():
    assert set(SPEAKERS) == {name for name, dialect in DIALECTS.items() if "locate" in dialect.kinds}


@pytest.mark.parametrize("name", SPEAKERS)
@given(
    width=st.integers(1, 9000), height=st.integers(1, 9000), x=st.floats(0.03, 0.97), y=st.floats(0.03, 0.97)
)
def test_a_point_survives_the_round_trip_within_its_quantisation(name, width, height, x, y):
    seen = DIALECTS[name]().sizing.size_for(Size(width, height))
    box = Box(x - 0.03, y - 0.03, x + 0.03, y + 0.03).scaled(*seen)
    steps = seen if SPEAKERS[name][1] else (1000, 1000)

    point = locate(name, written(name, box, seen), blank(width, height)).point

    for found, share, side, step in zip(point, (x, y), (width, height), steps, strict=True):
        assert found == pytest.approx(min(share * side, side - 1), abs=side / step / 2 + 1e-6)


@pytest.mark.parametrize("size", [(1366, 768), (5120, 1440)])
@pytest.mark.parametrize("value", [0, 0.5, 999, 1000, 1001])
@pytest.mark.parametrize(
    ("dialect", "form"),
    [("ui-venus-1.5", "[{0},{0}]"), ("qwen3-vl", '[{{"point_2d": [{0}, {0}]}}]'), ("generic", "[{0}, {0}]")],
)
def test_values_at_the_ends_of_the_scale_give_the_right_pixel_clamped(dialect, form, value, size):
    point = locate(dialect, form.format(value), blank(*size)).point

    assert point == pytest.approx([min(value / 1000 * side, side - 1) for side in size])


@pytest.mark.parametrize(
    ("dialect", "reply", "point"),
    [
        ("ui-venus-1.5", " [412, 87]\n", (824, 87)),
        ("ui-venus-1.5", "[100,100,300,200]", (400, 150)),
        ("ui-venus-1.5", "[100,100], [300,200]<|im_end|>", (400, 150)),
        ("ui-venus-2", "It is not [1,1].</think>\n[412,87]", (824, 87)),
        (
            "wevisone",
            "<ref>object 1: Save</ref> <box> <100><100><300><200><OBJ> </box><|im_end|>",
            (400, 150),
        ),
        ("wevisone", "<ref>Save</ref><box><100><100><300><200>", (400, 150)),
        ("wevisone", "<ref>Save</ref><point><412><87></point>", (824, 87)),
        ("wevisone", "<ref>a</ref><box>none</box>, <ref>b</ref><box><100><100><300><200></box>", (400, 150)),
        (
            "qwen3-vl",
            "Here:\n```json\n[{'bbox_2d': [100, 100, 300, 200], 'label': 'it'},]\n```\nDone.",
            (400, 150),
        ),
        ("qwen3-vl", 'It is at {"point_2d": [412, 87]}, I think.', (824, 87)),
        ("qwen3-vl", "Save(100,100),(300,200)", (400, 150)),
        (
            "qwen3-vl",
            "<|object_ref_start|>Save<|object_ref_end|><|box_start|>(100,100),(300,200)<|box_end|>",
            (400, 150),
        ),
        ("qwen3-vl", '[{"point_2d": [412, 87]}, {"point_2d": [412, 87]}]', (824, 87)),
        ("ui-tars-1", "Action: click(start_box='<|box_start|>(412,87)<|box_end|>')", (824, 87)),
        ("ui-tars-1", "Action: click(start_box='[100, 100, 300, 200]')", (400, 150)),
        ("ui-tars-1", "(412,87)", (824, 87)),
        (
            "mai-ui",
            '<grounding_think>{x}</grounding_think>\n<answer>\n{"coordinate":[412,87]}}\n</answer>',
            (824, 87),
        ),
    ],
)
def test_the_forms_that_models_write(dialect, reply, point):
    answer = locate(dialect, reply)

    assert answer.point == pytest.approx(point)
    assert not answer.ambiguous
    assert answer.raw == reply


@pytest.mark.parametrize(
    ("dialect", "reply"),
    [
        ("ui-venus-1.5", "[-1,-1]"),
        ("ui-venus-2", "<think>no such thing</think>[-1.00, -1.00]"),
        ("wevisone", "<ref>Save</ref><box>none</box>"),
        ("wevisone", "<ref>Save</ref><point>None</box>"),
        ("wevisone", "None"),
        ("qwen3-vl", "```json\n[]\n```"),
        ("qwen3-vl", "There are none."),
        ("qwen3-vl", "[-1,-1]"),
        ("generic", "[ ]"),
        ("mai-ui", '<answer>{"coordinate":[-1,-1]}</answer>'),
    ],
)
def test_a_refusal_is_absent(dialect, reply):
    assert locate(dialect, reply).status == "absent"


@pytest.mark.parametrize("dialect", SPEAKERS)
@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "<think>let me see [10,10]",
        "<think>it is at [10,10]</think>",
        "la la la",
        "I looked near [120,300] and it is not there.",
        "The checkbox [] is not there",
        "[412,",
        "[412]",
        "[1,2,3]",
        "[0,0,0,0]",
        "[300,300,100,100]",
        "[-1,500]",
        "[5000,87]",
        "[true,false]",
        "[NaN,NaN]",
        "[1e999,1]",
        "[__import__('os').getpid(),1]",
        '[{"label": "Save"}]',
        '[{"bbox_2d": [], "label": "Save"}]',
        '[{"bbox_2d": [1,2,30,40], "label": "a"}, {"bbox_2d": [50,',
        "<ref>Save</ref><box><10><10><30>",
        "<ref>Save</ref><box></box>",
        "<ref>Save</ref>",
        "Save",
        "Action: click(start_box='')",
    ],
)
def test_what_is_neither_an_answer_nor_a_refusal_is_an_error(dialect, reply):
    with pytest.raises(UnreadableReply) as caught:
        locate(dialect, reply)
    assert caught.value.raw == reply
    assert len(str(caught.value).splitlines()) == 2


def test_a_refusal_may_end_in_a_full_stop():
    assert not locate("generic", " [].", blank(100, 100))  # as SmolVLM writes it


def test_labels_with_no_tags_blame_the_server():
    with pytest.raises(UnreadableReply, match="strips special tokens"):
        locate("wevisone", "Save none")


def test_two_places_are_ambiguous():
    answer = locate("wevisone", "<ref>Save</ref><box><10><10><30><30>,<50><50><70><70></box>")

    assert answer.ambiguous
    assert [match.box for match in answer.matches] == [(20, 10, 60, 30), (100, 50, 140, 70)]


def test_a_stated_scale_and_order_of_axes_are_in_the_prompt_and_are_obeyed():
    options = {"scale": 1.0, "y_first": True}
    prompt = DIALECTS["generic"](Options(**options)).render(Locate(SCREEN, "Save")).messages[0].parts[1]

    assert "[y1, x1, y2, x2]" in prompt
    assert "to 1 at the right" in prompt
    assert locate("generic", "[0.25, 0.5]", **options).point == (1000, 250)


@pytest.mark.parametrize(
    ("dialect", "reply", "count", "matches"),
    [
        ("wevisone", "<ref>tabs</ref><point><120><35>,<260><35></point>\nTotal number: 2.", 2, 2),
        ("wevisone", "<ref>tabs</ref><box>none</box>\nTotal number: 0.", 0, 0),
        ("wevisone", "<ref>tabs</ref><point><120><35></point>\nTotal number: 40.", 40, 1),
        ("wevisone", "<ref>tabs</ref><point><120><35>,<120><35></point>\nTotal number: 2.", 1, 1),
        ("qwen3-vl", '[{"point_2d": [1, 2]}, {"point_2d": [30, 40]}]', 2, 2),
        ("generic", "[]", 0, 0),
    ],
)
def test_counts(dialect, reply, count, matches):
    answer = DIALECTS[dialect]().parse(Count(SCREEN, "tabs"), reply)

    assert (answer.count, len(answer.matches)) == (count, matches)


@pytest.mark.parametrize(
    ("dialect", "reply"),
    [
        (
            "wevisone",
            "<ref>R&D, 你好</ref><box><8><50><40><70></box>, <ref>File</ref><box><52><4><86><28></box>, "
            "<ref>File</ref><box><8><4><40><28></box>",
        ),
        (
            "qwen3-vl",
            '[{"bbox_2d": [8,50,40,70], "text_content": "R&D, \\u4f60好"}, '
            '{"bbox_2d": [8,4,86,28], "text_content": "File File"}]',
        ),
    ],
)
def test_text_comes_in_reading_order(dialect, reply):
    assert DIALECTS[dialect]().parse(Read(SCREEN), reply).text == "File File\nR&D, 你好"


@pytest.mark.parametrize("wrapping", ["{}", "```json\n{}\n```"])
def test_backticks_on_the_screen_are_no_fence(wrapping):
    reply = wrapping.format('[{"bbox_2d": [8,50,40,70], "text_content": "```python"}]')
    assert DIALECTS["qwen3-vl"]().parse(Read(SCREEN), reply).text == "```python"


def test_positions_with_no_text_are_not_an_empty_page():
    with pytest.raises(UnreadableReply):
        DIALECTS["qwen3-vl"]().parse(Read(SCREEN), '[{"bbox_2d": [8,50,40,70]}]')


@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_answers_a_plain_question(name):
    dialect, request = DIALECTS[name](), Ask(blank(64, 64), "Which {tab} is open?")

    assert "Which {tab} is open?" in dialect.render(request).messages[-1].parts
    assert dialect.parse(request, "<think>hm</think> Billing.<|im_end|>").text == "Billing."


@pytest.mark.parametrize(("file", "correct", "total"), [("SSPro", 1060, 1581), ("SSV2", 1207, 1272)])
def test_rescoring_mai_uis_recorded_replies_gives_the_published_figures(shared_data, file, correct, total):
    lines = (shared_data / "recorded-replies" / f"{file}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = list(map(json.loads, lines))

    points = [locate("mai-ui", row["raw_response"], blank(*row["img_size"])).point for row in rows]

    hits = [Box(*row["bbox"]).contains(point) for row, point in zip(rows, points, strict=True)]
    assert (sum(hits), len(rows)) == (correct, total)
    assert hits == [row["correctness"] == "correct" for row in rows]
