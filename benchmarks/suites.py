"""CPU time and added memory to open a suite in each format, beside json.loads of the same rows.

python -m benchmarks.suites [800 8000]

The default sizes keep the YAML file under its limit on values.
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

import psutil
import yaml

from screenlore import InputError
from screenlore.evals.datasets import open_suite


def write_suites(folder: Path, cases: int) -> list[Path]:
    rows = [
        {"id": f"c{n}", "kind": "click", "image": f"screens/{n}.png", "question": f"button {n}"}
        | {"box": [n % 900, 20, n % 900 + 40, 44], "size": [1920, 1080], "target": "text"}
        for n in range(cases)
    ]
    (folder / "a.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    (folder / "a.yaml").write_text(yaml.safe_dump(rows, default_flow_style=None, sort_keys=False))
    with (folder / "a.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])
    names = {"image": "img_filename", "question": "instruction", "box": "bbox"}
    names |= {"size": "img_size", "target": "ui_type"}
    renamed = [{names.get(key, key): value for key, value in row.items()} for row in rows]
    (folder / "screenspot-pro.json").write_text(json.dumps(renamed, indent=4))
    return [folder / name for name in ("a.jsonl", "a.yaml", "a.csv", "screenspot-pro.json")]


def load_one(how: str, path: Path) -> None:
    resident, began = psutil.Process().memory_info().rss, time.process_time()
    try:
        cases = (
            open_suite(path).cases
            if how == "open_suite"
            else list(map(json.loads, path.read_bytes().splitlines()))
        )
    except InputError as error:
        print(f"{how:11} {path.name:20} refused: {error}", flush=True)
        return
    seconds = time.process_time() - began
    added = max(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - resident, 0) / 2**20
    print(f"{how:11} {path.name:20} {len(cases):7,} cases {seconds:6.2f} s {added:5.0f} MiB", flush=True)


def apart(function, *arguments):
    """In a fresh process, so that each peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=int, nargs="*", default=[800, 8_000])
    for cases in parser.parse_args().cases:
        with tempfile.TemporaryDirectory() as folder:
            paths = apart(write_suites, Path(folder), cases)
            apart(load_one, "json.loads", paths[0])
            for path in paths:
                apart(load_one, "open_suite", path)


if __name__ == "__main__":
    main()
