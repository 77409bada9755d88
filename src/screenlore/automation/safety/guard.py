"""Carrying out an action that a model chose, under a policy."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from screenlore.automation.context import Context
from screenlore.automation.deadline import DEFAULT_TIMEOUT, Deadline
from screenlore.automation.locator.actionability import wait_for
from screenlore.automation.locator.regions import Region, Within
from screenlore.automation.locator.target import Locator
from screenlore.automation.safety import risks
from screenlore.automation.safety.effects import Effect, EffectReader
from screenlore.automation.safety.input_state import InputState, strokes_of, with_secrets
from screenlore.automation.safety.passwords import Passwords, has_password_focus
from screenlore.automation.safety.policy import NeedsUser, Policy, Refused
from screenlore.automation.safety.sites import Sites, site_of
from screenlore.automation.safety.views import View
from screenlore.automation.safety.wording import declines
from screenlore.automation.secrets import MASK
from screenlore.automation.waiting import is_stale
from screenlore.core import actions
from screenlore.core.actions import Action
from screenlore.core.errors import InputError, ScreenError, StepFailed, Unsupported
from screenlore.core.geometry import Box, Point
from screenlore.core.images import Picture
from screenlore.core.tree import Node
from screenlore.screens.base import Fenced, HasAddress, front_app, has_mac_keys, mouse_was_taken
from screenlore.watching.readiness import Readiness

_LOCAL_ADDRESS = re.compile(r"\s*(file|javascript|view-source):", re.IGNORECASE)
_SCROLLING_KEYS = {"ArrowDown", "End", "PageDown", "Space", "Tab"}
_POINT_REACH = 12
_LARGE = 0.12  # of the screen's height; more than a toast: a dialog, or a new page
# These actions depend on no place on the screen, and answer no prompt.
_UNTARGETED = (
    *(actions.Hover, actions.Scroll, actions.KeyUp, actions.MouseUp),
    *(actions.Navigate, actions.SystemButton, actions.Launch, actions.Rotate),
    *(actions.Wait, actions.Screenshot, actions.GetUrl, actions.TakeNote, actions.Tell),
    *(actions.CallUser, actions.Finish, actions.Shell),
)


class _NotSent(Refused):
    """Ends a step in a dry run."""


class Guard:
    """Use in a `with` block, which keeps the browser to the allowed sites and releases all keys on exit."""

    def __init__(self, context: Context, policy: Policy, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.policy = policy
        self._passwords = Passwords(policy.secrets, context.secrets)
        self.secrets = self._passwords.by_name
        self.timeout = timeout  # for the screen to settle
        self._context = context
        self._sites = Sites(self.url, policy.allow)
        self._input_state = InputState()
        self._stopped: list[str] = []  # pages that were kept from opening, and not yet reported
        self._effects = EffectReader(context)
        self._view: View | None = None
        self._question_above: str | None = None  # a risky question that was scrolled out of view
        self.on_input: Callable[[], None] = lambda: None  # may raise, to call an action off
        self.sent: list[Action] = []  # by the last step that was run
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        mouse_was_taken(self._context.screen)  # resets the check, so earlier movement does not count
        if isinstance(screen := self._context.screen, Fenced):
            self._resources.enter_context(screen.fenced(self._lets_through))
        self._resources.callback(self._input_state.release_all, self._context.screen)
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def url(self) -> str:
        return screen.url if isinstance(screen := self._context.screen, HasAddress) else ""

    def observe(self) -> View:
        """The screen, once it has settled."""
        readiness = self._settled()
        if not self._view or self._view.frame is not readiness.frame or self._view.is_busy:
            self._view = View.of(self._context, readiness.frame, is_busy=readiness.status == "busy")
        return self._view

    def locate(self, words: str, within: Within) -> tuple[Point, View]:
        """Where a step would click for `words`, and the view to pass to `perform` with that point."""
        locator = Locator(words, Region.of(self._context, within), waits=False)
        seen = wait_for(self._context, locator, Deadline(self.timeout))
        return seen.match.point, View.of(self._context, seen.frame)

    def perform(self, action: Action, seen: View | None = None) -> Effect:
        """Check `action`, which was chosen on `seen`, send it, and wait for its effect.

        Raises Refused if it may not or cannot be done, and NeedsUser if the person must decide.
        """
        action = self._with_own_keys(action)
        before = view = seen or self.observe()
        strokes = strokes_of(
            actions.Type(with_secrets(action.text, self.secrets))
            if isinstance(action, actions.Type)
            else action
        )
        if strokes and _is_text(strokes[0]):
            view = View.of(self._context, view.frame)
            self._note_password(strokes[0], view)
        self._refuse_outright(action, view)
        self.hand_over_challenge(view, action)
        if self.policy.dry_run:
            return Effect(before, remarks=[self._not_sent(strokes, view)])
        pointers, url = [self._input_state.pointer, *self._input_state.presses(action)], self.url
        for number, stroke in enumerate(strokes):
            if number or self._input_state.keys(stroke):  # the focus can move with no sign in the pixels
                view = View.of(self._context, self._settled().frame if number else view.frame)
                self._note_password(stroke, view)
            if question := self._question(stroke, view):
                self._get_consent(question, is_partway=number > 0)
            if question or not number:
                self.refuse_if_stale([stroke], view)
            self._send(stroke, is_first=number == 0)
            if _is_text(stroke):
                self._note_password(stroke, view, typed=self._settled().frame.picture)
        effect = self.effect_since(before, [point for point in pointers if point])
        self._track_question(action, before, has_left=self.url != url)
        return effect

    def run(self, step: Callable[[], object], *, is_passive: bool) -> Effect:
        """Run a step of a session, check each input that it sends, and wait for the effect of them all.

        Only a step that `is_passive` scrolls or hovers for its own sake. Any other does so to look.
        """
        context, before, url, self.sent = self._context, self.observe(), self.url, []
        pointer, vet = self._input_state.pointer, context.input.vet
        context.input.vet = partial(self._vet, is_passive)
        try:
            step()
        except _NotSent as stop:
            return Effect(before, remarks=[str(stop)])
        except ScreenError:
            if not self._stopped:  # otherwise the fence blocked a redirect, which the effect reports
                raise
        finally:
            context.input.vet = vet
            self._effects.note_inputs(context.evidence.inputs)
            for typed in (each.text for each in self.sent if isinstance(each, actions.Type)):
                if typed.strip() and context.secrets.scrub(typed) == MASK:
                    self._passwords.add(typed)
        pressed = (point for each in self.sent for point in self._input_state.presses(each))
        effect = self.effect_since(before, [point for point in (pointer, *pressed) if point])
        for action in self.sent:
            self._track_question(action, before, has_left=self.url != url)
        return effect

    def refuse_address(self, url: str) -> None:
        if not self._sites.lets_open(url):
            raise Refused(self._off_limits(url))

    def file(self, name: str) -> Path:
        """The file that a model may upload under that name."""
        if not (folder := self.policy.files):
            raise Refused(
                "This machine's files are off limits, unless the person names a folder with --files."
            )
        if "\0" in name or not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
            raise Refused(f"Only the files in {folder} may be uploaded.")
        return path

    def _vet(self, is_passive: bool, action: Action) -> None:
        self._yield_to_person()
        if isinstance(action, actions.Hover | actions.Scroll) and not is_passive:
            self._input_state.note(action)
            return
        view = View.of(self._context, self._context.waiter.last_seen)
        self._note_password(action, view)
        if not isinstance(action, actions.Upload):  # its files came through `file`
            self._refuse_outright(action, view)
        self.hand_over_challenge(view, action)
        if self.policy.dry_run:
            raise _NotSent(self._not_sent([action], view))
        if isinstance(action, actions.Press) and len(strokes_of(action)) > 1:
            raise Refused("Press Enter or Space alone, or with modifiers only.")
        if question := self._question(action, view):
            self._get_consent(question, is_partway=any(map(_is_text, self.sent)))
        if question or not self.sent:
            self.refuse_if_stale([action], view)
        self._input_state.note(action)
        self.sent.append(action)

    def _not_sent(self, strokes: Sequence[Action], view: View) -> str:
        questions = filter(None, (self._question(stroke, view) for stroke in strokes))
        return "Not sent: this is a dry run." + next(
            (f" It would ask first: {each}" for each in questions), ""
        )

    def refuse_if_stale(self, chosen: Sequence[Action], seen: View) -> None:
        aimed = [action for action in chosen if not isinstance(action, _UNTARGETED)]
        targets = [_box_at(seen, at) for action in aimed for at in self._input_state.presses(action) if at]
        if not aimed:
            return
        with self._context.evidence.timing("looking"):
            now = self._context.screen.capture().picture
        waiter = self._context.waiter
        if targets:  # A model thinks for so long that clocks tick meanwhile.
            has_changed = any(
                is_stale(box, seen.picture, now, waiter.background, waiter.tickers) for box in targets
            )
        else:
            has_changed = any(
                box.height > _LARGE * now.size.height for box in waiter.changes(seen.picture, now)
            )
        if has_changed:
            raise Refused("That part of the screen changed after you saw it. Look again.")

    def hand_over_challenge(self, view: View, action: Action | None = None) -> bool:
        """Let the person answer a CAPTCHA or a second factor, and return whether there was one."""
        if isinstance(action, _UNTARGETED) or not (challenge := risks.challenge_on(view)):
            return False
        said = self._context.secrets.scrub_message(
            f"The screen shows {challenge}, which is for you to answer."
        )
        asked_at = time.monotonic()
        is_answered = self._ask(f"{said} Have you done so?")
        self._context.input.note_others_action(asked_at)  # the screen may not show their answer yet
        if is_answered and not risks.challenge_on(self.observe()):
            if action:
                raise Refused("The person has answered a challenge on the screen. Look again.")
            return True
        raise NeedsUser(said)

    def effect_since(self, before: View, pointers: Sequence[Point] = ()) -> Effect:
        """Wait for the screen to settle, and say how it differs from `before` and what flashed by."""
        view, secrets = self.observe(), self._context.secrets
        if (url := self.url).startswith(("http", "file:")) and not self._sites.lets_show(url):
            # There is no fence, or it saw no request: the page came from a cache, or a person opened it.
            raise NeedsUser(
                f"The browser has come to {site_of(url) or url[:80]}. Pass --allow if it may stay there."
            )
        stopped = dict.fromkeys(self._stopped.pop(0) for _ in range(len(self._stopped)))
        remarks = [secrets.scrub(self._off_limits(url)) for url in stopped]
        return replace(self._effects.between(before, view, pointers), remarks=remarks)

    def _track_question(self, action: Action, before: View, *, has_left: bool) -> None:
        keys = set(self._input_state.keys(action))
        pressed = (_node_at(before, point) for point in self._input_state.presses(action) if point)
        if has_left or any(node and declines(node.name) for node in pressed):
            self._question_above = None
        elif isinstance(action, actions.Scroll | actions.Swipe) or keys & _SCROLLING_KEYS:
            self._question_above = risks.risky_question_on(before) or self._question_above

    def _note_password(self, stroke: Action, view: View, typed: Picture | None = None) -> None:
        if isinstance(stroke, actions.Type) and _is_text(stroke):
            self._passwords.note_typing(stroke.text, view, typed)

    def _settled(self) -> Readiness:
        readiness = self._context.waiter.ready_to_read(
            Deadline(2 * self.timeout)
        )  # a busy screen is waited for during half of a deadline
        self._yield_to_person()
        return readiness

    def _with_own_keys(self, action: Action) -> Action:
        """Models give a browser's shortcuts with Ctrl, whatever it runs on."""
        screen = self._context.screen
        takes_cmd = screen.platform == "browser" and has_mac_keys(screen)
        if takes_cmd and isinstance(action, actions.Press | actions.KeyDown | actions.KeyUp):
            return replace(action, keys=tuple("Meta" if key == "Control" else key for key in action.keys))
        return action

    def _refuse_outright(self, action: Action, view: View) -> None:
        is_native = self._context.screen.platform != "browser"
        types_address = isinstance(action, actions.Type) and _LOCAL_ADDRESS.match(action.text)
        if isinstance(action, actions.Shell) or (
            is_native
            and isinstance(action, actions.KeyboardAction)
            and risks.reaches_shell(
                front_app(self._context.screen) or view.tree.app, self._input_state.keys(action)
            )
        ):
            raise Refused("There is no shell. Use the mouse and the keyboard in the app.")
        if isinstance(action, actions.Upload) or (is_native and types_address):
            raise Refused("This machine's files and scripts are off limits.")
        keys = self._input_state.keys(action) if isinstance(action, actions.Press | actions.KeyDown) else []
        if [len(key) for key in keys if key != "Shift"] == [1] and has_password_focus(view):
            raise Refused("This is a password field. Type the whole text at once.")
        if isinstance(action, actions.Navigate):
            self.refuse_address(action.url)
        for point in self._input_state.presses(action):
            if point is None:
                raise Refused("The pointer has not been placed yet. Say where.")
            if not view.picture.size.box.contains(point):
                raise Refused("That point is not on the screen.")

    def _question(self, stroke: Action, view: View) -> str | None:
        """What the person must agree to first, if anything."""
        question = None
        if keys := self._input_state.keys(stroke):
            risk = risks.risk_of_keys(view, keys, self._input_state.clicked)
            if not risk and {"Enter", "Space"} & set(keys):
                answer = risks.risk_of_answering(view, view.focused, self._question_above)
                risk = answer and f"which may set off {answer}"
            times = (
                f" {stroke.repeat} times" if isinstance(stroke, actions.Press) and stroke.repeat > 1 else ""
            )
            if isinstance(stroke, actions.Type):  # its letters may be those of a secret
                keys = list(dict.fromkeys(key if len(key) > 1 else "a key" for key in keys))
            question = risk and f"Press {'+'.join(keys)}{times}, {risk}?"
        typed = stroke.text if isinstance(stroke, actions.Type) else ""
        if not question and (name := self._passwords.exposed_by(typed, view)):
            question = f"Type ${{{name}}} where it will show, outside a password field?"
        if isinstance(stroke, actions.SelectOption):
            risk = risks.risk_of_option(view, stroke.index)
            question = risk and f"Choose {risk}?"
        for point in filter(None, self._input_state.presses(stroke)):
            risk = risks.risk_of_press(view, point)
            if risk := risk or risks.risk_of_answering(view, _node_at(view, point), self._question_above):
                question = f"{'Click' if isinstance(stroke, actions.Click) else 'Use the pointer on'} {risk}?"
        return question and self._context.secrets.scrub_message(question)

    def _get_consent(self, question: str, *, is_partway: bool) -> None:
        if self.policy.yes or self._ask(question):
            self._question_above = None
            return
        typed = " What came before that key was sent." if is_partway else ""
        if self.policy.ask:
            raise NeedsUser(f"The person said no to: {question}{typed}")
        raise NeedsUser(
            f"This needs a person's consent: {question}{typed}\nRun it at a terminal, or pass --yes."
        )

    def _ask(self, question: str) -> bool:
        with self._context.evidence.timing("asking"):
            agrees = bool(self.policy.ask and self.policy.ask(question))
        mouse_was_taken(self._context.screen)  # resets the check, as they used the mouse to answer
        return agrees

    def _send(self, stroke: Action, *, is_first: bool) -> None:
        self._yield_to_person()
        self._input_state.note(stroke)
        began = time.monotonic()
        try:
            (self._context.input.act if is_first else self._context.input.send)(stroke)
        except (Unsupported, InputError, StepFailed) as error:
            raise Refused(self._context.secrets.scrub_message(str(error))) from None
        except ScreenError as error:
            if not isinstance(stroke, actions.Navigate):
                raise
            if not self._stopped:  # otherwise the fence blocked a redirect, which the effect reports
                raise Refused(str(error).partition("\n")[0]) from None
        self._effects.note_inputs([(began, time.monotonic())])

    def _yield_to_person(self) -> None:
        self.on_input()
        if mouse_was_taken(self._context.screen):
            raise NeedsUser("The person took the mouse, so the run has stopped.")

    def _lets_through(self, url: str) -> bool:
        if not (allowed := self._sites.lets_show(url)):
            self._stopped.append(url)
        return allowed

    def _off_limits(self, url: str) -> str:
        why = f"only {self._sites} is allowed" if site_of(url) else "it is not a whole http(s) address"
        return f"Navigation to {site_of(url) or url[:80]} was blocked: {why}."


def _is_text(stroke: Action) -> bool:
    return isinstance(stroke, actions.Type) and bool(stroke.text.strip())


def _node_at(view: View, point: Point) -> Node | None:
    return view.tree_node_at(point) or view.pixel_node_at(point)


def _box_at(view: View, point: Point) -> Box:
    """The control at `point`, unless it is as large as a canvas."""
    around = Box(*point, *point).grown(_POINT_REACH)
    nodes = (view.pixel_node_at(point), view.tree_node_at(point))
    boxes = [node.box for node in nodes if node and node.box.height <= view.picture.size.height / 4]
    return boxes[0] if boxes else around
