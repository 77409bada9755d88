"""The loop: observe a settled screen, let a pilot choose, act through the guard, and report the effect."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from screenlore.automation.agent.eyes import Eyes
from screenlore.automation.agent.memory import Memory
from screenlore.automation.agent.options import TaskOptions
from screenlore.automation.agent.pilots import Actor, Pilot, PlannedStep
from screenlore.automation.agent.planner import Planner
from screenlore.automation.agent.result import Ending, TaskResult
from screenlore.automation.agent.turns import Turn
from screenlore.automation.agent.usage import UsageMeter
from screenlore.automation.agent.verifier import objection_of
from screenlore.automation.safety.effects import Effect
from screenlore.automation.safety.guard import Guard
from screenlore.automation.safety.policy import NeedsUser, Refused
from screenlore.automation.safety.steps import GuardedSteps
from screenlore.automation.safety.views import View
from screenlore.automation.trace.writer import Trace
from screenlore.core import actions
from screenlore.core.actions import Action
from screenlore.core.errors import InputError, ScreenloreError, StepFailed, UnreadableReply, Unsupported

if TYPE_CHECKING:
    from screenlore.automation.session import Session

_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 3.0, 30.0
_MOST_REJECTIONS = 2


class Agent:
    """One run of one task. `on_action` gets each action or wait, with the view before it and its effect.

    A planner's `steps` are taken by `session`.
    """

    def __init__(self, session: Session, trace: Trace, task: str, task_options: TaskOptions) -> None:
        context = session._context
        models, platform = task_options.models, context.screen.platform
        self.on_action: Callable[[Action, View, Effect], None] = lambda *_: None
        self._context, self._trace, self._verifier, self._is_over = (
            context,
            trace,
            models.verifier,
            task_options.is_over,
        )
        self._guard = Guard(context, task_options.policy, timeout=session._timeout)
        self.steps = GuardedSteps(session, self._guard)
        self.secrets = self._guard.secrets
        self._meter = UsageMeter(context, task_options.budget)
        self._memory = Memory(task, self.secrets, context.secrets, context.waiter)
        self._finder = models.eyes or context.observer.reader if models.planner else context.observer.finder
        eyes = Eyes(models.eyes or context.observer.reader, self._meter, context.secrets)
        self._pilot: Pilot = (
            Planner(models.planner, self._meter, eyes, lambda: self._guard.url)
            if models.planner
            else Actor(models.model, self._meter, platform, eyes if models.eyes else None)
        )
        self._answer: str | None = None
        self._rejections = 0

    def run(self) -> TaskResult:
        """Run the task. A failure of a model or of the screen becomes the result's `error`."""
        began, ending, error = time.monotonic(), None, None
        try:
            with self._guard, self._context.observer.lent(self._finder, self._meter.count):
                while not (ending := ending or self._meter.spent()):
                    with Turn(self._context, self._trace) as turn:
                        ending = self._take(turn) or (Ending("done") if self._is_over() else None)
                    self._meter.deadline.extend(turn.seconds_asking)
        except NeedsUser as need:
            ending = Ending("needs_user", str(need))
        except ScreenloreError as failure:
            ending, error = Ending("failed", str(failure)), failure
        scrub, seconds = self._context.secrets.scrub_message, time.monotonic() - began
        answer = self._answer and scrub(self._answer)
        return TaskResult(
            ending.status,
            answer,
            scrub(ending.reason),
            self._trace.turns,
            seconds,
            self._meter.tokens,
            error=error,
        )

    def _take(self, turn: Turn) -> Ending | None:
        self._guard.timeout = min(self._guard.timeout, self._meter.deadline.left)
        seen = self._guard.observe()
        if self._guard.hand_over_challenge(seen):
            seen = self._guard.observe()
        turn.view = seen
        self._meter.steps += 1
        try:
            turn.answer, step = self._pilot.choose(seen, self._memory)
        except UnreadableReply as fault:
            turn.was_unreadable(fault)
            return self._memory.add_unreadable(fault)
        try:
            if step and (ending := self._meter.overtime() or self._take_step(step, turn)):
                return ending
            if not step and len(turn.answer.actions) > 1:  # the later actions were chosen on this same screen
                self._guard.refuse_if_stale(turn.answer.actions, seen)
            for action in () if step else turn.answer.actions:
                if ending := self._meter.overtime() or self._execute(action, turn):
                    return ending
        except Refused as refusal:
            turn.was_refused(refusal, self._guard.effect_since(turn.view))
        return self._memory.add(seen.picture, turn.answer, turn.feedback, had_effect=turn.had_effect)

    def _take_step(self, step: PlannedStep, turn: Turn) -> Ending | None:
        try:
            if step.name == "table":
                turn.tell(self.steps.table(step.keys.get("query"), step.keys.get("within")))
                return None
            report = self.steps.take(*step)
        except NeedsUser:
            raise
        except (StepFailed, InputError, Unsupported) as failure:
            raise Refused(self._context.secrets.scrub_message(" ".join(str(failure).split()))) from None
        finally:
            turn.took(step, self._guard.sent)
        turn.led_to(report.effect, report.text)
        if self._guard.policy.dry_run:
            return Ending("needs_user", f"It would now {turn.summary}. {turn.feedback}")
        return None

    def _execute(self, action: Action, turn: Turn) -> Ending | None:
        match action:
            case actions.Finish(text, success=False):
                return Ending("failed", f"The model gave up. {text}".strip())
            case actions.Finish(text):
                self._answer = text or self._answer
                return self._finish()
            case actions.CallUser(text):
                self._answer = text or self._answer
                return Ending("needs_user", f"The model asks for you. {text}".strip())
            case actions.Tell(text):
                self._answer = text
                turn.tell("The user has your answer. Finish, if nothing else remains.")
            case actions.TakeNote(text):
                self._memory.notes.append(text)
                turn.tell("Noted.")
            case actions.GetUrl():
                url = self._context.secrets.scrub(self._guard.url)
                turn.tell(f"The URL is {url[:500]}" if url else "This screen has no URL.")
            case actions.Wait() | actions.Screenshot():
                self._wait(action)
                before = turn.view
                turn.led_to(effect := self._guard.effect_since(before))
                self.on_action(action, before, effect)
            case _:
                return self._send(action, turn)
        return None

    def _send(self, action: Action, turn: Turn) -> Ending | None:
        before = turn.view
        action, remark = self._pilot.aimed(action, before)
        turn.aimed(action, remark)
        turn.led_to(effect := self._guard.perform(action, before))
        if self._guard.policy.dry_run:  # the screen has not changed, so the model cannot go on
            return Ending("needs_user", f"It would now {turn.summary}. {turn.feedback}")
        turn.sent.append(action)
        self.on_action(action, before, effect)
        return None

    def _wait(self, action: actions.Wait | actions.Screenshot) -> None:
        """Wait until the screen changes, for at most the time that the action asks."""
        if isinstance(action, actions.Wait):
            seconds = _WAIT_SECONDS if action.seconds is None else action.seconds
            self._context.waiter.await_change(min(seconds, _LONGEST_WAIT_SECONDS, self._meter.deadline.left))

    def _finish(self) -> Ending:
        objection = self._verifier and objection_of(
            self._verifier, self._meter, self._guard.observe(), self._memory, self._answer
        )
        if not objection:
            return Ending("done")
        self._rejections += 1
        if self._rejections < _MOST_REJECTIONS:
            raise Refused(objection)
        return Ending("failed", objection)
