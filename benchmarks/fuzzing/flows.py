"""Flows, task suites, keys, addresses and Android's dumps."""

import re
from contextlib import nullcontext
from functools import partial

from benchmarks.fuzzing.engine import SAMPLES, Parser
from screenlore import load_model
from screenlore.automation.flows.plan import Plan, RunOptions
from screenlore.automation.flows.syntax import read_flow
from screenlore.automation.safety.sites import Sites
from screenlore.core.geometry import Size
from screenlore.core.keys import parse_chord
from screenlore.evals.tasks.suite import read_tasks
from screenlore.screens.android.touch import Display
from screenlore.screens.android.tree import parse_dump
from screenlore.screens.browser.urls import file_of, page_url

DUMP = """<?xml version='1.0' encoding='UTF-8'?><hierarchy rotation="0">
<node class="a.ListView" package="a.b" scrollable="true" bounds="[0,0][1080,2000]">
<node class="a.EditText" text="Hi &#55357;&#56832;" hint="Name" password="false" bounds="[0,10][500,90]"/>
<node class="a.View" clickable="true" bounds="[0,100][500,190]"><node text="OK" bounds="[9,110][90,180]"/>
</node></node></hierarchy>"""


def _flows(folder):
    model, options = load_model("builtin"), RunOptions({"card": "4242"}, allow_launch=True)
    whole = (SAMPLES / "flow-1.yaml").read_text(encoding="utf-8")
    head, *steps = re.sub(r"  - (rotate|check|do):.*\n", "", whole).split("\n  - ")
    samples = [f"screen: page.html\nvars: {{name: A}}\nsteps:\n  - {step}" for step in steps]
    return _among_files(
        lambda path: Plan(read_flow(path), model, options), [f"{head}\n  - wait", *samples], folder
    )


def _among_files(read, samples, folder):
    for name in ("page.html", "other.html", "a.pdf", "login.json"):
        (folder / name).write_text('{"cookies": []}')
    return nullcontext(Parser(read, samples, folder / "fuzzed.yaml"))


def _text(path):
    return path.read_text("utf-8", "replace")


def _address(path):
    text = _text(path)
    return Sites(text, []).lets_show(text), file_of(text), page_url(text, path.parent)


TARGETS = {
    "flows": _flows,
    "tasks": partial(
        _among_files, partial(read_tasks, allow_outside=False), [(SAMPLES / "task-suite-1.yaml").read_bytes()]
    ),
    "keys": partial(
        _among_files, lambda path: parse_chord(_text(path)), ["Ctrl+Shift+S", "cmd-+", "Page Down"]
    ),
    "addresses": partial(
        _among_files,
        _address,
        ["https://a:b@www.shop.test:8443/x?y#z", "localhost:3000", "file:///a/b.html", "page.html?x"],
    ),
    "android": partial(
        _among_files, lambda path: parse_dump(_text(path), Display(Size(1080, 2000), 1.0)), [DUMP]
    ),
}
