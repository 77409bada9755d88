"""A session's steps for a model: each input passes the guard, and each step gets one report."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from screenlore.automation.flows import steps
from screenlore.automation.flows.recorder import RecordedStep
from screenlore.automation.flows.syntax import step_of
from screenlore.automation.safety.effects import Effect
from screenlore.automation.safety.guard import Guard
from screenlore.automation.safety.input_state import with_secrets
from screenlore.automation.safety.views import View
from screenlore.core.files import Record
from screenlore.core.keys import parse_chord

if TYPE_CHECKING:
    from screenlore.automation.session import Session

# These have seen their own effect by the time that they pass, though it may not show as new text.
_SELF_CHECKING = ("type", "select", "set", "drag")
_TABLE_SECONDS = 2.0
_MOST_TABLE_CHARS = 40_000


@dataclass(frozen=True)
class Report:
    """What a step led to. `text` is for the model, and has no secret in it."""

    text: str
    effect: Effect


class GuardedSteps:
    """`on_step` gets each step that passed, as a flow says it, with the view before it and its effect."""

    def __init__(self, session: Session, guard: Guard) -> None:
        self.session, self._guard = session, guard
        self.on_step: Callable[[RecordedStep, View, Effect], None] = lambda *_: None
        session._waits_for_targets = False

    def take(self, name: str, keys: Record) -> Report:
        """`name` and `keys` are as in a flow. Raises what the step raises, and what the guard does."""
        keys = {key: value for key, value in keys.items() if value is not None and value is not False}
        self._guard.sent = []
        step, guard, context = self._ready(step_of(name, keys)), self._guard, self.session._context
        before, address = guard.observe(), guard.url
        effect = guard.run(lambda: self._run(step), is_passive=name in ("hover", "scroll"))
        if guard.policy.dry_run:
            return Report(str(effect), effect)
        bare = type(step).bare or ""
        keys |= {"files": list(map(Path, step.files))} if isinstance(step, steps.Upload) else {}
        self.on_step(RecordedStep(name, keys[bare] if list(keys) == [bare] else keys or None), before, effect)
        sentences = [str(effect)]
        if name in _SELF_CHECKING:
            outcome = context.evidence.outcome
            done = f"It was {outcome}." if outcome.endswith("already") else "Done."
            sentences = [done] if effect.is_nothing and not effect.remarks else [done, *sentences]
        if guard.url != address:
            sentences.append(f"The address is now {context.secrets.scrub(guard.url)[:200]}")
        return Report(" ".join(sentences), effect)

    def table(self, query: str | None, within: str | None) -> str:
        """A whole table as CSV, cut short if it is long."""
        self._guard.sent = []
        text = self.session.table(query, within=within, timeout=_TABLE_SECONDS).to_csv()
        more = "(The rest is left out.)" if len(text) > _MOST_TABLE_CHARS else ""
        kept = text[: text.rfind("\n", 0, _MOST_TABLE_CHARS) + 1] if more else text
        return self.session._context.secrets.scrub_seen(kept) + more

    def _run(self, step: steps.Step) -> None:
        """Each Enter may answer another question, so each is judged on the screen that it meets."""
        if isinstance(step, steps.Press) and {"Enter", "Space"} & set(parse_chord(step.keys)):
            for _ in range(step.times):
                step.model_copy(update={"times": 1}).run(self.session)
        else:
            step.run(self.session)

    def _ready(self, step: steps.Step) -> steps.Step:
        if isinstance(step, steps.Type):
            return step.model_copy(update={"text": with_secrets(step.text, self._guard.secrets)})
        if isinstance(step, steps.GoTo):
            self._guard.refuse_address(step.url)  # before a path is taken for a local page
        if isinstance(step, steps.Upload):
            return step.model_copy(
                update={"files": [os.fspath(self._guard.file(name)) for name in step.files]}
            )
        return step
