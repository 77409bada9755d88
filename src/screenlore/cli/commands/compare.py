from __future__ import annotations

from typing import Annotated

import typer

from screenlore.cli import options, scoring
from screenlore.cli.output import print_progress
from screenlore.cli.progress import progress_bar


def command(
    suite: scoring.SuiteArgument,
    models: Annotated[list[str], typer.Argument(metavar="A B [MORE]...", help="Two models or more.")],
    judge: scoring.JudgeOption = None,
    prefer: Annotated[str | None, typer.Option(metavar="FAMILY", help="The family that wins a tie.")] = None,
    margin: Annotated[
        float | None, typer.Option(metavar="POINTS", help="The lead that wins outright. [default: 5]")
    ] = None,
    order: Annotated[
        str | None, typer.Option(metavar="LIST", help="The tie-breakers. [default: family,size,conversion]")
    ] = None,
    total: scoring.TotalOption = None,
    lock: Annotated[bool, typer.Option("--lock", help="Make the winner the default model.")] = False,
    no_tree: scoring.NoTreeOption = False,
    both_ways: scoring.BothWaysOption = None,
    out: scoring.OutOption = None,
    limit: scoring.LimitOption = None,
    workers: options.WorkersOption = None,
    cluster: options.ClusterOption = None,
    allow_outside: scoring.AllowOutsideOption = False,
    yes: scoring.YesOption = False,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Score models on one suite, name a winner, and say whether its lead is more than noise.

    Example: screenlore compare examples/suite auto builtin
    """
    from screenlore.evals.evaluate import compare

    with progress_bar("replies") as report:
        result = compare(
            suite,
            *models,
            judge=judge,
            prefer=prefer,
            margin=margin,
            order=order,
            total=total,
            lock=lock,
            tree=scoring.tree_choice(no_tree, both_ways),
            out=out,
            limit=limit,
            workers=workers,
            cluster=cluster,
            allow_outside=allow_outside,
            yes=yes,
            config=config,
            on_progress=report,
        )
    scoring.print_scores(result, as_json)
    code = scoring.exit_code(result.models)
    if lock and not result.locked:
        cause = (
            "errors or unscored cases remain. Run this again" if result.provisional else "there is no winner"
        )
        print_progress(f"error: the default was not changed: {cause}.")
        return code or 1
    return code
