"""`first`: each member in turn, until one gives an answer that will do."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from screenlore.core.answers import Answer, Attempt
from screenlore.core.errors import MissingExtra, ModelError, ScreenloreError, UnreadableReply, Unsupported
from screenlore.core.requests import Request
from screenlore.models.base import Model, Unavailable
from screenlore.models.routes.base import Route, Trail, cause_of, outcome_of
from screenlore.models.routes.cooldown import Cooldown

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
        self.cooldown = Cooldown(cooldown)

    def resolve(self, request: Request[Any], trail: Trail) -> Answer:
        results: dict[int, Answer | ScreenloreError] = {}
        resting = []
        for place, member in enumerate(self.members):
            if "error" in self.next_on and (cause := self.cooldown.resting(place)):
                resting.append(place)
                results[place] = cause
                trail.attempts.append(Attempt(member.name, "cooling down", cause_of(cause)))
                continue
            results[place] = result = self._try(place, request, trail)
            if not self._moves_on(result):
                if isinstance(result, Answer):
                    return result
                raise result
        # With nothing else to go on, a member that was down a moment ago is worth a try.
        for place in resting:
            if not any(isinstance(result, Answer) for result in results.values()):
                results[place] = self._try(place, request, trail)
        return self._best(request, list(results.values()))

    def _try(self, place: int, request: Request[Any], trail: Trail) -> Answer | ScreenloreError:
        result: Answer | ScreenloreError
        try:
            result = trail.ask(self.members[place], request)
        except (ModelError, Unsupported, MissingExtra) as error:
            result = error
        if isinstance(result, Unavailable):
            self.cooldown.begin(place, str(result))
        elif not isinstance(result, Unsupported):
            self.cooldown.end(place)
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
