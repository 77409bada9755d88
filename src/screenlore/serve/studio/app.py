"""The page's server."""

from __future__ import annotations

import re
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import BaseModel, Field

from screenlore.automation.arguments import modifiers_of
from screenlore.automation.flows.plan import RunOptions
from screenlore.automation.flows.recorder import RecordedStep
from screenlore.automation.flows.variables import NAME
from screenlore.automation.flows.writing import FlowWriter
from screenlore.core import actions
from screenlore.core.errors import InputError, ScreenloreError
from screenlore.core.files import Record
from screenlore.core.geometry import Point, coordinates_json
from screenlore.core.keys import chord
from screenlore.models.base import Model
from screenlore.query.listing import area_of
from screenlore.screens.browser.urls import page_url
from screenlore.serve.studio.checks import check_at
from screenlore.serve.studio.flow_file import FlowFile
from screenlore.serve.studio.queries import about, found_by
from screenlore.serve.studio.repair import key_to_pick, repair
from screenlore.serve.studio.workbench import Workbench
from screenlore.serve.web.page import Page
from screenlore.serve.web.replies import JsonReply

_POLL_SECONDS = 1.5
_FIRST_PORT, _PORTS = 20_000, 10_000
Pixel = Annotated[float, Field(allow_inf_nan=False, ge=-100_000, le=100_000)]


class Input(BaseModel):
    kind: Literal["click", "hover", "drag", "scroll", "type", "press", "go_to", "go_back"]
    record: bool = True
    point: tuple[Pixel, Pixel] = (0, 0)
    to: tuple[Pixel, Pixel] = (0, 0)  # where a drag ends, or how far a scroll goes
    button: actions.Button = "left"
    count: int = Field(default=1, ge=1, le=3)
    keys: list[str] = []
    text: str = ""

    def as_actions(self) -> list[actions.Action]:
        point = Point(*self.point)
        if self.kind == "click":
            click, held = actions.Click(point, self.button, self.count), modifiers_of("+".join(self.keys))
            return [actions.KeyDown(held), click, actions.KeyUp(held)] if held else [click]
        makers: dict[str, Callable[[], actions.Action]] = {
            "hover": lambda: actions.Hover(point),
            "drag": lambda: actions.Drag(point, Point(*self.to)),
            "scroll": lambda: actions.Scroll(*self.to, point),
            "type": lambda: actions.Type(self.text),
            "press": lambda: actions.Press(chord(self.keys)),
            "go_to": lambda: actions.Navigate(page_url(self.text)),
            "go_back": lambda: actions.SystemButton("back"),
        }
        return [makers[self.kind]()]


class Edit(BaseModel):
    """`version` is that of the flow which the person was looking at."""

    version: str
    kind: Literal["splice", "move", "text", "undo", "redo"]
    start: int = 0
    stop: int = 0
    text: str = ""


class Run(BaseModel):
    start: int = Field(default=0, ge=0)
    stop: int | None = Field(default=None, ge=1)
    afresh: bool = False


class Place(BaseModel):
    point: tuple[Pixel, Pixel]


class Text(BaseModel):
    text: str


class Cursor(BaseModel):
    index: int = Field(ge=0)


class Variable(BaseModel):
    name: str = Field(pattern=f"^{NAME}$")
    value: str


def open_workbench(path: Path, options: RunOptions, model: Model) -> closing[Workbench]:
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(
            f"A flow is a .yaml file, which {path} is not. Name one, and give the screen as --screen."
        )
    return closing(Workbench(FlowFile(path, _first_text(path, options)), options, model))


def open_studio(workbench: Workbench, port: int | None = None) -> Page:
    """By default each flow has a port of its own, so that a page left open finds its server again."""
    studio, api = _Studio(workbench), APIRouter(prefix="/api")
    for reader in (studio.state, studio.frame, studio.about, studio.find):
        api.get(f"/{reader.__name__}")(reader)
    writers = (studio.input, studio.edit, studio.cursor, studio.expect, studio.check, studio.pick)
    for writer in (*writers, studio.run, studio.stop, studio.reopen, studio.variable, studio.dismiss):
        api.post(f"/{writer.__name__}")(writer)
    subject, files = f"studio {workbench.file.path.resolve()}", Path(__file__).parent / "page"
    if port is not None:
        return Page(api, files, subject, port)
    try:
        return Page(api, files, subject, _FIRST_PORT + zlib.crc32(subject.encode(errors="replace")) % _PORTS)
    except InputError:
        return Page(api, files, subject)


def _first_text(path: Path, options: RunOptions) -> str:
    given = {
        "screen": options.screen and re.sub(r"(?<=://)[^/]*@", "", options.screen),  # less any password
        "browser": options.browser,
        "viewport": options.viewport,
        "scale": options.scale,
        "storage_state": options.storage_state and str(options.storage_state),
    }
    settings = FlowWriter(path).settings({key: value for key, value in given.items() if value})
    return "\n".join([*settings, "steps:\n"])


class _Studio:
    def __init__(self, workbench: Workbench) -> None:
        self._bench, self._file = workbench, workbench.file
        self._naming = threading.Lock()

    def state(self, after: int = -1) -> Response:
        """Waits a while for news, if the caller has the revision `after` already."""
        bench, file = self._bench, self._file
        bench.await_news(after, _POLL_SECONDS)
        revision, recording, failure = bench.revision, bench.recording, bench.failure
        view = recording.view
        with file.lock:
            flow: Record = {
                "file": str(file.path),
                "version": file.version,
                "text": file.text,
                "problem": file.problem,
                "history": file.history,
                "steps": [
                    {"source": s, "mark": mark} for s, mark in zip(file.sources, file.marks, strict=False)
                ],
                "cursor": min(recording.cursor, len(file.sources)),
                "failure": failure
                and {
                    "message": failure.message,
                    "variable": failure.missing_variable,
                    "can_pick": bool(failure.entry and key_to_pick(failure.entry, file, failure.message)),
                },
            }
        elements = view.listing.elements if recording.has_read else []
        screen = {
            "status": bench.status,
            "idle": bench.is_idle,
            "platform": bench.session._context.screen.platform,
            "url": bench.url,
            "offers": recording.offers,
            "notice": recording.notice,
            "view": id(view),
            "elements": [{"box": coordinates_json(area_of(each)), "kind": each.kind} for each in elements],
        }
        return JsonReply({"revision": revision, **flow, **screen})

    def frame(self, after: float = 0) -> Response:
        """The newest frame, once it is later than `after`."""
        try:
            watcher = self._bench.session._context.watcher
            frame = watcher.latest()
            newer = frame if frame.time != after else watcher.newer_frame(frame, _POLL_SECONDS)
        except ScreenloreError:  # the screen is being opened anew
            self._bench.await_news(self._bench.revision, _POLL_SECONDS)
            newer = None
        if not newer:
            return Response(status_code=204)
        return Response(
            newer.picture.to_png(), media_type="image/png", headers={"Frame-Time": repr(newer.time)}
        )

    def about(self, x: float, y: float) -> Response:
        with self._naming:
            return JsonReply(about(self._bench.recording.view, Point(x, y)))

    def find(self, query: str) -> Response:
        return JsonReply(found_by(query, self._bench.recording.view))

    def input(self, body: Input) -> Response:
        if self._bench.status != "ready":
            raise InputError(f"The screen takes no input while it is {self._bench.status}.")
        if body.record and body.kind != "hover" and self._file.problem:
            raise InputError("Nothing can be recorded until the flow is mended.")
        for action in body.as_actions():
            self._bench.submit(partial(self._bench.send, action, is_recorded=body.record))
        return JsonReply({})

    def edit(self, body: Edit) -> Response:
        def change() -> None:
            file, recording = self._file, self._bench.recording
            with file.lock:
                file.require(body.version)
                count, source = len(file.sources), body.text.strip("\n")
                if body.kind == "splice":
                    is_bare = source and not source.lstrip().startswith(("-", "#"))
                    step = "- " + source.replace("\n", "\n  ") if is_bare else source
                    file.splice(body.start, body.stop, [step] if step else [])
                elif body.kind == "move":
                    file.move(body.start, body.stop)
                elif body.kind == "text":
                    file.write(body.text)
                else:
                    getattr(file, body.kind)()
                is_before = (
                    body.kind != "splice" or body.start < recording.cursor or recording.cursor == count
                )
                recording.start_at(max(recording.cursor + (len(file.sources) - count) * is_before, 0))
            self._bench.failure = None

        return self._done(change)

    def cursor(self, body: Cursor) -> Response:
        return self._done(lambda: self._bench.recording.start_at(body.index))

    def expect(self, body: Text) -> Response:
        def add() -> None:
            recording = self._bench.recording
            recording.add(RecordedStep("expect", body.text))
            recording.offers = [offer for offer in recording.offers if offer != body.text]

        return self._done(add)

    def check(self, body: Place) -> Response:
        return self._done(
            lambda: self._bench.recording.add(check_at(self._bench.recording.view, Point(*body.point)))
        )

    def pick(self, body: Place) -> Response:
        """Mend the step that failed, and go on from it. One inside another is left for the person to run."""
        bench, file = self._bench, self._file

        def mend() -> None:
            entry, message = (bench.failure.entry, bench.failure.message) if bench.failure else (None, "")
            file.reload()
            if not (entry and (key := key_to_pick(entry, file, message))):
                raise InputError("The flow has changed since the step failed. Run it again.")
            marks = file.marks
            repair(file, entry, key, bench.recording.view, Point(*body.point), bench.session._context.secrets)
            file.marks, bench.failure = [mark if mark == "passed" else "" for mark in marks], None
            if len(entry.place) == 2:
                bench.submit(lambda: bench.run(int(entry.place[1]), None, afresh=False))

        return self._done(mend)

    def run(self, body: Run) -> Response:
        self._require_rest()
        self._bench.submit(lambda: self._bench.run(body.start, body.stop, afresh=body.afresh))
        return JsonReply({})

    def stop(self) -> Response:
        self._bench.stop()
        return JsonReply({})

    def reopen(self) -> Response:
        self._bench.failure = None
        return self._done(self._bench.reopen)

    def variable(self, body: Variable) -> Response:
        self._bench.variables[body.name] = body.value
        return self.dismiss()

    def dismiss(self) -> Response:
        self._bench.failure = None
        self._bench.announce()
        return JsonReply({})

    def _require_rest(self) -> None:
        if self._bench.status == "running":
            raise InputError("Steps are running. Stop them first.")

    def _done(self, job: Callable[[], None]) -> Response:
        """Do `job` on the screen's thread, after the inputs that came before it, and wait for it."""
        self._require_rest()
        done: Future[None] = Future()

        def work() -> None:
            try:
                if self._bench.status == "ready":
                    self._bench.recording.finish()
                job()
                done.set_result(None)
            except Exception as error:
                done.set_exception(error)

        self._bench.submit(work)
        done.result()
        return JsonReply({})
