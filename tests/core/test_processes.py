import pytest

from screenlore.core.processes import command_words


@pytest.mark.parametrize(
    ("platform", "command", "words"),
    [
        (
            "win32",
            r'"C:\Program Files\App\app.exe" C:\it' "'s.txt",
            [r"C:\Program Files\App\app.exe", r"C:\it's.txt"],
        ),
        ("linux", r"'/opt/my app/run' a\ b", ["/opt/my app/run", "a b"]),
    ],
)
def test_a_quoted_path_loses_its_quotes(monkeypatch, platform, command, words):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        split = command_words(command)
    assert split == words
