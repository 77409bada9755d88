"""Each task is recorded through the studio by a driven browser, and replayed unedited on new data."""

import importlib
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType
from unittest import mock

from playwright.sync_api import sync_playwright

from benchmarks.real_apps import flow, hosting, places
from benchmarks.real_apps.flow import CLICKS, Step
from benchmarks.real_apps.runner import is_stored
from screenlore import ScreenError
from screenlore.automation.flows.plan import RunOptions
from screenlore.automation.flows.runner import run_flow
from tests.support.browser import need_chromium
from tests.support.studio import Person

_OTHER_WIDTH, _OTHER_HEIGHT = 1100, 700
_DARK = {"GTK_THEME": "Adwaita:dark", "ADW_DEBUG_COLOR_SCHEME": "prefer-dark"}
_SETTLE_SECONDS = 10
_MOST_SCROLLS = 6
_COORDINATES = re.compile(r"\[-?\d+, -?\d+\]")
# The time from a move of the pointer to the first frame that is drawn with the outline.
_TIME_OUTLINES = """() => {
  window.outlineTimes = [];
  addEventListener("pointermove", event => requestAnimationFrame(() => setTimeout(() =>
    document.getElementById("outline").hidden || outlineTimes.push(performance.now() - event.timeStamp))));
}"""


def measure(name: str, model: str, out: Path | None) -> dict[str, int]:
    app = importlib.import_module(f"benchmarks.real_apps.apps.{name}")
    with tempfile.TemporaryDirectory() as scratch:
        path = (out or Path(scratch)) / name / "flow.yaml"
        shutil.rmtree(path.parent, ignore_errors=True)
        path.parent.mkdir(parents=True)
        with _fresh(app) as (folder, spec):
            variables, outline_times = _record(name, path, spec, model)
            is_recorded = is_stored(name, app, folder)
        text = path.read_text("utf-8")
        print(text, flush=True)
        return {
            "steps": text.count("\n  - "),
            "crops": text.count("image:"),
            "coordinates": len(_COORDINATES.findall(text)),
            "task done": is_recorded,
            "replayed": _replay(name, app, path, model, variables, is_other=False),
            "small and dark": _replay(name, app, path, model, variables, is_other=True),
            "median ms to outline": round(statistics.median(outline_times)),
            "most": round(max(outline_times)),
        }


@contextmanager
def _fresh(app: ModuleType) -> Iterator[tuple[Path, str]]:
    with (
        tempfile.TemporaryDirectory(prefix="app-", ignore_cleanup_errors=True) as folder,
        app.running(Path(folder)) as spec,
    ):
        hosting.wait_until_idle(_SETTLE_SECONDS)
        yield Path(folder), spec


def _record(name: str, path: Path, spec: str, model: str) -> tuple[dict[str, str], list[float]]:
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=need_chromium()) as own:
        tab = own.new_page(viewport={"width": 1700, "height": 960})
        with Person(tab, path, model, screen=spec) as person:
            tab.evaluate(_TIME_OUTLINES)
            for step in flow.load(name):
                _do(person, step)
            person.button("YAML")
            return dict(person.variables), tab.evaluate("outlineTimes")


def _do(person: Person, step: Step) -> None:
    """The person knows where things are, and nothing of the words that the benchmark's flow has for them."""
    wording = step.first
    moves = [next(iter(move.items())) for move in step.rescue]
    if wording.action in CLICKS and len(step.at) > 1 and places.is_box(step.at[0]):
        moves = [(wording.action, next(place for place in step.at if places.has_ink(person.screen, place)))]
    elif moves:
        pass
    elif wording.action in CLICKS:
        moves = [(wording.action, step.at[0])]
    elif wording.action == "select":
        moves = [("click", step.at[0]), ("click", step.option_at[0])]
    elif wording.action == "type":
        moves = [("click", place) for place in step.at[:1]]
        moves += [("press", "Ctrl+a")] * bool(wording.options.get("clear")) + [("type", wording.subject)]
    elif wording.action == "press":
        moves = [("press", wording.subject)]
    elif wording.action == "expect":
        offer = person.tab.locator("#offers button", has_text=wording.subject)
        if offer.count():
            offer.first.click()
    for action, subject in moves:
        if action in CLICKS:
            button, count = "right" if action == "right_click" else "left", 1 + (action == "double_click")
            person.click(_in_view(person, subject), button, count)
        else:
            getattr(person, action)(subject)
        hosting.wait_until_idle(_SETTLE_SECONDS)
        person.rest()


def _in_view(person: Person, place: str) -> tuple[float, float]:
    """Turn the wheel until `place` shows."""
    places.wait_for(person.screen, place)
    for _ in range(_MOST_SCROLLS):
        with suppress(ScreenError):
            if distance := places.distance_from_view(person.screen, place):
                person.scroll((700, 400), distance)
                continue
            break
    return places.middle(person.screen, place)


def _replay(
    name: str, app: ModuleType, path: Path, model: str, variables: dict[str, str], *, is_other: bool
) -> bool:
    with ExitStack() as stack:
        if is_other:
            browser = path.with_name("dark-browser")
            dark = "--blink-settings=forceDarkModeEnabled=true"
            browser.write_text(f'#!/bin/sh\nexec "{need_chromium()}" "$@" {dark}\n')
            browser.chmod(0o755)
            stack.enter_context(mock.patch.dict(os.environ, _DARK | {"SCREENLORE_BROWSER": str(browser)}))
        folder, spec = stack.enter_context(_fresh(app))
        viewport = f"{_OTHER_WIDTH}x{_OTHER_HEIGHT}" if is_other and spec != "desktop" else None
        if is_other and spec == "desktop":
            size = map(str, (_OTHER_WIDTH, _OTHER_HEIGHT))
            subprocess.run(["xdotool", "getactivewindow", "windowsize", "--sync", *size], check=True)
        options = RunOptions(variables, screen=spec, viewport=viewport)
        result = run_flow(path, options, model=model, out=path.with_name("other" if is_other else "same"))
        if result.error:
            print(f"{name}{', small and dark' * is_other}: {result.error}", flush=True)
        return not result.error and is_stored(name, app, folder)
