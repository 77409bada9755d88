"""Learning icons from their tooltips, in a real browser and a real Qt app."""

import json
import shutil

import pytest
from PIL import Image

import screenlore
from screenlore.core.actions import Hover
from screenlore.core.icons import Icon, add_icon, read_icons
from screenlore.core.images import load_image
from screenlore.query.tooltips import name_in
from tests.support.browser import document, need_chromium, title_becomes
from tests.support.desktop import ToolkitApp, shared_desktop
from tests.support.rendering import renderer

SHAPES = {
    "kiln": "M4 20V10l8-6 8 6v10zM9 20v-5h6v5M12 8v3",
    "glaze": "M4 4h16v5l-6 4v7h-4v-7L4 9zM4 7h16",
    "wheel": "M3 17h18M7 21l5-4 5 4M8 13c0-6 8-6 8 0zM12 3v4",
    "wheel-stop": "M3 17h18M7 21l5-4 5 4M8 13c0-6 8-6 8 0zM17 3l5 5M22 3l-5 5",
    "plus": "M12 4v16M4 12h16",
    "trash": "M4 7h16M9 7V4h6v3M6 7l1 14h10l1-14M10 11v6M14 11v6",
}
STYLE = """<style>body{font:15px sans-serif;margin:30px}
button{border:0;background:none;color:inherit;padding:6px;margin:4px} button:hover{background:#8884}
svg{width:22px;height:22px;fill:none;stroke:currentColor;stroke-width:2;display:block}
#tip{position:fixed;background:#222;color:#fff;padding:6px 10px;white-space:pre;font-size:14px}</style>
<script>let timer;
addEventListener("mouseover", ({target}) => {
  clearTimeout(timer); document.getElementById("tip")?.remove();
  const owner = target.closest?.("[data-tip]"), box = owner?.getBoundingClientRect();
  if (owner) timer = setTimeout(() => document.body.append(Object.assign(document.createElement("div"),
    {id: "tip", textContent: owner.dataset.tip, style: `left:${box.left}px;top:${box.bottom + 6}px`})), 200);
});
addEventListener("click", ({target}) => document.title += target.closest("button")?.id ?? "nothing");
</script>"""


def button(name, tip="", *, shape=None, extra=""):
    drawn = f'<svg viewBox="0 0 24 24"><path d="{SHAPES[shape or name]}"/></svg>'
    return f"<button id={name} {tip and f'data-tip={chr(34)}{tip}{chr(34)}'} {extra}>{drawn}</button>"


BAR = "".join(
    [
        STYLE,
        button("kiln", "Fire the kiln (Ctrl+K)"),
        button("glaze", "Glaze\nCoats the ../selected pots"),
        button("wheel", extra='title="Spin ../the wheel\nHold it to go faster"'),
        button("row", "Add row", shape="plus"),
        button("column", "Add column", shape="plus"),
        "<p>Twelve pots are waiting on the shelf.",
    ]
)
NAMES = ["Add column", "Add row", "Fire the kiln", "Glaze", "Spin ../the wheel"]


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    need_chromium()
    home = tmp_path_factory.mktemp("app")
    (home / "app.html").write_text(document(BAR))
    with screenlore.connect(home / "app.html") as session:
        title = session.tree().title
        result = screenlore.learn(home / "icons", session)
        assert session.tree().title == title, "something was clicked"
        assert session.find("Glaze")
    return result


@pytest.fixture
def folder(learnt, tmp_path):
    return shutil.copytree(learnt.folder, tmp_path / "icons")


@pytest.mark.parametrize(
    ("tooltip", "name"),
    [
        *(
            (f"Save{rest}", "Save")
            for rest in (" (Ctrl+S)", " [Ctrl+Shift+S]", "  Ctrl+S", " ⌘S", " - Ctrl-S")
        ),
        *(
            (f"Save{rest}", "Save")
            for rest in (" (F2)", " (S)", "…", "\nWrites the file", " (Strg+S)\nto disk")
        ),
        ("Sort the rows in\nascending order.", "Sort the rows in ascending order"),
        *(
            (name, name)
            for name in ("Export (PDF)", "Control panel", "Zoom 100%", "Plan B", "Shift cells down")
        ),
    ],
)
def test_a_name_is_the_first_line_without_its_shortcut(tooltip, name):
    assert name_in(tooltip) == name


def test_each_icon_is_kept_in_the_folder_under_its_tooltip(learnt):
    assert sorted(match.label for match in learnt.added) == NAMES
    assert sorted(icon.name for icon in read_icons(learnt.folder)) == NAMES
    assert {file.parent for file in learnt.folder.parent.rglob("*.png")} == {learnt.folder}


@pytest.mark.parametrize(
    ("style", "scale"),
    [
        ("", 1),
        ("button{background:#bcd}", 1),
        ("body{background:#202124;color:#e8eaed}", 1),
        ("", 1.5),
        ("", 2),
    ],
    ids=["moved", "pressed", "dark", "1.5", "2"],
)
def test_it_is_known_elsewhere_and_one_with_a_badge_is_not(learnt, style, scale):
    bar = "".join(map(button, ("wheel-stop", "glaze", "plus", "kiln")))
    with renderer() as render:
        page = render(
            f"{STYLE}<style>{style}</style><p>Pots on the shelf<p>{bar}", size=(400, 200), scale=scale
        )
    for query, name in (
        ("Fire the kiln", "kiln"),
        ("the glaze icon", "glaze"),
        ("Glaze left of Fire the kiln", "glaze"),
    ):
        [match] = screenlore.find(page.picture, query, icons=learnt.folder).matches
        assert page.boxes[name].contains(match.point)
    assert not screenlore.find(page.picture, "Spin ../the wheel", icons=learnt.folder)
    shared = screenlore.find(page.picture, "Add row", icons=learnt.folder)
    assert not shared
    assert page.boxes["plus"].contains(shared.nearest[0].point)


def test_a_step_hovers_to_tell_two_uses_of_one_picture_apart(on_page, learnt, model):
    session = on_page(BAR, icons=learnt.folder, model=model)
    session.click("Add column")
    title_becomes(session, "column")


def test_a_second_click_does_not_land_on_the_tooltip(on_page, learnt):
    session = on_page(BAR, icons=learnt.folder, model="builtin")
    session.click("Glaze")
    session.expect("selected pots")
    session.click("Glaze")
    title_becomes(session, "glazeglaze")


def test_an_icon_under_the_last_one_s_tooltip_is_reached(on_page, learnt):
    column = button("glaze", "Glaze") + "<br>" + button("kiln") + "<p><br><p>Fire the kiln"
    session = on_page(STYLE + column, icons=learnt.folder, model="builtin")
    session.hover("Glaze")
    session.expect("Glaze")
    session.click("Fire the kiln icon")
    title_becomes(session, "kiln")


def test_the_tree_overrules_a_picture_that_has_another_meaning_here(on_page, learnt):
    body = STYLE + button("kiln", extra='aria-label="Demolish"') + button("glaze")
    session = on_page(body, icons=learnt.folder)
    assert not session.find("Fire the kiln")
    session.click("Glaze")
    title_becomes(session, "glaze")


@pytest.mark.parametrize(("target", "clicked"), [("Delete", "plain"), ("Delete account", "account")])
def test_with_no_folder_a_step_reads_the_tooltips_of_likely_icons(on_page, target, clicked):
    bar = button("account", "Delete account", shape="trash") + button("plain", "Delete (Del)", shape="trash")
    session = on_page(STYLE + bar, model="builtin", timeout=2)
    session.click(target)
    title_becomes(session, clicked)


def test_a_step_clicks_nothing_where_no_tooltip_is_its_target(on_page):
    session = on_page(STYLE + button("trash", "Delete all accounts"), model="builtin", timeout=1)
    with pytest.raises(screenlore.TargetAbsent, match='tooltips "Delete all accounts"'):
        session.click("Delete account")
    assert {type(action) for action in session.sent} == {Hover}


def test_learning_again_keeps_what_a_person_renamed_and_added(on_page, folder):
    index = json.loads((folder / "icons.json").read_text())
    entries = {entry["name"]: entry for entry in index["icons"]}
    entries["Glaze"] |= {"name": "Dip", "note": "mine"}
    (folder / entries["Fire the kiln"]["image"]).rename(folder / "Bake.png")
    (folder / "icons.json").write_text(json.dumps(index), encoding="utf-16")
    session = on_page(BAR + "<p>" + button("trash", "Smash"))
    again = screenlore.learn(folder, session)
    assert [match.label for match in again.added] == ["Smash"]
    assert {icon.name for icon in read_icons(folder)} == {*NAMES, "Dip", "Bake", "Smash"} - {
        "Glaze",
        "Fire the kiln",
    }
    assert '"note": "mine"' in (folder / "icons.json").read_text()
    session.click("Dip")
    session.click("Bake")
    title_becomes(session, "glazekiln")


def test_flows_and_capture_know_the_icons(cli, folder):
    (page := folder.parent / "app.html").write_text(
        document(BAR + "<script>kiln.onclick=()=>document.body.append('Hot now')</script>")
    )
    (flow := folder.parent / "flow.yaml").write_text(
        "screen: app.html\nicons: icons\nsteps:\n  - click: Fire the kiln\n  - expect: Hot now\n"
    )
    assert cli("run", flow, "--out", folder.parent / "run").code == 0
    assert cli("capture", folder.parent / "suite", "--screen", page, "--icons", folder).code == 0
    drafts = (folder.parent / "suite/cases.jsonl").read_text()
    assert "Fire the kiln icon" in drafts
    assert "Add row" not in drafts


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ({"version": 2, "icons": []}, "Upgrade screenlore"),
        ({"icons": []}, "no icons in"),
        ({"icons": {}}, 'no list of "icons"'),
        ({"icons": [{"image": "a.png"}]}, "icon 1: write it as"),
        ({"icons": [{"image": "a.png", "name": 7}]}, "must be text"),
        ({"icons": [{"image": "../a.png", "name": "A"}]}, "not a path"),
    ],
)
def test_a_faulty_folder_is_refused_with_its_cause(tmp_path, index, message):
    (tmp_path / "icons.json").write_text(json.dumps({"format": "icon list", **index}))
    with pytest.raises(screenlore.InputError, match=message):
        screenlore.find(Image.new("RGB", (50, 50)), "Save", icons=tmp_path)


def test_a_name_in_any_script_is_text_and_no_path(tmp_path):
    for name in ("../../etc", "保存", "CON"):
        assert add_icon(tmp_path, Icon(name, load_image(Image.new("RGB", (9, 9))), name)).parent == tmp_path
    assert [icon.name for icon in read_icons(tmp_path)] == ["../../etc", "保存", "CON"]


def test_a_qt_toolbar_is_learnt_from_its_pixels(request, tmp_path, cli):
    with shared_desktop(request.config).entered() as desktop, ToolkitApp(desktop, "qt5") as app:
        app.run("bar.clear(); icon = lambda name: app.style().standardIcon(getattr(QtWidgets.QStyle, name))")
        for picture, name in (("SP_DriveNetIcon", "Mount the share"), ("SP_DirHomeIcon", "Go to base")):
            app.run(f"bar.addAction(icon({picture!r}), '{name} (F5)', lambda: chosen.append({name!r}))")
        screen = "desktop:window=Probe"
        learnt = cli(
            "learn", tmp_path, "--screen", screen, "--model", "builtin", "--within", "0,20,200,65", "--json"
        )
        assert [icon["label"] for icon in learnt.json["added"]] == ["Mount the share", "Go to base"]
        with screenlore.connect(screen, model="builtin", icons=tmp_path) as session:
            session.click("Go to base")
            session.wait()
        assert app.run("print(chosen, end='')") == "['Go to base']\n"
