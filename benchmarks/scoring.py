"""Time and memory to score replayed cases, and whether the report still opens.

The suite and replies are made up, in ScreenSpot-Pro's layout and MAI-UI's words, with no images.

    python -m benchmarks.scoring [--cases 100000] [--only eval|again|compare]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from playwright.sync_api import sync_playwright

from screenlore.screens.chromium import find_chromium

WORDS = "the a button menu icon toolbar panel left right top open close file edit view layer export".split()  # noqa: SIM905


def make(folder, cases):
    """Returns how many replies of each model are right."""
    chance, rows, right = random.Random(0), [], {"a": 0, "b": 0}
    (folder / "suite" / "annotations").mkdir(parents=True)
    with (folder / "a.jsonl").open("w") as first, (folder / "b.jsonl").open("w") as second:
        for number in range(cases):
            x, y = chance.randrange(50, 900), chance.randrange(50, 900)
            row = {
                "id": f"case-{number}",
                "img_filename": f"screens/{number // 4}.png",
                "img_size": [2000, 1000],
                "bbox": [2 * x - 20, y - 10, 2 * x + 20, y + 10],
                "instruction": " ".join(chance.choices(WORDS, k=6)),
                "application": f"app-{number % 26}",
                "platform": "linux",
                "group": f"group-{number % 6}",
                "ui_type": chance.choice(["text", "icon"]),
            }
            rows.append(row)
            for name, stream, skill in (("a", first, 0.67), ("b", second, 0.66)):
                hit = chance.random() < skill
                right[name] += hit
                thought = " ".join(chance.choices(WORDS, k=60))
                answer = json.dumps({"coordinate": [x if hit else x + 50, y]})
                raw = f"<grounding_think>\n{thought}\n</grounding_think>\n<answer>\n{answer}\n</answer>"
                stream.write(json.dumps(row | {"raw_response": raw}) + "\n")
    (folder / "suite" / "annotations" / "cases.json").write_text(json.dumps(rows))
    return right


def measured(folder, *arguments):
    """The command's JSON, its seconds by the clock and of CPU, and its peak memory in MB."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "screenlore", *arguments, "--json"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    output = process.stdout.read()
    _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    return json.loads(output), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def opening(report, cases):
    """Seconds until the first cases show, and until all can be filtered."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        started = time.perf_counter()
        page.goto(Path(report).as_uri(), timeout=120_000)
        page.wait_for_selector("article")
        first = time.perf_counter() - started
        page.wait_for_selector(f"#count:has-text('of {cases:,}')", timeout=120_000)
        return first, time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--only", choices=["eval", "again", "compare"], action="append")
    options = parser.parse_args()
    evaluation = ["eval", "suite", "--model", "replay:a.jsonl", "--out", "one"]
    comparison = ["compare", "suite", "replay:a.jsonl", "replay:b.jsonl", "--out", "two"]
    with tempfile.TemporaryDirectory() as name:
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            right = pool.submit(make, Path(name), options.cases).result()
        print("| Run | Seconds | CPU seconds | Peak MB | Report MB | Opens in | All cases in |")
        print("|---|---|---|---|---|---|---|")
        for run, arguments in (("eval", evaluation), ("again", evaluation), ("compare", comparison)):
            if options.only and run not in options.only:
                continue
            result, seconds, cpu, memory = measured(name, *arguments)
            scores = [model["correct"] for model in result.get("models", [result])]
            assert scores == list(right.values())[: len(scores)], (scores, right)
            size = Path(result["report"]).stat().st_size / 1e6
            first, whole = opening(result["report"], options.cases)
            cells = f"{seconds:.1f} | {cpu:.1f} | {memory:.0f} | {size:.1f} | {first:.1f} s | {whole:.1f} s"
            print(f"| {run} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
