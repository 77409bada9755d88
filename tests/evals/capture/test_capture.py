import json
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest

import screenlore
from screenlore.core.actions import Hover, Press
from screenlore.core.errors import InputError
from screenlore.core.geometry import Box
from screenlore.core.tree import Node, Tree
from screenlore.evals.capture.blanking import blank_tree
from screenlore.evals.case_samples import anonymous
from screenlore.evals.datasets import SuiteEditor, open_suite
from tests.support.browser import eventually, is_alive, need_chromium, page
from tests.support.desktop import end, need, shared_desktop

EXAMPLES = Path(__file__).parents[3] / "examples"
AT = "position:absolute;margin:0;left:{}px;top:{}px;width:{}px;height:{}px;box-sizing:border-box"
SHOP = page(f"""
    <title>Orders - Seedshop</title><h1>Open orders</h1>
    <p>Balance: $41.20</p>
    <label>Town <input value="Tromsø"></label>
    <button style="{AT.format(400, 200, 160, 40)}">Export orders</button>
    <button disabled>Archive</button> <button>Edit</button> <button>Edit</button>
    <button style="opacity:0">Ghost</button>
    <button style="{AT.format(400, 260, 160, 40)}">Beneath</button>
    <div style="{AT.format(390, 250, 200, 60)};background:#ccc">A banner</div>
""")


@pytest.fixture(scope="module")
def session():
    need_chromium()
    with screenlore.connect(page(""), viewport="640x360") as opened:
        yield opened


def stored(folder):
    return "".join(path.read_text("utf-8") for path in folder.rglob("*.json*"))


def test_the_command_saves_a_screen_in_one_coordinate_space_and_drafts_every_kind(cli, tmp_path):
    need_chromium()
    options = ("--screen", SHOP, "--viewport", "640x360", "--scale", "2", "--countdown", "0.1", "--json")
    outcome = cli("capture", tmp_path, *options)
    cases = open_suite(tmp_path).cases

    assert (outcome.code, outcome.json["cases"]) == (0, [case.id for case in cases])
    assert {(case.origin, case.shot.size) for case in cases} == {("draft", (1280, 720))}
    assert {case.answer for case in cases if case.kind in ("identity", "read")} == {
        "Seedshop",
        "$41.20",
        "Tromsø",
        "Archive",
    }
    clicks = {case.label: case.box for case in cases if case.kind == "click"}
    assert clicks["Export orders"] == Box(800, 400, 1120, 480)
    assert not {"Ghost", "Beneath"} & set(clicks)
    assert [case.facts for case in cases if case.kind == "activity"] == [("Open orders",)]
    assert '"Print orders" button' in [case.question for case in cases if case.kind == "absent"]
    assert Box(800, 400, 1120, 480) in [node.box for node in cases[0].shot.load_tree().walk()]


def test_passwords_and_chosen_regions_reach_no_file(session, tmp_path):
    session.go_to(
        page(f"""
        <title>Ada Private - Bank</title><button>Sign in</button>
        <input type=password aria-label=Password value=hunter2hunter2 style="{AT.format(20, 100, 200, 30)}">
        <input aria-label="API key" value=sk-shown-1234 style="{AT.format(20, 150, 200, 30)}">
        <table style="{AT.format(300, 100, 200, 30)}"><tr><th>Owner<td>Ada Private</table>
        <button aria-label="Remove Ada Private" style="{AT.format(20, 250, 40, 30)}">x</button>
        """)
    )
    (saved,) = screenlore.capture(tmp_path, session, blank=[(290, 90, 520, 140)]).screens

    assert not [word for word in ("hunter2", "sk-shown", "Ada", "Owner") if word in stored(tmp_path)]
    assert "Sign in" in saved.tree.read_text("utf-8")
    picture = SuiteEditor(tmp_path).shots()[0].load_image()
    for box in (Box(20, 100, 220, 130), Box(20, 150, 220, 180), Box(290, 90, 520, 140)):
        assert set(picture.crop(box).pixels.ravel()) == {96}


KEYS = {
    "statement": "<p>API key: sk-live-7Hq2Zp9XvB4mT6<p>Last used: sk-live-7Hq2Zp9XvB4mT6",
    "row": "<table cellpadding=8><tr><th>Client secret<td>Zp9XvB4mT6qq<td><button>Copy</button></table>",
    "under": "<h4>Access token</h4><code style='display:block;width:140px;word-break:break-all'>"
    "aB3dE5fG7hJ9kLmN2pQ4Zp9XvB4mT6</code>",
    "column": "<table cellpadding=6><tr><th>Name<th>Token<tr><td>Build<td>q81hd72kdu<tr><td>Deploy<td>"
    "Zp9XvB4mT6</table>",
    "any language": "<p>Schlüssel <code>q81Zp9XvB4mT6c07e5d21f</code>",
    "header": "<pre>Authorization: Bearer Zp9XvB4mT6</pre>",
    "sentence": "<p>Your new password is Zp9XvB4mT6",
    "editor": "<textarea rows=3 cols=40>HOST=db\nDB_PASSWORD=Zp9XvB4mT6</textarea>",
    "canvas": """<canvas id=c width=500 height=80></canvas><script>const pen = c.getContext("2d");
      pen.font = "18px serif"; pen.fillText("Secret key", 9, 30);
      pen.fillText("Zp9XvB4mT6", 200, 30)</script>""",
}


@pytest.mark.parametrize("shown", KEYS)
def test_a_key_in_plain_sight_reaches_no_file_and_its_neighbours_stay(session, tmp_path, shown):
    session.go_to(page(f"<p>Balance: $41.20</p>{KEYS[shown]}<p><button>Forgot password?</button>"))
    session.wait()
    assert "XvB" in screenlore.read(session.screenshot()).text
    (saved,) = screenlore.capture(tmp_path, session).screens

    for kept in (stored(tmp_path), screenlore.read(saved.image).text):
        assert not [part for part in ("Zp9", "XvB", "mT6", "q81", "aB3") if part in kept]
        assert "$41.20" in kept
        assert "Forgot password?" in kept


def test_watching_saves_each_new_screen_once(session, tmp_path):
    session.go_to(
        page("""
        <style>button:hover{background:gold}</style><title>Tour</title>
        <h1 id=h>Stop 1</h1><input autofocus><button>Next stop</button><p id=clock></p>
        <script>let s = 10; setInterval(() => clock.textContent = `09:${s++ % 50 + 10}`, 2000)
        clock.textContent = '09:09'
        onkeydown = e => { e.preventDefault(); h.textContent = `Stop ${e.key}` }</script>
        """)
    )
    screen = session._context.screen
    button = next(node.box.center for node in session.tree().walk() if node.role == "button")
    steps = [Hover(button), Press(("2",)), Press(("1",)), Press(("3",))]

    def work(_):
        """What the person does next, once each screen has been taken."""
        if steps:
            screen.perform(steps.pop(0))

    result = screenlore.capture(tmp_path, session, watch=True, limit=3, timeout=120, on_screen=work)
    headings = [
        node["name"] for each in result.screens for node in json.loads(each.tree.read_text())["roots"][:1]
    ]
    assert headings == ["Stop 1", "Stop 2", "Stop 3"]
    assert result.duplicates >= 2


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_watch_that_is_stopped_keeps_what_it_saved(tmp_path, how, code):
    need_chromium()
    command = [sys.executable, "-m", "screenlore", "capture", tmp_path, "--screen", SHOP, "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("saved") for line in process.stderr)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)
        printed, _ = process.communicate()

    ids = [case.id for case in open_suite(tmp_path).cases]
    assert process.returncode == code
    assert [json.loads(line)["cases"] for line in printed.splitlines()] == ([] if code else [ids])
    eventually(lambda: not any(map(is_alive, children)))


def test_a_quota_is_spread_over_screens_and_spares_what_was_reviewed(session, tmp_path):
    def visit(name):
        session.go_to(
            page("".join(f"<button>{name} {word}</button> " for word in ("red", "green", "blue", "gold")))
        )
        screenlore.capture(tmp_path, session, quota="click=4", app=name)
        return Counter(case.tagged("app")[0] for case in open_suite(tmp_path).cases)

    assert visit("Paint") == {"Paint": 4}
    assert visit("Dye") == {"Paint": 2, "Dye": 2}
    editor = SuiteEditor(tmp_path)
    for case in editor.open().cases:
        if "Paint" in case.label:
            editor.edit(case.id, {"question": f"my {case.label}", "origin": "draft"})
    assert visit("Ink") == {"Paint": 2, "Dye": 1, "Ink": 1}


def test_a_screen_with_no_tree_is_saved_for_labelling(session, tmp_path):
    session.go_to(EXAMPLES / "invoices-canvas.html")
    result = screenlore.capture(tmp_path, session, app="Ledger")

    (saved,) = result.screens
    assert (saved.tree, result.totals) == (None, {"identity": 1})
    assert "no usable tree" in saved.warning


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_a_run_cut_short_at_any_write_is_made_whole_by_the_next(session, tmp_path, monkeypatch, failing):
    session.go_to(SHOP)
    writes, replace = iter(range(3)), Path.replace

    def dying(draft, path):
        if next(writes) == failing:
            raise SystemExit
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", dying)
    with pytest.raises(SystemExit):
        screenlore.capture(tmp_path, session)
    monkeypatch.undo()
    assert not SuiteEditor(tmp_path).open().cases

    screenlore.capture(tmp_path, session)
    again = screenlore.capture(tmp_path, session)
    assert (again.duplicates, again.cases, len(again.totals)) == (1, (), 5)
    assert len(list(tmp_path.glob("screens/*.png"))) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quota": "clicks=3"}, "Did you mean 'click'"),
        ({"quota": "click"}, "whole number"),
        ({"blank": ["1,2,3"]}, "is not a box"),
        ({"blank": [(2000, 0, 2100, 50)]}, "off the screen"),
        ({"limit": 3}, "--watch"),
        ({"countdown": -1}, "countdown"),
    ],
)
def test_bad_options_save_nothing(session, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        screenlore.capture(tmp_path / "suite", session, **options)
    assert not (tmp_path / "suite").exists()


def test_a_gtk_app(request, tmp_path):
    desktop = shared_desktop(request.config)
    calculator = desktop.start(need("galculator"))
    try:
        with desktop.entered(), screenlore.connect("desktop") as app:
            app.expect("Calculator")
            app.hover((2, 2))
            screenlore.capture(tmp_path, app, quota={"identity": 1, "click": 40})
            cases = {getattr(case, "label", case.kind): case for case in open_suite(tmp_path).cases}
            for digit in "472":
                app.click(cases[digit].box.center)
            app.expect("472")
    finally:
        end(calculator)
    assert cases["identity"].answer == "galculator"
    assert "MR" not in cases  # it is greyed out


def test_the_example_suite_is_as_the_manual_says():
    cases = open_suite(EXAMPLES / "suite").cases
    assert Counter(case.kind for case in cases) == {
        "identity": 8,
        "read": 8,
        "click": 8,
        "activity": 6,
        "absent": 8,
    }
    assert {(case.origin, case.shot.tree is None) for case in cases} == {("draft", False), ("model", True)}
    assert all(case.shot.load_image().size == case.shot.size for case in cases)


def test_a_node_that_is_blanked_or_made_anonymous_keeps_no_hint():
    field = Node("textbox", Box(0, 0, 200, 20), "Key", placeholder="Ledger 4711", description="Ledger 4711")
    assert "4711" not in str(blank_tree(Tree((field,)), [Box(0, 0, 20, 20)]).to_json())
    assert "Ledger" not in str(anonymous(Tree((field,)), ["Ledger"]).to_json())
