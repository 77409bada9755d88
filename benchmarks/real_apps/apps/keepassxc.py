"""KeePassXC, a Qt 5 app: unlock a database, add an entry and delete another."""

import csv
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_apps.hosting import window

_PASSWORD = "plum-tree-42"
_ENTRIES = {
    "Bank": "ada.berg",
    "Mail": "ada",
    "Mail archive": "ada.old",
    "Router 1": "admin",
    "Router 10": "root",
}
_SETTINGS = """[General]
ConfigVersion=2
UpdateCheckMessageShown=true
[GUI]
CheckForUpdates=false
[Security]
LockDatabaseScreenLock=false
NoConfirmMoveEntryToRecycleBin=false
"""
WANTED = {title: ("Root", user, "", "", "") for title, user in _ENTRIES.items()} | {
    "Router 1": ("Root/Recycle Bin", "admin", "", "", ""),
    "Library card": ("Root", "zoe", "fig-leaf-77", "https://library.example", "Renew in May"),
}


@contextmanager
def running(folder: Path) -> Iterator[str]:
    entries = "".join(
        f"<Entry>{_field('Title', title)}{_field('UserName', user)}</Entry>"
        for title, user in _ENTRIES.items()
    )
    (folder / "vault.xml").write_text(
        f"<KeePassFile><Root><Group><Name>Root</Name>{entries}</Group></Root></KeePassFile>"
    )
    _cli(folder, "import", "--set-password", "--decryption-time=100", "vault.xml", "vault.kdbx")
    (folder / "settings.ini").write_text(_SETTINGS)
    command = ("keepassxc", "--config", "settings.ini", "vault.kdbx")
    # It keeps its lock against a second instance in TMPDIR.
    settings = {"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1", "TMPDIR": str(folder)}
    with window(folder, "vault.*KeePassXC", *command, **settings) as screen:
        yield screen


def stored(folder: Path) -> dict[str, object]:
    rows = csv.DictReader(_cli(folder, "export", "--format=csv", "vault.kdbx").splitlines())
    columns = ("Group", "Username", "Password", "URL", "Notes")
    return {row["Title"]: tuple(row[column] for column in columns) for row in rows}


def _field(key: str, value: str) -> str:
    return f"<String><Key>{key}</Key><Value>{value}</Value></String>"


def _cli(folder: Path, *arguments: str) -> str:
    return subprocess.run(
        ["keepassxc-cli", *arguments, "--quiet"],
        input=f"{_PASSWORD}\n" * 2,
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
