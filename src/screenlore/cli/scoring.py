"""What `eval` and `compare` share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from screenlore.cli.output import print_json, print_progress, print_result
from screenlore.core.errors import InputError, ModelError

if TYPE_CHECKING:
    from screenlore.evals.results import Comparison, Evaluation

SuiteArgument = Annotated[
    Path, typer.Argument(metavar="SUITE", help="A suite of cases or of tasks, or a public benchmark.")
]
JudgeOption = Annotated[
    str | None, typer.Option("--judge", metavar="MODEL", help="Marks activity answers. [default: key facts]")
]
NoTreeOption = Annotated[bool, typer.Option("--no-tree", help="Give no model the accessibility tree.")]
BothWaysOption = Annotated[
    bool | None,
    typer.Option(
        "--both-ways/--with-tree", help="Score with the tree and without, or only with. [default: both]"
    ),
]
TotalOption = Annotated[
    Literal["all", "present"] | None,
    typer.Option("--total", help="The total that decides: with absent cases, or without. [default: all]"),
]
OutOption = Annotated[
    Path | None,
    typer.Option(
        "--out", "-o", metavar="DIR", help="For the log and the report. [default: in screenlore-runs]"
    ),
]
LimitOption = Annotated[
    int | None, typer.Option("--limit", metavar="N", min=1, help="Only the first N cases.")
]
AllowOutsideOption = Annotated[
    bool, typer.Option("--allow-outside", help="Let the suite name files outside its folder.")
]
YesOption = Annotated[bool, typer.Option("--yes", help="In a task, let a model pay, delete and send.")]


def tree_choice(no_tree: bool, both_ways: bool | None) -> bool | Literal["both"]:
    if no_tree and both_ways is not None:
        other = "--both-ways" if both_ways else "--with-tree"
        raise InputError(f"--no-tree and {other} contradict each other. Drop one.")
    return not no_tree and (both_ways is False or "both")


def print_scores(result: Evaluation | Comparison, as_json: bool) -> None:
    from screenlore.evals.report.terminal import render_text

    if as_json:
        print_json(result.to_json())
    else:
        print_result(render_text(result))


def exit_code(models: Sequence[Evaluation]) -> int:
    """The scores are printed even if a model failed, so the failure is reported here."""
    failed = [one for model in models for one in (model, model.without_tree) if one and one.errors]
    for model in failed:
        print_progress(f"error: {model.model} has no reply to {model.errors:,} of {model.cases:,} cases.")
        print_progress(next(iter(model.problems)))
    return ModelError.exit_code if failed else 0
