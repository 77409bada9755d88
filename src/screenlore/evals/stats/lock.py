"""Making the winner the default in screenlore.toml."""

from __future__ import annotations

from pathlib import Path

import tomlkit

from screenlore.core.errors import InputError
from screenlore.core.files import read_text, write_atomic
from screenlore.evals.runner.candidates import Candidate
from screenlore.models.config import Config
from screenlore.models.loading import CONFIG_NAME
from screenlore.models.spec import parse_spec


def lock_default(winner: Candidate) -> Path:
    """The rest of the file stays as it is, comments and line ends too."""
    if winner.spec is None:
        raise InputError(f"{winner.name} is an object, and a default needs a spec. Name it by one.")
    config = winner.catalog.config
    path = (config.path or Path(CONFIG_NAME)).resolve()
    text = read_text(path, "configuration") if path.exists() else ""
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    spec_text = _from_anywhere(winner.spec, config)
    if "default" in document:
        document["default"] = spec_text
        edited = document.as_string()
    else:
        # Put the key first, since tomlkit would put it between the first table and the comment above it.
        edited = tomlkit.dumps({"default": spec_text}) + "\n" * bool(text) + document.as_string()
    write_atomic(path, edited.replace("\n", "\r\n") if "\r\n" in text else edited)
    return path


def _from_anywhere(spec_text: str, config: Config) -> str:
    """Make a path absolute where needed, since a path in the file is relative to the file's folder."""
    spec = parse_spec(spec_text)
    here = Path(spec.target).resolve()
    if spec.kind in ("hf", "mlx", "replay") and here.exists() and here != config.resolve(spec.target):
        return (
            f"{spec.kind}:{here}" + (f"#{spec.dialect}" if spec.dialect else "") + "#ours" * spec.our_wording
        )
    return spec_text
