"""The studio's page in a real browser, beside a second browser that shows the app."""

import re
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from screenlore.automation.flows.plan import RunOptions
from screenlore.automation.flows.runner import run_flow
from screenlore.cli.app import run
from tests.support.browser import document, eventually
from tests.support.studio import PATIENCE, Person

expect.set_options(timeout=PATIENCE)

MARK = "<svg width=26 height=26 onclick='say(`Marked {}`)'><path d='M2 2h9l13 22H7z M20 2h4v7z' /></svg>"
APP = f"""<style>div {{ margin: 14px 0 }} svg {{ margin-left: 60px; vertical-align: middle }}</style>
<div><label>Name <input id=who></label> <label>Geheimwort <input id=word type=password></label></div>
<div><label>Size <select id=size><option>Small<option>Large</select></label>
<label><input id=rush type=checkbox> Rush order</label></div>
<div id=washer>Washer {MARK.format("washer")}</div><div id=spring>Spring {MARK.format("spring")}</div>
<div><button id=save onclick="say([who.value, word.value.length, size.value, rush.checked].join(' and '))"
>Save</button> <button id=off disabled>Archive</button>
<button id=odd onclick="say('<b>bold</b> move')">Boast</button></div>
<p id=message></p><script>function say(text) {{ message.textContent = text }}</script>"""
WRITTEN = """# Orders one part.
screen: app.html
timeout: 2
steps:
  # The buyer comes first.
  - type: {into: Name, text: Ada}   # any name will do
  - click: Store   # and no more
  - expect: Ada and 0
"""


@pytest.fixture
def studio(tab, stack):
    def start(flow=None, **options):
        Path("app.html").write_text(document(APP), encoding="utf-8")
        if flow:
            Path("flow.yaml").write_text(flow, encoding="utf-8")
        return stack.enter_context(Person(tab, screen=None if flow else "app.html", **options))

    return start


def at(person, selector):
    middle = "box => [box.x + box.width / 2, box.y + box.height / 2]"
    return person.screen.evaluate(f"({middle})(document.querySelector('{selector}').getBoundingClientRect())")


def test_what_is_recorded_replays_and_holds_no_password(studio, tab):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    person = studio()
    for selector, text in (("#who", "Zoë"), ("#word", "plum-tree-42")):
        person.click(at(person, selector))
        person.type(text)
    for selector in ("#size", "option:last-child", "#rush", "#spring svg"):
        person.click(at(person, selector))
    person.button("Marked spring")
    person.click(at(person, "#save"))
    person.button("Zoë and 12 and Large and true")
    steps = person.steps
    assert re.match(r"- click: .*right of Spring", steps.pop(4))
    assert steps == [
        "- type: {into: Name, text: Zoë}",
        '- type: {into: Geheimwort, text: "${PASSWORD}"}',
        "- select: {into: Size, option: Large}",
        "- set: {target: Rush order, to: checked}",
        "- expect: Marked spring",
        "- click: Save",
        "- expect: Zoë and 12 and Large and true",
    ]
    assert not any(b"plum" in path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert "plum" not in tab.content()
    assert {httpx2.URL(url).port for url in requests if url.startswith("http")} == {person.http.base_url.port}
    assert not run_flow(person.flow, RunOptions({"PASSWORD": "plum-tree-42"}), out=Path("run")).error


@pytest.mark.parametrize(("drawn", "step"), [("'•'", '"${PASSWORD}"'), ("event.key", "ok")])
def test_a_short_text_on_a_canvas_is_written_only_if_it_shows(tab, stack, drawn, step):
    canvas = f"""<canvas id=c width=400 height=100></canvas><script>pen = c.getContext('2d'), x = 20
    pen.font = '28px monospace'
    onkeydown = event => {{ if (event.key.length == 1) pen.fillText({drawn}, x += 17, 50) }}</script>"""
    Path("app.html").write_text(document(canvas), encoding="utf-8")
    person = stack.enter_context(Person(tab, screen="app.html"))
    person.type("ok")
    person.press("Enter")
    assert person.steps in (
        [f"- type: {step}", "- press: Enter"],
        [f"- type: {{text: {step}}}", "- press: Enter"],
    )


def test_pointing_and_queries_say_what_is_there(studio, tab):
    person = studio()
    person.move(at(person, "#off"))
    expect(tab.locator("#tip")).to_have_text("button · disabledArchive")
    expect(tab.locator("#outline")).to_be_visible()
    for query, why in (
        ("Archive", "which is disabled"),
        ("Saved", 'Nearest: "Save"'),
        ("Boast", "Finds the"),
    ):
        tab.fill("#query", query)
        expect(tab.locator("#why")).to_contain_text(why)
    tab.press("#query", "Enter")
    person.button("<b>bold</b> move")
    tab.get_by_text("Check", exact=True).click()
    person.click(at(person, "#rush"))
    assert person.steps == [
        "- click: Boast",
        '- expect: "<b>bold</b> move"',
        "- expect_state: {target: Rush order, state: unchecked}",
    ]
    assert tab.locator("#steps b", has_text="bold").count() == 0
    assert httpx2.get(person.http.base_url.join("/api/frame"), trust_env=False).status_code == 401


def test_a_failure_pauses_and_the_right_target_is_picked(studio, tab):
    person = studio(WRITTEN)
    person.button("▶ Run all")
    expect(tab.locator("#failure")).to_contain_text('line 7: Could not find "Store"')
    person.button("Pick the right target")
    person.click(at(person, "#save"))
    expect(tab.locator("#steps li.passed")).to_have_count(3)
    assert person.flow.read_text("utf-8") == WRITTEN.replace("Store", "Save")


def test_steps_are_edited_by_keyboard_and_no_work_is_lost(studio, tab):
    person, steps = studio(WRITTEN), tab.locator("#steps li")

    def press(*keys):
        for key in keys:
            tab.keyboard.press(key)
            person.rest()

    press("Shift+F6", "Alt+ArrowDown")
    assert [line[:7] for line in person.steps] == ["- click", "# The b", "- type:", "- expec"]
    press("Delete")
    assert "Ada}" not in person.flow.read_text("utf-8")
    press("Control+z", "Control+z")
    assert person.flow.read_text("utf-8") == WRITTEN

    person.flow.write_text(WRITTEN + "  - press: Tab\n", encoding="utf-8")
    expect(steps).to_have_count(4)
    steps.last.dblclick()
    tab.fill("#steps textarea", "- prss: Enter")
    press("Enter")
    expect(tab.locator("#failure")).to_contain_text("press")
    tab.fill("#steps textarea", "- press: Enter")
    tab.reload()
    expect(tab.locator("#steps textarea")).to_have_value("- press: Enter")
    person.stop()
    expect(tab.locator("#saving")).to_have_text("Not connected")
    person.start()
    person.rest()
    tab.press("#steps textarea", "Enter")
    eventually(lambda: person.flow.read_text("utf-8") == WRITTEN + "  - press: Enter\n")


def test_the_command_refuses_what_it_cannot_record_to(capsys):
    assert run(["studio", "app.html", "--no-open"]) == 2
    assert "give the screen as --screen" in capsys.readouterr().err
    assert run(["studio", "--no-open"]) == 2
    assert "--screen" in capsys.readouterr().err
    assert not Path("flow.yaml").exists()
