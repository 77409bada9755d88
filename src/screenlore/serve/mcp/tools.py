"""The tools. Their docstrings and parameters are what the client's model is told."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from screenlore.automation.locator.wheel import PAGE_FRACTION
from screenlore.automation.safety.effects import Effect, flash_report, points_of
from screenlore.automation.safety.guard import Guard
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import sounds_secret
from screenlore.automation.session import Session
from screenlore.automation.steps.gestures import scroll_direction
from screenlore.automation.steps.keyboard import editing_keys
from screenlore.core import actions
from screenlore.core.answers import Match
from screenlore.core.errors import InputError
from screenlore.core.geometry import Point
from screenlore.core.images import Picture
from screenlore.core.keys import parse_chord
from screenlore.serve.mcp import wording

_IN_WORDS = 'In plain words: "Save", "trash icon", "Pay right of INV-1014".'
Pixel = Annotated[float | None, Field(description="In pixels, as look and find give them.")]

LOOKING = ("look", "find", "read", "wait", "events")
ACTING = ("click", "type", "press", "scroll")


class Tools:
    """Every input goes through `guard`. `check_wanted` raises if the client has cancelled the call."""

    def __init__(self, session: Session, guard: Guard, check_wanted: Callable[[], None]) -> None:
        self._session, self._guard, self._check_wanted = session, guard, check_wanted
        self._context = session._context
        self._secrets = self._context.secrets
        self._view: View | None = None  # the screen as the client last heard of it
        self._events = wording.EventLog(self._context)

    def picture(self) -> Picture:
        return self._secrets.cover(self._context.screen.capture().picture)

    def look(self) -> str:
        """List what is on the screen once it has settled: each element's kind, text and centre."""
        effect = self._catch_up()
        news = [*effect.remarks, *([flash_report(effect.flashed)] if effect.flashed else [])]
        return "\n".join([*news, wording.listing(effect.view, self._guard.url, self._secrets)])

    def find(self, target: Annotated[str, Field(description=_IN_WORDS)]) -> str:
        """Say where something is on the screen, or that it is absent. It neither waits nor scrolls."""
        self._view = self._guard.observe()
        return wording.finding(self._session.find(target), self._secrets)

    def read(
        self, label: Annotated[str | None, Field(description='A label, such as "Amount due".')] = None
    ) -> str:
        """Read the value after or below a label, or with no label, all the text on the screen."""
        self._view = self._guard.observe()
        return self._secrets.scrub_seen(self._session.read(label or None)) or "The screen has no text."

    def click(
        self,
        target: Annotated[str | None, Field(description=f"{_IN_WORDS} Or give x and y.")] = None,
        x: Pixel = None,
        y: Pixel = None,
        button: actions.Button = "left",
        count: Annotated[int, Field(ge=1, le=3)] = 1,
    ) -> str:
        """Click something, and say what came of it. A target in words is waited for, and scrolled to."""
        with self._step("click", target or f"({x}, {y})"):
            if target and x is None and y is None:
                point, view = self._guard.locate(target)
            elif not target and x is not None and y is not None:
                point, view = Point(x, y), self._view or self._guard.observe()
            else:
                raise InputError("Say where in one way: a target in words, or both x and y.")
            return self._perform([actions.Click(point, button, count)], view)

    def type(
        self,
        text: Annotated[str, Field(description="A newline presses Enter.")],
        into: Annotated[str | None, Field(description="The field's label; else where the focus is.")] = None,
        clear: Annotated[bool, Field(description="Empty the field first.")] = False,
    ) -> str:
        """Type text at the end of a field, and say what came of it."""
        if into and sounds_secret(into):
            self._hide(text)
        with self._step("type", f'"{text}"' + (f" into {into}" if into else "")):
            select_all, go_to_end = editing_keys(self._context.screen.platform)
            inputs: list[actions.Action] = [select_all, actions.Press(("Backspace",))] if clear else []
            view = None
            if into:
                point, view = self._guard.locate(into, wants_field=True)
                if (field := view.tree_node_at(point)) and "password" in field.states:
                    self._hide(text)
                inputs = [actions.Click(point), *(inputs or [go_to_end])]
            return self._perform([*inputs, actions.Type(text)], view)

    def press(
        self,
        keys: Annotated[str, Field(description='A key or a chord: "Enter", "Ctrl+Shift+S".')],
        times: Annotated[int, Field(ge=1, le=100)] = 1,
    ) -> str:
        """Press a key, and say what came of it."""
        with self._step("press", keys):
            return self._perform([actions.Press(parse_chord(keys), times)])

    def scroll(
        self,
        direction: Literal["down", "up", "left", "right"] = "down",
        pixels: Annotated[int | None, Field(ge=1, le=100_000, description="Else most of a page.")] = None,
        over: Annotated[str | None, Field(description="Something in the pane to scroll, in words.")] = None,
    ) -> str:
        """Scroll, and say what came into view."""
        with self._step("scroll", direction):
            point, view = self._guard.locate(over) if over else (None, self._guard.observe())
            screen, (across, down) = view.picture.size.box, scroll_direction(direction)
            distance = pixels or PAGE_FRACTION * (screen.height if down else screen.width)
            return self._perform(
                [actions.Scroll(across * distance, down * distance, point or screen.center)], view
            )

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
        effect = self._catch_up(settle=False)
        return said if effect.is_nothing else f"{said} {effect}"

    def events(self) -> str:
        """List the changes, flashes and busy spells on the screen since this tool was last called."""
        return self._events.news()

    def _hide(self, password: str) -> None:
        """Mask a password at once. The guard learns it only as it is typed, and the call may fail first."""
        if not any(f"${{{name}}}" in password for name in self._guard.secrets):
            self._secrets.add(password.partition("\t")[0])

    def _step(self, action: str, detail: str) -> AbstractContextManager[object]:
        return self._session._step(action, detail, None)

    def _perform(self, inputs: Sequence[actions.Action], seen: View | None = None) -> str:
        evidence, effects = self._context.evidence, list[Effect]()
        seen = seen or self._guard.observe()
        evidence.show(seen.frame, None, list(map(Match, points_of(inputs[0]))), is_hit=True)
        for action in inputs:
            self._check_wanted()
            effects.append(self._guard.perform(action, effects[-1].view if effects else seen))
            self._view = effects[-1].view
        whole = replace(
            effects[-1],
            changed=any(effect.changed for effect in effects),
            flashed=[text for effect in effects for text in effect.flashed],
            remarks=list(dict.fromkeys(remark for effect in effects for remark in effect.remarks)),
        )
        evidence.outcome = str(whole)
        return evidence.outcome

    def _catch_up(self, *, settle: bool = True) -> Effect:
        timeout = self._guard.timeout
        self._guard.timeout = timeout if settle else 0
        try:
            effect = self._guard.effect_since(self._view or self._guard.observe())
        finally:
            self._guard.timeout = timeout
        self._view = effect.view
        return effect
