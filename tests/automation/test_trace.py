"""However a run ends, its trace says so and has a replay."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from screenlore import InputError
from screenlore.automation.trace.writer import TRACE
from tests.support.browser import need_chromium


def test_a_disk_that_fills_leaves_a_failed_trace_and_a_replay(on_page, tmp_path, monkeypatch):
    session = on_page("<button onclick='innerText = `Again`'>Go</button>", out=tmp_path)
    session.click("Go")

    def used():
        return sum(file.stat().st_size for file in tmp_path.rglob("*") if file.is_file())

    size = used()

    def fsync(_):
        if used() > size:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="No space"), session:
        session.click("Again")
    record = TRACE.load(tmp_path / "trace.json")
    assert (record["status"], len(record["steps"])) == ("failed", 2)
    assert all((tmp_path / step["frame"]["file"]).exists() for step in record["steps"] if step["frame"])
    assert "No space" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_program_that_is_hung_up_on_ends_its_trace_and_still_dies(tmp_path):
    need_chromium()
    program = """import screenlore, signal
session = screenlore.connect("data:text/html,Hello", out="run")
session.expect("Hello", timeout=60)
signal.raise_signal(signal.SIGHUP)"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -signal.SIGHUP
    record = TRACE.load(tmp_path / "run/trace.json")
    assert (record["status"], record["error"]["kind"]) == ("failed", "interrupted")
    assert (tmp_path / "run/report.html").exists()
