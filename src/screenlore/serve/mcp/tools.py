"""The tools. Their docstrings and parameters are what the client's model is told."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urljoin

from pydantic import Field

from screenlore.automation.agent.step import flow_settings, save_flow
from screenlore.automation.flows.recorder import FlowRecorder, RecordedStep
from screenlore.automation.safety.effects import Effect, flash_report
from screenlore.automation.safety.guard import Guard
from screenlore.automation.safety.steps import GuardedSteps
from screenlore.automation.safety.views import View
from screenlore.automation.session import Session
from screenlore.core import actions
from screenlore.core.answers import Match
from screenlore.core.errors import InputError
from screenlore.core.geometry import Point
from screenlore.core.images import Picture
from screenlore.serve.mcp import wording

_IN_WORDS = 'In plain words: "Save", "trash icon", "Pay right of INV-1014".'
Pixel = Annotated[float | None, Field(description="In pixels, as look and find give them.")]

Target = Annotated[str, Field(description=_IN_WORDS)]
Label = Annotated[str, Field(description="Its label, or its name as look gives it.")]
Within = Annotated[str | None, Field(description='A panel\'s title, or a part such as "top right".')]
LOOKING = ("look", "find", "read", "table", "wait", "events")
ACTING = (
    *("click", "type", "press", "select", "set", "hover", "drag", "upload"),
    *("scroll", "go_to", "go_back", "save_flow"),
)
_CLICKS = {("left", 1): "click", ("left", 2): "double_click", ("right", 1): "right_click"}
_READING_SECONDS = 1.0


class Tools:
    """Every input goes through `guard`. `check_wanted` raises if the client has cancelled the call."""

    def __init__(self, session: Session, guard: Guard, check_wanted: Callable[[], None]) -> None:
        self._session, self._guard = session, guard
        self._context = session._context
        self._secrets = self._context.secrets
        self._view: View | None = None  # the screen as the client last heard of it
        self._events = wording.EventLog(self._context)
        self._recorder = FlowRecorder(self._secrets, self._context.screen)
        self._settings = flow_settings(self._context, session._trace)
        self._saved: list[Path] = []
        self._steps = GuardedSteps(session, guard)
        self._steps.on_step = self._recorder.note_step
        guard.on_input = check_wanted

    def picture(self) -> Picture:
        return self._secrets.cover(self._context.screen.capture().picture)

    def look(self) -> str:
        """List what is on the screen once it has settled: each element's kind, a name that works as a
        target, its value, states and centre."""
        effect = self._catch_up()
        news = [*effect.remarks, *([flash_report(effect.flashed)] if effect.flashed else [])]
        return "\n".join([*news, wording.listing(effect.view, self._guard.url, self._secrets)])

    def find(self, target: Target, within: Within = None) -> str:
        """Say where something is on the screen, or that it is absent. It neither waits nor scrolls."""
        self._view = self._guard.observe()
        return wording.finding(self._session.find(target, within=within), self._secrets)

    def read(
        self,
        label: Annotated[
            str | None, Field(description='A label, or a cell: "Amount due", "Price in the row of Washer".')
        ] = None,
        within: Within = None,
    ) -> str:
        """Read the value after or below a label, or with no label, all the text on the screen."""
        self._view = self._guard.observe()
        value = self._session.read(label or None, within=within, timeout=_READING_SECONDS)
        return self._secrets.scrub_seen(value) or ("It is empty." if label else "The screen has no text.")

    def table(
        self,
        query: Annotated[
            str | None, Field(description="Its title, or any text in it. Else the largest.")
        ] = None,
        within: Within = None,
    ) -> str:
        """Read a whole table as CSV. It is scrolled to its end, and back."""
        self._view = self._guard.observe()
        return self._steps.table(query or None, within)

    def click(
        self,
        target: Annotated[str | None, Field(description=f"{_IN_WORDS} Or give x and y.")] = None,
        x: Pixel = None,
        y: Pixel = None,
        button: actions.Button = "left",
        count: Annotated[int, Field(ge=1, le=3)] = 1,
        modifiers: Annotated[str | None, Field(description='Keys to hold: "Ctrl", "Ctrl+Shift".')] = None,
        within: Within = None,
    ) -> str:
        """Click something, and say what came of it. A target in words is scrolled to."""
        is_point = x is not None and y is not None
        if is_point == bool(target) or (x is None) != (y is None):
            raise InputError("Say where in one way: a target in words, or both x and y.")
        if target and (name := _CLICKS.get((button, count))):
            return self._take(name, target=target, modifiers=modifiers, within=within)
        if modifiers:
            raise InputError("Modifiers go with a single, double or right click on a target in words.")
        with self._session._step("click", target or f"({x}, {y})", None):
            if target:
                point, view = self._guard.locate(target, within)
            else:
                point, view = Point(x or 0, y or 0), self._view or self._guard.observe()
            self._context.evidence.show(view.frame, None, [Match(point)], is_hit=True)
            effect = self._guard.perform(click := actions.Click(point, button, count), view)
            self._view, self._context.evidence.outcome = effect.view, str(effect)
            if not self._guard.policy.dry_run:
                self._recorder.note(click, view, effect)
            return str(effect)

    def type(
        self,
        text: Annotated[str, Field(description="A newline presses Enter.")],
        into: Annotated[str | None, Field(description="The field's label; else where the focus is.")] = None,
        clear: Annotated[bool, Field(description="Empty the field first.")] = False,
        within: Within = None,
    ) -> str:
        """Type text at the end of a field. It fails if the field does not take the text."""
        return self._take("type", into=into or None, text=text, clear=clear, within=within)

    def press(
        self,
        keys: Annotated[str, Field(description='A key or a chord: "Enter", "Ctrl+Shift+S".')],
        times: Annotated[int, Field(ge=1, le=100)] = 1,
    ) -> str:
        """Press a key, and say what came of it."""
        return self._take("press", keys=keys, times=times if times > 1 else None)

    def select(self, option: str, into: Label, within: Within = None) -> str:
        """Open a drop-down list, and choose the option of that whole name."""
        return self._take("select", into=into, option=option, within=within)

    def set(
        self,
        target: Label,
        to: Annotated[str | float | bool, Field(description='"checked", "unchecked", or a number.')],
        within: Within = None,
    ) -> str:
        """Check or uncheck a checkbox, radio button or switch, or give a slider a number."""
        wanted = {True: "checked", False: "unchecked"}[to] if isinstance(to, bool) else str(to)
        return self._take("set", target=target, to=wanted, within=within)

    def hover(self, target: Target, within: Within = None) -> str:
        """Move the pointer on to something, and say what came of it."""
        return self._take("hover", target=target, within=within)

    def drag(self, source: Target, to: Target, within: Within = None) -> str:
        """Drag one thing on to another. Both must be in view."""
        return self._take("drag", **{"from": source}, to=to, within=within)

    def upload(
        self,
        files: Annotated[list[str], Field(description="Names in the folder that the person has allowed.")],
        into: Annotated[str, Field(description="The button that opens the file chooser.")],
        within: Within = None,
    ) -> str:
        """Give files to a page's file chooser."""
        return self._take("upload", files=files, into=into, within=within)

    def scroll(
        self,
        direction: Literal["down", "up", "left", "right"] = "down",
        pixels: Annotated[int | None, Field(ge=1, le=100_000, description="Else most of a page.")] = None,
        over: Annotated[str | None, Field(description="Something in the pane to scroll, in words.")] = None,
        within: Within = None,
    ) -> str:
        """Scroll, and say what came into view."""
        return self._take("scroll", direction=direction, pixels=pixels, over=over or None, within=within)

    def go_to(
        self, url: Annotated[str, Field(description="A whole address, or a /path on this site.")]
    ) -> str:
        """Open a page, on a site that is allowed."""
        return self._take("go_to", url=urljoin(self._guard.url, url) if url.startswith("/") else url)

    def go_back(self) -> str:
        """Go back, in a browser or on a phone."""
        return self._take("go_back")

    def save_flow(
        self,
        file: Annotated[str, Field(description="A new .yaml file, in the server's folder.")],
        name: Annotated[str | None, Field(description="What the flow does, in a few words.")] = None,
    ) -> str:
        """Save every step that has passed so far as a flow, which replays with no model."""
        path = Path(os.path.realpath(file.replace("\0", "")))
        is_hidden = any(part.startswith(".") for part in Path(file).parts)
        if path.suffix not in (".yaml", ".yml") or is_hidden or not path.is_relative_to(Path.cwd().resolve()):
            raise InputError(f"A flow is saved as a .yaml file in {Path.cwd()}. Give such a name.")
        if path.exists() and path not in self._saved:
            raise InputError(f"{path} exists already. Give another name.")
        if not self._recorder.steps:
            raise InputError("No step has been taken yet, so there is nothing to save.")
        secrets, title = self._guard.secrets, self._secrets.scrub(name or path.stem)
        self._recorder.name_secrets(secrets)
        remarks = save_flow(path, title, self._settings, self._recorder, secrets, self._guard.policy)
        self._saved.append(path)
        return f"Saved as {path}. {self._secrets.scrub(remarks)}".strip()

    def wait(
        self,
        text: Annotated[
            str | None, Field(description="Text to wait for. One that flashes by counts.")
        ] = None,
        gone: Annotated[bool, Field(description="Wait for the text to go instead.")] = False,
        timeout: Annotated[float | None, Field(ge=0, le=300, description="In seconds.")] = None,
    ) -> str:
        """Wait for some text to show or to go, or with no text, for the screen to settle."""
        self._view = self._view or self._guard.observe()
        if not text:
            said = wording.WAITS[self._session.wait(timeout=timeout)]
        elif gone:
            self._session.wait_until_gone(text, timeout=timeout)
            said = "It is gone."
        else:
            said = f"It showed: {wording.placed(self._session.expect(text, timeout=timeout), self._secrets)}."
        before = self._view
        effect = self._catch_up(settle=False)
        if text:
            self._recorder.note_step(
                RecordedStep("wait_until_gone" if gone else "expect", text), before, effect
            )
        return said if effect.is_nothing else f"{said} {effect}"

    def events(self) -> str:
        """List the changes, flashes and busy spells on the screen since this tool was last called."""
        return self._events.news()

    def _take(self, name: str, **keys: object) -> str:
        report = self._steps.take(name, keys)
        self._view = report.effect.view
        self._session._trace.note_outcome(report.text)
        return report.text

    def _catch_up(self, *, settle: bool = True) -> Effect:
        timeout = self._guard.timeout
        self._guard.timeout = timeout if settle else 0
        try:
            effect = self._guard.effect_since(self._view or self._guard.observe())
        finally:
            self._guard.timeout = timeout
        self._view = effect.view
        return effect
