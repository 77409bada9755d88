"""A dialect's prompts, from a checkout of its vendor's repository or from the cache."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs

from screenlore.core.errors import InputError
from screenlore.core.files import read_text
from screenlore.models.prompts import VendorPrompts
from screenlore.models.vendors.python_source import NotFound, parse
from screenlore.models.vendors.sources import SOURCES, File, Source

MAX_FILE_BYTES = 16 * 2**20  # a notebook holds its pictures


def cached_path(file: File) -> Path:
    cache = os.environ.get("SCREENLORE_CACHE") or platformdirs.user_cache_dir("screenlore")
    return Path(cache, "prompts", file.repository, file.commit, file.path)


def from_cache(dialect: str) -> VendorPrompts | None:
    """None until they have been fetched."""
    texts = _texts(dialect, lambda file: [cached_path(file)])
    files = (SOURCES[dialect][name].file for name in texts)
    origin = " and ".join(dict.fromkeys(f"{file.repository} at {file.commit[:7]}" for file in files))
    return VendorPrompts(texts, origin) if texts else None


def from_checkouts(dialect: str, folders: Sequence[str], resolve: Callable[[str], Path]) -> VendorPrompts:
    """A prompt whose file is in none of the folders stays ours."""
    if dialect not in SOURCES:
        raise InputError(f"No vendor's prompts are known for {dialect}. Remove vendor, or use prompts.")
    texts = _texts(dialect, lambda file: [resolve(f"{folder}/{file.path}") for folder in folders])
    if not texts:
        file = next(iter(SOURCES[dialect].values())).file
        raise InputError(
            f"{' or '.join(folders)} has no {file.path}.\n"
            f"Set vendor to a checkout of {file.repository} at commit {file.commit[:7]}."
        )
    return VendorPrompts(texts, " and ".join(Path(folder).name for folder in folders))


def prompt_in(text: str, source: Source, name: object) -> str:
    try:
        return source.read(_parsed(text, is_notebook=source.file.path.endswith(".ipynb")))
    except (NotFound, RecursionError) as error:
        lack = error if isinstance(error, NotFound) else "no plain string"
        remedy = f"Use the file of {source.file.repository} at commit {source.file.commit[:7]}."
        raise InputError(f"{name} has {lack}.\n{remedy}") from None


_parsed = functools.lru_cache(maxsize=2)(parse)


def _texts(dialect: str, places: Callable[[File], Sequence[Path]]) -> dict[str, str]:
    def read(source: Source | None) -> str | None:
        if source and (path := next(filter(Path.is_file, places(source.file)), None)):
            return prompt_in(read_text(path, "vendor's file", MAX_FILE_BYTES), source, path)
        return None

    return {
        name: source.framed(prompt, read(source.frame))
        for name, source in SOURCES.get(dialect, {}).items()
        if (prompt := read(source))
    }
