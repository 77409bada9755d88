"""One run of one app's flow: each step is judged, and done by coordinates if it fails."""

import importlib
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Literal

import screenlore
from benchmarks.real_apps import flow, hosting, places
from benchmarks.real_apps.flow import CLICKS, Step
from benchmarks.real_apps.referee import Referee, Verdict
from screenlore.core import actions
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.specs import open_screen

_SETTLE_SECONDS = 10
_SAVE_SECONDS = 10


@dataclass(frozen=True)
class Settings:
    model: str
    wording: Literal["first", "finished", "none"]
    refusal_timeout: float | None = None  # None skips the refusals
    out: Path | None = None
    via: str = ""


@dataclass
class Result:
    steps: list[Verdict] = field(default_factory=list)
    refusals: list[Verdict] = field(default_factory=list)
    stored: bool = False
    seconds: float = 0

    @property
    def passed(self) -> bool:
        return self.stored and all(each.status == "right" for each in self.steps)


def run(name: str, settings: Settings) -> Result:
    """Call this in a process of its own, so that no cache of an earlier run serves it."""
    app = importlib.import_module(f"benchmarks.real_apps.apps.{name}")
    hosting.via = settings.via
    steps, began = flow.load(name), time.monotonic()
    with (
        tempfile.TemporaryDirectory(prefix="app-", ignore_cleanup_errors=True) as folder,
        app.running(Path(folder)) as spec,
    ):
        options = BrowserOptions(browser="firefox" if settings.via == "firefox" else "chromium")
        referee = Referee(open_screen(spec, options))
        with screenlore.connect(referee.screen, model=settings.model, out=settings.out) as session:
            playing = _Run(name, settings, session, referee)
            result = playing.result
            try:
                playing.play(steps)
            except (AssertionError, screenlore.ScreenError) as error:
                print(f"{name}: the run lost its way after step {len(result.steps)}: {error}", flush=True)
                result.steps += [Verdict("failed", "not run")] * (len(steps) - len(result.steps))
            result.stored = is_stored(name, app, Path(folder))
    result.seconds = time.monotonic() - began
    return result


def is_stored(name: str, app: ModuleType, folder: Path) -> bool:
    deadline = time.monotonic() + _SAVE_SECONDS
    while time.monotonic() < deadline:
        with suppress(Exception):  # the app may be halfway through writing
            if app.stored(folder) == app.WANTED:
                return True
        time.sleep(0.25)
    found = app.stored(folder)
    for key in app.WANTED | found:
        if found.get(key) != app.WANTED.get(key):
            print(f"{name}: STORED {key} is {found.get(key)!r}, and not {app.WANTED.get(key)!r}", flush=True)
    return False


@dataclass
class _Run:
    name: str
    settings: Settings
    session: screenlore.Session
    referee: Referee
    result: Result = field(default_factory=Result)

    def play(self, steps: list[Step]) -> None:
        self._settle(steps[0])
        for number, step in enumerate(steps, 1):
            if self.settings.wording == "none":
                if self.settings.out:
                    self._settle(step)
                    self.session.screenshot().save(self.settings.out / f"before-{number:02}.png")
                self._rescue(step)
                continue
            if step.refusals and self.settings.refusal_timeout:
                self._try_refusals(number, step, self.settings.refusal_timeout)
            wording = getattr(step, self.settings.wording)
            if self.settings.wording == "finished" and self.settings.via:
                wording = step.from_pixels
            verdict = self.referee.judge_step(self.session, step, wording)
            self.result.steps.append(self._told(verdict, f"step {number}, {wording}"))
            if verdict.status != "right":
                if self.settings.wording == "finished":
                    return
                self._scroll_back()
                self._rescue(step)

    def _try_refusals(self, number: int, step: Step, timeout: float) -> None:
        self._settle(step)
        for why, case in step.refusals:
            verdict = self.referee.judge_refusal(self.session, case, timeout)
            what = f"refusal before step {number} ({why}), {case.first}"
            self.result.refusals.append(self._told(verdict, what))
            if case.first.action == "select" and self.referee.left_list_open:
                self.session.press("Escape")
            self._scroll_back()

    def _told(self, verdict: Verdict, what: str) -> Verdict:
        if verdict.status != "right":
            detail = verdict.detail.partition("\nReplay:")[0].replace("\n", "\n    ")
            print(f"{self.name}: {verdict.status.upper()} {what}\n    {detail}", flush=True)
        return verdict

    def _settle(self, step: Step) -> None:
        if step.at:
            places.wait_for(self.referee.screen, step.at[0])
        self._rest()

    def _rest(self) -> None:
        hosting.wait_until_idle(_SETTLE_SECONDS)
        self.session.wait(timeout=_SETTLE_SECONDS)

    def _scroll_back(self) -> None:
        """Later steps were written for the view as it was, wherever a search has left it."""
        if self.referee.scrolls:
            places.restore_view(self.referee.screen, self.referee.scrolls)
            self._rest()

    def _rescue(self, step: Step) -> None:
        """Do what is left of the step, with coordinates and keys only."""
        wording, presses = step.first, self.referee.presses
        if step.rescue:
            for move in step.rescue:
                self._move(*next(iter(move.items())))
        elif wording.action in CLICKS and not presses:
            self._move(wording.action, step.at[0])
        elif wording.action == "select":
            if not self.referee.left_list_open:
                self._move("click", step.at[0])
            self._move("click", step.option_at[0])
        elif wording.action == "type" and (wording.options.get("clear") or not self.referee.typed):
            if step.at:
                self._move("click", step.at[0])
            if wording.options.get("clear"):
                self._move("press", "Ctrl+A")
            self._move("type", wording.subject)
        elif wording.action == "press":
            self._move("press", wording.subject)

    def _move(self, action: str, subject: str) -> None:
        self._rest()
        screen = self.referee.screen
        if action == "type":
            screen.perform(actions.Type(subject))
        elif action == "press":
            self.session.press(subject)
        else:
            getattr(self.session, action)(places.middle(screen, subject))
