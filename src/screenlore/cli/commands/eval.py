from __future__ import annotations

from typing import Annotated

import typer

from screenlore.cli import options, scoring
from screenlore.cli.output import print_progress
from screenlore.cli.progress import progress_bar
from screenlore.core.errors import InputError, ModelError


def command(
    suite: scoring.SuiteArgument,
    model: options.ModelOption = None,
    judge: scoring.JudgeOption = None,
    min_accuracy: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Exit 1 below this accuracy, such as 0.8.")
    ] = None,
    total: scoring.TotalOption = None,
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
    """Score one model on a suite. Run it again to resume.

    Example: screenlore eval examples/suite --model builtin --min-accuracy 0.5
    """
    from screenlore.evals.evaluate import evaluate

    if min_accuracy is not None and not 0 <= min_accuracy <= 1:
        raise InputError(f"--min-accuracy is a share from 0 to 1, not {min_accuracy:g}. For 80%, write 0.8.")
    with progress_bar("replies") as report:
        result = evaluate(
            suite,
            model,
            judge=judge,
            total=total,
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
    if (code := scoring.exit_code([result])) or min_accuracy is None:
        return code
    accuracy = result.totals[result.total].accuracy
    if result.unscored or accuracy is None:
        print_progress("error: --min-accuracy cannot pass while cases are unscored. Check the judge.")
        return ModelError.exit_code
    if round(accuracy - min_accuracy, 9) < 0:
        print_progress(f"The accuracy, {accuracy:.2%}, is below the minimum of {min_accuracy:.2%}.")
        return 1
    return 0
