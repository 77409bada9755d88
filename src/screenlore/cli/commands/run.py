from __future__ import annotations

import traceback
from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli.acting import (
    AllowOption,
    DryRunOption,
    EyesOption,
    PlannerOption,
    TraceOption,
    VarOption,
    VerifierOption,
    YesOption,
    print_step,
    print_turn,
    variables_of,
)
from screenlore.cli.options import (
    ConfigOption,
    DebugOption,
    HeadedOption,
    JsonOption,
    ModelOption,
    StorageStateOption,
)
from screenlore.cli.output import print_json, print_progress, print_result
from screenlore.core.files import write_atomic


def command(
    flow: Annotated[Path, typer.Argument(metavar="FLOW", help="A YAML file of steps.")],
    out: TraceOption = None,
    var: VarOption = None,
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
    heal: Annotated[
        bool, typer.Option("--heal", help="Hand a broken step to the model, and show the change to the flow.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FLOW", help="With --heal, write the healed flow.")
    ] = None,
    model: ModelOption = None,
    eyes: EyesOption = None,
    planner: PlannerOption = None,
    verifier: VerifierOption = None,
    yes: YesOption = False,
    dry_run: DryRunOption = False,
    allow: AllowOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    debug: DebugOption = False,
) -> int:
    """Run a flow of steps on a screen, and write a replay of it.

    Example: screenlore run examples/invoices.yaml --var name=Zoë
    """
    from screenlore.act.flows.plan import RunOptions
    from screenlore.act.flows.runner import run_flow
    from screenlore.act.safety.policy import Policy, terminal_question
    from screenlore.reports.junit import render_junit

    options = RunOptions(
        variables=variables_of(var),
        screen=screen,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
        timeout=timeout,
        headed=headed,
        allow_launch=allow_launch,
        heal=heal,
        save=save,
        eyes=eyes,
        planner=planner,
        verifier=verifier,
        policy=Policy(allow or (), yes, dry_run, terminal_question()),
    )
    result = run_flow(
        flow, options, model=model, config=config, out=out, on_step=print_step, on_turn=print_turn
    )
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
        if result.change:
            print_result(result.change)
            print_result(
                f"Saved as {result.saved}." if result.saved else "To keep this change, add --save FLOW."
            )
        print_result(f"{record['status']} in {result.seconds:.1f} s. Replay: {result.report}")
    return result.error.exit_code if result.error else 0
