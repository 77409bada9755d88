"""Screens, matches and events as short text, with secrets masked."""

from __future__ import annotations

import json
import time
from dataclasses import replace

from screenlore.automation.context import Context
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets
from screenlore.core.answers import LocateAnswer, Match
from screenlore.query.listing import NamedElement
from screenlore.watching.event import Event
from screenlore.watching.text import account_of

WAITS = {
    "settled": "The screen has settled.",
    "unchanged": "Nothing has moved since the last action.",
    "busy": "The screen was still busy when the time ran out.",
}

_MOST_ELEMENTS = 300
_MOST_MATCHES = 10
_MOST_EVENTS = 20
_QUOTED_CHARS = 200


def listing(view: View, url: str, secrets: Secrets) -> str:
    named = view.listing.all()
    width, height = view.picture.size
    title = _quoted(view.tree.title, secrets) if view.tree.title else ""
    heading = [title, secrets.scrub(url)[:_QUOTED_CHARS], f"{width}x{height}", "still busy" * view.is_busy]
    lines = [", ".join(filter(None, heading)), *(_line(each, secrets) for each in named[:_MOST_ELEMENTS])]
    if unlisted := named[_MOST_ELEMENTS:]:
        lines.append(f"({len(unlisted)} more are not listed: use find or read.)")
    return "\n".join(lines)


def finding(answer: LocateAnswer, secrets: Secrets) -> str:
    listed = "; ".join(placed(match, secrets) for match in (answer.matches or answer.nearest)[:_MOST_MATCHES])
    if answer.ambiguous:
        return f"Ambiguous, as {len(answer.matches)} things fit: {listed}."
    return f"Found: {listed}." if answer else "Absent." + (f" Nearest: {listed}." if listed else "")


def placed(match: Match, secrets: Secrets) -> str:
    return str(replace(match, label=secrets.scrub_seen(match.label)))


class EventLog:
    """Reports each event once. An event's text is read only when it is reported."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._told: set[Event] = set()

    def news(self) -> str:
        now, events = time.monotonic(), self._context.watcher.events(0)
        untold = [event for event in dict.fromkeys(events) if event not in self._told]
        untold.sort(key=lambda event: event.moment)
        self._told = set(events)
        lines = (
            [f"({len(left_out)} earlier ones are left out.)"] if (left_out := untold[:-_MOST_EVENTS]) else []
        )
        for event in untold[-_MOST_EVENTS:]:
            account = self._context.secrets.scrub_message(account_of(event))
            lines.append(f"{now - event.moment:.1f} s ago, at {Match(event.box.center)}: {account}")
        return "\n".join(lines) or "Nothing has happened."


def _line(element: NamedElement, secrets: Secrets) -> str:
    return f"{replace(element, text=secrets.scrub_seen(element.text))} {Match(element.point)}"


def _quoted(text: str, secrets: Secrets) -> str:
    return json.dumps(secrets.scrub_seen(text)[:_QUOTED_CHARS], ensure_ascii=False)
