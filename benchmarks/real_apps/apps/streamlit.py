"""Streamlit: place an order, and remove a part far down a list."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_apps.hosting import PYTHON, SITES, server
from tests.support.browser import closed_port

WANTED = {
    "journal": [
        {"order": ["Zoë Müller", "", "Acme Europe", 13, True, "Lyon", True]},
        {"removed": "Washer M10", "reason": "Discontinued"},
    ]
}
_OPTIONS = (
    "--server.address=127.0.0.1",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.serverAddress=127.0.0.1",
    "--browser.gatherUsageStats=false",
    "--client.toolbarMode=viewer",
)


@contextmanager
def running(folder: Path) -> Iterator[str]:
    port = closed_port()
    command = (PYTHON, "-m", "streamlit", "run", SITES / "stockroom.py", f"--server.port={port}", *_OPTIONS)
    with server(folder, port, *command) as address:
        yield address


def stored(folder: Path) -> dict[str, object]:
    journal = folder / "journal.jsonl"
    lines = journal.read_text().splitlines() if journal.exists() else []
    return {"journal": list(map(json.loads, lines))}
