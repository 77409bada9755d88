"""Time and memory to open a suite as it grows, beside json.loads of the same rows.

python -m benchmarks.suites [10000 100000]
"""

import argparse
import csv
import json
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from screenlore.evals.suites import open_suite


def write_suites(folder: Path, cases: int) -> list[Path]:
    rows = [
        {"id": f"c{n}", "kind": "click", "image": f"screens/{n}.png", "question": f"button {n}"}
        | {"box": [n % 900, 20, n % 900 + 40, 44], "size": [1920, 1080], "target": "text"}
        for n in range(cases)
    ]
    (folder / "a.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    with (folder / "a.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])
    names = {"image": "img_filename", "question": "instruction", "box": "bbox"}
    names |= {"size": "img_size", "target": "ui_type"}
    renamed = [{names.get(key, key): value for key, value in row.items()} for row in rows]
    (folder / "screenspot-pro.json").write_text(json.dumps(renamed, indent=4))
    return [folder / name for name in ("a.jsonl", "a.csv", "screenspot-pro.json")]


def load_one(how: str, path: Path) -> None:
    began = time.process_time()
    if how == "open_suite":
        count = len(open_suite(path).cases)
    else:
        count = len([json.loads(line) for line in path.read_text().splitlines()])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{how:11} {path.name:20} {count:,} cases  {time.process_time() - began:.1f} CPU s  {peak:.0f} MB")


def apart(function, *arguments):
    """In a fresh process, so that each peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=int, nargs="*", default=[10_000, 100_000])
    for cases in parser.parse_args().cases:
        with tempfile.TemporaryDirectory() as folder:
            paths = apart(write_suites, Path(folder), cases)
            apart(load_one, "json.loads", paths[0])
            for path in paths:
                apart(load_one, "open_suite", path)


if __name__ == "__main__":
    main()
