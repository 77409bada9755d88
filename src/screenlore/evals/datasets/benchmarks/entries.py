"""The entries of a benchmark's annotations, and where its images lie."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from screenlore.core.errors import InputError
from screenlore.core.files import Record, read_text
from screenlore.core.limits import MAX_SUITE_FILE_BYTES
from screenlore.evals.datasets.files import open_case_file
from screenlore.evals.datasets.files.base import error_at

_BETWEEN = re.compile(r"\s*,?\s*")


def load_json(path: Path) -> Any:
    try:
        return json.loads(_text(path))
    except (ValueError, RecursionError) as error:
        raise _not_json(path, error) from None


def entries(path: Path) -> Iterator[tuple[Record, int]]:
    """Each entry of a JSON array or of JSON lines, with its line. One at a time, to keep memory low."""
    if path.suffix.lower() == ".jsonl":
        yield from ((row.record, row.start + 1) for row in open_case_file(path).rows())
        return
    text, decoder = _text(path), json.JSONDecoder()
    line, counted, end = 1, 0, text.find("[") + 1
    while True:
        start = end + len(between[0] if (between := _BETWEEN.match(text, end)) else "")
        if text.startswith("]", start):
            return
        line, counted = line + text.count("\n", counted, start), start
        try:
            entry, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _not_json(path, error) from None
        if not isinstance(entry, dict):
            raise error_at(path, line, "this is not an annotation. Download the file again.")
        yield entry, line


def images_under(root: Path, *candidates: str) -> str:
    """The first of the usual folders that exists, as the start of a file's name."""
    return next((f"{name}/" for name in candidates if (root / name).is_dir()), "")


def _text(path: Path) -> str:
    return read_text(path, "file of annotations", MAX_SUITE_FILE_BYTES)


def _not_json(path: Path, error: Exception) -> InputError:
    cause = getattr(error, "msg", "too deep or too long")
    return error_at(path, getattr(error, "lineno", 1), f"this is not JSON ({cause}). Download it again.")
