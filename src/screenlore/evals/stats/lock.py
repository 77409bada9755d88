"""Making the winner the default in screenlore.toml."""

from __future__ import annotations

from pathlib import Path

import tomlkit

from screenlore.core.errors import InputError
from screenlore.core.files import read_text, write_atomic
from screenlore.evals.runner.candidates import Candidate
from screenlore.models.config import Config
from screenlore.models.specs import CONFIG_NAME
from screenlore.models.spelling import parse_spelling


def lock_default(winner: Candidate) -> Path:
    """The rest of the file stays as it is, comments and line ends too."""
    if winner.spelled is None:
        raise InputError(f"{winner.name} is an object, and a default needs a spelling. Name it by one.")
    config = winner.catalog.config
    path = (config.path or Path(CONFIG_NAME)).resolve()
    text = read_text(path, "configuration") if path.exists() else ""
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    spelled = _from_anywhere(winner.spelled, config)
    if "default" in document:
        document["default"] = spelled
        edited = document.as_string()
    else:
        # First, since tomlkit would put it between the first table and the comment that heads it.
        edited = tomlkit.dumps({"default": spelled}) + "\n" * bool(text) + document.as_string()
    write_atomic(path, edited.replace("\n", "\r\n") if "\r\n" in text else edited)
    return path


def _from_anywhere(spelled: str, config: Config) -> str:
    """A path on the command line starts at the working folder, and one in the file at the file's."""
    spelling = parse_spelling(spelled)
    here = Path(spelling.target).resolve()
    if spelling.kind in ("hf", "mlx", "replay") and here.exists() and here != config.resolve(spelling.target):
        return f"{spelling.kind}:{here}" + (f"#{spelling.dialect}" if spelling.dialect else "")
    return spelled
