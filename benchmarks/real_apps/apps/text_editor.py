"""GNOME Text Editor, a GTK 4 app: replace a word, change settings and save."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_apps.hosting import window

_NOTES = (
    "Trip to Lisbon\n\nHotel: Casa Azul\nDeposit: Not paid\nBooking: LX-4071\n\nFly to Lisbon on Monday.\n"
)
WANTED = {
    "text": _NOTES.replace("Lisbon", "Porto"),
    "settings": ["highlight-current-line=true", "show-line-numbers=true"],
}


@contextmanager
def running(folder: Path) -> Iterator[str]:
    (folder / "trip.txt").write_text(_NOTES)
    command = ("gnome-text-editor", "--standalone", "trip.txt")
    with window(folder, "trip.txt", *command, GSK_RENDERER="cairo", GSETTINGS_BACKEND="keyfile") as screen:
        yield screen


def stored(folder: Path) -> dict[str, object]:
    keyfile = folder / ".config/glib-2.0/settings/keyfile"
    lines = keyfile.read_text().splitlines() if keyfile.exists() else []
    return {
        "text": (folder / "trip.txt").read_text(),
        "settings": sorted(each for each in lines if "=" in each),
    }
