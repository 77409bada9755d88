"""The session: steps that wait for the screen, and are written to a trace."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, Self

from PIL import Image

from screenlore.automation.agent.options import (
    DEFAULT_SECONDS,
    DEFAULT_STEPS,
    AgentModels,
    Budget,
    TaskOptions,
)
from screenlore.automation.agent.result import TaskResult
from screenlore.automation.agent.step import run_task_step
from screenlore.automation.arguments import (
    Crop,
    Pointable,
    Wanted,
    describe_place,
    match_of,
    modifiers_of,
    png_path,
    setting_of,
    task_of,
    text_of,
    words_of,
)
from screenlore.automation.assertions.pictures import expect_image
from screenlore.automation.assertions.states import ControlState, check_answer, expect_state
from screenlore.automation.assertions.text import DEFAULT_HOLD, Expectations
from screenlore.automation.assertions.values import expect_value
from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.flows.recorder import FlowRecorder
from screenlore.automation.locator.actionability import TO_POINT, TO_SEE, wait_for
from screenlore.automation.locator.regions import Region, Within
from screenlore.automation.locator.target import Locator
from screenlore.automation.safety.policy import Policy, terminal_question
from screenlore.automation.secrets import MASK, sounds_secret
from screenlore.automation.steps import choosing, gestures
from screenlore.automation.steps.downloads import Downloads
from screenlore.automation.steps.keyboard import Typing
from screenlore.automation.steps.reading import read_value
from screenlore.automation.steps.tables import read_table
from screenlore.automation.steps.toggles import set_toggle
from screenlore.automation.trace.evidence import Evidence
from screenlore.automation.trace.writer import Trace
from screenlore.core import actions
from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.errors import ScreenError, ScreenloreError, StepFailed
from screenlore.core.geometry import parse_box, parse_point
from screenlore.core.images import load_image
from screenlore.core.keys import parse_chord
from screenlore.core.tables import Table
from screenlore.core.tree import Tree
from screenlore.models.loading import ModelLike
from screenlore.query.listing import Listing, NamedElement
from screenlore.screens.browser.urls import page_url
from screenlore.watching.event import Event
from screenlore.watching.watcher import Watcher

# Closing at once would cut off whatever the last action started.
_CLOSING_SECONDS = 2.0


class Session:
    """Steps on one screen, from one thread at a time. Get one from `connect`.

    A step waits up to `timeout` seconds for what it needs, and raises a StepFailed if that does not come.
    `within` narrows it to a box (x1, y1, x2, y2), a part such as "top right", or the panel that holds a text.
    A click or a hover also takes a point, what `find` returned, or a crop as a Path or a Pillow image.
    With `force`, a step acts on a target that looks disabled or covered, and does not check its effect.
    """

    def __init__(
        self, context: Context, trace: Trace, *, timeout: float, scroll: bool, writes_replay: bool = True
    ) -> None:
        self._context = context
        self._trace = trace
        self._timeout = timeout
        self._scroll = scroll
        self._writes_replay = writes_replay
        self._expectations = Expectations(context)
        self._downloads = Downloads(context, trace.folder and trace.folder / "downloads")
        self._waits_for_targets = True  # a model is told at once what a still screen lacks
        self._in_secret_field = False
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._close(error)

    def close(self) -> None:
        """Release the screen, and write the replay if there is a trace."""
        self._close(None)

    def _close(self, error: BaseException | None) -> None:
        if self._closed:
            return
        self._closed = True
        with ExitStack() as closing:
            if self._writes_replay:
                closing.callback(self._trace.close)
                closing.callback(self._trace.finish, self._trace.describe(error) if error else None)
            closing.callback(self._context.close)
            with suppress(ScreenError):  # the last action may have closed the screen
                self._context.waiter.still_frame(_CLOSING_SECONDS)
            self._note_events()

    @property
    def _watcher(self) -> Watcher:
        """For `watch(session)`."""
        return self._context.watcher

    def click(
        self,
        target: Pointable,
        *,
        modifiers: str | None = None,
        offset: Sequence[float] | None = None,
        within: Within = None,
        timeout: float | None = None,
        force: bool = False,
    ) -> Match:
        """Click a target, or `offset` (dx, dy) pixels from it, with `modifiers` such as "Ctrl+Shift" held."""
        return self._click("click", actions.Click(), target, modifiers, offset, within, timeout, force)

    def double_click(
        self,
        target: Pointable,
        *,
        modifiers: str | None = None,
        offset: Sequence[float] | None = None,
        within: Within = None,
        timeout: float | None = None,
        force: bool = False,
    ) -> Match:
        """Click a target twice."""
        return self._click(
            "double_click", actions.Click(count=2), target, modifiers, offset, within, timeout, force
        )

    def right_click(
        self,
        target: Pointable,
        *,
        modifiers: str | None = None,
        offset: Sequence[float] | None = None,
        within: Within = None,
        timeout: float | None = None,
        force: bool = False,
    ) -> Match:
        """Click a target with the right button."""
        return self._click(
            "right_click", actions.Click(button="right"), target, modifiers, offset, within, timeout, force
        )

    def hover(
        self,
        target: Pointable,
        *,
        offset: Sequence[float] | None = None,
        within: Within = None,
        timeout: float | None = None,
        force: bool = False,
    ) -> Match:
        """Move the pointer on to a target."""
        with self._step("hover", describe_place(target), timeout) as deadline:
            match = gestures.point_at(
                self._context, self._place(target, within), deadline, () if force else TO_POINT
            )
            match = gestures.moved_by(self._context, match, parse_point(offset) if offset else None)
            self._context.input.act(actions.Hover(match.point))
            return match

    def drag(
        self,
        source: Wanted,
        *,
        to: Wanted,
        within: Within = None,
        timeout: float | None = None,
        force: bool = False,
    ) -> None:
        """Both ends must be on the screen together."""
        with self._step("drag", f"{describe_place(source)} to {describe_place(to)}", timeout) as deadline:
            ends = self._locator(source, within), self._locator(to, within)
            gestures.drag(self._context, *ends, deadline, force=force)

    def type(
        self,
        text: str,
        *,
        into: str | None = None,
        clear: bool = False,
        secret: bool = False,
        within: Within = None,
        timeout: float | None = None,
        force: bool = False,
    ) -> None:
        """Type at the end of the field labelled `into`, or where the focus is. `clear` empties it first.

        A `secret`, as is any text typed into a password field, is from then on kept out of the trace, of
        errors and of what models are shown.
        """
        context, place = self._context, f" into {into}" if into else ""
        if into is not None:
            self._in_secret_field = sounds_secret(words_of(into))
        if secret := secret or self._in_secret_field:
            context.secrets.add(text_of(text))
        # The trace shows the text only once the field has proved not to be a password field.
        with self._step("type", f'"{MASK}"{place}', timeout) as deadline:
            field = None if into is None else self._locator(into, within, wants_field=True)
            typing = Typing(context, field, deadline, force=force)
            try:
                typing.run(text_of(text), clear=clear)
            finally:
                context.secrets.add("\n".join(typing.passwords))
                if not secret and (typing.is_password is False or not text.strip()):
                    context.evidence.detail = f'"{text}"{place}'
            self._in_secret_field &= not text.endswith(("\n", "\t"))

    def set(
        self, target: str, *, to: str | float | bool, within: Within = None, timeout: float | None = None
    ) -> None:
        """Make a toggle "checked" or "unchecked", or give a slider a number, unless it is so already."""
        with self._step("set", f"{target} to {to}", timeout) as deadline:
            wanted = setting_of(to)
            if isinstance(wanted, bool):
                set_toggle(self._context, self._locator(target, within), wanted, deadline)
            else:
                choosing.set_number(
                    self._context, self._locator(target, within, wants_field=True), wanted, deadline
                )

    def press(self, keys: str, *, times: int = 1, timeout: float | None = None) -> None:
        """Press a key or a chord: "Enter", "Ctrl+Shift+S"."""
        with self._step("press", f"{keys} {times} times" if times != 1 else keys, timeout) as deadline:
            gestures.act_when_ready(self._context, actions.Press(parse_chord(text_of(keys)), times), deadline)
            self._in_secret_field = False

    def select(
        self,
        option: str,
        *,
        into: str,
        within: Within = None,
        timeout: float | None = None,
        force: bool = False,
    ) -> None:
        """Open the list labelled `into`, and choose `option` from it."""
        with self._step("select", f'"{option}" into {into}', timeout) as deadline:
            choosing.select(
                self._context, words_of(option), self._locator(into, within), deadline, force=force
            )

    def upload(
        self,
        files: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
        *,
        into: str,
        within: Within = None,
        timeout: float | None = None,
    ) -> None:
        """Click `into`, and give `files` to the file chooser that opens. Browsers only."""
        paths = [Path(files)] if isinstance(files, str | os.PathLike) else list(map(Path, files))
        with self._step(
            "upload", f"{', '.join(path.name for path in paths)} into {into}", timeout
        ) as deadline:
            gestures.upload(self._context, paths, self._locator(into, within), deadline)

    def scroll(
        self,
        direction: str = "down",
        *,
        pixels: float | None = None,
        over: str | None = None,
        within: Within = None,
        timeout: float | None = None,
    ) -> None:
        """Scroll "down", "up", "left" or "right", by most of a page unless `pixels` is given.

        `over` names something in the pane that is to scroll.
        """
        with self._step("scroll", direction, timeout) as deadline:
            pane = self._locator(over, within) if over else None
            gestures.scroll(
                self._context, direction, pixels, Region.of(self._context, within), pane, deadline
            )

    def scroll_to(self, target: str, *, within: Within = None, timeout: float | None = None) -> Match:
        """Scroll until a target shows."""
        with self._step("scroll_to", target, timeout) as deadline:
            locator = Locator(words_of(target), Region.of(self._context, within))
            return wait_for(self._context, locator, deadline, TO_SEE).match

    def go_to(self, url: str | os.PathLike[str], *, timeout: float | None = None) -> None:
        """Open a URL or an HTML file, once the last action has had its effect."""
        self._context.secrets.add_from_url(os.fspath(url))
        with self._step("go_to", os.fspath(url), timeout) as deadline:
            gestures.act_when_ready(self._context, actions.Navigate(page_url(os.fspath(url))), deadline)

    def go_back(self, *, timeout: float | None = None) -> None:
        """The browser's or the phone's Back. A new tab with no earlier page closes."""
        with self._step("go_back", "", timeout) as deadline:
            gestures.act_when_ready(self._context, actions.SystemButton("back"), deadline)

    def rotate(self, degrees: Literal[0, 90, 180, 270], *, timeout: float | None = None) -> None:
        """Turn an Android device."""
        with self._step("rotate", str(degrees), timeout) as deadline:
            gestures.act_when_ready(self._context, actions.Rotate(degrees), deadline)

    def expect(self, text: str, *, within: Within = None, timeout: float | None = None) -> Match:
        """Wait until `text` is on the screen, or has flashed since the last action."""
        with self._step("expect", text, timeout) as deadline:
            return self._expectations.present(words_of(text), Region.of(self._context, within), deadline)

    def expect_absent(
        self, text: str, *, within: Within = None, timeout: float | None = None, hold: float = DEFAULT_HOLD
    ) -> None:
        """Watch until `hold` seconds after the last action, and longer while the screen is busy.

        Fail if `text` shows or has flashed, or if that cannot be told.
        """
        with self._step("expect_absent", text, timeout) as deadline:
            self._expectations.absent(words_of(text), Region.of(self._context, within), deadline, hold)

    def expect_state(
        self, target: str, state: ControlState, *, within: Within = None, timeout: float | None = None
    ) -> Match:
        """Wait until a control is "checked", "unchecked", "disabled", "enabled" or "selected"."""
        with self._step("expect_state", f"{target} is {state}", timeout) as deadline:
            return expect_state(self._context, self._locator(target, within), state, deadline)

    def expect_value(
        self, target: str, *, equals: str, within: Within = None, timeout: float | None = None
    ) -> None:
        """Wait until the value of a label, a field or a table's cell is `equals`."""
        if sounds_secret(words_of(target)):
            self._context.secrets.add(text_of(equals))
        with self._step("expect_value", f'{target} is "{equals}"', timeout) as deadline:
            expect_value(self._context, target, text_of(equals), Region.of(self._context, within), deadline)

    def expect_image(
        self,
        image: str | os.PathLike[str],
        *,
        ignore: Sequence[str | Sequence[float]] = (),
        update: bool = False,
        within: Within = None,
        timeout: float | None = None,
    ) -> None:
        """Wait until the screen looks like the PNG file `image`, but for what moves by itself.

        `ignore` leaves out more: targets, or boxes. With `update`, the screen is stored as that picture.
        """
        with self._step("expect_image", Path(image).name, timeout) as deadline:
            left_out = [
                self._locator(each, None) if isinstance(each, str) else parse_box(each)
                for each in ([ignore] if isinstance(ignore, str) else ignore)
            ]
            region = Region.of(self._context, within)
            expect_image(self._context, png_path(image), region, left_out, deadline, update=update)

    def shows(
        self, text: str, *, within: Within = None, timeout: float | None = None, hold: float = DEFAULT_HOLD
    ) -> bool:
        """Whether a text or a target is on the screen, or comes within `hold` seconds of the last action."""
        with self._step("if", f"{text} shows", timeout) as deadline:
            answer = self._expectations.shows(
                words_of(text), Region.of(self._context, within), deadline, hold
            )
            self._context.evidence.outcome = "yes" if answer else "no"
            return answer

    def wait_for_download(
        self, named: str = "*", *, folder: str | os.PathLike[str] | None = None, timeout: float | None = None
    ) -> Path:
        """Wait until a file that the last action set off is whole. `named` may hold wildcards.

        Unless the browser is our own, the file is awaited in `folder`, which by default is ~/Downloads.
        """
        with self._step("wait_for_download", named, timeout) as deadline:
            self._context.evidence.frame = self._context.waiter.last_seen
            path = self._downloads.wait_for(words_of(named), Path(folder) if folder else None, deadline)
            self._context.evidence.outcome = path.name
            return path

    def wait_until_gone(self, text: str, *, within: Within = None, timeout: float | None = None) -> None:
        """Wait until `text` has left the screen."""
        with self._step("wait_until_gone", text, timeout) as deadline:
            self._expectations.gone(words_of(text), Region.of(self._context, within), deadline)

    def wait(
        self, *, within: Within = None, timeout: float | None = None
    ) -> Literal["settled", "unchanged", "busy"]:
        """Wait for stillness: "unchanged" if nothing has moved since the last action, "busy" at timeout."""
        with self._step("wait", "", timeout) as deadline:
            return gestures.wait(self._context, Region.of(self._context, within), deadline)

    def check(self, question: str, *, within: Within = None, timeout: float | None = None) -> None:
        """Put a yes-or-no question to the model, and fail unless it says yes."""
        with self._step("check", question, timeout) as deadline:
            check_answer(self._context, words_of(question), Region.of(self._context, within), deadline)

    def read(
        self,
        label: str | None = None,
        *,
        pattern: str | None = None,
        secret: bool = False,
        within: Within = None,
        timeout: float | None = None,
    ) -> str:
        """The value after or below `label`, else all the text. `pattern` picks a part: its group, if any."""
        with self._step("read", label or pattern or "", timeout) as deadline:
            value = read_value(self._context, label, Region.of(self._context, within), pattern, deadline)
            if secret or sounds_secret(label or ""):
                self._context.secrets.add(value)
            self._context.evidence.outcome = value
            return value

    def table(
        self,
        query: str | None = None,
        *,
        scroll: bool | None = None,
        within: Within = None,
        timeout: float | None = None,
    ) -> Table:
        """The table that `query` names by its title or by any text in it, or else the largest.

        It is scrolled to both ends and back. `timeout` is for each page.
        """
        with self._step("table", query or "", timeout) as deadline:
            region, scroll = Region.of(self._context, within), self._scroll if scroll is None else scroll
            table = read_table(self._context, query, region, deadline, scroll=scroll)
            self._context.evidence.outcome = f"{len(table.rows)} rows"
            return table

    def elements(self, *, within: Within = None, timeout: float | None = None) -> list[NamedElement]:
        """What is on the ready screen, in reading order, each with a name that finds it alone."""
        with self._step("elements", "", timeout) as deadline:
            frame, area = Region.of(self._context, within).when_ready(self._context, deadline)
            named = Listing(self._context.observer.scene(frame)).all()
            return [each for each in named if not area or area.contains(each.point)]

    def find(self, target: str, *, within: Within = None, timeout: float | None = None) -> LocateAnswer:
        """Search the ready screen once, with no scrolling or retry. Absence is an answer, not an error."""
        with self._step("find", target, timeout) as deadline:
            frame = self._context.waiter.ready_to_read(deadline).frame
            answer = self._locator(target, within).resolve(self._context, frame, exact=False).answer
            self._context.evidence.outcome = answer.status
            return answer

    def do(
        self,
        task: str,
        *,
        model: ModelLike = None,
        eyes: ModelLike = None,
        planner: ModelLike = None,
        verifier: ModelLike = None,
        secrets: Mapping[str, str] | None = None,
        allow: str | Sequence[str] = (),
        yes: bool = False,
        dry_run: bool = False,
        ask: Callable[[str], bool] | None = None,
        max_steps: int = DEFAULT_STEPS,
        timeout: float = DEFAULT_SECONDS,
        max_tokens: int | None = None,
        files: str | os.PathLike[str] | None = None,
        save: str | os.PathLike[str] | None = None,
    ) -> TaskResult:
        """Have a model, by default the session's, carry out `task`. The result is false unless it is done.

        Before it pays, deletes or sends, `ask(question)` must say yes; by default the terminal is asked.
        The model types each of `secrets` as ${name}. With `save`, a task that is done becomes that flow.
        A planner may upload what is in the folder `files`.
        """
        sites = [allow] if isinstance(allow, str) else allow
        policy = Policy(
            sites, yes, dry_run, ask or terminal_question(), secrets or {}, Path(files) if files else None
        )
        models = AgentModels.load(model or self._context.observer.model, eyes, planner, verifier)
        task_options = TaskOptions(models, Budget(max_steps, timeout, max_tokens), policy)
        result = self._do(task, task_options, save=Path(save) if save else None)
        if result.error:
            raise result.error
        return result

    def events(self, *, text: bool = True, timeout: float | None = None) -> Iterator[Event]:
        """Events from now on, as `watch` gives them, until `timeout` or the session's end."""
        from screenlore.verbs.watch import watch

        return watch(self, text=text, timeout=timeout)

    def screenshot(self) -> Image.Image:
        return self._context.screen.capture().picture.to_pil()

    def tree(self) -> Tree:
        return self._context.screen.tree()

    def _do(
        self,
        task: str,
        task_options: TaskOptions,
        recorder: FlowRecorder | None = None,
        save: Path | None = None,
    ) -> TaskResult:
        """Like `do`, but a failure of a model or of the screen is returned in the result."""
        self._require_open()
        # A planner's steps are turns of this one, so they go to no trace of their own.
        untraced = Trace(None, self._context.secrets, name="", screen="", model="")
        inner = Session(
            self._context, untraced, timeout=self._timeout, scroll=self._scroll, writes_replay=False
        )
        result = run_task_step(inner, self._trace, task_of(task), task_options, recorder, save)
        return replace(result, report=self._trace.finish()) if self._writes_replay else result

    def _require_open(self) -> None:
        if self._closed:
            raise ScreenError("This session is closed. Open a new one with connect().")

    def _click(
        self,
        name: str,
        how: actions.Click,
        target: Pointable,
        modifiers: str | None,
        offset: Sequence[float] | None,
        within: Within,
        timeout: float | None,
        force: bool,
    ) -> Match:
        with self._step(name, describe_place(target), timeout) as deadline:
            place, held, moved = (
                self._place(target, within),
                modifiers_of(modifiers),
                parse_point(offset) if offset else None,
            )
            match = gestures.click(self._context, place, how, deadline, force=force, held=held, offset=moved)
            self._in_secret_field = (
                isinstance(target, str) and sounds_secret(target) and match.kind != "button"
            )
            return match

    def _place(self, target: Pointable, within: Within) -> Locator | Match:
        if isinstance(target, str | os.PathLike | Image.Image | Crop):
            return self._locator(target, within)
        return match_of(target)

    def _locator(self, wanted: Wanted, within: Within, *, wants_field: bool = False) -> Locator:
        locator = partial(
            Locator,
            region=Region.of(self._context, within),
            scroll=self._scroll,
            waits=self._waits_for_targets,
        )
        if isinstance(wanted, os.PathLike | Image.Image | Crop):
            crop = wanted if isinstance(wanted, Crop) else Crop(wanted)
            return locator(describe_place(crop), example=load_image(crop.image), where=crop.where)
        return locator(words_of(wanted), wants_field=wants_field)

    @contextmanager
    def _step(self, action: str, detail: str, timeout: float | None) -> Iterator[Deadline]:
        self._require_open()
        began, deadline = time.monotonic(), Deadline(self._timeout if timeout is None else timeout)
        evidence = self._context.evidence = Evidence(detail=str(detail))
        try:
            yield deadline
        except BaseException as error:
            evidence.frame = evidence.frame or self._context.waiter.last_seen
            self._note_events()
            self._trace.add_step(action, evidence.detail, began, evidence, self._trace.describe(error))
            if isinstance(error, ScreenloreError):
                self._context.secrets.purge(error)
            if isinstance(error, StepFailed) and self._writes_replay and (report := self._trace.finish()):
                error.args = (f"{error}\nReplay: {report}",)
            raise
        self._note_events()
        self._trace.add_step(action, evidence.detail, began, evidence, None)

    def _note_events(self) -> None:
        self._trace.add_events(self._context.recent_events(), self._context.evidence.inputs)
