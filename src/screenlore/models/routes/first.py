"""`first`: each member in turn, until one gives an answer that will do."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from screenlore.core.answers import Answer, Attempt
from screenlore.core.errors import MissingExtra, ModelError, ScreenloreError, UnreadableReply, Unsupported
from screenlore.core.requests import Request
from screenlore.models.base import Model, Unavailable
from screenlore.models.routes.base import CallLog, Route, cause_of, outcome_of
from screenlore.models.routes.failover import Failover

_MAX_CAUSES = 4


class First(Route):
    def __init__(
        self,
        name: str,
        members: Sequence[Model],
        next_on: Collection[str] = ("error",),
        cooldown: float = 30.0,
    ) -> None:
        super().__init__(name, members)
        self.next_on = frozenset(next_on)
        self.failover = Failover(len(members), cooldown if "error" in self.next_on else 0)

    def resolve(self, request: Request[Any], calls: CallLog) -> Answer:
        results: dict[int, Answer | ScreenloreError] = {}

        def skip(place: int, cause: Unavailable) -> None:
            results[place] = cause
            calls.attempts.append(Attempt(self.members[place].name, "cooling down", cause_of(cause)))

        def has_answer() -> bool:
            return any(isinstance(result, Answer) for result in results.values())

        for place in self.failover.in_turn(skip, has_answer):
            results[place] = result = self._try(place, request, calls)
            if not self._moves_on(result):
                if isinstance(result, Answer):
                    return result
                raise result
        return self._best(request, list(results.values()))

    def _try(self, place: int, request: Request[Any], calls: CallLog) -> Answer | ScreenloreError:
        result: Answer | ScreenloreError
        try:
            result = calls.ask(self.members[place], request)
        except (ModelError, Unsupported, MissingExtra) as error:
            result = error
        if not isinstance(result, Unsupported):
            self.failover.note(place, result)
        return result

    def _moves_on(self, result: Answer | ScreenloreError) -> bool:
        if isinstance(result, Answer):
            return outcome_of(result) in self.next_on
        if isinstance(result, UnreadableReply) and "unreadable" in self.next_on:
            return True
        return isinstance(result, Unsupported) or "error" in self.next_on

    def _best(self, request: Request[Any], results: list[Answer | ScreenloreError]) -> Answer:
        """Something found beats nothing found. An absence stands only if no later member failed."""
        able = [result for result in results if not isinstance(result, Unsupported)]
        answers = [result for result in able if isinstance(result, Answer)]
        if found := [answer for answer in answers if outcome_of(answer) != "absent"]:
            return found[0]
        if able and isinstance(able[-1], Answer):
            return able[-1]
        if not able:
            raise Unsupported(f"No member of {self.name} can serve {request.kind}. {results[-1]}")
        raise self._failure(results)

    def _failure(self, results: list[Answer | ScreenloreError]) -> ModelError:
        causes = [
            f"{member.name}: {'absent.' if isinstance(result, Answer) else cause_of(result)}"
            for member, result in zip(self.members, results, strict=True)
            if not isinstance(result, Unsupported)
        ]
        message = (
            f"{self.name} got no answer. {' '.join(causes[-_MAX_CAUSES:])}\n"
            "Run screenlore models to see which are up."
        )
        failures = [result for result in results if isinstance(result, ModelError | MissingExtra)]
        unreadable = [failure for failure in failures if isinstance(failure, UnreadableReply)]
        if len(unreadable) == len(failures):
            return UnreadableReply(message, unreadable[-1].raw)
        all_down = all(isinstance(result, Unavailable) for result in results)
        return Unavailable(message) if all_down else ModelError(message)
