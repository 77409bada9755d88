"""A bad flow is refused before any screen opens, at its line."""

import pytest

from screenlore.automation.flows.syntax import read_flow
from screenlore.automation.flows.variables import Variables


@pytest.fixture
def flow_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCREENLORE_BROWSER", "must-not-be-started")
    (tmp_path / "page.html").touch()

    def write(text):
        (tmp_path / "flow.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "flow.yaml"

    return write


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("clik: Save", "Did you mean 'click'"),
        ("click Save", "a name, a colon"),
        ("click:", "click needs 'target'"),
        ("click: ' '", "it is empty"),
        ("click: [a, b]", "must be text, or a point"),
        ("{click: Save, expect: Saved}", "step of its own"),
        ("{click: Save, timeout: soon}", "must be a number"),
        ("{click: Save, timeout: -1}", "greater than or equal to 0"),
        ("{click: Save, within: [9, 9, 1, 1]}", "top left corner first"),
        ("type: {into: Note, txt: hi}", "Did you mean 'text'"),
        ("type: {into: Note, text: Hello, world}", "quote the text"),
        ("type: Hello ${nobody_set_this}", "--var nobody_set_this=VALUE"),
        ("type: Hello ${", "write ${$}{"),
        (r'type: "a\bb"', "is a control code"),
        (f"click: {'x' * 2001}", "over 2,000 characters"),
        ("press: Entr", "Did you mean 'enter'"),
        ("select: Large", "select: {option: …, into: …}"),
        ("scroll: sideways", "not a direction"),
        ("wait: 2", "wait takes no value"),
        ("upload: {files: gone.pdf, into: Attach}", "no file to upload"),
        ("go_to: gone.html", "no page at"),
        ("read: {pattern: '(', as: x}", "not a regular expression"),
        ("read: {label: Total, as: my total}", "letters, digits"),
        ("{wait: , within: [0, 0, inf, inf]}", "top left corner first"),
        ("read: {pattern: 'a{99999999999}', as: x}", "not a regular expression"),
        (f"upload: {{file: {'x' * 300}, into: Attach}}", "no file to upload"),
        ("rotate: x", "must be 0, 90, 180 or 270"),
        ("rotate: 90", "cannot be done on this screen"),
        ("check: Is it green?", "needs a model that can answer"),
        ("launch: mousepad", "at its start"),
    ],
)
def test_a_bad_last_step(cli, flow_file, tmp_path, step, cause):
    result = cli("run", flow_file(f"screen: page.html\nsteps:\n  - click: Fine\n  - {step}\n"), "--json")
    assert (result.code, result.json["status"], result.json["steps"]) == (2, "failed", [])
    assert "flow.yaml, line 4: " in result.json["error"]["message"]
    assert cause in result.err
    assert len(result.err.splitlines()) <= 2
    assert not (tmp_path / "screenlore-runs").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a flow"),
        ("- click: Save", "not a flow"),
        ("screen: page.html\nsteps:", "line 2: the flow has no steps"),
        ("screen: page.html\nstep: [wait]", "line 2: a flow has no key 'step'. Did you mean 'steps'"),
        ("screen: desktop\nsteps:\n- launch: app", "has no steps"),
        ("screen: page.html\nvars: {a: ''}\nsteps:\n- click: ${a}", "line 4: ${a} is empty"),
        ("screen: page.html\nvars:\n  a: ${unset_here}\nsteps: [wait]", "line 3: ${unset_here} has no value"),
        ("screen: page.html\nvars: {card: 1}\nsecrets: crad\nsteps:\n- type: ${card}", "Did you mean 'card'"),
        ("steps: [wait]", "names no screen"),
        ("steps: [wait]\nscreen: gone.html", "line 2: There is no page at"),
        ("steps: [wait]\nversion: 2\nnew: thing", "line 2: this flow is version 2"),
        ("screen: page.html\nviewport: wide\nsteps: [wait]", "line 2: The viewport"),
        ("screen: page.html\nstorage_state: gone.json\nsteps: [wait]", "line 2: There is no saved login"),
        ("screen: desktop\nlaunch: touch started\nsteps: [wait]", "line 2: This flow would start"),
        ("screen: desktop\nsteps:\n- launch: touch started\n- wait", "line 3: This flow would start"),
        ("screen: page.html\nsteps:\n- type: ${x}\n- read: {as: x}", "line 3: ${x} has no value"),
    ],
)
def test_a_bad_flow(cli, flow_file, tmp_path, text, cause):
    result = cli("run", flow_file(text))
    assert (result.code, result.out) == (2, "")
    assert cause in result.err
    assert not (tmp_path / "started").exists()


def test_a_missing_flow_still_writes_junit(cli, tmp_path):
    result = cli("run", tmp_path / "gone.yaml", "--junit", tmp_path / "junit.xml")
    assert result.code == 2
    assert "no flow at" in result.err
    assert 'errors="1"' in (tmp_path / "junit.xml").read_text()


def test_text_stays_as_typed(flow_file):
    flow = read_flow(flow_file("steps:\n- click: No\n- type: 007\n- expect: 12:30\n  within: [0, 0, 9, 9.5]"))
    assert [entry.step.texts() for entry in flow.entries] == [["No"], ["007"], ["12:30"]]
    assert flow.entries[2].step.within == (0, 0, 9, 9.5)


def test_variables_fill_once_and_those_from_the_environment_are_secret(monkeypatch):
    monkeypatch.setenv("FROM_CI", "hush")
    variables = Variables({"a": "${b}", "b": "$5", "api_key": "k-1", "card": "4242"}, ["card"])
    assert variables.fill("${a} ${$}{a} $${b} $$ ${FROM_CI}") == "${b} ${a} $$5 $$ hush"
    assert variables.secrets == {"hush", "k-1", "4242"}
