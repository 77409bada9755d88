"""The files of a batch, each with what is asked of it."""

from __future__ import annotations

import difflib
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from screenlore.batch.spec import BatchSpec
from screenlore.core.errors import InputError
from screenlore.core.files import read_lines, unreadable
from screenlore.core.spreadsheets import Sheet, parse_decimal, split_numbers

LOG_NAME = "batch-log.jsonl"

# HEIC is listed so that such a file is reported, and not silently skipped.
_IMAGES = {".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".avif", ".heic", ".heif"}
_RECORDINGS = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".gif"}
_FILE_COLUMNS = ("file", "image", "path", "filename", "file_name")
_COLUMNS = ("file", "query", "box", "point", *_FILE_COLUMNS[1:])


@dataclass(frozen=True)
class Item:
    """`file` is relative to the folder, with forward slashes."""

    file: str
    query: str | None = None
    box: tuple[float, ...] | None = None
    point: tuple[float, ...] | None = None


def items_of(spec: BatchSpec) -> Iterator[Item]:
    if spec.queries:
        return _listed(spec, spec.queries)
    suffixes = _RECORDINGS if spec.verb == "watch" else _IMAGES
    return (Item(file, spec.query) for file in _files(spec.folder, "", suffixes, spec.out.resolve()))


def _files(folder: Path, prefix: str, suffixes: set[str], out: Path) -> Iterator[str]:
    """Hidden things and the results of any batch are left out, and links to folders are not followed."""
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    inner = Path(entry.path)
                    if inner.resolve() != out and not (inner / LOG_NAME).exists():
                        yield from _files(inner, f"{prefix}{entry.name}/", suffixes, out)
                elif os.path.splitext(entry.name)[1].lower() in suffixes:  # noqa: PTH122
                    yield prefix + entry.name
    except OSError as error:
        if not prefix:
            raise unreadable(folder, "folder", error) from error
        yield prefix.removesuffix("/")  # to be recorded as a bad file


def _listed(spec: BatchSpec, path: Path) -> Iterator[Item]:
    sheet = Sheet(path, read_lines(path, "list of queries"), _COLUMNS, numeric=("box", "point"))
    # Other columns are the user's own notes, but a near miss of one of ours would be silently ignored.
    unused = [column for column in ("query", "box", "point") if column not in sheet.columns]
    for column in (column for column in sheet.columns if column not in _COLUMNS):
        if near := difflib.get_close_matches(column.lower().replace("ies", "y"), unused, n=1, cutoff=0.75):
            raise InputError(f"{path}: there is no column called {column!r}. Did you mean {near[0]!r}?")
    for row, start, _ in sheet.records():
        try:
            yield _item(spec, row)
        except InputError as error:
            raise InputError(f"{path}, line {start + 1}: {error}") from None


def _item(spec: BatchSpec, row: dict[str, str]) -> Item:
    written = next((row[column] for column in _FILE_COLUMNS if column in row), None)
    if written is None:
        raise InputError("this row names no file. Put one in a column called file.")
    file = _inside(spec.folder, written)
    if spec.verb == "cutout" and ("box" in row or "point" in row):
        return Item(file, None, _numbers(row, "box", 4), _numbers(row, "point", 2))
    query = row.get("query", spec.query)
    if spec.needs_query and query is None:
        raise InputError("this row has no query. Put one in a column called query, or after the folder.")
    return Item(file, None if spec.verb in ("read", "watch") else query)


def _inside(folder: Path, written: str) -> str:
    """A list from someone else must not send a model what lies outside the folder."""
    path = Path(os.path.normpath(folder.absolute() / written.replace("\\", "/")))
    root = Path(os.path.normpath(folder.absolute()))
    foreign = os.name != "nt" and PureWindowsPath(written).drive
    if foreign or path == root or "\0" in written or not path.is_relative_to(root):
        raise InputError(f"{written} is not inside {folder}. Give its path from there.")
    return str(PurePosixPath(*path.relative_to(root).parts))


def _numbers(row: dict[str, str], column: str, count: int) -> tuple[float, ...] | None:
    if column not in row:
        return None
    try:
        numbers = tuple(parse_decimal(part, column) for part in split_numbers(row[column]))
    except ValueError:
        numbers = ()
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise InputError(f"a {column} is {count} numbers in pixels, and not {row[column]!r}.")
    return numbers
