"""python -m benchmarks.fuzz_flows [--seconds 120] [--seed 0] [PARSER...]

Mutates a sample of what each parser takes. Anything but one of our own errors, or a slow answer, is printed.
"""

import argparse
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from screenlore import ScreenloreError, load_model
from screenlore.act.flows.plan import Plan, RunOptions
from screenlore.act.flows.syntax import read_flow
from screenlore.act.safety.sites import Sites
from screenlore.core.geometry import Size
from screenlore.core.keys import parse_chord
from screenlore.evals.tasks.suite import read_tasks
from screenlore.screens.android.touch import Display
from screenlore.screens.android.tree import parse_dump
from screenlore.screens.browser.urls import file_of, page_url

SAMPLES = Path(__file__).parent.parent / "tests" / "samples"
SLOW_SECONDS = 2
PIECES = (
    *" \n\t:,-[]{}#&*!|>'\"%@`?\\/+~$<=;.",
    *("${", "${name}", "${$}", "&a ", "*a", "- ", "---\n", "image", "{image: a.pdf}", "[]", "{}", "[[1]]"),
    *("-1", "1e999", "nan", "9" * 5000, "x" * 5000, "٣", "²", "😀", "\ufeff", "\x85", '"\\0"', '"\\ud800"'),
    *(
        "%00",
        '{image: "\\0"}',
        "~nobody/",
        "file:",
        "file://a/",
        "http://[",
        "cdp:",
        "android",
        "&#0;",
        "&#55357;",
        "<node>",
    ),
)
DUMP = """<?xml version='1.0' encoding='UTF-8'?><hierarchy rotation="0">
<node class="a.ListView" package="a.b" scrollable="true" bounds="[0,0][1080,2000]">
<node class="a.EditText" text="Hi &#55357;&#56832;" hint="Name" password="false" bounds="[0,10][500,90]"/>
<node class="a.View" clickable="true" bounds="[0,100][500,190]"><node text="OK" bounds="[9,110][90,180]"/>
</node></node></hierarchy>"""


def parsers(folder):
    """By name: the samples of each, and a function that parses a text."""
    for name in ("page.html", "other.html", "a.pdf", "login.json"):
        (folder / name).write_text('{"cookies": []}')
    model, options = load_model("builtin"), RunOptions({"card": "4242"}, allow_launch=True)
    whole = (SAMPLES / "flow-1.yaml").read_text(encoding="utf-8")
    head, *steps = re.sub(r"  - (rotate|check|do):.*\n", "", whole).split("\n  - ")

    def stored(text):
        (folder / "fuzzed.yaml").write_text(text, encoding="utf-8")
        return folder / "fuzzed.yaml"

    return {
        "flow": (
            [f"{head}\n  - wait", *(f"screen: page.html\nvars: {{name: A}}\nsteps:\n  - {s}" for s in steps)],
            lambda text: Plan(read_flow(stored(text)), model, options),
        ),
        "tasks": (
            [(SAMPLES / "task-suite-1.yaml").read_text(encoding="utf-8")],
            lambda text: read_tasks(stored(text), allow_outside=False),
        ),
        "keys": (["Ctrl+Shift+S", "cmd-+", "Page Down"], parse_chord),
        "addresses": (
            ["https://a:b@www.shop.test:8443/x?y#z", "localhost:3000", "file:///a/b.html", "page.html?x"],
            lambda text: (Sites(text, []).lets_show(text), file_of(text), page_url(text, folder)),
        ),
        "android": ([DUMP], lambda text: parse_dump(text, Display(Size(1080, 2000), 1.0))),
    }


def mutated(text, draws):
    parts = re.findall(r"\w+|.", text, re.DOTALL)
    for _ in range(draws.randint(1, 3)):
        at = draws.randrange(len(parts) + 1)
        new = draws.choice(
            ([], [draws.choice(PIECES)], [draws.choice(PIECES)], draws.sample(parts, len(parts[:1])))
        )
        parts[at : at + draws.choice((0, 1, 1, 4))] = new
    return "".join(parts)


def faults(samples, parse, seed):
    """Without end: None for an input that was handled, else what went wrong and the input."""
    draws = random.Random(seed)
    while True:
        text, began, fault = mutated(draws.choice(samples), draws), time.process_time(), None
        try:
            parse(text)
        except ScreenloreError:
            pass
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} in {where.name}: {str(error)[:60]}"
        fault = fault or ("slow" if time.process_time() - began > SLOW_SECONDS else None)
        yield fault and (fault, text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*")
    parser.add_argument("--seconds", type=float, default=120, help="for each parser")
    parser.add_argument("--seed", type=int, default=0)
    arguments, found = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder:
        every = parsers(Path(folder))
        for name in arguments.parsers or every:
            end = time.monotonic() + arguments.seconds
            for count, result in enumerate(faults(*every[name], arguments.seed), 1):
                if result and found.setdefault((name, result[0]), count) == count:
                    print(f"{name}: {result[0]}", repr(re.sub(r"(.)\1{40,}", r"\1…", result[1])))
                if time.monotonic() > end:
                    print(f"{name}: {count:,} inputs", flush=True)
                    break
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
