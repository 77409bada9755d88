"""Large suites and capture under kill -9.

`load` times opening 100,000 cases in each layout, beside json.loads of the same rows. `kill` ends
`capture --watch` at random moments, and checks that the suite opens and that every file it names is whole.
"""

import argparse
import csv
import json
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from screenlore.evals.suites import SuiteEditor, open_suite

CASES = 100_000
CHANGING_PAGE = """<title>Stock - Depot</title><h1></h1><p></p><button>Next shelf</button><script>
const show = () => { const n = Math.floor(Math.random() * 1e6)
  document.querySelector("h1").textContent = `Shelf ${n}`
  document.querySelector("p").textContent = `Items: ${n % 977}` }
show(); setInterval(show, 1500)</script>"""


def write_suites(folder: Path) -> list[Path]:
    rows = [
        {"id": f"c{n}", "kind": "click", "image": f"screens/{n}.png", "question": f"button {n}"}
        | {"box": [n % 900, 20, n % 900 + 40, 44], "size": [1920, 1080], "target": "text"}
        for n in range(CASES)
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


def load(folder: Path) -> None:
    run = [sys.executable, "-m", "benchmarks.suites"]
    subprocess.run([*run, "write", folder], check=True)  # elsewhere, since a child inherits our peak
    subprocess.run([*run, "json.loads", folder / "a.jsonl"], check=True)
    for path in sorted(folder.iterdir()):
        subprocess.run([*run, "open_suite", path], check=True)


def kill(folder: Path, times: int) -> None:
    (folder / "page.html").write_text(CHANGING_PAGE)
    command = [sys.executable, "-m", "screenlore", "capture", folder / "suite", "--watch"]
    command += ["--screen", folder / "page.html", "--viewport", "640x360"]
    chance, known = random.Random(0), set()
    for _ in range(times):
        with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
            assert any(line.startswith(b"saved") for line in process.stderr)
            time.sleep(chance.uniform(0, 3))
            os.kill(process.pid, signal.SIGKILL)
        ids = {case.id for case in open_suite(folder / "suite").cases}
        assert known < ids, "cases were lost"
        known = ids
    shots = SuiteEditor(folder / "suite").shots()
    assert all(shot.load_image() and shot.load_tree() for shot in shots)
    print(f"{times} kills: it opened after each, and has {len(known)} cases on {len(shots)} whole screens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["load", "kill", "write", "open_suite", "json.loads"])
    parser.add_argument("path", nargs="?", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--kills", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "load":
            load(Path(folder))
        elif options.what == "kill":
            kill(Path(folder), options.kills)
        elif options.what == "write":
            write_suites(options.path)
        else:
            load_one(options.what, options.path)


if __name__ == "__main__":
    main()
