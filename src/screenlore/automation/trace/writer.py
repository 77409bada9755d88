"""The trace: a folder that holds what a session did and saw, and is valid after every step."""

from __future__ import annotations

import os
import re
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from screenlore.automation.observer import read_spans
from screenlore.automation.secrets import Secrets
from screenlore.automation.trace.evidence import Evidence, left_by_itself
from screenlore.automation.trace.frames import FrameStore
from screenlore.automation.trace.signals import before_termination
from screenlore.core.answers import Match, ReadAnswer
from screenlore.core.errors import ScreenloreError
from screenlore.core.files import Format, Record, write_atomic
from screenlore.core.geometry import coordinates_json
from screenlore.core.images import Picture
from screenlore.core.locks import locked
from screenlore.reports.replay import render_replay
from screenlore.watching.event import Event
from screenlore.watching.text import with_text

TRACE = Format("trace", version=1)

# A screen that flickers must not fill the disk; the events past this are listed without a picture.
_FLASHES_PICTURED_A_STEP = 12
_INPUTS_REMEMBERED = 256
_NAME_CHARS = 100
# The file is rewritten whole, so a long run saves less and less often, to keep the total cost linear.
_ENTRIES_SAVED_ONE_BY_ONE = 200
# Room is set aside for the last trace and a replay with no pictures, in case the disk fills.
_LEAST_RESERVE = 64 * 1024
_RESERVE_TRACES = 3
_NEVER_SECRET = frozenset({"action", "file", "kind", "started", "status", "states"})
_SCREEN_TEXT = frozenset({"label", "outcome", "seen", "appeared", "text"})


def new_run_name(name: str) -> str:
    """A folder name that no other run has, whatever `name` holds."""
    plain = re.sub(r"[^\w-]+", "-", name).strip("-")[:60]
    return f"{plain}-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"


class Trace:
    """Steps are always kept in `record`. With a `folder` they are saved too, with their frames.

    No other run can write that folder until `close`.
    """

    def __init__(self, folder: Path | None, secrets: Secrets, *, name: str, screen: str, model: str) -> None:
        self.folder = folder
        self.next_line: int | None = None  # of the flow, for the step about to be taken
        self.next_file: str | None = None  # of that step, if it is an included one
        self._acted_on: tuple[Picture, float] | None = None  # the screen before the last action, and when
        self.opened_with: Record = {}  # settings that a saved flow must repeat
        self.on_step: Callable[[Record], None] | None = None
        self.on_turn: Callable[[Record], None] | None = None
        self._secrets = secrets
        self._began = time.monotonic()
        self._inputs: deque[tuple[float, float]] = deque(maxlen=_INPUTS_REMEMBERED)
        self._events_noted: set[Event] = set()
        self._frames = folder and FrameStore(folder, secrets)
        self._masked_for = 0  # how many secrets were known when the whole record was last masked
        self._entries = 0
        secrets.add_from_url(screen)
        self.record: Record = {
            "name": name,
            "screen": secrets.scrub(screen),
            "model": secrets.scrub(model),
            "started": datetime.now().astimezone().isoformat(timespec="seconds"),
            "status": "running",
            "seconds": 0.0,
            "steps": [],
            "events": [],
        }
        with ExitStack() as held:
            if folder:
                held.enter_context(locked(folder / "trace.json"))
                with suppress(OSError):  # remove an earlier run's report
                    (folder / "report.html").unlink()
                held.callback(self._free_reserve)
                held.enter_context(
                    before_termination(lambda: self.finish(self.describe(KeyboardInterrupt())))
                )
            self._save()
            self._held = held.pop_all()

    def close(self) -> None:
        self._held.close()

    def add_step(
        self, action: str, detail: str, began: float, evidence: Evidence, error: Record | None
    ) -> None:
        frame = evidence.frame
        step: Record = {"number": len(self.record["steps"]) + 1, "line": self.next_line}
        step |= self._entry(action, detail, began, evidence)
        if error:
            seen = self._text_of(frame.picture) if frame else ""
            appeared = self._appeared(frame.picture, seen) if frame else []
            step |= {"status": "failed", "error": error, "seen": seen, "appeared": appeared}
        if self.next_file:
            step["file"] = self.next_file
        if frame and step["acted"] is not None and self.folder:
            self._acted_on = frame.picture, step["acted"]
        if turns := self.record.pop("turns", None):
            step["turns"] = turns
        self.record["steps"].append(step)
        self._save_entry()
        if self.on_step:
            self.on_step(step)

    @property
    def turns(self) -> list[Record]:
        """The turns of the task under way. They move into its step when the task ends."""
        return list(self.record.get("turns", ()))

    def add_turn(self, action: str, detail: str, began: float, evidence: Evidence, said: Record) -> None:
        turn: Record = {"number": len(self.turns) + 1} | self._entry(action, detail, began, evidence)
        self._mask(said)
        turn |= said | {"detail": self._secrets.scrub_message(detail)}
        self.record.setdefault("turns", []).append(turn)
        self._save_entry()
        if self.on_turn:
            self.on_turn(turn)

    def note_outcome(self, outcome: str) -> None:
        """For the last step, whose effect was known only after it had ended."""
        self.record["steps"][-1]["outcome"] = self._secrets.scrub_seen(outcome)
        self._save()

    def name_after_task(self) -> None:
        """Name the trace after its last task, for a session that was opened only to run it."""
        self.record["name"] = self.record["steps"][-1]["detail"][:_NAME_CHARS]

    def fold_repair(self) -> None:
        """Merge the last step, a healing task, into the broken step before it."""
        repair, broken = self.record["steps"].pop(), self.record["steps"][-1]
        broken |= {
            "turns": repair.get("turns", []),
            "seconds": round(broken["seconds"] + repair["seconds"], 3),
        }
        if "error" not in repair:
            del broken["seen"], broken["appeared"]
            broken |= {"status": "passed", "outcome": "healed", "broke": broken.pop("error")}
        self._save()

    def add_events(self, events: Sequence[Event], inputs: Sequence[tuple[float, float]]) -> None:
        """Record the `events` that are new. `inputs` are the time spans of inputs since the last call."""
        self._inputs.extend(inputs)
        pictures_left = _FLASHES_PICTURED_A_STEP if self.folder else 0
        for event in (event for event in dict.fromkeys(events) if event not in self._events_noted):
            entry: Record = {
                "kind": event.kind,
                "start": self._since_began(event.start),
                "end": None if event.end is None else self._since_began(event.end),
                "box": coordinates_json(event.box),
                "text": None,
                "crop": None,
            }
            if event.crop and pictures_left and left_by_itself(event, self._inputs):
                pictures_left -= 1
                entry |= {
                    "text": self._secrets.scrub_seen((with_text(event) or event).text or ""),
                    "crop": self._keep(event.crop),
                }
            self.record["events"].append(entry)
        self._events_noted = set(events)

    def finish(self, error: Record | None = None) -> Path | None:
        """Settle the status and write the replay. It may be called again after more steps."""
        errors = (step["error"] for step in self.record["steps"] if "error" in step)
        error = error or next(errors, None)
        self.record["status"] = "failed" if error else "passed"
        if error:
            self.record["error"] = error
        if not (self.folder and self._frames):
            self._save()
            return None
        self._drop_pictures(self._frames.finish())
        self._free_reserve()
        self._save(is_last=True)
        report = self.folder / "report.html"
        try:
            write_atomic(report, render_replay(self.record, self.folder))
        except ScreenloreError:
            report.unlink(missing_ok=True)  # an earlier report may show a secret that was learnt since
            write_atomic(report, render_replay(self.record, None))
        return report

    def describe(self, error: BaseException) -> Record:
        """An error as it is stored, with no secret in it."""
        if isinstance(error, ScreenloreError):
            kind, message = error.kind, str(error)
        elif isinstance(error, KeyboardInterrupt):
            kind, message = "interrupted", "Interrupted."
        else:
            kind, message = "exception", f"{type(error).__name__}: {error}"
        return {"kind": kind, "message": self._secrets.scrub_message(message)}

    def _entry(self, action: str, detail: str, began: float, evidence: Evidence) -> Record:
        return {
            "action": action,
            "detail": self._secrets.scrub(detail),
            "status": "passed",
            "start": self._since_began(began),
            "acted": None if evidence.acted_at is None else self._since_began(evidence.acted_at),
            "seconds": round(time.monotonic() - began, 3),
            "timings": {activity: round(seconds, 3) for activity, seconds in evidence.seconds.items()},
            "outcome": self._secrets.scrub_seen(evidence.outcome),
            "frame": evidence.frame and self._keep(evidence.frame.picture),
            "region": coordinates_json(evidence.region),
            "targets": self._matches(evidence.targets),
            "candidates": self._matches(evidence.candidates),
        }

    def _mask(self, value: Any, key: str = "") -> Any:
        """Mask secrets in place, since callers hold parts of the record."""
        if key in _NEVER_SECRET:
            return value
        if isinstance(value, dict):
            value.update({name: self._mask(item, name) for name, item in value.items()})
        elif isinstance(value, list):
            value[:] = [self._mask(item, key) for item in value]
        elif isinstance(value, str):
            return (self._secrets.scrub_seen if key in _SCREEN_TEXT else self._secrets.scrub_message)(value)
        return value

    def _drop_pictures(self, files: set[str]) -> None:
        steps = self.record["steps"]
        turns = (turn for holder in (self.record, *steps) for turn in holder.get("turns", ()))
        for entry in (*steps, *turns, *self.record["events"]):
            entry.update(
                {key: None for key in ("frame", "crop") if entry.get(key) and entry[key]["file"] in files}
            )

    def _save_entry(self) -> None:
        self._entries += 1
        self._mask_again()
        if self._entries % (1 + self._entries // _ENTRIES_SAVED_ONE_BY_ONE) == 0:
            self._save()

    def _mask_again(self) -> None:
        """Mask the whole record again if a secret has been added, since earlier entries may hold it."""
        if self._masked_for < len(self._secrets):
            self._mask(self.record)
            self._masked_for = len(self._secrets)

    def _save(self, *, is_last: bool = False) -> None:
        """Nothing is written before it is in the record, so a full disk cannot hide a step that was taken."""
        self.record["seconds"] = self._since_began(time.monotonic())
        self._mask_again()
        if self.folder and self._frames:
            self._frames.save()
            TRACE.save(self.folder / "trace.json", self.record)
            if not is_last:
                self._reserve(self.folder)

    def _reserve(self, folder: Path) -> None:
        with suppress(OSError), (folder / ".reserve").open("ab") as reserve:
            wanted = _LEAST_RESERVE + _RESERVE_TRACES * (folder / "trace.json").stat().st_size
            reserve.write(os.urandom(max(wanted - reserve.tell(), 0)))  # a disk may compress zeros away

    def _free_reserve(self) -> None:
        if self.folder:
            with suppress(OSError):
                (self.folder / ".reserve").unlink()

    def _keep(self, picture: Picture) -> Record | None:
        return self._frames.keep(picture) if self._frames else None

    def _matches(self, matches: Sequence[Match]) -> list[Record]:
        return [match.to_json() | {"label": self._secrets.scrub_seen(match.label)} for match in matches]

    def _text_of(self, picture: Picture) -> str:
        return self._secrets.scrub_seen(ReadAnswer(tuple(read_spans(picture))).text)

    def _appeared(self, now: Picture, seen: str) -> list[str]:
        """What has flashed or come since the last action. A text that is masked in `seen` is left out."""
        if not self._acted_on:
            return []
        picture, acted = self._acted_on
        before = read_spans(picture)
        came = tuple(
            span
            for span in read_spans(now)
            if span.text in seen
            and not any(old.text == span.text and old.box.overlaps(span.box) for old in before)
        )
        flashed = [
            event["text"] for event in self.record["events"] if event["start"] >= acted and event["text"]
        ]
        return list(dict.fromkeys([*flashed, *ReadAnswer(came).text.splitlines()]))

    def _since_began(self, moment: float) -> float:
        return round(moment - self._began, 3)
