import errno
import json
import os
import stat

import pytest

from screenlore.core.errors import InputError
from screenlore.core.files import Format, read_text, write_atomic
from screenlore.core.tree import read_tree
from screenlore.core.yaml_text import read_yaml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_text_in_any_unicode_encoding(tmp_path, encoding):
    (tmp_path / "a").write_bytes("text: schön 你好".encode(encoding))
    assert read_text(tmp_path / "a", "flow") == "text: schön 你好"


def test_another_encoding_is_refused_at_its_line(tmp_path):
    (tmp_path / "a").write_bytes("one\nschön".encode("cp1252"))
    with pytest.raises(InputError, match=r"line 2.*UTF-8"):
        read_text(tmp_path / "a", "flow")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_atomic(tmp_path / "a", "old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space"):
        write_atomic(tmp_path / "a", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and pipes")
def test_a_private_file_stays_private_and_only_a_file_is_replaced(tmp_path):
    (private := tmp_path / ("a" * 250)).touch(0o600)
    write_atomic(private, "new")
    assert (private.read_text(), stat.S_IMODE(private.stat().st_mode)) == ("new", 0o600)
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path, tmp_path.relative_to(tmp_path)):
        with pytest.raises(InputError, match="a folder or a device"):
            write_atomic(path, "new")


def test_a_file_past_its_limit_is_refused(tmp_path):
    with (tmp_path / "a").open("wb") as stream:
        stream.truncate(2**24 + 1)
    with pytest.raises(InputError, match="over 16 MiB"):
        read_text(tmp_path / "a", "flow")


NODE = {"role": "button", "box": [0, 0, 9, 9]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "not an accessibility tree"),
        ("[" * 9999, "not an accessibility tree"),
        ('{"version": 2}', "Upgrade screenlore"),
        ('{"roots": [{"role": "button"}]}', "'box' is missing"),
        (json.dumps({"roots": [NODE | {"box": "1234"}]}), "four finite numbers"),
        (json.dumps({"roots": [NODE | {"states": "checked"}]}), "not a list"),
        (json.dumps({"roots": [{}] * 100_001}), "over 100,000 nodes"),
        ('{"roots": [' + '{"children": [' * 129 + "]}" * 130, "over 128 deep"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_tree_names_its_file_and_its_cause(tmp_path, text, cause):
    (tmp_path / "tree.json").write_text(text)
    with pytest.raises(InputError, match=f"tree.json.*{cause}"):
        read_tree(tmp_path / "tree.json")


def test_null_in_a_tree_is_nothing_and_not_a_word(tmp_path):
    node = NODE | dict.fromkeys(["name", "value", "states", "children"])
    (tmp_path / "tree.json").write_text(json.dumps({"title": None, "roots": [node]}))
    assert read_tree(tmp_path / "tree.json").to_json() == {
        "version": 1,
        "title": "",
        "app": "",
        "roots": [NODE],
    }


def test_an_old_version_is_migrated_and_a_newer_one_refused(tmp_path):
    first = Format("note", 1)
    second = Format("note", 2, {1: lambda record: record | {"lines": [record["text"]]}})
    first.save(tmp_path / "old", {"text": "ü"})
    second.save(tmp_path / "new", {"lines": []})
    assert second.load(tmp_path / "old")["lines"] == ["ü"]
    with pytest.raises(InputError, match="Upgrade screenlore"):
        first.load(tmp_path / "new")
    with pytest.raises(InputError, match="not a screenlore trace"):
        Format("trace", 1).load(tmp_path / "old")


@pytest.fixture
def yaml_of(tmp_path):
    def read(text):
        (tmp_path / "a.yaml").write_text(text, encoding="utf-8")
        return read_yaml(tmp_path / "a.yaml", "flow")

    return read


def test_yaml_that_was_typed_or_appended_to_reads_as_it_is_meant(tmp_path):
    (path := tmp_path / "a.yaml").write_text(
        "- a:\t{at: 12:30, ask: Why?}\t# a tab\n- &id 1\n- &id 2\n- *id\n"
    )
    assert read_yaml(path, "flow").value == [{"a": {"at": "12:30", "ask": "Why?"}}, "1", "2", "2"]


def test_yaml_scalars_stay_as_typed_and_know_their_lines(yaml_of):
    document = yaml_of("a: &same [No, 007, 12:30, 1e3, null, ~]  # why\n\nb:\n  - x\n  - *same\n")
    typed = ["No", "007", "12:30", "1e3", "null", "~"]
    assert document.value == {"a": typed, "b": ["x", typed]}
    assert [document.line(place) for place in [("a",), ("b",), ("b", 1), ("b", 1, 3)]] == [1, 3, 5, 5]


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\nb: Order #12", "line 2.*#12"),
        ("a: 1\na: 2", "line 2.*twice"),
        ("a: 1\nb: 'open\nc: 2", "line 2"),
        ("a:\n\t- x", "line 2.*\n.*tabs"),
        ("a: !!python/object/apply:os.getcwd []", "tag"),
        ("```yaml\na: 1\n```", "``` lines"),
        ("a:\xa01\nb: 2", "no-break spaces"),
        ("a: *star", "no anchor"),
        ("a: &a [*a]", "no anchor"),
        ("a: 1\n---\nb: 2", "second document"),
        ("a: \x01", "control characters"),
        ("[" * 50 + "]" * 50, "nested"),
        ("[" * 5000, "nest"),
        (BOMB, "200,000 values"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a,' * 200}]", "aliases come to over 16 MiB"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40)), "line 33.*nested"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_yaml_names_its_cause(yaml_of, text, cause):
    with pytest.raises(InputError, match=cause):
        yaml_of(text)
