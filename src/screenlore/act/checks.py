"""Expectations that a model judges: a yes-or-no question, and the state of a control."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, TypeAlias, get_args

from screenlore.act.aim import aim
from screenlore.act.deadline import Deadline
from screenlore.act.looks import Target
from screenlore.act.regions import Region
from screenlore.act.stage import Stage
from screenlore.core.answers import Match
from screenlore.core.errors import ExpectationUnmet, InputError, UnreadableReply, did_you_mean
from screenlore.core.requests import Ask
from screenlore.models.yes_no import yes_or_no
from screenlore.query.elements import TOGGLES

ControlState: TypeAlias = Literal["checked", "unchecked", "disabled", "enabled", "selected"]

_QUOTED_CHARS = 200


def check_answer(stage: Stage, question: str, region: Region, deadline: Deadline) -> None:
    """Asked once: asking until a model says yes would only measure its noise."""
    frame, area = region.when_ready(stage, deadline)
    reply = stage.ask_model(Ask(frame.picture, f"{question}\nBegin your answer with yes or no."), area).text
    said = stage.evidence.outcome = " ".join(reply.split())[:_QUOTED_CHARS]
    verdict = yes_or_no(said)
    if verdict is None:
        raise UnreadableReply(
            f'{stage.model.name} said neither yes nor no: "{said}"\nAsk a question that has such an answer.',
            reply,
        )
    if not verdict:
        raise ExpectationUnmet(f'To "{question}", {stage.model.name} said: "{said}"')


def expect_state(stage: Stage, control: Target, state: ControlState, deadline: Deadline) -> Match:
    if state not in get_args(ControlState):
        raise InputError(f"{state!r} is not a state. {did_you_mean(str(state), get_args(ControlState))}")
    while True:
        match = aim(stage, replace(control, to_operate=False), deadline).match
        if not match.kind:  # this model points, and says nothing of what it points at
            check_answer(stage, f'Is "{control.query}" {state}?', control.region, deadline)
            return match
        if _is_in(match, state):
            return match
        if deadline.passed or not stage.await_change(deadline.left):
            raise ExpectationUnmet(f"The {match.kind} {match} was not {state} after {deadline.timeout:g} s.")


def _is_in(match: Match, state: ControlState) -> bool:
    match state:
        case "unchecked":
            return match.kind in TOGGLES and "checked" not in match.states
        case "enabled":
            return "disabled" not in match.states
        case "selected" if match.kind in TOGGLES:
            return "checked" in match.states
    return state in match.states
