import errno
import os

import pytest

from screenlore.core.errors import InputError
from screenlore.core.files import Format, read_text, write_atomic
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
        ("a: *star", "no anchor"),
        ("a: &a [*a]", "no anchor"),
        ("a: 1\n---\nb: 2", "second document"),
        ("a: \x01", "control characters"),
        ("[" * 50 + "]" * 50, "nested"),
        ("[" * 5000, "nest"),
        (BOMB, "200,000 values"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_yaml_names_its_cause(yaml_of, text, cause):
    with pytest.raises(InputError, match=cause):
        yaml_of(text)
