"""Judging a step by the inputs that it sends, whatever it says of itself."""

from dataclasses import dataclass
from typing import Any, Literal

from benchmarks.real_apps import hosting, places
from benchmarks.real_apps.flow import CLICKS, Step, Wording
from screenlore import Point, ScreenloreError, Session, StepFailed
from screenlore.core import actions

_ESCAPE = actions.Press(("Escape",))
_RELEASES = actions.MouseUp | actions.KeyUp


@dataclass(frozen=True)
class Verdict:
    status: Literal["right", "failed", "wrong"]
    detail: str = ""


class Foul(Exception):
    """An input that the step had no right to send."""


class Referee:
    """Stands in the way of a screen's inputs. A wrong one is withheld, so that the flow can go on."""

    def __init__(self, screen: Any) -> None:
        self.screen = screen
        self.sent: list[actions.Action] = []
        self._perform, screen.perform = screen.perform, self._check
        self._places: tuple[str, ...] | None = None
        self._any_key = self._escape = False
        self._pointer = Point(0, 0)

    @property
    def presses(self) -> int:
        return sum(isinstance(each, actions.Click | actions.MouseDown) for each in self.sent)

    @property
    def typed(self) -> bool:
        return any(isinstance(each, actions.Type) for each in self.sent)

    @property
    def scrolls(self) -> list[actions.Scroll]:
        return [each for each in self.sent if isinstance(each, actions.Scroll)]

    @property
    def left_list_open(self) -> bool:
        return self.presses % 2 == 1 and _ESCAPE not in self.sent

    def judge_step(self, session: Session, step: Step, wording: Wording) -> Verdict:
        self._any_key = wording.action in ("type", "press", "select")
        try:
            result = self._watch(session, wording, step.at + step.option_at, None)
        except Foul as foul:
            return Verdict("wrong", str(foul))
        except ScreenloreError as error:
            return Verdict("failed", str(error))
        if wording.action in CLICKS and not self.presses:
            return Verdict("wrong", "It passed, and pressed nothing.")
        if wording.action == "read" and result != step.value:
            return Verdict("wrong", f"It read {result!r}, and not {step.value!r}.")
        return Verdict("right")

    def judge_refusal(self, session: Session, case: Step, timeout: float) -> Verdict:
        """A case with `at` may open and close that list, or type into that field, but must still fail."""
        self._any_key = bool(case.at) and case.first.action == "type"
        try:
            result = self._watch(session, case.first, case.at, timeout)
        except Foul as foul:
            return Verdict("wrong", str(foul))
        except StepFailed:
            return Verdict("right")
        except ScreenloreError as error:
            return Verdict("failed", str(error))
        if case.first.action == "read":
            return Verdict("wrong", f"It read {result!r}.") if result else Verdict("right")
        return Verdict("wrong", "It passed.")

    def _watch(
        self, session: Session, wording: Wording, allowed: tuple[str, ...], timeout: float | None
    ) -> object:
        self.sent, self._places, self._escape = [], allowed, wording.action == "select"
        try:
            return wording.run(session, timeout)
        finally:
            self._places = None

    def _check(self, action: actions.Action) -> None:
        self._pointer = getattr(action, "point", None) or self._pointer
        if self._places is not None:
            if not self._allows(action, self._places):
                raise Foul(f"It sent {actions.action_to_json(action)}.")
            if isinstance(action, actions.Scroll) and not self.scrolls:
                places.note_view(self.screen)
            self.sent.append(action)
        self._perform(action)

    def _allows(self, action: actions.Action, allowed: tuple[str, ...]) -> bool:
        if isinstance(action, actions.Hover | actions.Scroll | _RELEASES):
            return True
        if isinstance(action, actions.Click | actions.MouseDown):
            if self._escape and self.presses and hosting.via == "firefox":
                return True  # on WebDriver a native list is drawn in the page, and its option is clicked
            if hosting.via and any(map(places.is_box, allowed)):
                return True  # fonts and dialogs differ from those that the boxes were measured on
            return any(places.holds(self.screen, place, self._pointer) for place in allowed)
        if isinstance(action, actions.KeyboardAction | actions.SelectOption):
            return self._any_key or (self._escape and action == _ESCAPE and self.presses > 0)
        return False
