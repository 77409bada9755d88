from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from screenlore.cli import acting, options
from screenlore.cli.output import print_json, print_result
from screenlore.core.errors import ScreenloreError

if TYPE_CHECKING:
    from screenlore.automation.agent.result import TaskResult


def command(
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to do, in words.")],
    screen: options.ScreenOption,
    model: Annotated[
        str | None,
        typer.Option(
            "--model", "-m", metavar="MODEL", help="The model that acts: ID@URL, hf:ID or a configured name."
        ),
    ] = None,
    eyes: acting.EyesOption = None,
    planner: acting.PlannerOption = None,
    verifier: acting.VerifierOption = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FLOW", help="If the task is done, save it as a flow.")
    ] = None,
    yes: acting.YesOption = False,
    dry_run: acting.DryRunOption = False,
    allow: acting.AllowOption = None,
    files: acting.FilesOption = None,
    var: acting.VarOption = None,
    secret: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A variable that the model may type as ${NAME}, unseen. Repeatable."
        ),
    ] = None,
    max_steps: Annotated[int, typer.Option(metavar="N", help="The most replies of the model.")] = 40,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For the whole task.")] = 900,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="For the whole task.")] = None,
    out: acting.TraceOption = None,
    headed: options.HeadedOption = False,
    viewport: options.ViewportOption = "1280x800",
    scale: options.ScaleOption = 1.0,
    storage_state: options.StorageStateOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Have a model carry out a task on a screen. It asks before it pays, deletes or sends.

    Example: screenlore do "Open the form to pay INV-1014" --screen examples/invoices.html
    --model inclusionAI/UI-Venus-1.5-2B@http://localhost:8000/v1 --eyes builtin --save pay.yaml
    """
    from screenlore.automation.agent.options import AgentModels, Budget, TaskOptions
    from screenlore.automation.agent.result import TaskResult
    from screenlore.automation.agent.running import run_task
    from screenlore.automation.flows.variables import Variables
    from screenlore.automation.safety.policy import Policy, terminal_question

    try:
        variables = Variables(acting.variables_of(var), secret or ())
        task, secrets = variables.for_model(task)
        secrets |= {name: variables.value(name) for name in secret or ()}
        policy = Policy(allow or (), yes, dry_run, terminal_question(), secrets, files)
        task_options = TaskOptions(
            AgentModels.load(model, eyes, planner, verifier, config),
            Budget(max_steps, timeout, max_tokens),
            policy,
        )
    except ScreenloreError as error:
        result = TaskResult("failed", reason=str(error), error=error)
    else:
        browser = {"headed": headed, "viewport": viewport, "scale": scale, "storage_state": storage_state}
        result = run_task(
            task, screen, task_options, out=out, save=save, on_turn=acting.print_turn, **browser
        )
    acting.print_failure(result.error, debug)
    if as_json:
        print_json(result.to_json())
    elif result.report:
        _print_ending(result)
    return result.error.exit_code if result.error else int(not result)


def _print_ending(result: TaskResult) -> None:
    steps = f"{len(result.steps)} step{'s' * (len(result.steps) != 1)}"
    print_result(f"{result.status} after {steps} and {result.seconds:.1f} s. Replay: {result.report}")
    for line in (not result.error and result.reason, result.flow and f"Flow: {result.flow}", result.answer):
        if line:
            print_result(line)
