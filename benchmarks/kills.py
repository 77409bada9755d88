"""kill -9 at random moments of eval, batch and capture: nothing may be lost, repeated or left running.

The model is a scripted server, so this tests the logs and the files and says nothing of any model.

    python -m benchmarks.kills [eval] [batch] [capture] [--kills 50]
"""

import argparse
import contextlib
import io
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from PIL import Image

from screenlore.cli.app import run
from screenlore.evals.datasets import SuiteEditor
from screenlore.testing import ScriptedServer

CASES, WORKERS = 40, 2
CHECKED = 6  # logged cases that a resumed run asks again, to see that the weights are the same
CHANGING_PAGE = """<title>Stock - Depot</title><h1></h1><p></p><button>Next shelf</button><script>
const show = () => { const n = Math.floor(Math.random() * 1e6)
  document.querySelector("h1").textContent = `Shelf ${n}`
  document.querySelector("p").textContent = `Items: ${n % 977}` }
show(); setInterval(show, 1500)</script>"""


def start(arguments):
    command = [sys.executable, "-m", "screenlore", *map(str, arguments)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def kill_when(process, is_time, then_seconds):
    """Returns whether the process was still running, having checked that its children end with it."""
    while not is_time() and process.poll() is None:
        time.sleep(0.002)
    time.sleep(then_seconds)
    if process.poll() is not None:
        assert process.returncode == 0
        return False
    children = process.children(recursive=True)
    process.kill()
    process.wait()
    deadline = time.monotonic() + 30
    while left := list(filter(is_alive, children)):
        assert time.monotonic() < deadline, f"left running: {left}"
        time.sleep(0.05)
    return True


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def number_in(request):
    return int(re.search(r"target (\d+)", request.text)[1])


def outcome(out):
    """The results in a folder, less their timings."""
    texts = {str(path.relative_to(out)): path.read_text() for path in out.glob("labels/*.txt")}
    if (path := out / "results.jsonl").exists():
        texts["results"] = [json.loads(line)["matches"] for line in path.read_text().splitlines()]
    if (path := out / "scores.csv").exists():
        texts["scores"] = [line.split(",")[:10] for line in path.read_text("utf-8-sig").splitlines()[1:]]
    if (path := out / "report.html").exists():
        texts["report"] = path.read_text("utf-8").rstrip().endswith("</html>")
    return texts


def kill_runs(command, folder, kills):
    """Each killed run is resumed, and must then match a run that was never killed."""
    rows = [{"kind": "click", "image": f"{n}.png", "question": f"target {n}"} for n in range(CASES)]
    (suite := folder / "suite").mkdir()
    for number, row in enumerate(rows):
        Image.new("RGB", (200, 100), (number, 0, 0)).save(suite / row["image"])
    (suite / "cases.jsonl").write_text("".join(json.dumps(r | {"box": [0, 0, 50, 50]}) + "\n" for r in rows))
    (folder / "q.csv").write_text("file,query\n" + "".join(f"{r['image']},{r['question']}\n" for r in rows))
    asked = {"eval": [suite], "batch": ["find", suite, "--queries", folder / "q.csv", "--format", "yolo"]}
    chance, killed, repeated, at_the_end = random.Random(0), 0, 0, 0

    def reply(request):
        x = 10 * number_in(request)
        return json.dumps([x, 100, x + 50, 200])

    def finish(out):
        with contextlib.redirect_stdout(io.StringIO()):
            assert run([*map(str, arguments), "--out", str(out)]) == 0
        return outcome(out)

    with ScriptedServer(reply) as server:
        arguments = [command, *asked[command], "--model", f"m@{server.url}", "--workers", WORKERS]
        expected = finish(folder / "whole")
        while killed < kills:
            out, before = Path(tempfile.mkdtemp(dir=folder)), len(server.requests)
            # Three in ten fall after the last request, while the results are being written.
            goal = before + min(chance.randrange(int(CASES / 0.7)), CASES)
            process, wait = start([*arguments, "--out", out]), chance.uniform(0, 0.02 if goal > before else 1)
            wait *= 10 if goal == before + CASES else 1
            if kill_when(process, lambda goal=goal: len(server.requests) >= goal, wait):
                assert outcome(out).items() <= expected.items(), "a file was left half written"
                assert finish(out) == expected
                assert not list(out.glob(".*.tmp"))
                counts = Counter(map(number_in, server.requests[before:]))
                assert len(counts) == CASES
                assert counts.total() - CASES <= WORKERS + CHECKED, "more was asked again than had to be"
                killed, repeated = killed + 1, repeated + counts.total() - CASES
                at_the_end += goal == before + CASES
    return f"{at_the_end} after the last request; all resumed alike, asking {repeated} again"


def kill_captures(folder, kills):
    (folder / "page.html").write_text(CHANGING_PAGE)
    editor, chance, known = SuiteEditor(folder / "suite"), random.Random(0), set()
    arguments = ["capture", editor.path, "--watch", "--screen", folder / "page.html", "--viewport", "640x360"]

    def written():
        return len(list(editor.root.glob("screens/*")))

    for _ in range(kills):
        # While it starts; in the writes that follow a screen's first file; or at any later time.
        files, longest = chance.choice([(0, 3), (1, 0.05), (1, 0.05), (1, 3)])
        goal = written() + files
        assert kill_when(start(arguments), lambda goal=goal: written() >= goal, chance.uniform(0, longest))
        cases = editor.open().cases
        before, known = known, {case.id for case in cases}
        assert before <= known, "cases were lost"
        assert all(case.shot.image.exists() for case in cases)
    shots = editor.shots()
    assert all(shot.load_image() and shot.load_tree() for shot in shots)
    return f"the suite opened after each, and has {len(known)} cases on {len(shots)} whole screens"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=["eval", "batch", "capture"])
    parser.add_argument("--kills", type=int, default=50)
    options = parser.parse_args()
    for command in options.commands:
        with tempfile.TemporaryDirectory() as name:
            folder, kills = Path(name), options.kills
            told = kill_captures(folder, kills) if command == "capture" else kill_runs(command, folder, kills)
        print(f"{command}: {kills} kills, no process left; {told}", flush=True)


if __name__ == "__main__":
    main()
