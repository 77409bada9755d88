"""Expecting the value of a label, a field or a cell."""

from __future__ import annotations

from screenlore.automation.context import Context
from screenlore.automation.deadline import Deadline
from screenlore.automation.locator.regions import Region
from screenlore.automation.steps.reading import read_value
from screenlore.core.errors import ExpectationUnmet
from screenlore.query.phrases import tidy


def expect_value(context: Context, label: str, wanted: str, region: Region, deadline: Deadline) -> None:
    """Only spacing and the style of quotes and dashes are forgiven."""
    while tidy(value := read_value(context, label, region, None, deadline)) != tidy(wanted):
        if not context.waiter.await_update(deadline):
            raise ExpectationUnmet(f'"{label}"{region} is "{value}", and not "{wanted}".')
