"""No string makes a parser crash or hang."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from screenlore.core.errors import UnreadableReply
from screenlore.core.limits import MAX_REPLY_CHARS
from screenlore.core.requests import Ask, Count, Locate, NextAction, Read
from screenlore.models.dialects.registry import DIALECTS
from tests.support.seeing_models import blank

IMAGE = blank(1366, 768)
REQUESTS = [Locate(IMAGE, "a"), Count(IMAGE, "a"), Read(IMAGE), Ask(IMAGE, "a")]
REQUESTS += [NextAction(IMAGE, "a", platform) for platform in ("desktop", "mobile")]
PARSERS = [
    (family(), request)
    for family in DIALECTS.values()
    for request in REQUESTS
    if request.kind in family.kinds
]

REPLIES = [
    "<think>a</think><action>Sequence(actions=[Click(box=(1,2)), Hotkey(keys=['a'], repeat=2)])</action>",
    "<ref>a</ref><box><1><2><30><40><OBJ>,<5><6><70><80></box>\nTotal number: 2.",
    '```json\n[{"bbox_2d": [1, 2, 30, 40], "label": "a"}]\n```',
    '<tool_call>{"arguments": {"action": "scroll", "pixels": 5, "coordinate": [1, 2]}}</tool_call>',
    "Thought: a\nAction: drag(start_box='<|box_start|>(1,2)<|box_end|>', end_box='(3,4)')",
    '<grounding_think>a</grounding_think><answer>{"coordinate":[1,2]}</answer>',
    "a(1,2),(30,40)",
]
SPLINTERS = [
    *"()[]{},:='\"\\ \n-.²٣\x00\ud800",
    "null",
    "9" * 400,
    "\\u",
    "\\ud83d",
    "<1>",
    "</",
    "```",
    "Wait()",
]


@st.composite
def damaged_replies(draw):
    reply = draw(st.sampled_from(REPLIES))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(reply)))
        reply = (
            reply[:start] + draw(st.sampled_from(["", *SPLINTERS])) + reply[start + draw(st.integers(0, 6)) :]
        )
    return reply


def points_read_from(reply):
    points = []
    for dialect, request in PARSERS:
        with contextlib.suppress(UnreadableReply):
            answer = dialect.parse(request, reply)
            things = getattr(answer, "matches", ()) + getattr(answer, "actions", ())
            points += [thing.point for thing in things if getattr(thing, "point", None)]
    return points


@settings(max_examples=400)
@given(st.one_of(st.text(), damaged_replies()))
def test_any_string_is_an_answer_on_the_image_or_an_unreadable_reply(reply):
    assert all(IMAGE.size.box.contains(point) for point in points_read_from(reply))


@pytest.mark.timeout(120)
@pytest.mark.parametrize(
    "unit", ["(", "[{", "a(b=", "' ", " ", "\n", "\\", "<ref>", "<1>", "Action: ", "9", ") "]
)
@pytest.mark.parametrize("opening", ["", "Type(content='", "<ref>a</ref><box>"])
def test_long_repetitive_replies_are_refused_without_hanging(unit, opening):
    # Quadratic work on this much text, in every parser, would run into the time limit.
    assert points_read_from(opening + unit * (40_000 // len(unit)) + "x") == []


def test_a_reply_past_the_limit_is_refused():
    with pytest.raises(UnreadableReply, match="characters long"):
        DIALECTS["generic"]().parse(Ask(IMAGE, "a"), "a" * (MAX_REPLY_CHARS + 1))
