"""Replies that choose actions, and the history that a model is shown."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from screenlore.core import actions as act
from screenlore.core.answers import ActionAnswer
from screenlore.core.errors import UnreadableReply
from screenlore.core.geometry import Point
from screenlore.core.requests import Locate, NextAction, PastStep
from screenlore.models.dialects.registry import DIALECTS, dialect_of
from tests.support.seeing_models import blank

SCREEN = blank(1000, 600)
ACTING = [name for name, dialect in DIALECTS.items() if "next_action" in dialect.kinds]
P, Q = Point(500, 60), Point(100, 300)


def actions(dialect, reply, platform="browser"):
    return list(DIALECTS[dialect]().parse(NextAction(SCREEN, "task", platform), reply).actions)


def venus(call):
    return f"<think>why</think>\n<action>{call}</action>\n<conclusion>so</conclusion>"


def tool(name="computer_use", **arguments):
    return f"Thought: why\n<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"


def rounded(action):
    return json.loads(json.dumps(act.action_to_json(action)), parse_float=lambda text: round(float(text), -1))


@pytest.mark.parametrize(
    ("platform", "call", "expected"),
    [
        ("browser", "Click(box=(500,100))", act.Click(P)),
        ("browser", "Type(content='cats')", act.Type("cats\n")),
        ("mobile", "Type(content='cats')", act.Type("cats")),
        ("browser", "Scroll(direction='down')", act.Scroll(0, 400)),
        ("mobile", "Scroll(start=(500,100), end=(100,500))", act.Swipe(P, Q)),
        ("browser", "Launch(url='https://example.test')", act.Navigate("https://example.test")),
        ("mobile", "Launch(app='Mail')", act.Launch("Mail")),
        ("browser", "Hotkey(keys=['ctrl','C'])", act.Press(("Control", "c"))),
        ("mobile", "PressHome()", act.SystemButton("home")),
        ("mobile", "PressRecent()", act.SystemButton("recent")),
        ("browser", "CallUser(content='42')", act.CallUser("42")),
        ("browser", "Finished(content='')", act.Finish()),
    ],
)
def test_ui_venus_1_5(platform, call, expected):
    assert actions("ui-venus-1.5", venus(call), platform) == [expected]


@pytest.mark.parametrize(
    ("platform", "call", "expected"),
    [
        ("desktop", "Click(box=(999,0))", [act.Click(Point(999, 0))]),
        ("desktop", "RightClick()", [act.Click(None, "right")]),
        ("desktop", "MouseDown()", [act.MouseDown()]),
        ("desktop", "Drag(end=(0,0))", [act.Drag(None, Point(0, 0))]),
        ("desktop", "Swipe(amount=-300, axis='vertical')", [act.Scroll(0, 300)]),
        ("desktop", "Swipe(amount=300, axis='horizontal')", [act.Scroll(300, 0)]),
        ("desktop", "Hotkey(keys=['down'], repeat=3)", [act.Press(("ArrowDown",), 3)]),
        ("desktop", "KeyDown(keys=['shift'])", [act.KeyDown(("Shift",))]),
        (
            "desktop",
            "Sequence(actions=[TripleClick(box=(0,0)), Type(content='report\\n'), Finished(content='ok')])",
            [act.Click(Point(0, 0), count=3), act.Type("report\n"), act.Finish("ok")],
        ),
        ("mobile", "Swipe(start=(500,100), end=(100,500))", [act.Swipe(P, Q)]),
        ("mobile", "LaunchApp(app='Mail')", [act.Launch("Mail")]),
        ("mobile", "GetScreenshot()", [act.Screenshot()]),
        ("mobile", "Answer(content='42')", [act.Tell("42")]),
        ("browser", "Type(content='cats')", [act.Type("cats")]),
        ("browser", "LongPress(point=(500,100), duration=20)", [act.LongPress(P, 20)]),
        ("browser", "Scroll(point=(500,100), direction='up')", [act.Scroll(0, -400, P)]),
        ("browser", "Launch(url='https://example.test')", [act.Navigate("https://example.test", True)]),
        ("browser", "PressHome()", [act.Press(("Home",))]),
        ("browser", "Hotkey(keys=('ctrl','+'))", [act.Press(("Control", "+"))]),
        ("browser", "SelectOption(index=2)", [act.SelectOption(2)]),
        ("browser", "TakeNote(content='n')", [act.TakeNote("n")]),
        ("browser", "GetUrl()", [act.GetUrl()]),
    ],
)
def test_ui_venus_2(platform, call, expected):
    assert actions("ui-venus-2", venus(call), platform) == expected
    assert actions("ui-venus-2", call, platform) == expected


def test_ui_venus_2_counts_to_999_on_a_computer_only():
    assert actions("ui-venus-2", "Hover(box=(333,333))", "desktop")[0].point == pytest.approx((1000 / 3, 200))
    assert actions("ui-venus-2", "Hover(box=(333,333))", "browser")[0].point == pytest.approx((333, 199.8))


@pytest.mark.parametrize(
    ("dialect", "platform", "reply", "expected"),
    [
        ("qwen3-vl", "desktop", tool(action="double_click", coordinate=[500, 100]), act.Click(P, count=2)),
        ("qwen3-vl", "desktop", tool(action="left_click_drag", coordinate=[500, 100]), act.Drag(None, P)),
        (
            "qwen3-vl",
            "desktop",
            tool(action="key", keys=["ctrl", "page_down"]),
            act.Press(("Control", "PageDown")),
        ),
        ("qwen3-vl", "desktop", tool(action="key", keys=["Page Down"]), act.Press(("PageDown",))),
        ("qwen3-vl", "desktop", tool(action="scroll", pixels=120), act.Scroll(0, -120)),
        ("qwen3-vl", "desktop", tool(action="wait", time=2), act.Wait(2)),
        ("qwen3-vl", "desktop", tool(action="terminate", status="failure"), act.Finish(success=False)),
        (
            "qwen3-vl",
            "mobile",
            tool("mobile_use", action="click", coordinate=[999, 0]),
            act.Click(Point(999, 0)),
        ),
        (
            "qwen3-vl",
            "mobile",
            tool("mobile_use", action="system_button", button="Back"),
            act.SystemButton("back"),
        ),
        (
            "qwen3-vl",
            "mobile",
            tool("mobile_use", action="key", text="KEYCODE_DEL"),
            act.Press(("Backspace",)),
        ),
        (
            "qwen3-vl",
            "mobile",
            tool("mobile_use", action="key", text="volume_up"),
            act.Press(("AudioVolumeUp",)),
        ),
        ("qwen3-vl", "mobile", tool("mobile_use", action="open", text="Mail"), act.Launch("Mail")),
        (
            "ui-tars-1",
            "desktop",
            "Thought: t\nAction: right_single(point='<point>500 100</point>')",
            act.Click(P, "right"),
        ),
        (
            "ui-tars-1",
            "desktop",
            "Action: drag(start_point='(500,100)', end_point='(100,500)')",
            act.Drag(P, Q),
        ),
        ("ui-tars-1", "desktop", "Action: hotkey(key='ctrl c')", act.Press(("Control", "c"))),
        (
            "ui-tars-1",
            "desktop",
            "Action: scroll(start_box='(500,100)', direction='down')",
            act.Scroll(0, 400, P),
        ),
        ("ui-tars-1", "desktop", "Action: type(content='a\nAction: wait()')", act.Type("a\nAction: wait()")),
        (
            "ui-tars",
            "mobile",
            "Reflection: r\nAction_Summary: s\nAction: press_back()",
            act.SystemButton("back"),
        ),
        (
            "mage-vl-cowork",
            "desktop",
            tool(action="click", coordinate=[500, 100], button="right"),
            act.Click(P, "right"),
        ),
        ("mage-vl-cowork", "desktop", tool(action="scroll", scroll_y=-999), act.Scroll(0, 600)),
        ("mage-vl-cowork", "desktop", tool("bash", command="ls"), act.Shell("ls")),
    ],
)
def test_the_other_families(dialect, platform, reply, expected):
    assert actions(dialect, reply, platform) == [expected]


AWKWARD = [
    "two\nlines",
    "你好 😀",
    'say "hi", it\'s (ok) \\',
    "a) b(c",
    "it's 5 o'clock",
    "</action>",
    "C:\\Users",
]
TYPING = {
    "ui-venus-2": "<action>Type(content={})</action>",
    "ui-tars": "Thought: type it\nAction: type(content={})",
    "qwen3-vl": '<tool_call>{{"name": "computer_use", '
    '"arguments": {{"action": "type", "text": {}}}}}</tool_call>',
}


@pytest.mark.parametrize("dialect", TYPING)
@pytest.mark.parametrize("text", AWKWARD)
@pytest.mark.parametrize("quoted", [repr, json.dumps, "'{}'".format, '"{}"'.format])
def test_typed_text_arrives_as_meant_however_it_was_quoted(dialect, text, quoted):
    assert actions(dialect, TYPING[dialect].format(quoted(text))) == [act.Type(text)]


@given(text=st.text().filter(lambda text: "<" not in text), quoted=st.sampled_from([repr, json.dumps]))
def test_any_properly_escaped_text_arrives_unchanged(text, quoted):
    assert actions("ui-venus-2", f"<action>Type(content={quoted(text)})</action>") == [act.Type(text)]


def test_an_unescaped_quote_does_not_swallow_the_next_action():
    tars = "Action: type(content='it's')\n\nhotkey(key='enter')"
    sequence = "Sequence(actions=[Type(content='it's'), PressEnter()])"

    assert (
        actions("ui-tars", tars)
        == actions("ui-venus-2", sequence)
        == [act.Type("it's"), act.Press(("Enter",))]
    )


def test_padded_action_names():
    assert actions("ui-venus-2", "<action>\n  Click (point = (500, 100) )\n</action>") == [act.Click(P)]
    assert actions("qwen3-vl", tool(action=" Left_Click\n", coordinate=[500, 100])) == [act.Click(P)]


@pytest.mark.parametrize("dialect", ACTING)
@pytest.mark.parametrize("platform", ["desktop", "browser"])
@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I have finished the task.",
        "<think>Finished(content='')",
        "<action>Finished(content='done')",
        "<action>Click(box=(500,",
        "<action>Click(box=())</action>",
        "<action>Click(box=None)</action>",
        "<action>Click(box=(-1,-1))</action>",
        "<action>Click(box=(5000,10))</action>",
        "<action>Click(bbox=(5,10))</action>",
        "<action>Click((5,10))</action>",
        "<action>Explode()</action>",
        "<action>Wait()</action><action>Finished()</action>",
        "<action>Hotkey(keys=['hyperdrive'])</action>",
        "<action>Hotkey(keys=[])</action>",
        "<action>Sequence(actions=[Finished(), Wait()])</action>",
        "<action>Sequence(actions=[Sequence(actions=[Wait()])])</action>",
        "<action>__import__('os').system('true')</action>",
        "Action: click(start_box='')",
        "Action: type(content='cut off",
        '<tool_call>{"name": "computer_use", "arguments": {"action": "terminate", "status": "success"',
        tool(action="left_click", coordinate=[]),
        tool(action="click"),
        tool(action="terminate"),
        tool(action="type", text=5),
    ],
)
def test_a_broken_reply_gives_no_action_and_is_not_done(dialect, platform, reply):
    with pytest.raises(UnreadableReply):
        actions(dialect, reply, platform)


def test_reasoning_is_kept_and_replayed_in_history():
    dialect = DIALECTS["ui-venus-2"]()
    answer = dialect.parse(
        NextAction(SCREEN, "t"), "The field is empty.</think><action>Click(point=(500,100))</action>"
    )

    chat = dialect.render(NextAction(SCREEN, "Find cats", history=(PastStep(SCREEN, answer, "No effect."),)))

    assert answer.reasoning == "The field is empty."
    assert [message.role for message in chat.messages] == ["system", "user", "assistant", "user"]
    assert chat.messages[0].parts[0].endswith("Find cats")
    assert chat.messages[2].parts == (
        "<think>The field is empty.</think><action>Click(point=(500,100))</action>",
    )
    assert "No effect." in chat.messages[3].parts[0]


@pytest.mark.parametrize("name", ACTING)
@pytest.mark.parametrize("platform", ["desktop", "browser"])
@pytest.mark.parametrize(
    "action",
    [
        act.Click(P),
        act.Click(P, count=2),
        act.Hover(P),
        act.Type('say "hi", it\'s\n'),
        act.Press(("Control", "ArrowLeft")),
        act.Scroll(0, 400),
        act.Wait(5),
        act.Finish(),
    ],
)
def test_another_models_step_is_put_in_this_models_own_words(name, platform, action):
    dialect = DIALECTS[name]()
    step = PastStep(SCREEN, ActionAnswer((action,), "why", raw="something in another dialect"))

    reply = dialect.past_reply(step, NextAction(SCREEN, "task", platform))

    (read_back,) = actions(name, reply, platform)
    if isinstance(action, act.Wait):
        assert read_back == (act.Wait() if "venus" in name else action)  # UI-Venus states no time
    else:
        assert rounded(read_back) == rounded(action)
    assert "why" in reply


@pytest.mark.parametrize("name", ACTING)
@pytest.mark.parametrize("platform", ["desktop", "browser", "mobile"])
@pytest.mark.parametrize("max_images", [None, 1])
def test_a_long_history_keeps_every_step_and_few_screenshots(name, platform, max_images):
    image = blank(64, 64)
    odd = [act.Upload(Point(1, 1), ("a.txt",)), act.Drag(None, Point(2, 2)), act.Click(), act.Shell("ls")]
    history = tuple(
        PastStep(image, ActionAnswer((odd[step % 4],), f"thought-{step}."), f"news-{step}.")
        for step in range(30)
    )

    chat = DIALECTS[name]().render(NextAction(image, "Pay {all}", platform, history), max_images)

    text = "".join(part for message in chat.messages for part in message.parts if isinstance(part, str))
    assert 1 <= len(chat.pictures) <= (max_images or 5)
    assert "Pay {all}" in text
    assert all(f"thought-{step}." in text and f"news-{step}." in text for step in range(30))


@pytest.mark.parametrize(
    ("dialect", "platform", "reply", "expected"),
    [
        ("ui-venus-2", "desktop", venus("Swipe(amount=-5, axis='vertical')"), act.Scroll(dy=600)),
        ("ui-venus-2", "browser", venus("LongPress(point=(500,100))"), act.LongPress(P, 20)),
        ("qwen3-vl", "desktop", tool(action="scroll", pixels=3), act.Scroll(0, -360)),
        ("qwen3-vl", "desktop", tool(action="left_click"), act.Click()),
        ("qwen3-vl", "mobile", tool(action="system_button", button="Menu"), act.SystemButton("recent")),
        ("qwen3-vl", "desktop", tool(action="type", text="a").removesuffix("</tool_call>"), act.Type("a")),
    ],
)
def test_a_reply_means_what_its_vendors_client_does(dialect, platform, reply, expected):
    assert actions(dialect, reply, platform) == [expected]


def test_qwen_may_answer_a_find_with_its_tool():
    dialect, request = dialect_of("Qwen/Qwen3.5-9B")(), Locate(SCREEN, "Save")
    assert dialect.parse(request, tool(action="left_click", coordinate=[500, 100])).point == P
    assert not dialect.parse(request, tool(action="terminate", status="failure"))
    with pytest.raises(UnreadableReply):
        dialect.parse(request, tool(action="wait"))


def test_ui_venus_is_asked_for_a_step_as_it_was_taught():
    request = NextAction(SCREEN, "task", "browser")
    assert isinstance(DIALECTS["ui-venus-1.5"]().render(request).messages[0].parts[0], str)
    assert DIALECTS["ui-venus-2"]().render(request).thinking
