"""Scripted servers prove that each family's replies drive a real screen. They say nothing of its accuracy."""

import json

import pytest

import screenlore
from screenlore.core.actions import Click, Finish, KeyDown
from screenlore.models.dialects.registry import DIALECTS
from screenlore.screens.base import front_app
from screenlore.testing import ScriptedServer, ServerReply
from tests.support.agents import at, scripted, venus
from tests.support.desktop import Probe, held_down, shared_desktop, x_connection

FORM = """<label>Name <input id=who></label> <button onclick="done('kept ' + who.value)">Keep</button>"""


def tool(**arguments):
    call = json.dumps({"name": "computer_use", "arguments": arguments})
    return f"Thought: Go on.\n<tool_call>\n{call}\n</tool_call>"


def think(call):
    return f"<think>Go on.</think><action>{call}</action>"


QWEN = (
    lambda x, y: tool(action="left_click", coordinate=[x, y]),
    tool(action="type", text="Zoë"),
    tool(action="answer", text="Kept") + tool(action="terminate", status="success"),
)
TARS = (
    lambda x, y: f"Thought: Go on.\nAction: click(start_box='({x},{y})')",
    "Thought: Go on.\nAction: type(content='Zoë')",
    "Thought: Go on.\nAction: finished(content='Kept')",
)
VENUS = (
    lambda x, y: think(f"Click(box=({x},{y}))"),
    think("Type(content='Zoë')"),
    think("Finished(content='Kept')"),
)
MAGE = (
    lambda x, y: tool(action="click", coordinate=[x, y]),
    tool(action="type", text="Zoë"),
    tool(action="terminate", status="success", msg_to_user="Kept"),
)
# A click, typing and finishing; and whether coordinates are pixels of the image as it was sent.
FAMILIES = {
    "ui-venus-1.5": (VENUS, False),
    "ui-venus-2": (VENUS, False),
    "qwen3-vl": (QWEN, False),
    "qwen2.5-vl": (QWEN, True),
    "ui-tars": (TARS, True),
    "ui-tars-1": (TARS, False),
    "mage-vl-cowork": (MAGE, False),
}


@pytest.mark.parametrize("dialect", [name for name, each in DIALECTS.items() if "next_action" in each.kinds])
def test_each_acting_dialect_completes_a_task(on_page, dialect):
    (click, typing, finish), in_pixels = FAMILIES[dialect]
    session = on_page(FORM)
    steps = iter([at(session, "Name", "textbox"), typing, at(session, "Keep"), finish])

    def reply(request):
        width, height = request.images[-1].size if in_pixels else (1000, 1000)
        step = next(steps)
        return (
            step
            if isinstance(step, str)
            else click(round(step.x / 1280 * width), round(step.y / 800 * height))
        )

    with ScriptedServer(reply) as server:
        result = session.do("Keep the name Zoë", model=f"any@{server.url}#{dialect}")
    assert (result.status, result.answer, session.tree().title) == ("done", "Kept", "kept Zoë")
    assert [step["reasoning"] for step in result.steps] == ["Go on."] * 4
    assert "Go on." in server.requests[-1].text
    assert "The screen changed." in server.requests[-1].text
    assert result.tokens > 0


def test_thirty_steps_on_a_server_that_takes_one_image_and_little_text(on_page):
    session = on_page(
        "<p id=shown>0</p><script>onkeydown = () => done(shown.innerText = +shown.innerText + 7)</script>"
    )
    replies = venus("TakeNote(content='code is 4417')", *["Hotkey(keys=['a'])"] * 28, "Finished()")

    def reply(request):
        if len(request.images) > 1:
            return ServerReply("At most 1 image(s) may be provided in one request.", status=400)
        if len(request.text) > 2000:
            return ServerReply("This model's maximum context length is 2048 tokens.", status=400)
        return replies(request)

    with ScriptedServer(reply) as server:
        result = session.do("Count up", model=f"UI-Venus-2-9B@{server.url}")
    assert (result.status, len(result.steps), session.tree().title) == ("done", 30, "196")
    assert len(server.requests) <= 33  # each limit is learnt once
    last = server.requests[-1].text
    assert all(text in last for text in ("code is 4417", "earlier steps were taken", 'New text: "196"'))


def test_a_desktop_app_is_driven_until_the_person_takes_the_mouse(request):
    desktop = shared_desktop(request.config)
    with (
        desktop.entered(),
        Probe(desktop, blink=False),
        screenlore.connect("desktop:window=Probe") as session,
    ):
        (x, y), (width, height) = at(session, "Name"), session.screenshot().size
        click = f"Click(box=({x / width * 999:.0f},{y / height * 999:.0f}))"
        sequence = f"Sequence(actions=[{click}, Type(content='Ada')])"
        with ScriptedServer(venus(sequence, "Hotkey(keys=['ctrl','alt','t'])", "Finished()")) as server:
            assert session.do("Enter the name", model=f"UI-Venus-2-9B@{server.url}")
        assert "Ada" in [node.value for node in session.tree().walk()]
        assert front_app(session._context.screen) == session.tree().app != ""
        assert "There is no shell" in server.requests[-1].text

        def take_the_mouse(_):
            with x_connection() as connection:
                connection.core.WarpPointer(0, connection.root, 0, 0, 0, 0, 1200, 700)
                connection.sync()
            return Click(at(session, "Go"))

        result = session.do("Go", model=scripted(KeyDown(("Shift",)), take_the_mouse, Finish()))
        assert (result.status, result.reason) == (
            "needs_user",
            "The person took the mouse, so the run has stopped.",
        )
        assert "Waiting" in [node.name for node in session.tree().walk()]
        assert not held_down()
