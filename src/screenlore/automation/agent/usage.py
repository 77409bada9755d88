"""Asking models, and counting the cost against a budget."""

from __future__ import annotations

from typing import Any

from screenlore.automation.agent.options import Budget
from screenlore.automation.agent.result import Ending
from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.observer import is_rule_based
from screenlore.core.answers import Answer
from screenlore.core.requests import AnswerT, Request
from screenlore.models.base import Model

# For a server that counts no tokens.
_CHARS_A_TOKEN = 4
_PIXELS_A_TOKEN = 32 * 32


class UsageMeter:
    def __init__(self, context: Context, budget: Budget) -> None:
        self.deadline = Deadline(budget.seconds)
        self.steps = 0
        self.tokens = 0
        self._context = context
        self._budget = budget

    def ask(self, model: Model, request: Request[AnswerT]) -> AnswerT:
        return self._context.observer.ask_model(request, model=model)

    def count(self, model: Model, request: Request[Any], answer: Answer) -> None:
        if answer.usage and answer.usage.prompt_tokens is not None:
            self.tokens += answer.usage.prompt_tokens + (answer.usage.completion_tokens or 0)
        elif not is_rule_based(model):
            self.tokens += int(request.image.size.box.area) // _PIXELS_A_TOKEN
            self.tokens += len(answer.raw or "") // _CHARS_A_TOKEN

    def overtime(self) -> Ending | None:
        if self.deadline.passed:
            return Ending("out_of_budget", f"Its {self._budget.seconds:g} s are up. Raise --timeout.")
        return None

    def spent(self) -> Ending | None:
        if self.steps >= self._budget.steps:
            return Ending("out_of_budget", f"It has taken {self.steps} steps. Raise --max-steps.")
        if self._budget.tokens and self.tokens >= self._budget.tokens:
            return Ending("out_of_budget", f"It has used {self.tokens:,} tokens. Raise --max-tokens.")
        return self.overtime()
