"""Requests and answers as they are stored in a file of recorded replies."""

from __future__ import annotations

import base64
import hashlib
import json
from dataclasses import fields
from typing import Any, get_args

import numpy as np

from screenlore.core.actions import action_from_json, action_to_json
from screenlore.core.answers import (
    ActionAnswer,
    Answer,
    CountAnswer,
    LocateAnswer,
    Match,
    ReadAnswer,
    SegmentAnswer,
    Span,
    TextAnswer,
    Usage,
)
from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point, coordinates_json
from screenlore.core.images import Picture, load_image
from screenlore.core.requests import PastStep, Patch, Request
from screenlore.core.tree import State


def request_hash(request: Request[Any]) -> str:
    """A hash of the pixels and the words. The tree and the clock are left out, as they vary by run.

    Fields at their default are left out, so that adding one to a request changes no stored hash. So are
    `exact` and `icons`, which change no prompt.
    """
    asked = {
        item.name: getattr(request, item.name)
        for item in fields(request)
        if item.name not in ("tree", "case_id", "exact", "icons")
        and getattr(request, item.name) != item.default
    }
    return hashlib.sha256(
        json.dumps([request.kind, asked], sort_keys=True, default=_hashable).encode()
    ).hexdigest()


def _hashable(value: Picture | Patch | PastStep) -> object:
    if isinstance(value, Picture):
        return value.digest
    if isinstance(value, Patch):
        return [coordinates_json(value.box), value.image]
    return [action_to_json(action) for action in value.answer.actions]


def answer_record(answer: Answer) -> Record:
    match answer:
        case LocateAnswer(matches, ambiguous, nearest):
            return {"matches": _matches(matches), "ambiguous": ambiguous, "nearest": _matches(nearest)}
        case ReadAnswer(spans):
            return {"spans": list(map(_span_record, spans))}
        case CountAnswer(count, matches):
            return {"count": count, "matches": _matches(matches)}
        case SegmentAnswer(alpha, matches):
            png = b"" if alpha is None else load_image(np.rint(alpha * 255).astype(np.uint8)).to_png()
            return {"alpha": base64.b64encode(png).decode(), "matches": _matches(matches)}
        case ActionAnswer(actions, reasoning):
            return {"actions": list(map(action_to_json, actions)), "reasoning": reasoning}
    assert isinstance(answer, TextAnswer)
    return {"text": answer.text}


def answer_from_record(kind: str, record: Record) -> Answer:
    if kind in ("ask", "describe"):
        return TextAnswer(_text(record["text"]))
    if kind == "read":
        return ReadAnswer(tuple(map(_span, record["spans"])))
    if kind == "next_action":
        return ActionAnswer(tuple(map(action_from_json, record["actions"])), _text(record.get("reasoning")))
    matches = tuple(map(_match, record["matches"]))
    if kind == "locate":
        return LocateAnswer(
            matches, bool(record.get("ambiguous")), tuple(map(_match, record.get("nearest", ())))
        )
    if kind == "count":
        return CountAnswer(int(record["count"]), matches)
    png = base64.b64decode(record["alpha"])
    return SegmentAnswer((load_image(png).pixels[..., 0] / 255).astype(np.float32) if png else None, matches)


def _matches(matches: tuple[Match, ...]) -> list[Record]:
    return [match.to_json() for match in matches]


def _match(record: Record) -> Match:
    box = Box(*map(float, record["box"])) if record.get("box") else None
    point, label = Point(*map(float, record["point"])), _text(record.get("label"))
    states = frozenset(state for state in get_args(State) if state in record.get("states", ()))
    return Match(point, box, label, _score(record), kind=_text(record.get("kind")), states=states)


def _span_record(span: Span) -> Record:
    parts = {"words": list(map(_span_record, span.words)), "look_alikes": list(span.look_alikes.items())}
    return span.to_json() | {name: part for name, part in parts.items() if part}


def _span(record: Record) -> Span:
    words = tuple(map(_span, record.get("words", ())))
    look_alikes = {int(index): _text(others) for index, others in record.get("look_alikes", ())}
    return Span(_text(record["text"]), Box(*map(float, record["box"])), _score(record), words, look_alikes)


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _score(record: Record) -> float | None:
    return None if record.get("score") is None else float(record["score"])


def usage_from_record(record: Record) -> Usage:
    kinds = {"prompt_tokens": int, "completion_tokens": int, "first_token_seconds": float, "cost": float}
    return Usage(**{key: kind(record[key]) for key, kind in kinds.items() if record.get(key) is not None})
