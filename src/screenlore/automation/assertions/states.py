"""Expectations that a model judges: a yes-or-no question, and the state of a control."""

from __future__ import annotations

from typing import Literal, TypeAlias, get_args

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.actionability import TO_SEE, resting_place, wait_for
from screenlore.automation.locator.regions import Region
from screenlore.automation.locator.target import Locator
from screenlore.core.actions import Hover
from screenlore.core.answers import Match
from screenlore.core.errors import ExpectationUnmet, InputError, UnreadableReply, did_you_mean
from screenlore.core.requests import Ask
from screenlore.models.yes_no import yes_or_no
from screenlore.query.elements import has_state
from screenlore.query.vocabulary import STATES

ControlState: TypeAlias = Literal["checked", "unchecked", "disabled", "enabled", "selected"]

_QUOTED_CHARS = 200


def check_answer(context: Context, question: str, region: Region, deadline: Deadline) -> None:
    """The model is asked only once, since asking until it says yes would measure its noise."""
    frame, area = region.when_ready(context, deadline)
    reply = context.observer.ask_model(
        Ask(frame.picture, f"{question}\nBegin your answer with yes or no."), area
    ).text
    said = context.evidence.outcome = " ".join(reply.split())[:_QUOTED_CHARS]
    verdict, name = yes_or_no(said), context.observer.model.name
    if verdict is None:
        raise UnreadableReply(
            f'{name} said neither yes nor no: "{said}"\nAsk a question that has such an answer.',
            reply,
        )
    if not verdict:
        raise ExpectationUnmet(f'To "{question}", {name} said: "{said}"')


def expect_state(context: Context, control: Locator, state: ControlState, deadline: Deadline) -> Match:
    if state not in get_args(ControlState):
        raise InputError(f"{state!r} is not a state. {did_you_mean(str(state), get_args(ControlState))}")
    fact, wanted = STATES[state]
    may_hover = context.screen.platform != "mobile"
    while True:
        lookup = wait_for(context, control, deadline, TO_SEE)
        match = lookup.match
        if not match.kind:  # this model gives only a point, with no kind or state
            check_answer(context, f'Is "{control.query}" {state}?', control.region, deadline)
            return match
        told = has_state(match, fact)
        if told is None and fact in match.unknown:  # a lookup in the tree alone misses what pixels show
            same = (each for each in context.observer.scene(lookup.frame).elements if each.box == match.box)
            told = next((has_state(each, fact) for each in same), None)
        if told == wanted:
            return match
        if told is None and may_hover:  # the look of a control under the pointer can hide its state
            may_hover = False
            context.input.send(Hover(resting_place(lookup)))
            continue
        if not context.waiter.await_update(deadline):
            if told is None and "mixed" not in match.states:
                raise ExpectationUnmet(
                    f"Cannot tell whether the {match.kind} {match} is {state}.\n"
                    "Name the control itself, or expect some text that follows from its state."
                )
            raise ExpectationUnmet(f"The {match.kind} {match} was not {state} after {deadline.timeout:g} s.")
