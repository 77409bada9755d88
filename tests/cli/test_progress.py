from types import SimpleNamespace

from screenlore.cli import progress


def test_the_time_left_follows_the_recent_pace(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with progress.progress_bar("replies") as report:
        for done in range(111):
            clock.now = max(done - 100, 0) * 10  # a hundred at once, and then one every ten seconds
            report(done, 200)
    assert capsys.readouterr().err.splitlines()[-1] == "110/200 replies, 0.10 a second, 0:15:00 left"
