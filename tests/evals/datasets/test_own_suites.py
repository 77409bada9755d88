import json
import pickle
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from screenlore.core.errors import InputError
from screenlore.core.geometry import Box, Point
from screenlore.evals.datasets import open_suite
from screenlore.evals.datasets.records import KEYS, KINDS

SAMPLE = Path(__file__).parents[2] / "samples" / "suite-1"
FILES = ("suite.jsonl", "suite.yaml", "suite.csv")
CLICK = {"kind": "click", "image": "a.png", "question": "Save", "box": [1, 2, 30, 40]}


def suite_of(folder, *rows, **options):
    (folder / "cases.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return open_suite(folder, **options)


@pytest.mark.parametrize("name", FILES)
def test_the_samples_of_version_1_open_whole(name):
    suite = open_suite(SAMPLE / name)
    cases = {case.id: case for case in suite.cases}

    assert {case.kind for case in suite.cases} == set(KINDS)
    assert (cases["app"].question, cases["app"].aliases) == ("Which application is this?", ("Note pad", "No"))
    assert (cases["007"].answer, cases["007"].tagged("app")) == ("12:30", ("Notes",))
    save = cases["save"]
    assert (save.box, save.label, save.tagged("target")) == (Box(10, 20.5, 90, 44), "Save", ("text",))
    assert (save.origin, save.from_tree, save.shot.load_image().size) == ("draft", True, (200, 100))
    assert save.shot.load_tree().title == "Notes"
    assert cases["wedge"].shot.load_tree() is None
    assert [cases["wedge"].contains(Point(n, n)) for n in (10, 30)] == [True, False]
    assert (cases["no"].question, cases["doing"].facts) == ("No", ("save", "note"))
    assert (cases["buttons"].count, cases["boxes"].boxes) == (1, (Box(10, 20, 90, 44),))
    assert cases["text"].spans[0].text == "Save"
    assert cases["outline"].load_mask().sum() == cases["subject"].load_alpha().sum() == 80 * 24
    assert pickle.loads(pickle.dumps(suite.cases)) == suite.cases
    assert suite.digest == open_suite(SAMPLE / FILES[0]).digest


@pytest.mark.parametrize("changed", ["screens/a.png", "screens/a.tree.json", "mask.png", "suite.jsonl"])
def test_the_hash_follows_the_content_and_not_the_place(tmp_path, changed):
    copy = shutil.copytree(SAMPLE, tmp_path / "moved")
    before = open_suite(copy / "suite.jsonl").digest
    assert before == open_suite(SAMPLE / "suite.jsonl").digest

    (copy / changed).write_bytes((copy / changed).read_bytes().replace(b"12:30", b"12:31") + b"\n")
    assert open_suite(copy / "suite.jsonl").digest != before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_european_spreadsheet_reads_as_the_plain_one(tmp_path, encoding):
    text = (
        "Our cases;;\n\nKind;Image;Question;X1;Y1;X2;Y2;\n;;;\nClick;shots\\a.png;Größe, bitte;1,5;2;30;40;\n"
    )
    (tmp_path / "cases.csv").write_text(text, encoding=encoding, newline="\r\n")
    (saved,) = open_suite(tmp_path).cases
    (tmp_path / "cases.csv").write_text(
        'kind,image,question,box\nclick,shots/a.png,"Größe, bitte",1.5 2 30 40', "utf-8"
    )
    assert (saved,) == open_suite(tmp_path).cases


def test_a_case_with_no_id_keeps_the_one_it_is_given_when_rows_move(tmp_path):
    other = CLICK | {"question": "Open"}
    assert suite_of(tmp_path, CLICK, other).cases[0].id == suite_of(tmp_path, other, CLICK).cases[1].id


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "clik"}, "Did you mean 'click'"),
        ({"lable": "Save"}, "Did you mean 'label'"),
        ({"question": ""}, "question is missing"),
        ({"kind": "read"}, "answer is missing"),
        ({"box": [1, 2, 3]}, "box has 3 numbers"),
        ({"box": [100, 200, 30, 40]}, "not a width and a height"),
        ({"box": [1, 2, "wide", 4]}, "'wide', which is not a number"),
        ({"box": ["1,234", 2, 3000, 4]}, "a thousand or a decimal"),
        ({"box": [300, 2, 400, 4], "size": [200, 100]}, "off the image"),
        ({"version": 2}, "Upgrade screenlore"),
        ({}, "also the case at line 1"),
    ],
)
def test_a_fault_names_its_file_line_and_remedy(tmp_path, change, message):
    with pytest.raises(InputError, match=rf"cases\.jsonl, line 2: .*{message}"):
        suite_of(tmp_path, CLICK, CLICK | change)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("cases.jsonl", '\n{"kind": ', "line 2: this is not JSON"),
        ("cases.yaml", "version: 2\ncases: []", "line 1: .*Upgrade screenlore"),
        ("cases.yaml", "case:\n- kind: ocr", "Did you mean 'cases'"),
        ("cases.yaml", "cases:\n\n- kind: absent\n  image: a.png", "line 3: question is missing"),
        ("cases.csv", "kind,image,question\nabsent,a.png,Save, please", "line 2: .*more cells"),
        ("cases.csv", 'kind,image,question\nabsent,a.png,"Save\nabsent,a.png,Open', "line 2: .*quotes"),
        ("cases.csv", "absent,a.png,Save", "no row names the columns"),
        ("cases.csv", "", "has no cases"),
        ("notes.txt", "hello", "is not a suite"),
    ],
)
def test_a_broken_file_says_why(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        open_suite(tmp_path)


@pytest.mark.parametrize("key", ["image", "tree", "mask"])
@pytest.mark.parametrize(
    "way", ["../private.png", "..\\private.png", "absolute", "link.png", "door/private.png"]
)
def test_a_file_outside_the_folder_needs_asking_for(tmp_path, key, way):
    folder, private = tmp_path / "suite", tmp_path / "private.png"
    folder.mkdir()
    private.touch()
    (folder / "link.png").symlink_to(private)
    (folder / "door").symlink_to(tmp_path)
    row = {"kind": "mask", "image": "a.png", "mask": "m.png", key: str(private) if way == "absolute" else way}

    with pytest.raises(InputError, match="--allow-outside"):
        suite_of(folder, row)
    (case,) = suite_of(folder, row, allow_outside=True).cases
    assert private.resolve() in (case.shot.image, case.shot.tree, case.mask)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(KINDS),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    max_leaves=8,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(KINDS), st.dictionaries(st.sampled_from(KEYS), JSON, max_size=2))
def test_any_values_give_a_case_or_a_message(tmp_path, kind, change):
    whole = CLICK | {"kind": kind, "answer": "a", "count": 1, "boxes": [], "spans": [], "mask": "m.png"}
    try:
        outcome = suite_of(tmp_path, whole | change).digest
    except InputError as error:
        outcome = str(error)
    assert len(outcome) == 64 or "line 1" in outcome


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"size": [10**5, 10**5]}, "size is over 80,000,000 pixels"),
        ({"kind": "detect", "boxes": [[0, 0, 1, 1]] * 10_001}, "boxes lists over 10,000"),
        ({"tags": {f"name {n}": "x" for n in range(101)}}, "over 100 names of tags"),
        ({"image": "\ud800.png"}, "No file called"),
        ({"image": "x/" * 3000}, "too long"),
        ({"image": "."}, "a folder or a device"),
        ({"image": "huge.png"}, "over 512 MiB"),
    ],
)
def test_what_is_past_a_limit_is_refused(tmp_path, change, message):
    with (tmp_path / "huge.png").open("wb") as sparse:
        sparse.truncate(2**29 + 1)
    with pytest.raises(InputError, match=message):
        suite_of(tmp_path, CLICK | change)


def test_a_file_of_too_many_lines_is_refused(tmp_path):
    (tmp_path / "cases.csv").write_text("\n" * 1_000_001)
    with pytest.raises(InputError, match="over 1,000,000 lines"):
        open_suite(tmp_path)


def test_a_suite_opened_from_inside_has_its_folders_name(tmp_path, monkeypatch):
    suite_of(tmp_path, CLICK)
    monkeypatch.chdir(tmp_path)
    assert open_suite(".").name == tmp_path.name


def test_a_tags_value_may_hold_an_equals_sign(tmp_path):
    (case,) = suite_of(tmp_path, CLICK | {"tags": "page=/find?q=1 | dark"}).cases
    assert case.tags == (("page", "/find?q=1"), ("tag", "dark"))


@pytest.mark.parametrize(
    ("columns", "cells", "number"),
    [
        ("kind;image;question;x1;y1;x2;y2", "click;a.png;Pay;1.083;121,5;1.200;159,5", "1.083"),
        ("kind\timage\tquestion\tbox", "click\ta.png\tPay\t20 12.400 90 12.440", "12.400"),
        ("kind;image;question;polygon", "click;a.png;Pay;0 0 1.083 0 40 40", "1.083"),
        ("kind;image;question;boxes", "detect;a.png;Pay;[[0, 0, 1.083, 40]]", "1.083"),
        ("kind;image;question;answer", "count;a.png;dots;1.000", "1.000"),
        ("kind,image,question,x1,y1,x2,y2", 'click,a.png,Pay,1.083,"121,5",1.200,160', "1.200"),
        ("kind,image,question,size", "absent,a.png,Pay,1.920 1.080", "1.920"),
        ("kind,image,question,count", 'count,a.png,dots,"1,000 "', None),
    ],
)
def test_grouped_thousands_are_never_read_as_decimals(tmp_path, columns, cells, number):
    (tmp_path / "cases.csv").write_text(f"{columns}\n{cells}\n")
    message = f"'{number}' in .* could be a thousand or a decimal" if number else "count has 2 numbers"
    with pytest.raises(InputError, match=f"line 2: {message}"):
        open_suite(tmp_path)


@pytest.mark.parametrize(
    ("delimiter", "cells", "box"),
    [
        (";", "1083;121,5;1200;159,5", (1083, 121.5, 1200, 159.5)),
        (";", "1.0830;0.125;120.125;1,0830", (1.083, 0.125, 120.125, 1.083)),
        (",", "1.083,2.125,90.125,44", (1.083, 2.125, 90.125, 44)),
    ],
)
def test_numbers_with_one_meaning_and_text_that_looks_grouped_are_read(tmp_path, delimiter, cells, box):
    text = f"kind|image|question|x1|y1|x2|y2\nclick|a.png|1.083|{cells}\n"
    (tmp_path / "cases.csv").write_text(text.replace("|", delimiter))
    (case,) = open_suite(tmp_path).cases
    assert (case.question, case.box) == ("1.083", box)
