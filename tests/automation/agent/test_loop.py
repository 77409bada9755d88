import json

import pytest

import screenlore
from screenlore import ModelError, UnreadableReply, Unsupported
from screenlore.core.actions import (
    CallUser,
    Click,
    Finish,
    GetUrl,
    Launch,
    Navigate,
    Press,
    Shell,
    Type,
    Wait,
)
from screenlore.core.geometry import Point
from screenlore.testing import ScriptedModel, ScriptedServer
from tests.support.agents import at, canvas, scripted
from tests.support.browser import eventually

CLOCK = """<p id=clock></p>
  <script>setInterval(() => clock.innerText = new Date().toLocaleTimeString(), 1000)</script>"""


def told(model):
    return [step.feedback for step in model.requests[-1].history]


@pytest.mark.alone
def test_the_model_sees_a_settled_screen_and_hears_what_happened(on_page):
    session = on_page(
        """<button onclick="s.hidden = false;
          setTimeout(() => { s.hidden = true; toast('Row 12 locked', 150) }, 900)"
        >Load</button><div id=s class=spinner hidden></div>"""
    )
    refused = (Shell("ls"), Launch("Mail"), Navigate("javascript:done('ran')"))
    model = scripted(
        Click(at(session, "Load")), Click(Point(900, 500)), Press(("a",)), *refused, GetUrl(), Finish()
    )
    assert session.do("Load", model=model)
    loaded, _, nothing, shell, launch, script, url = told(model)
    assert '"Row 12 locked"' in loaded
    assert "no effect" in nothing
    assert ("no shell" in shell, "no means" in launch, "blocked" in script) == (True, True, True)
    assert url.startswith("The URL is data:")
    assert session.tree().title != "ran"


@pytest.mark.parametrize(
    "body",
    [
        "<p><button onclick='done(1)'>Keep</button> <button onclick='done(2)'>Undo</button>",
        "<p><span>Row one</span> <button onclick='done(1)'>Keep</button>",
    ],
)
def test_a_click_on_what_changed_while_the_model_thought_is_not_sent(on_page, browser_screen, body):
    session = on_page(body)

    def think_while_it_changes(_):
        point = at(session, "Keep")
        browser_screen.evaluate(
            """() => { const p = document.querySelector("p"), row = p.querySelector("span");
            if (row) row.innerText = "Row two"; else p.append(" ", p.firstChild) }"""
        )
        eventually(lambda: browser_screen.capture().picture.digest != model.requests[0].image.digest)
        return Click(point)

    model = scripted(think_while_it_changes, Finish())
    session.do("Keep row one", model=model)
    assert not session.sent
    assert "changed after you saw it" in told(model)[0]


@pytest.mark.parametrize("beside", ["", CLOCK])
def test_clicking_a_dead_button_for_ever_is_stuck(on_page, beside):
    session = on_page(f"<button>Dead</button><p style='height: 200px'>{beside}")
    x, y = at(session, "Dead")
    model = ScriptedModel(lambda request: Click(Point(x + len(request.history) % 3, y)))
    result = session.do("Press it", model=model)
    assert (result.status, bool(result)) == ("stuck", False)
    assert len(session.sent) <= 6
    assert beside or all("no effect" in feedback for feedback in told(model))


def test_every_other_ending(on_page):
    session = on_page("<p>Nothing to do")
    unreadable = UnreadableReply("Gibberish.", "blah")

    def ending(*replies, **options):
        return session.do("Try", model=scripted(*replies), **options).status

    assert ending(unreadable, unreadable, GetUrl(), unreadable, unreadable, Finish()) == "done"
    assert ending(unreadable, [], unreadable) == "failed"
    assert ending(Finish(success=False)) == "failed"
    assert ending(CallUser("Which one?")) == "needs_user"
    assert ending(Click(Point(9, 9)), dry_run=True) == "needs_user"
    assert ending(GetUrl(), GetUrl(), max_steps=2) == "out_of_budget"
    assert ending(GetUrl(), max_tokens=100) == "out_of_budget"
    assert ending(Wait(600), timeout=0.5) == "out_of_budget"
    with pytest.raises(ModelError, match="Down"):
        ending(ModelError("Down."))
    with pytest.raises(Unsupported, match="--planner"):
        session.do("Try")
    assert not session.sent


def test_a_captcha_is_handed_over_before_the_model_sees_it(on_page, browser_screen):
    session = on_page("<p id=gate>Verify you are human")
    assert session.do("Go on", model=scripted(), yes=True).status == "needs_user"

    def solve(question):
        assert "CAPTCHA" in question
        browser_screen.evaluate("gate.innerText = 'Welcome'")
        return True

    assert session.do("Go on", model=scripted(Finish()), ask=solve)


def test_a_secret_is_typed_and_reaches_no_model_or_file(on_page, tmp_path):
    secret = "Kx7-horse/staple9"
    session = on_page("<label>Key <input autofocus size=30 oninput='done(this.value)'></label>", out=tmp_path)
    model = scripted(Type("${key}"), Finish())
    result = session.do(
        f"Enter {secret}", model=model, eyes="builtin", secrets={"key": secret}, save=tmp_path / "f.yaml"
    )
    assert session.tree().title == secret
    last = model.requests[-1]
    assert "${key}" in last.task
    texts = [
        last.task,
        *told(model),
        str(last.tree.to_json()),
        screenlore.read(last.image).text,
        str(result.to_json()),
    ]
    texts += [
        (tmp_path / name).read_text(encoding="utf-8") for name in ("trace.json", "report.html", "f.yaml")
    ]
    assert not [text for text in texts if "horse" in text]


@pytest.mark.parametrize("eyes", ["builtin", "wevisone"])
def test_eyes_correct_a_near_miss_and_send_back_a_click_on_nothing(on_page, eyes):
    session = on_page(canvas({"Details": (128, 80)}))
    model = scripted(Click(Point(700, 300)), Click(Point(700, 300)), Click(Point(200, 130)), Finish())

    def geometry(request):
        box = "<140><115><185><135>" if "each word" in request.text else "<100><100><225><150>"
        return f"<ref>Details</ref><box>{box}</box>"

    with ScriptedServer(geometry) as server:
        session.do(
            "Open details", model=model, eyes=eyes if eyes == "builtin" else f"WeVisOne-VL@{server.url}"
        )
    (shown,) = model.requests[0].tree.roots
    assert (shown.name, shown.box.contains(Point(208, 100))) == ("Details", True)
    assert ["nothing to click" in feedback for feedback in told(model)] == [True, True, False]
    assert 'just missed "Details"' in told(model)[2]
    assert (len(session.sent), session.tree().title) == (1, "Details")


def test_a_text_only_planner_names_targets_and_hears_of_absent_ones(on_page):
    session = on_page(
        "<label>Name <input id=who value=Old></label> <button onclick='done(who.value)'>Keep</button>"
    )
    steps = [
        {"plan": ["name it", "keep it"], "action": "click", "target": "Export"},
        {"action": "type", "into": "Name", "text": "Ada", "clear": True},
        {"action": "click", "target": "Keep"},
        {"action": "done", "answer": 3},
    ]
    with ScriptedServer(
        ["I would click.", *(f"```json\n{json.dumps(step)}\n```" for step in steps)]
    ) as server:
        result = session.do("Rename it to Ada", planner=f"some-llm@{server.url}")
    assert (result.status, result.answer, session.tree().title) == ("done", "3", "Ada")
    assert not any(request.images for request in server.requests)
    assert 'button "Keep"' in server.requests[0].text
    assert 'Could not find "Export"' in server.requests[2].text
    assert "name it; keep it" in server.requests[2].text
    assert sum(isinstance(action, Click) for action in session.sent) == 2


def test_done_is_not_believed_until_the_verifier_agrees(on_page):
    session = on_page("<p>Draft")
    model = scripted(Finish(), Finish())
    assert session.do("Keep it", model=model, verifier=ScriptedModel(["No, it is a draft.", "Yes."]))
    assert "it is a draft" in told(model)[0]
    result = session.do("Keep it", model=scripted(Finish(), Finish()), verifier=ScriptedModel(["Hm.", "No."]))
    assert result.status == "failed"


def test_a_planner_takes_a_flows_steps_and_reads_a_table(on_page):
    session = on_page(
        """<p><label>Size <select id=kind><option>Small<option>Large</select></label>
        <label><input type=checkbox id=rush> Rush</label>
        <button onclick="done(kind.value + rush.checked)">Keep</button>
        <table cellpadding=6><tr><th>Part<th>Price<tr><td>Washer<td>0.20<tr><td>Spring<td>1.10</table>"""
    )
    steps = [
        {"action": "select", "option": "Large", "into": "Size"},
        {"action": "set", "target": "Rush", "to": "checked"},
        {"action": "table"},
        {"action": "click", "target": "Keep"},
        {"action": "done"},
    ]
    with ScriptedServer(list(map(json.dumps, steps))) as server:
        assert session.do("Order it", planner=f"some-llm@{server.url}")
    assert session.tree().title == "Largetrue"
    assert "Spring,1.10" in server.requests[3].text
