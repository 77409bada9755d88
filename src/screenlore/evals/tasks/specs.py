"""Telling a suite of tasks from one of cases, without loading a browser's library."""

from __future__ import annotations

import re
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import read_text

MINIWOB = re.compile(r"miniwob(?::([a-z][\w,-]*))?(?::([1-9]\d{0,3}))?")  # miniwob[:TYPE,…][:SEEDS]

_NAMES_IN_A_FOLDER = ("tasks.yaml", "tasks.yml")
_TASKS_KEY = re.compile(r"""(?:^|[\r\n])["']?(tasks|miniwob)["']?\s*:""", re.IGNORECASE)


def names_tasks(path: Path) -> bool:
    return bool(task_file(path) or (MINIWOB.fullmatch(str(path)) and not path.exists()))


def task_file(path: Path) -> Path | None:
    """The file of tasks that `path` is or holds, if any."""
    for file in [path / name for name in _NAMES_IN_A_FOLDER] if path.is_dir() else [path]:
        if file.suffix.lower() in (".yaml", ".yml") and file.is_file():
            try:
                if _TASKS_KEY.search(read_text(file, "suite")):
                    return file
            except InputError:  # the reader of case suites will report the error
                return None
    return None
