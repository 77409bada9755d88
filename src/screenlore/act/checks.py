"""Expectations that a model judges: a yes-or-no question, and the state of a control."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, TypeAlias, get_args

from screenlore.act.aim import Target, aim, look
from screenlore.act.deadline import Deadline
from screenlore.act.regions import Region
from screenlore.act.stage import Stage
from screenlore.core.answers import Match
from screenlore.core.errors import ExpectationUnmet, InputError, UnreadableReply, did_you_mean
from screenlore.core.requests import Ask
from screenlore.models.yes_no import yes_or_no

ControlState: TypeAlias = Literal["checked", "unchecked", "disabled", "enabled", "selected"]

_QUOTED_CHARS = 200


def check_answer(stage: Stage, question: str, region: Region, deadline: Deadline) -> None:
    """Asked once: asking until a model says yes would only measure its noise."""
    frame = stage.ready(deadline).frame
    area = region.on(frame)
    stage.evidence.show(frame, area, (), is_hit=True)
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
        raise InputError(f"{state!r} is not a state. {did_you_mean(state, get_args(ControlState))}")
    found = aim(stage, replace(control, to_operate=False), deadline)
    in_state = replace(control, query=f"{control.query} is {state}")
    while not (seen := look(stage, in_state, stage.ready(deadline).frame)).is_sure:
        if deadline.passed or not stage.await_change(deadline.left):
            raise ExpectationUnmet(f"{found.match} was not {state} after {deadline.timeout:g} s.")
    return seen.match
