from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli import acting, options
from screenlore.cli.output import print_json, print_result
from screenlore.core.files import write_atomic


def command(
    flow: Annotated[Path, typer.Argument(metavar="FLOW", help="A YAML file of steps.")],
    out: acting.TraceOption = None,
    var: acting.VarOption = None,
    secret: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="An environment variable that the flow may send anywhere. Repeatable."
        ),
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    screen: Annotated[
        str | None, typer.Option("--screen", metavar="SCREEN", help="In place of the flow's.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="How long a step may wait.")
    ] = None,
    headed: options.HeadedOption = False,
    viewport: Annotated[str | None, typer.Option(metavar="WxH", help="The browser's size.")] = None,
    scale: Annotated[float | None, typer.Option(help="The browser's device scale.")] = None,
    storage_state: options.StorageStateOption = None,
    allow_launch: Annotated[
        bool, typer.Option("--allow-launch", help="Let the flow start its program.")
    ] = False,
    allow_outside: Annotated[
        bool, typer.Option("--allow-outside", help="Let the flow show or send files from outside its folder.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the flow, and take no step.")] = False,
    heal: Annotated[
        bool, typer.Option("--heal", help="Hand a broken step to the model, and show the change to the flow.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FLOW", help="With --heal, write the healed flow.")
    ] = None,
    model: options.ModelOption = None,
    eyes: acting.EyesOption = None,
    planner: acting.PlannerOption = None,
    verifier: acting.VerifierOption = None,
    yes: acting.YesOption = False,
    allow: acting.AllowOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Run a flow of steps on a screen, and write a replay of it.

    Example: screenlore run examples/invoices.yaml --var name=Zoë
    """
    from screenlore.automation.flows.plan import RunOptions
    from screenlore.automation.flows.runner import run_flow
    from screenlore.automation.safety.policy import Policy, terminal_question
    from screenlore.reports.junit import render_junit

    settings = RunOptions(
        variables=acting.variables_of(var),
        secrets=secret or (),
        screen=screen,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
        timeout=timeout,
        headed=headed,
        allow_launch=allow_launch,
        allow_outside=allow_outside,
        dry_run=dry_run,
        heal=heal,
        save=save,
        eyes=eyes,
        planner=planner,
        verifier=verifier,
        policy=Policy(allow or (), yes, ask=terminal_question()),
    )
    result = run_flow(
        flow,
        settings,
        model=model,
        config=config,
        out=out,
        on_step=acting.print_step,
        on_turn=acting.print_turn,
    )
    record = result.to_json()
    acting.print_failure(result.error, debug)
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
    elif not result.error:
        print_result(f"{flow} is well formed. This was a dry run, so no step was taken.")
    return result.error.exit_code if result.error else 0
