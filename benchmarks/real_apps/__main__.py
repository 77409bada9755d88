"""Flows on real apps, judged out of band. README.md in this folder gives the method."""

import argparse
import multiprocessing
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.real_apps import clicks, hosting, studio
from benchmarks.real_apps.apps import DEVELOPMENT, HELD_OUT
from benchmarks.real_apps.runner import Result, Settings, run

_BUSY_CORES = 2


def run_apart(app: str, settings: Settings) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(run, app, settings).result()


@contextmanager
def busy(cores: int) -> Iterator[None]:
    # Each loop also ends by itself, should this process be killed.
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**6))"
    with ExitStack() as loops:
        for _ in range(cores):
            loops.callback(loops.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)
        yield


def print_table(rows: dict[str, dict[str, int]]) -> None:
    total = {column: sum(row[column] for row in rows.values()) for column in next(iter(rows.values()))}
    print(f"\n{'':12}", *total, sep="  ")
    for name, row in (rows | {"all": total}).items():
        print(f"{name:12}", *(f"{count:{len(column)}}" for column, count in row.items()), sep="  ")


def first(options: argparse.Namespace) -> bool:
    rows = {}
    for app in options.apps:
        timeout = None if options.no_refusals else options.refusal_timeout
        result = run_apart(app, Settings(options.model, "first", timeout, options.out and options.out / app))
        steps = Counter(each.status for each in result.steps)
        refusals = Counter(each.status for each in result.refusals)
        rows[app] = {
            "steps": steps.total(),
            "worked": steps["right"],
            "failed": steps["failed"],
            "wrong": steps["wrong"],
            "to refuse": refusals.total(),
            "refused": refusals["right"],
            "not refused": refusals["wrong"],
            "stored right": int(result.stored),
            "seconds": round(result.seconds),
        }
    print_table(rows)
    return all(row["stored right"] and not row["wrong"] + row["not refused"] for row in rows.values())


def repeat(options: argparse.Namespace) -> bool:
    rows = {}
    for app in options.apps:
        rows[app] = row = dict.fromkeys(
            ("idle runs", "idle passed", "busy runs", "busy passed", "seconds"), 0
        )
        for number in range(options.runs):
            load = "busy" if number % 2 and not options.via else "idle"
            out = options.out and options.out / f"{app}-{number + 1}"
            with busy(_BUSY_CORES if load == "busy" else 0):
                result = run_apart(app, Settings(options.model, "finished", out=out, via=options.via))
            print(f"{app}, run {number + 1}, {load}: {'passed' if result.passed else 'FAILED'}", flush=True)
            row[f"{load} runs"] += 1
            row[f"{load} passed"] += result.passed
            row["seconds"] += round(result.seconds)
    print_table(rows)
    return all(row["idle passed"] + row["busy passed"] == options.runs for row in rows.values())


def prove(options: argparse.Namespace) -> bool:
    rows = {}
    for app in options.apps:
        result = run_apart(app, Settings("builtin", "none", out=options.out and options.out / app))
        rows[app] = {"stored right": int(result.passed), "seconds": round(result.seconds)}
    print_table(rows)
    return all(row["stored right"] for row in rows.values())


def record(options: argparse.Namespace) -> bool:
    rows = {}
    for app in options.apps:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            rows[app] = pool.submit(studio.measure, app, options.model, options.out).result()
        print(app, rows[app], flush=True)
    return all(row["replayed"] and not row["coordinates"] for row in rows.values())


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_apps", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    apps = argparse.ArgumentParser(add_help=False)
    apps.add_argument(
        "--app",
        choices=(*DEVELOPMENT, *HELD_OUT),
        action="append",
        help="may be repeated; by default, the development apps",
    )
    apps.add_argument("--out", type=Path, help="keep the replays in this folder")
    model = argparse.ArgumentParser(add_help=False)
    model.add_argument("--model", default="auto")

    commands.add_parser("install", help="install the apps")
    commands.add_parser(
        "prove", parents=[apps], help="check the ground truth, with coordinates and keys only"
    )
    command = commands.add_parser("first", parents=[apps, model], help="first wordings, and steps to refuse")
    command.add_argument("--no-refusals", action="store_true")
    command.add_argument("--refusal-timeout", type=float, default=1.0, metavar="SECONDS")
    command = commands.add_parser("repeat", parents=[apps, model], help="finished flows, idle and under load")
    command.add_argument("--runs", type=int, default=10)
    command.add_argument(
        "--via", choices=hosting.VIA, default="", help="another way to the screen, with no load"
    )
    commands.add_parser("studio", parents=[apps, model], help="record through the studio, and replay")
    command = commands.add_parser("clicks", parents=[model], help="the time of a click, beside Playwright's")
    command.add_argument("--clicks", type=int, default=20)
    return parser.parse_args()


def main() -> None:
    options = parse()
    if options.command == "install":
        hosting.install()
    elif options.command == "clicks":
        clicks.compare(options.model, options.clicks)
    else:
        options.apps = options.app or DEVELOPMENT
        commands = {"first": first, "repeat": repeat, "prove": prove, "studio": record}
        sys.exit(not commands[options.command](options))


if __name__ == "__main__":
    main()
