"""Opening what a flow runs on: its program, its screen and a session."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from subprocess import Popen
from typing import cast

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.flows.environment import EnvironmentFence
from screenlore.automation.flows.permissions import refuse_commands
from screenlore.automation.flows.plan import Plan
from screenlore.automation.session import Session
from screenlore.automation.trace.writer import Trace
from screenlore.core.actions import Launch, Navigate
from screenlore.core.processes import running
from screenlore.screens.base import Fenced, NotListening, Screen
from screenlore.screens.specs import driver_of, open_screen


@contextmanager
def session_for(plan: Plan, trace: Trace) -> Iterator[Session]:
    on_a_phone = driver_of(plan.screen) == "android"
    with ExitStack() as stack:
        program = None
        if plan.launch and not on_a_phone:
            with plan.at(("launch",)):
                program = stack.enter_context(running(plan.launch, plan.flow.folder))
        if plan.fence:
            screen = _open_fenced(plan, plan.fence, stack)
        else:
            screen = stack.enter_context(closing(_open(plan, program)))
        context = Context(screen, plan.model, plan.secrets, plan.finder, plan.icons)
        if screen.platform == "desktop" and not plan.options.allow_launch:
            context.input.vet = partial(refuse_commands, screen)
        session = Session(
            context, trace, timeout=plan.timeout, scroll=plan.flow.settings.scroll, writes_replay=False
        )
        stack.enter_context(session)
        if plan.launch and on_a_phone:
            with plan.at(("launch",)):
                context.input.act(Launch(" ".join(plan.launch)))
        yield session


def _open(plan: Plan, program: Popen[bytes] | None) -> Screen:
    """A server that the flow has just launched is given the timeout to start listening."""
    deadline = Deadline(plan.timeout if program else 0)
    while True:
        try:
            return open_screen(plan.screen, plan.browser)
        except NotListening:
            if deadline.passed or (program and program.poll()):
                raise


def _open_fenced(plan: Plan, fence: EnvironmentFence, stack: ExitStack) -> Screen:
    """Open a blank page and fence it first, since the very first request could be redirected."""
    screen = stack.enter_context(closing(open_screen("about:blank", plan.browser)))
    stack.enter_context(cast(Fenced, screen).fenced(fence.lets_through))
    with fence.reporting():
        screen.perform(Navigate(plan.screen))
    return screen
