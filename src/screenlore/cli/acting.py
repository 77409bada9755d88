"""What `do` and `run` share: options, and printing steps as they end."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from screenlore.cli.output import print_progress, print_traceback
from screenlore.core.errors import InputError, ScreenloreError
from screenlore.core.files import Record

TraceOption = Annotated[
    Path | None,
    typer.Option(
        "--out", "-o", metavar="DIR", help="For the trace and the replay. [default: in screenlore-runs]"
    ),
]
VarOption = Annotated[
    list[str] | None, typer.Option("--var", metavar="NAME=VALUE", help="Fill in ${NAME}. Repeatable.")
]
EyesOption = Annotated[
    str | None,
    typer.Option(
        "--eyes", metavar="MODEL", help="A model that finds things, such as builtin, to check the aim."
    ),
]
PlannerOption = Annotated[
    str | None,
    typer.Option(
        "--planner", metavar="MODEL", help="Any chat model, to name targets for the eyes to locate."
    ),
]
VerifierOption = Annotated[
    str | None,
    typer.Option("--verifier", metavar="MODEL", help="A vision model that must agree that a task is done."),
]
YesOption = Annotated[bool, typer.Option("--yes", help="Let a model pay, delete and send without asking.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show a model's next action, and stop there.")]
AllowOption = Annotated[
    list[str] | None,
    typer.Option(
        "--allow", metavar="SITE", help="A site that a model may open, besides the first. Repeatable."
    ),
]
FilesOption = Annotated[
    Path | None, typer.Option("--files", metavar="FOLDER", help="A folder whose files a model may upload.")
]
SecretOption = Annotated[
    list[str] | None,
    typer.Option(
        "--secret",
        metavar="NAME",
        help="An environment variable that the flow may send anywhere. Repeatable.",
    ),
]
AllowLaunchOption = Annotated[bool, typer.Option("--allow-launch", help="Let the flow start its program.")]
AllowOutsideOption = Annotated[
    bool, typer.Option("--allow-outside", help="Let the flow use files from outside its folder.")
]
FlowScreenOption = Annotated[
    str | None, typer.Option("--screen", metavar="SCREEN", help="In place of the flow's.")
]
FlowViewportOption = Annotated[
    str | None, typer.Option("--viewport", metavar="WxH", help="The browser's size.")
]
FlowBrowserOption = Annotated[
    Literal["chromium", "firefox"] | None, typer.Option("--browser", help="In place of the flow's.")
]
FlowScaleOption = Annotated[float | None, typer.Option("--scale", help="The browser's device scale.")]

_MARKS = {"passed": "ok", "refused": "held", "failed": "FAILED"}
_OUTCOME_CHARS = 80


def variables_of(assignments: Sequence[str] | None) -> dict[str, str]:
    parts = [assignment.partition("=") for assignment in assignments or ()]
    if not all(name and equals for name, equals, _ in parts):
        # The text is not repeated: it may be a secret whose name was left off.
        raise InputError("A --var is not NAME=VALUE. Write it as in --var name=Ada.")
    return {name: value for name, _, value in parts}


def print_failure(error: ScreenloreError | None, debug: bool) -> None:
    if error and debug:
        print_traceback(error)
    if error:
        print_progress(f"error: {error}")


def print_step(step: Record) -> None:
    print_progress(_line(step))


def print_turn(turn: Record) -> None:
    print_progress(f"  {_line(turn)}")


def _line(step: Record) -> str:
    outcome = f" -> {' '.join(step['outcome'].split())[:_OUTCOME_CHARS]}" if step["outcome"] else ""
    what = " ".join(f"{step['action']} {step['detail']}".split())[:200]
    return f"{_MARKS[step['status']]:6} {step['seconds']:5.1f} s  {what}{outcome}"
