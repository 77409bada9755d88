"""One reply of the model and its outcome, as feedback for the model and as an entry in the trace."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from screenlore.automation.agent.pilots import PlannedStep
from screenlore.automation.context import Context
from screenlore.automation.observer import read_spans
from screenlore.automation.safety.effects import Effect, describe, flash_report, points_of
from screenlore.automation.safety.policy import NeedsUser, Refused
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import MASK, Secrets
from screenlore.automation.trace.evidence import Evidence
from screenlore.automation.trace.writer import Trace
from screenlore.core.actions import Action, Type, action_to_json
from screenlore.core.answers import ActionAnswer, Match
from screenlore.core.errors import UnreadableReply
from screenlore.core.files import Record

_REPLY_CHARS = 2_000


class Turn:
    """If the model replied, the turn is written to the trace when its `with` block ends, even on error."""

    def __init__(self, context: Context, trace: Trace) -> None:
        self.answer = ActionAnswer()
        self.had_effect = False
        self.sent: list[Action] = []
        self._context = context
        self._trace = trace
        self._views: list[View] = []
        self._sentences: list[str] = []
        self._status, self._step = "passed", ""
        self._began = time.monotonic()
        self._evidence = context.evidence = Evidence()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self.answer.raw is None and not self.answer.actions:
            return
        if error:
            self._status = "refused" if isinstance(error, NeedsUser) else "failed"
            self.tell(str(error))
        self._evidence.frame, self._evidence.outcome = self._views[0].frame, self.feedback
        chosen, reasoning = self._without_passwords()
        said: Record = {
            "status": self._status,
            "reasoning": reasoning,
            "actions": list(map(action_to_json, chosen)),
            "model": self.answer.model,
        }
        name, _, detail = self.summary.partition(" ")
        self._trace.add_events(self._context.recent_events(), self._evidence.inputs)
        self._trace.add_turn(name, detail, self._began, self._evidence, said)

    @property
    def view(self) -> View:
        """The screen as it was last seen in this turn."""
        return self._views[-1]

    @view.setter
    def view(self, view: View) -> None:
        self._views.append(view)

    @property
    def summary(self) -> str:
        chosen, _ = self._without_passwords()
        parts = (f"{each.name} {describe(each, self._views[0])}".strip() for each in chosen)
        return self._step or ", then ".join(parts) or f"reply {(self.answer.raw or '')[:_REPLY_CHARS]}"

    @property
    def feedback(self) -> str:
        return " ".join(self._sentences)

    @property
    def seconds_asking(self) -> float:
        return self._evidence.seconds.get("asking", 0.0)

    def _without_passwords(self) -> tuple[list[Action], str]:
        """The actions and the reasoning. Unsent text is masked if the screen has a password field."""
        chosen, reasoning = list(self.answer.actions), self.answer.reasoning
        if any("password" in node.states for node in self._views[0].tree_nodes):
            for index, action in enumerate(chosen):
                if isinstance(action, Type) and action not in self.sent:
                    chosen[index] = Type(MASK)
                    reasoning = Secrets(read_spans, action.text.split("\t")).scrub(reasoning)
        return chosen, reasoning

    def tell(self, sentence: str) -> None:
        if sentence:
            self._sentences.append(sentence)

    def aimed(self, action: Action, remark: str) -> None:
        self._evidence.targets = (*self._evidence.targets, *map(Match, points_of(action)))
        self.tell(remark)

    def took(self, step: PlannedStep, sent: Sequence[Action]) -> None:
        """Note a planner's step, whether or not it passed, with what the session saw as it took it."""
        seen = self._context.evidence
        if seen is not self._evidence:
            self._evidence.targets, self._evidence.acted_at = seen.targets, seen.acted_at
            self._evidence.inputs += seen.inputs
            for activity, seconds in seen.seconds.items():
                self._evidence.seconds[activity] += seconds
            self._context.evidence = self._evidence
        # The session's own wording is used, as it leaves out text that may have been for a password field.
        detail = (
            seen.detail
            if seen is not self._evidence
            else " ".join(map(str, step.keys.values())) * (step.name != "type")
        )
        self._step, self.sent = f"{step.name} {detail}".strip(), list(sent)
        unsent = (
            [Type(step.keys["text"])]
            if step.name == "type" and not any(isinstance(a, Type) for a in sent)
            else []
        )
        self.answer = replace(self.answer, actions=(*sent, *unsent))

    def led_to(self, effect: Effect, report: str = "") -> None:
        self.view = effect.view
        self.had_effect |= not effect.is_nothing
        is_one_of_several = len(self.answer.actions) > 1 and not report
        self.tell(f"({len(self._views) - 1}) {effect}" if is_one_of_several else report or str(effect))

    def was_refused(self, refusal: Refused, meanwhile: Effect) -> None:
        self._status = "refused"
        if not self._evidence.targets:
            self._evidence.targets = [Match(at) for each in self.answer.actions[:1] for at in points_of(each)]
        self.tell(f"{'It failed' if self._step and self.sent else 'Not carried out'}: {refusal}")
        self.tell(" ".join(meanwhile.remarks))
        self.tell(flash_report(meanwhile.flashed) if meanwhile.flashed else "")

    def was_unreadable(self, fault: UnreadableReply) -> None:
        self._status, self.answer = "failed", ActionAnswer(raw=fault.raw)
        self.tell(str(fault).partition("\n")[0])
