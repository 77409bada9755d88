"""`by_task`: a member for each kind of request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from screenlore.core.answers import Answer
from screenlore.core.errors import Unsupported
from screenlore.core.requests import Request
from screenlore.models.base import Model
from screenlore.models.routes.base import CallLog, Route


class ByTask(Route):
    def __init__(self, name: str, by_kind: Mapping[str, Model]) -> None:
        super().__init__(name, list(by_kind.values()))
        self._by_kind = by_kind

    def resolve(self, request: Request[Any], calls: CallLog) -> Answer:
        member = self._by_kind.get(request.kind) or self._by_kind.get("default")
        if member is None:
            raise Unsupported(
                f'{self.name} has no model for {request.kind}. Add {request.kind} = "MODEL" to its by_task, '
                'or default = "builtin".'
            )
        return cast(Answer, calls.ask(member, request))
