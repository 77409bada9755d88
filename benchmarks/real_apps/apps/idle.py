"""IDLE, a Tk app with no accessibility tree: rename a variable, change a setting and save."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_apps.hosting import window

_SCRIPT = "# Invoice 2041 is not paid\nprice = 40\ncount = 3\nprint(price * count)\n"
WANTED = {
    "script": _SCRIPT.replace("price", "cost"),
    "settings": ["bell = False", "editor-on-startup = 1", "max-width = 88", "style = parens"],
}


@contextmanager
def running(folder: Path) -> Iterator[str]:
    (folder / "bill.py").write_text(_SCRIPT)
    # Debian's own, since one that comes first on the PATH may have another Tk.
    with window(folder, "bill.py", "/usr/bin/idle", "-e", "bill.py") as screen:
        yield screen


def stored(folder: Path) -> dict[str, object]:
    lines = (line for path in folder.glob(".idlerc/config-*.cfg") for line in path.read_text().splitlines())
    return {
        "script": (folder / "bill.py").read_text(),
        "settings": sorted(each for each in lines if "=" in each),
    }
