import difflib
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from screenlore.core.errors import InputError
from screenlore.evals.datasets import SuiteEditor, open_suite

SAMPLE = Path(__file__).parents[2] / "samples" / "suite-1"
SUFFIXES = ("jsonl", "yaml", "csv")
ABSENT = {"kind": "absent", "image": "screens/a.png", "question": "Print"}


@pytest.fixture(params=SUFFIXES)
def file(request, tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "suite")
    return (folder / f"suite.{request.param}").rename(folder / f"cases.{request.param}")


def test_an_edit_changes_its_own_lines_and_keeps_the_users_keys(file):
    before = file.read_text("utf-8").splitlines()
    SuiteEditor(file.parent).edit("007", {"answer": "13:00", "tags": None})

    after = file.read_text("utf-8")
    lost = [line for line in difflib.ndiff(before, after.splitlines()) if line.startswith("-")]
    assert all("12:30" in line or "tags" in line for line in lost)
    assert "mine" in after
    case = open_suite(file.parent).cases[1]
    assert (case.id, case.answer, case.tags) == ("007", "13:00", ())


def test_accepting_a_draft_and_drawing_a_new_box(file):
    editor = SuiteEditor(file.parent)
    editor.edit("save", {})
    assert editor.open().cases[2].origin == "accepted"
    for name in ("save", "wedge"):
        editor.edit(name, {"box": [1, 2, 3, 4]})
    assert [(case.box, case.polygon) for case in editor.open().cases[2:4]] == [((1, 2, 3, 4), ())] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-be"])
def test_undo_gives_back_the_same_bytes_after_every_kind_of_change(file, encoding):
    mark = "\ufeff" * (encoding == "utf-16-be")
    file.write_text(mark + file.read_text("utf-8").rstrip(), encoding, newline="\r\n")
    editor, history = SuiteEditor(file.parent), []
    steps = [
        lambda: editor.drop("007"),
        lambda: editor.edit("wedge", {"box": [1, 2, 3, 4], "reviewer": "Zoë"}),
        lambda: editor.add(ABSENT),
        *(lambda: editor.drop(editor.open().cases[0].id) for _ in range(11)),
    ]
    for step in steps:
        history.append((file.read_bytes(), step()))
    assert not editor.open().cases
    for content, change in reversed(history):
        editor.undo(change)
        assert file.read_bytes() == content


def test_undo_keeps_what_others_have_written_since(file):
    editor, other = (
        SuiteEditor(file.parent),
        SuiteEditor(shutil.copytree(file.parent, file.parent.with_name("b"))),
    )
    change = editor.drop("007")
    for writer in (editor, other):
        writer.drop("app")
        writer.add(ABSENT)
    editor.undo(change)
    assert file.read_bytes() == (other.root / file.name).read_bytes()


def test_undo_restores_the_values_where_the_lines_have_been_rewritten(file):
    editor = SuiteEditor(file.parent)
    cases, changes = editor.open().cases, [editor.edit("save", {"question": "Keep"}), editor.add(ABSENT)]
    for change in changes:
        editor.edit(change.id, {"label": "Other", "origin": "model"})
    for change in changes:
        editor.undo(change)
    assert editor.open().cases == cases


def test_a_yaml_edit_keeps_comments_and_what_is_quoted(tmp_path):
    (tmp_path / "cases.yaml").write_text(
        """\
- id: a  # first
  kind: absent
  image: a.png
  question: Größe  # odd
  label: Old  # gone
  size: &size [200, 100]
- {id: b, kind: click, image: a.png, question: "#1", box: [1, 2, 3, 4.5], seen: true, code: '007'}  # inline
# about c
- id: c
  kind: absent
  image: a.png
  question: c
  size: *size  # shared
""",
        "utf-8",
    )
    editor = SuiteEditor(tmp_path)
    before = (tmp_path / "cases.yaml").read_text("utf-8")
    editor.edit("b", {})
    after = (tmp_path / "cases.yaml").read_text("utf-8")
    assert after == before.replace("'007'}  # inline", "'007', origin: accepted} # inline")

    editor.edit("a", {"question": "New", "label": None, "size": None, "origin": None})
    after = (tmp_path / "cases.yaml").read_text("utf-8")
    assert sorted(re.findall("# .*", after)) == sorted(re.findall("# .*", before))
    assert [(case.question, case.shot.size) for case in editor.open().cases] == [
        ("New", None),
        ("#1", None),
        ("c", (200, 100)),
    ]


def test_the_encoding_and_the_line_ends_stay(file):
    file.write_text(file.read_text("utf-8"), encoding="utf-16", newline="\r\n")
    SuiteEditor(file).add(ABSENT | {"reviewer": "Zoë"})

    text = file.read_bytes().decode("utf-16")
    assert text.count("\n") == text.count("\r\n")
    assert open_suite(file).cases[-1].question == "Print"


def test_a_refused_change_leaves_the_file_alone(file):
    editor, before = SuiteEditor(file.parent), file.read_bytes()
    for change, message in (
        (lambda: editor.edit("save", {"box": [5, 5, 1, 1]}), "no area"),
        (lambda: editor.edit("save", {"image": "../other.png"}), "outside"),
        (lambda: editor.drop("nothing"), "no case 'nothing'"),
        (lambda: editor.add(ABSENT | {"id": "save"}), "already has"),
    ):
        with pytest.raises(InputError, match=message):
            change()
    assert file.read_bytes() == before


def test_screens_with_no_case_are_listed_and_masks_are_not(file):
    shutil.copy(file.parent / "screens/a.png", file.parent / "screens/b.png")
    assert [shot.name for shot in SuiteEditor(file.parent).shots()] == ["screens/a.png", "screens/b.png"]


@pytest.mark.parametrize(
    "text",
    [
        "- &first {id: a, kind: absent, image: a.png, question: &words No}\n- {id: b, kind: absent, image: a.png, question: *words}\n",  # noqa: E501
        "cases: [{id: a, kind: absent, image: a.png, question: x}, {id: b, kind: absent, image: a.png, question: No}]",  # noqa: E501
        "cases:\n-\n  id: a\n  kind: absent\n  image: a.png\n  question: |\n    x\n    # y\n"
        "- id: b\n  kind: absent\n  image: a.png\n  question: No\nowner: me\n",
    ],
)
def test_unusual_yaml_loses_no_value(tmp_path, text):
    (tmp_path / "cases.yaml").write_text(f"# Mine.\n{text}")
    editor = SuiteEditor(tmp_path)
    editor.edit("a", {"question": "Yes"})
    editor.add(ABSENT)
    assert [case.question for case in editor.open().cases] == ["Yes", "No", "Print"]
    assert (tmp_path / "cases.yaml").read_text().startswith("# Mine.\n")
    assert ("owner: me" in text) == ("owner: me" in (tmp_path / "cases.yaml").read_text())


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=25)
@given(text=st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1).map(str.strip).filter(bool))
@example(text="=SUM(A1)")
@example(text="'-1")
@example(text='a | b, "c";\nd #1')
@example(text="[1]")
def test_text_comes_back_as_it_went_in(tmp_path_factory, suffix, text):
    editor = SuiteEditor(tmp_path_factory.mktemp("suite") / f"cases.{suffix}")
    editor.add(ABSENT | {"kind": "read", "question": text, "answer": text, "aliases": [text]})
    (added,) = editor.open().cases
    assert (added.question, added.aliases) == (text, (text,))
    assert ",=" not in editor.path.read_text("utf-8") or ",=" in text


def test_writers_in_threads_and_processes_lose_nothing(tmp_path):
    program = (
        "import sys\nfrom screenlore.evals.datasets import SuiteEditor\n"
        f"for _ in range(20): SuiteEditor(sys.argv[1]).add({ABSENT})"
    )
    others = [subprocess.Popen([sys.executable, "-c", program, tmp_path]) for _ in range(2)]
    editor = SuiteEditor(tmp_path)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: editor.edit(editor.add(ABSENT).id, {}), range(20)))
    assert [other.wait() for other in others] == [0, 0]
    assert len(open_suite(tmp_path).cases) == 60


def test_two_columns_of_notes_with_one_heading_both_outlive_an_edit(tmp_path):
    file = tmp_path / "cases.csv"
    file.write_text("id,kind,image,question,note,note\na,absent,a.png,Save,mine,yours\n")
    SuiteEditor(file).edit("a", {"question": "Print"})
    assert "Print,mine,yours" in file.read_text()
