"""Telling what kind of suite a path is."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import Record, decoded, unreadable
from screenlore.evals.datasets.benchmarks import ax_capture, coco, pace
from screenlore.evals.datasets.benchmarks.entries import load_json
from screenlore.evals.datasets.benchmarks.grounding import Benchmark, benchmark_of, read_benchmark
from screenlore.evals.datasets.files import CASE_FILES, open_case_file
from screenlore.evals.datasets.folder import ANNOTATIONS, TREE_SUFFIX, Folder
from screenlore.evals.datasets.own import case_files, read_own
from screenlore.evals.datasets.suite import Suite

_PEEK_BYTES = 2**16


def open_suite(path: str | os.PathLike[str], *, allow_outside: bool = False) -> Suite:
    """Read a suite's folder, or one file of its cases or annotations. Images and trees are read later.

    Unless `allow_outside`, a suite that names a file outside its own folder is refused.
    """
    path = Path(path)
    try:
        path.stat()
        home = path.resolve() if path.is_dir() else path.absolute().parent
        if not (path.is_dir() or path.is_file()):
            raise InputError(f"{path} is neither a file nor a folder. Save the suite as one.")
        suite = _own(path, Folder(home, allow_outside=allow_outside)) or _foreign(path, home, allow_outside)
    except OSError as error:
        raise unreadable(path, "suite", error) from error
    if suite is None:
        raise InputError(
            f"{path} is not a suite. A suite is a folder with cases.jsonl, cases.yaml or cases.csv,\n"
            "or ScreenSpot, OSWorld-G, UI-Vision, COCO, ax-capture or Pace files as they are published."
        )
    if not suite.cases:
        raise InputError(f"{path} has no cases. Add some with screenlore capture or screenlore label.")
    return suite


def _own(path: Path, folder: Folder) -> Suite | None:
    if path.is_dir():
        files = case_files(folder, path)
    elif path.suffix.lower() == ".jsonl" and benchmark_of(path, _first_entry(path) or {}):
        files = []
    else:
        files = [path] if path.suffix.lower() in CASE_FILES else []
    return read_own(path, map(open_case_file, files), folder) if files else None


def _foreign(path: Path, home: Path, allow_outside: bool) -> Suite | None:
    if path.is_dir() and (home / "benchmark").is_dir() and not (home / "benchmark").is_symlink():
        home /= "benchmark"
    # Benchmarks keep their images beside the folder of annotations.
    beside = home.name == ANNOTATIONS
    folder = Folder(home.parent if beside else home, allow_outside=allow_outside, annotations_only=beside)
    files = sorted([*home.glob("*"), *home.glob(f"{ANNOTATIONS}/*.json")]) if path.is_dir() else [path]
    files = [file for file in files if file.is_file() and not file.name.startswith(".")]
    if fixtures := [file for file in files if file.suffix.lower() == ".txt" and pace.is_fixture(file)]:
        return pace.read_pace(path, fixtures, Folder(home, allow_outside=allow_outside))
    benchmarks: dict[type[Benchmark], list[Path]] = defaultdict(list)
    others = []
    for file in files:
        if file is path or (file.suffix.lower() == ".json" and not file.name.endswith(TREE_SUFFIX)):
            if benchmark := benchmark_of(file, _first_entry(file) or {}):
                benchmarks[benchmark].append(file)
            elif file.suffix.lower() == ".json":
                others.append(file)
    if len(benchmarks) > 1:
        names = " and ".join(benchmark.name for benchmark in benchmarks)
        raise InputError(f"{path} holds both {names}. Name one file, or give each a folder.")
    for benchmark, its_files in benchmarks.items():
        return read_benchmark(path, benchmark, its_files, folder)
    return _from_objects(path, others, folder)


def _from_objects(path: Path, files: list[Path], folder: Folder) -> Suite | None:
    """The layouts whose files are each one JSON object."""
    instances = [file for file in files if file.stem.startswith("instances")]
    if len(instances) > 1:
        raise InputError(f"{path} holds several sets of COCO instances. Name one, such as {instances[-1]}.")
    for file in instances or files:
        record = load_json(file)
        if isinstance(record, dict) and record.keys() >= coco.KEYS:
            return coco.read_coco(path, file, record, folder)
        if isinstance(record, dict) and record.keys() >= ax_capture.KEYS:
            return ax_capture.read_ax_capture(path, files, folder)
    return None


def _first_entry(path: Path) -> Record | None:
    """The first object of a JSON array or of JSON lines, from the start of the file alone."""
    with path.open("rb") as stream:
        text = decoded(stream.read(_PEEK_BYTES), errors="replace").lstrip("[ \t\r\n")
    try:
        entry, _ = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) else None
