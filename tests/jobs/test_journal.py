import json
import subprocess
import sys

import pytest

from screenlore import InputError
from screenlore.core.files import Format
from screenlore.jobs.journal import open_journal

LOG = Format("test log", 1)


def records(path, format=LOG):
    with open_journal(path, format) as journal:
        return [record for _, record in journal.records()]


def test_records_read_back_by_place_and_after_reopening(tmp_path):
    path = tmp_path / "new" / "log.jsonl"
    written = [{"text": "你好\n\u2028"}, {"text": "not utf-8: \udcff"}]
    with open_journal(path, LOG) as journal:
        places = [journal.append(record) for record in written]
        assert [journal.at(place) for place in reversed(places)] == written[::-1]
    with open_journal(path, LOG) as journal:
        assert list(journal.records()) == list(zip(places, written, strict=True))


def test_a_cut_at_any_byte_loses_only_the_torn_record(tmp_path):
    path = tmp_path / "log.jsonl"
    with open_journal(path, LOG) as journal:
        journal.append({"n": 1})
        start = journal.append({"n": 2, "text": "é"})
    whole = path.read_bytes()
    for end in range(start, len(whole) - 1):
        path.write_bytes(whole[:end])
        with open_journal(path, LOG) as journal:
            assert journal.at(journal.append({"n": 3})) == {"n": 3}
        assert records(path) == [{"n": 1}, {"n": 3}]


def test_a_second_writer_is_refused(tmp_path):
    path = tmp_path / "log.jsonl"
    with open_journal(path, LOG) as journal:
        journal.append({"n": 1})
        with pytest.raises(InputError, match="Another run is writing"), open_journal(path, LOG):
            pass
    assert records(path) == [{"n": 1}]


def test_an_altered_line_is_left_out_and_windows_line_ends_are_not_an_alteration(tmp_path):
    path = tmp_path / "log.jsonl"
    with open_journal(path, LOG) as journal:
        for word in ("right", "wrong"):
            journal.append({"word": word})
    path.write_bytes(path.read_bytes().replace(b"wrong", b"wring").replace(b"\n", b"\r\n"))
    assert records(path) == [{"word": "right"}]


def test_a_later_releases_line_is_refused(tmp_path):
    path = tmp_path / "log.jsonl"
    records(path)
    with open_journal(path, Format("test log", 2, {1: dict})) as journal:
        journal.append({"n": 1})
    with pytest.raises(InputError, match="Upgrade"):
        records(path)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [("my notes\n", "not a screenlore test log"), ('{"format": "test log", "version": 2}\n', "Upgrade")],
)
def test_a_foreign_or_newer_file_is_refused_and_left_alone(tmp_path, content, complaint):
    path = tmp_path / "log.jsonl"
    path.write_text(content)
    with pytest.raises(InputError, match=complaint), open_journal(path, LOG):
        pass
    assert path.read_text() == content


def test_a_later_release_appends_to_an_earlier_log(tmp_path):
    path = tmp_path / "log.jsonl"
    later = Format("test log", 2, {1: lambda record: {**record, "ms": record.get("s", 0) * 1000}})
    with open_journal(path, LOG) as journal:
        journal.append({"s": 2})
    with open_journal(path, later) as journal:
        journal.append({"ms": 5})
    assert [record["ms"] for record in records(path, later)] == [2000, 5]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_an_error_and_keeps_what_was_written(tmp_path):
    path = tmp_path / "log.jsonl"
    program = """
import itertools, pathlib, resource, sys
from screenlore import InputError
from screenlore.core.files import Format
from screenlore.jobs.journal import open_journal
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
with open_journal(pathlib.Path(sys.argv[1]), Format("test log", 1)) as journal:
    try:
        for n in itertools.count():
            journal.append({"n": n, "pad": "x" * 50})
    except InputError as error:
        print(__import__("json").dumps([n, str(error)]))
"""
    ran = subprocess.run([sys.executable, "-B", "-c", program, path], capture_output=True, check=True)
    refused, message = json.loads(ran.stdout)
    assert "Free some space" in message
    assert [record["n"] for record in records(path)] == list(range(refused))
