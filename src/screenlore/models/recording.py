"""Recording any model's calls, a JSON line each, and answering from such a file."""

from __future__ import annotations

import functools
import json
import threading
import time
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from screenlore.core.answers import Answer, Attempt
from screenlore.core.errors import InputError, ModelError, UnreadableReply, Unsupported
from screenlore.core.files import (
    Format,
    Record,
    append_line,
    json_line,
    not_unicode,
    too_large,
    unreadable,
    unwritable,
)
from screenlore.core.limits import MAX_BODY_BYTES, MAX_SUITE_FILE_BYTES
from screenlore.core.requests import AnswerT, Request
from screenlore.models.base import Model, wants_tree
from screenlore.models.dialects.base import Dialect, Options
from screenlore.models.dialects.mai_ui import MaiUI
from screenlore.models.dialects.registry import dialect_of
from screenlore.models.dialects.wevisone import WeVisOne
from screenlore.models.records import answer_from_record, answer_record, request_hash, usage_from_record

RECORDED_REPLY = Format("recorded reply", 1)

_LINE_START = json.dumps({"format": RECORDED_REPLY.name}).removesuffix("}").encode()
# What other tools call these fields.
_ID_KEYS = ("case_id", "id")
_RAW_KEYS = ("raw", "raw_response", "response", "reply")
_RECORDED = "recorded"
_WHAT = "file of recorded replies"
_WRITING = threading.Lock()


class Recorder:
    """Passes calls to `model`, and appends each to a file. An outage is no reply, and is left out."""

    def __init__(self, model: Model, path: Path) -> None:
        self.model = model
        self.name = model.name
        self.uses_tree = wants_tree(model)
        self.max_pixels: int | None = getattr(model, "max_pixels", None)
        self._path = path

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        try:
            answer = self.model.answer(request)
        except (UnreadableReply, Unsupported) as error:
            self._append(
                request, {"model": self.name, "error": error.to_json(), "raw": getattr(error, "raw", None)}
            )
            raise
        self._append(request, {**Answer.to_json(answer), "answer": answer_record(answer), "raw": answer.raw})
        return answer

    def _append(self, request: Request[Any], outcome: Record) -> None:
        record = {
            "format": RECORDED_REPLY.name,
            "version": RECORDED_REPLY.version,
            "kind": request.kind,
            "case_id": request.case_id,
            "request": request_hash(request),
            "asked": next(
                (getattr(request, key) for key in ("query", "question", "task") if hasattr(request, key)),
                None,
            ),
            **outcome,
        }
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with _WRITING, self._path.open("a+b", buffering=0) as stream:
                stream.seek(0)
                opening = stream.read(len(_LINE_START))
                if opening and not _LINE_START.startswith(opening.split(b"\n")[0] or b"?"):
                    raise InputError(
                        f"{self._path} holds something other than a recording. Record to a new file."
                    )
                append_line(stream, json_line(record))
        except OSError as error:
            raise unwritable(self._path, error) from error


@dataclass
class _Index:
    """Lines are kept as bytes, which take a fraction of the memory of what they parse to."""

    stamp: tuple[int, int]
    lines: dict[tuple[str | None, str], bytes] = field(default_factory=dict)
    replies: int = 0
    damaged: int = 0


class Replay:
    """Answers by case id, or else by the request's hash. A `dialect` reads the raw replies afresh."""

    def __init__(self, name: str, path: Path, dialect: type[Dialect] | None, options: Options) -> None:
        self.name = name
        self.path = path
        self._dialect = dialect
        self._dialect_instance: Callable[..., Dialect] = functools.cache(lambda family: family(options))
        self._dialect_named = functools.lru_cache(64)(dialect_of)
        self._index: _Index | None = None
        self._lock = threading.Lock()

    def answer(self, request: Request[AnswerT]) -> AnswerT:
        started = time.perf_counter()
        record = RECORDED_REPLY.upgrade(json.loads(self._line_for(request)), str(self.path))
        try:
            answer = self._recorded(request, record)
            source, usage = Attempt(str(record.get("model", self.name)), _RECORDED), None
            if record.get("format") == RECORDED_REPLY.name:
                source = replace(source, seconds=float(record.get("seconds") or 0))
                usage = usage_from_record(record["usage"]) if record.get("usage") else None
                json.dumps(replace(answer, usage=usage, attempts=(source,)).to_json(), allow_nan=False)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(f"A reply in {self.path} is damaged ({error!r}). Record it again.") from error
        seconds = time.perf_counter() - started
        return cast(
            AnswerT, replace(answer, model=self.name, seconds=seconds, usage=usage, attempts=(source,))
        )

    def knows(self, kind: str, case_id: str) -> bool:
        """Whether this case is answered by its id, so that the pixels do not matter."""
        lines = self._current_index().lines
        return any((each, _composed(case_id)) in lines for each in (kind, None))

    def probe(self) -> str:
        index = self._current_index()
        return f"{index.replies:,} replies" + (
            f", and {index.damaged:,} damaged lines" if index.damaged else ""
        )

    def _recorded(self, request: Request[Any], record: Record) -> Answer:
        raw = _first(record, _RAW_KEYS)
        ours = record.get("format") == RECORDED_REPLY.name
        if not ours or (self._dialect and raw is not None):
            dialect = self._dialect_instance(self._dialect or self._dialect_of(record, raw or ""))
            if request.kind not in dialect.kinds:
                raise Unsupported(
                    f"{self.name} holds {dialect.name} replies, which cannot serve {request.kind}."
                )
            return cast(Answer, dialect.parse(request, raw or "", self.name))
        if "error" not in record:
            return replace(answer_from_record(request.kind, record["answer"]), raw=raw)
        if record["error"]["kind"] == Unsupported.kind:
            raise Unsupported(record["error"]["message"])
        raise UnreadableReply(record["error"]["message"], raw or "")

    def _dialect_of(self, record: Record, raw: str) -> type[Dialect]:
        """Other tools seldom name a dialect. Two families are known by their tags, and the rest by name."""
        if "grounding_think>" in raw:
            return MaiUI
        if "</ref>" in raw:
            return WeVisOne
        return self._dialect_named(str(record.get("dialect") or record.get("model") or self.path.stem))

    def _line_for(self, request: Request[Any]) -> bytes:
        index = self._current_index()
        for kind in (request.kind, None):
            if request.case_id is not None and (line := index.lines.get((kind, _composed(request.case_id)))):
                return line
        if line := index.lines.get(("hash", request_hash(request))):
            return line
        what = f"this {request.kind} request" if request.case_id is None else f"case {request.case_id!r}"
        damage = f" ({index.damaged} of its lines are damaged)" if index.damaged else ""
        raise ModelError(
            f"{self.path} has no recorded reply to {what}{damage}.\n"
            "The image and the words must be the same. Record it with SCREENLORE_RECORD=FILE."
        )

    def _current_index(self) -> _Index:
        try:
            status = self.path.stat()
            if status.st_size > MAX_SUITE_FILE_BYTES:
                raise too_large(self.path, _WHAT, MAX_SUITE_FILE_BYTES)
            stamp = (status.st_mtime_ns, status.st_size)
            with self._lock:
                if self._index is None or self._index.stamp != stamp:
                    self._index = _read_index(self.path, stamp)
                return self._index
        except OSError as error:
            raise unreadable(self.path, _WHAT, error) from error


def _read_index(path: Path, stamp: tuple[int, int]) -> _Index:
    index = _Index(stamp)
    with path.open("rb") as stream:
        encoding = json.detect_encoding(stream.read(4))
    # A crash may cut a line inside a character, so bad bytes are an error only in a complete line.
    with path.open(encoding=encoding, errors="surrogateescape" if "8" in encoding else "replace") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_BODY_BYTES), ""), 1):
            if len(line) == MAX_BODY_BYTES:
                raise InputError(f"{path}, line {number}: this is too long for one reply. Check the path.")
            if not line.strip():
                continue
            try:
                keys, kept = _entry(line, f"{path}, line {number}")
            except UnicodeError:
                raise not_unicode(path, number) from None
            index.lines.update(dict.fromkeys(keys, kept))
            index.replies += bool(keys)
            index.damaged += not keys
    if index.damaged and not index.replies:
        raise InputError(
            f"{path} holds no recorded replies.\n"
            'Each line should be JSON such as {"id": "case-1", "raw": "[412,87]"}.'
        )
    return index


def _entry(line: str, where: str) -> tuple[list[tuple[str | None, str]], bytes]:
    """The keys of a line, and as much of it as an answer needs."""
    try:
        record = json.loads(line.removeprefix("\ufeff"))  # concatenated files keep their byte-order marks
        ours = record.get("format") == RECORDED_REPLY.name
    except (ValueError, AttributeError, RecursionError):
        return [], b""
    if not ours and not any(key in record for key in _RAW_KEYS):
        return [], b""
    encoded, case_id = line.removeprefix("\ufeff").encode(), _first(record, _ID_KEYS)
    by_case = [] if case_id is None else [(str(record.get("kind")) if ours else None, _composed(case_id))]
    if ours:
        RECORDED_REPLY.upgrade(record, where)
        return [*by_case, ("hash", str(record.get("request")))], encoded
    needed = {key: record[key] for key in (*_RAW_KEYS, "dialect", "model") if key in record}
    return by_case, json.dumps(needed).encode()


def _composed(case_id: str) -> str:
    """Normalise an id, which may come from a file name whose accents macOS stores decomposed."""
    return unicodedata.normalize("NFC", case_id)


def recorded_seconds(answer: Answer) -> float | None:
    """How long the model took: for a replay, what was recorded, which may be nothing."""
    recorded = [attempt.seconds for attempt in answer.attempts if attempt.outcome == _RECORDED]
    return (sum(recorded) or None) if recorded else answer.seconds


def _first(record: Record, keys: tuple[str, ...]) -> str | None:
    return next((str(record[key]) for key in keys if record.get(key) is not None), None)
