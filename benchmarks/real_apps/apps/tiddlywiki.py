"""TiddlyWiki on Node: write and tag a new tiddler, and delete an old one."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_apps.hosting import CACHE, server
from tests.support.browser import closed_port

_TIDDLERS = {
    "Invoice 2041": ("Bills", "Status: Not paid\n\nAmount: 318.40"),
    "Shopping list": ("Home", "* Lentils\n* Olive oil"),
    "Draft plan 1": ("Home", "An old plan."),
    "Draft plan 10": ("Home", "The plan to keep."),
}
_INFO = {
    "plugins": ["tiddlywiki/tiddlyweb", "tiddlywiki/filesystem"],
    "themes": ["tiddlywiki/vanilla", "tiddlywiki/snowwhite"],
}
_HOME_BUTTON = "$:/config/PageControlButtons/Visibility/$:/core/ui/Buttons/home"
WANTED = {title: each for title, each in _TIDDLERS.items() if title != "Draft plan 1"} | {
    "Trip to Porto": ("Travel", "Fly on Monday."),
    _HOME_BUTTON: ("", "show"),
}


@contextmanager
def running(folder: Path) -> Iterator[str]:
    (folder / "tiddlywiki.info").write_text(json.dumps(_INFO))
    (folder / "tiddlers").mkdir()
    home = {"$:/DefaultTiddlers": ("", "[[Invoice 2041]]")}
    for number, (title, (tags, text)) in enumerate((_TIDDLERS | home).items()):
        fields = f"title: {title}\ntags: {tags}\nmodified: 2024010{number + 1}120000000"
        (folder / "tiddlers" / f"{number}.tid").write_text(f"{fields}\n\n{text}")
    port = closed_port()
    program = CACHE / "node_modules" / "tiddlywiki" / "tiddlywiki.js"
    with server(folder, port, "node", program, ".", "--listen", "host=127.0.0.1", f"port={port}") as address:
        yield address


def stored(folder: Path) -> dict[str, object]:
    tiddlers: dict[str, object] = {}
    for path in (folder / "tiddlers").glob("*.tid"):
        head, _, text = path.read_text("utf-8").partition("\n\n")
        fields = dict(line.partition(": ")[::2] for line in head.splitlines())
        title = fields.get("title", "")
        if title == _HOME_BUTTON or not title.startswith("$:/"):
            tiddlers[title] = (fields.get("tags", ""), text)
    return tiddlers
