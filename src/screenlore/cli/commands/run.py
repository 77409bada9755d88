from __future__ import annotations

import traceback
from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli.options import (
    ConfigOption,
    DebugOption,
    HeadedOption,
    JsonOption,
    ModelOption,
    StorageStateOption,
)
from screenlore.cli.output import print_json, print_progress, print_result
from screenlore.core.errors import InputError
from screenlore.core.files import Record, write_atomic


def command(
    flow: Annotated[Path, typer.Argument(metavar="FLOW", help="A YAML file of steps.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the trace and the replay. [default: in screenlore-runs]"),
    ] = None,
    var: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Fill in ${NAME}. Repeatable.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    screen: Annotated[
        str | None, typer.Option("--screen", metavar="SCREEN", help="In place of the flow's.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="How long a step may wait.")
    ] = None,
    headed: HeadedOption = False,
    viewport: Annotated[str | None, typer.Option(metavar="WxH", help="The browser's size.")] = None,
    scale: Annotated[float | None, typer.Option(help="The browser's device scale.")] = None,
    storage_state: StorageStateOption = None,
    allow_launch: Annotated[
        bool, typer.Option("--allow-launch", help="Let the flow start its program.")
    ] = False,
    model: ModelOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    debug: DebugOption = False,
) -> int:
    """Run a flow of steps on a screen, and write a replay of it.

    Example: screenlore run examples/invoices.yaml --var name=Zoë
    """
    from screenlore.act.flows.plan import RunOptions
    from screenlore.act.flows.runner import run_flow
    from screenlore.reports.junit import render_junit

    options = RunOptions(
        variables=dict(map(_name_and_value, var or ())),
        screen=screen,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
        timeout=timeout,
        headed=headed,
        allow_launch=allow_launch,
    )
    result = run_flow(flow, options, model=model, config=config, out=out, on_step=_print_step)
    record = result.to_json()
    if result.error:
        if debug:
            traceback.print_exception(result.error)
        print_progress(f"error: {result.error}")
    if junit:
        write_atomic(junit, render_junit(record))
    if as_json:
        print_json(record)
    elif result.report:
        print_result(f"{record['status']} in {result.seconds:.1f} s. Replay: {result.report}")
    return result.error.exit_code if result.error else 0


def _name_and_value(assignment: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not (name and equals):
        # The text is not repeated: it may be a secret whose name was left off.
        raise InputError("A --var is not NAME=VALUE. Write it as in --var name=Ada.")
    return name, value


def _print_step(step: Record) -> None:
    mark = "ok    " if step["status"] == "passed" else "FAILED"
    outcome = f" -> {' '.join(step['outcome'].split())[:80]}" if step["outcome"] else ""
    print_progress(f"{mark} {step['seconds']:5.1f} s  {step['action']} {step['detail']}{outcome}")
