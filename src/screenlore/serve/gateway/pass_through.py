"""Pass-through chat: each server in turn, until one begins to answer."""

from __future__ import annotations

import math
from collections.abc import Sequence

from fastapi import Response

from screenlore.core.answers import Attempt
from screenlore.core.files import Record
from screenlore.models.routes.failover import Failover
from screenlore.serve.gateway.call_record import CallRecord
from screenlore.serve.gateway.upstream import Outage, Upstream
from screenlore.serve.web.replies import HttpError


class PassThrough:
    def __init__(self, upstreams: Sequence[Upstream], cooldown: float) -> None:
        self._upstreams = upstreams
        self._failover = Failover(len(upstreams), cooldown)

    async def reply_to(self, body: Record, call_record: CallRecord) -> Response:
        def skip(place: int, _: object) -> None:
            call_record.attempts.append(Attempt(self._upstreams[place].name, "cooling down"))

        outages: dict[str, Outage] = {}
        for place in self._failover.in_turn(skip):
            upstream = self._upstreams[place]
            try:
                reply = await upstream.reply_to(body, call_record)
            except Outage as outage:
                self._failover.note(place, outage.error)
                call_record.attempts.append(Attempt(upstream.name, "error"))
                outages[upstream.name] = outage.with_traceback(None)
                continue
            self._failover.note(place, reply)
            call_record.answered = upstream.name
            outcome = "answered" if reply.status_code == 200 else "refused"
            call_record.attempts.append(Attempt(upstream.name, outcome))
            return reply
        raise _failure(outages)


def _failure(outages: dict[str, Outage]) -> HttpError:
    """If all the servers gave one status, it is passed on, so that a client backs off from a 429."""
    statuses = {outage.status for outage in outages.values()}
    waits = [outage.retry_after for outage in outages.values() if outage.retry_after is not None]
    status = statuses.pop() if len(statuses) == 1 else 502
    headers = {"Retry-After": str(math.ceil(min(waits, default=1)))} if waits or status == 429 else {}
    causes = " ".join(f"{name}: {str(outage).splitlines()[0]}" for name, outage in outages.items())
    return HttpError(status, "model", f"No server answered. {causes}", headers)
