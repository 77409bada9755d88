from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from screenlore.cli import acting, options
from screenlore.cli.output import print_json, print_progress, print_result
from screenlore.core.files import write_atomic

if TYPE_CHECKING:
    from screenlore.automation.flows.runner import FlowResult


def command(
    flow: Annotated[Path, typer.Argument(metavar="FLOW", help="A YAML file of steps, or a folder of them.")],
    out: acting.TraceOption = None,
    var: acting.VarOption = None,
    secret: acting.SecretOption = None,
    start: Annotated[
        int, typer.Option("--from", metavar="STEP", min=1, help="Start at this step, from 1.")
    ] = 1,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    screen: acting.FlowScreenOption = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="How long a step may wait.")
    ] = None,
    headed: options.HeadedOption = False,
    browser: acting.FlowBrowserOption = None,
    viewport: acting.FlowViewportOption = None,
    scale: acting.FlowScaleOption = None,
    storage_state: options.StorageStateOption = None,
    allow_launch: acting.AllowLaunchOption = False,
    allow_outside: acting.AllowOutsideOption = False,
    update_images: Annotated[
        bool,
        typer.Option("--update-images", help="Store the screen as each picture that expect_image names."),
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
    """Run a flow of steps on a screen, or a folder of flows, and write a replay of each.

    Example: screenlore run examples/invoices.yaml --var name=Zoë
    """
    from screenlore.automation.flows.folders import flows_in, summary_of
    from screenlore.automation.flows.plan import RunOptions
    from screenlore.automation.flows.runner import run_flow
    from screenlore.automation.safety.policy import Policy, terminal_question
    from screenlore.reports.junit import render_junit

    settings = RunOptions(
        variables=acting.variables_of(var),
        secrets=secret or (),
        screen=screen,
        browser=browser,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
        timeout=timeout,
        headed=headed,
        allow_launch=allow_launch,
        allow_outside=allow_outside,
        dry_run=dry_run,
        start=start,
        folder=flow if flow.is_dir() else None,
        update_images=update_images,
        heal=heal,
        save=save,
        eyes=eyes,
        planner=planner,
        verifier=verifier,
        policy=Policy(allow or (), yes, ask=terminal_question()),
    )
    if settings.folder and (start > 1 or save):
        raise typer.BadParameter("--from and --save are for one flow, and this is a folder")
    results = []
    for path in flows_in(flow) if settings.folder else [flow]:
        if settings.folder:
            print_progress(f"\n{path}")
        result = run_flow(
            path,
            settings,
            model=model,
            config=config,
            out=out / path.relative_to(flow) if out and settings.folder else out,
            on_step=acting.print_step,
            on_turn=acting.print_turn,
        )
        results.append(result)
        acting.print_failure(result.error, debug)
        if not as_json:
            _print_ending(result)
    if junit:
        write_atomic(junit, render_junit(*(result.to_json() for result in results)))
    failed = [result for result in results if result.error]
    if as_json:
        print_json(summary_of(results) if settings.folder else results[0].to_json())
    elif settings.folder:
        names = "".join(f"\nfailed: {result.path}" for result in failed)
        print_result(f"\n{len(results) - len(failed)} of {len(results)} flows passed.{names}")
    return max((result.error.exit_code for result in results if result.error), default=0)


def _print_ending(result: FlowResult) -> None:
    if result.change:
        print_result(result.change)
        print_result(f"Saved as {result.saved}." if result.saved else "To keep this change, add --save FLOW.")
    if result.report:
        print_result(
            f"{'failed' if result.error else 'passed'} in {result.seconds:.1f} s. Replay: {result.report}"
        )
    elif not result.error:
        print_result(f"{result.path} is well formed. This was a dry run, so no step was taken.")
