import json

import pytest
from PIL import Image, ImageChops, ImageDraw

import screenlore


@pytest.fixture
def screenshot(tmp_path):
    image = Image.new("RGB", (500, 200), "white")
    pen = ImageDraw.Draw(image)
    for text, place in [
        ("Save", (40, 30)),
        ("Edit", (300, 30)),
        ("INV-1014", (40, 120)),
        ("Edit", (300, 120)),
    ]:
        pen.text(place, text, fill="black", font_size=20)
    image.save(tmp_path / "screen.png")
    return tmp_path / "screen.png"


def test_found(cli, screenshot):
    result = cli("find", screenshot, "the Save button", "--json")
    assert (result.code, result.err) == (0, "")
    assert result.json.keys() >= {"status", "ambiguous", "matches", "model", "seconds"}
    assert (result.json["status"], result.json["ambiguous"], result.json["model"]) == (
        "found",
        False,
        "builtin",
    )
    match = result.json["matches"][0]
    assert match.keys() >= {"box", "point", "label", "score"}
    assert match["point"] == pytest.approx([62, 42], abs=8)
    assert screenlore.find(screenshot, "Save").point == pytest.approx(match["point"], abs=0.01)


def test_absent_is_exit_1_and_ambiguous_is_exit_0(cli, screenshot):
    absent = cli("find", screenshot, "Save All", "--json")
    assert (absent.code, absent.json["status"], absent.json["matches"]) == (1, "absent", [])
    assert "nearest: 'INV-1014'" in cli("find", screenshot, "INV-1015").out
    ambiguous = cli("find", screenshot, "Edit", "--json")
    assert (ambiguous.code, ambiguous.json["ambiguous"], len(ambiguous.json["matches"])) == (0, True, 2)


def test_all_lists_every_match_and_is_not_ambiguous(cli, screenshot):
    assert len(cli("find", screenshot, "text below Save", "--json").json["matches"]) == 1
    found = cli("find", screenshot, "Edit", "--all", "--json").json
    assert (found["ambiguous"], len(found["matches"]), found["model"]) == (False, 2, "builtin")
    assert cli("find", screenshot, "Quit", "--all").code == 1


def test_like(cli, screenshot, tmp_path):
    Image.open(screenshot).crop((30, 25, 95, 60)).resize((130, 70)).save(tmp_path / "crop.png")
    [match] = cli("find", screenshot, "--like", tmp_path / "crop.png", "--json").json["matches"]
    assert match["box"] == pytest.approx([30, 25, 95, 60], abs=1.5)
    assert not screenlore.find(Image.new("RGB", (40, 20)), like=tmp_path / "crop.png")


@pytest.mark.parametrize("words", [["find", "Save"], ["count", "Save"], ["read"]])
def test_draw_marks_the_answer_and_leaves_the_rest(cli, screenshot, tmp_path, words):
    assert cli(words[0], screenshot, *words[1:], "--draw", tmp_path / "new/out.png").code == 0
    changed = ImageChops.difference(Image.open(tmp_path / "new/out.png"), Image.open(screenshot))
    assert changed.crop((30, 25, 95, 60)).getbbox()
    assert bool(changed.crop((280, 0, 500, 200)).getbbox()) == (words == ["read"])


def test_read(cli, screenshot):
    spans = cli("read", screenshot, "--json").json["spans"]
    assert [span["text"] for span in spans] == ["Save", "Edit", "INV-1014", "Edit"]
    assert spans[0].keys() == {"text", "box", "score"}
    assert cli("read", screenshot).out == "Save Edit\nINV-1014 Edit\n"


def test_a_tree_from_a_file_cannot_drive_the_terminal(cli, screenshot, tmp_path):
    node = {"role": "button", "name": "Gear \x1b[2J", "box": [10, 10, 30, 30]}
    (tmp_path / "tree.json").write_text(json.dumps({"roots": [node]}))
    result = cli("read", screenshot, "--model", "tree", "--tree", tmp_path / "tree.json")
    assert "Gear" in result.out
    assert "\x1b" not in result.out


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        (["find", "gone.png", "Save"], "input", "no image at gone.png"),
        (["read", __file__], "input", "not an image"),
        (["find", "SCREEN", " "], "input", "query is empty"),
        (["find", "SCREEN", "Save", "--tree", __file__], "input", "not an accessibility tree"),
        (["find", "SCREEN", "Save", "--model", "tree"], "unsupported", "tree"),
        (["find", "SCREEN"], "usage", "QUERY"),
        (["find", "SCREEN", "Save", "--like", "SCREEN"], "usage", "either"),
        (["find", "SCREEN", "--like", "SCREEN", "--model", "tree"], "input", "uses no model"),
        (["find", "SCREEN", "Save", "--draw", "SCREEN"], "input", "would replace the image"),
        (["read", "SCREEN", "--draw", "out.txt"], "input", "ends in .png"),
        (["fnid"], "usage", "fnid"),
    ],
)
def test_bad_input_is_exit_2_in_two_lines(cli, screenshot, arguments, kind, cause):
    result = cli(*[screenshot if word == "SCREEN" else word for word in arguments], "--json")
    assert (result.code, result.json["error"]["kind"]) == (2, kind)
    assert cause in result.json["error"]["message"]
    assert len(result.err.splitlines()) <= 2


def test_a_bug_is_exit_4_with_a_traceback_only_on_request(cli, screenshot, monkeypatch):
    monkeypatch.setattr("screenlore.verbs.images.load_image", lambda _: 1 / 0)
    result = cli("read", screenshot)
    assert result.code == 4
    assert "Traceback" not in result.err
    assert "Traceback" in cli("read", screenshot, "--debug").err
