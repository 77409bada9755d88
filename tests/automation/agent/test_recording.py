"""What the record of a task and its saved flow may hold, and must."""

import json

import pytest

from screenlore.automation.flows.syntax import read_flow
from screenlore.core.actions import Click, Finish, Press, Type
from screenlore.core.geometry import Point
from screenlore.testing import ScriptedModel
from tests.support.agents import at, scripted

LOGIN = """<form onsubmit="done(p.lang || p.value); document.body.innerHTML = 'Welcome home'; return false">
  <p><label>Nutzer <input></label><p><label>Zugang <input id=p {}></label><p><button>Los</button></form>"""
STARS = "oninput=\"lang += event.data; value = '*'.repeat(lang.length)\""


def written(folder):
    files = (file for file in folder.rglob("*") if file.suffix in (".json", ".html", ".yaml"))
    return "".join(file.read_text(encoding="utf-8") for file in files)


@pytest.mark.parametrize("kind", ["type=password", STARS])
def test_a_password_that_the_model_types_is_never_shown_or_saved(on_page, tmp_path, kind):
    session, printed = on_page(LOGIN.format(kind), out=tmp_path), []
    session._trace.on_turn = lambda turn: printed.append(json.dumps(turn))
    model = scripted(Click(at(session, "Nutzer", "textbox")), Type("ada\tZebra-4471\n"), Finish())
    verifier = ScriptedModel(lambda _: "Yes.")
    result = session.do("Sign in with Zebra-4471", model=model, verifier=verifier, save=tmp_path / "f.yaml")
    assert (result.status, session.tree().title) == ("done", "Zebra-4471")
    assert "Zebra" not in written(tmp_path) + str(printed) + str(result.to_json())
    assert r'text: "ada\t${PASSWORD}\n"' in result.flow.read_text()
    assert "Set PASSWORD" in result.reason


def test_a_password_that_is_never_typed_is_not_shown_either(on_page, tmp_path):
    session = on_page(LOGIN.format("type=password autofocus"), out=tmp_path)
    result = session.do("Sign in", model=scripted(Type("ada\tZebra-4471")), dry_run=True)
    assert "Zebra" not in written(tmp_path) + str(result.to_json())
    assert session.do("Sign in", model=scripted(Press(("z",)), Finish())).steps[0]["status"] == "refused"


@pytest.mark.parametrize(
    ("script", "check"),
    [
        ("said.innerText = '3 items left'", "- expect: 3 items left"),
        ("said.innerText = 'Filed your claim as 88213 at 12:04'", "- expect: Filed your claim as"),
        ("toast('Stored 2 rows', 600)", "- expect: Stored 2 rows"),
        ("milk.remove()", "- wait_until_gone: Fetch milk"),
        ("document.body.append(document.querySelector('h1').cloneNode(true))", "# The flow has no check"),
    ],
)
def test_a_saved_check_was_false_before_the_task(on_page, tmp_path, script, check):
    session = on_page(
        f"""<h1>My errands</h1><p id=said>4 items left<p id=milk>Fetch milk<p>Walk the dog
        <p><button onclick="{script}">Go</button>"""
    )
    result = session.do("Go", model=scripted(Click(at(session, "Go")), Finish()), save=tmp_path / "f.yaml")
    assert result.flow.read_text().splitlines()[-1].strip().startswith(check)
    assert ("no check" in result.reason) == check.startswith("#")


@pytest.mark.parametrize(("role", "start"), [("checkbox", ""), ("text", "checked")])
def test_a_saved_toggle_is_a_state_that_a_second_run_keeps(on_page, tmp_path, role, start):
    session = on_page(f"<input type=checkbox id=c {start}> <label for=c>Rush order</label>")
    x, y = at(session, "Rush order", "checkbox")
    model = scripted(Click(Point(x + 50 * (role == "text"), y)), Finish())
    flow = read_flow(session.do("Change it", model=model, save=tmp_path / "f.yaml").flow)
    assert [entry.step.name for entry in flow.entries] == ["set", "expect_state"]
    for step in (entry.step for entry in flow.entries):
        step.run(session)
    session.expect_state("Rush order", "unchecked" if start else "checked")
