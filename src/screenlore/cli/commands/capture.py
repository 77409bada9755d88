from __future__ import annotations

import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_progress, print_result

if TYPE_CHECKING:
    from screenlore.evals.capture.collecting import CapturedScreen


def command(
    suite: Annotated[Path, typer.Argument(metavar="SUITE", help="The suite's folder, made if need be.")],
    screen: options.ScreenOption,
    countdown: Annotated[float, typer.Option(metavar="SECONDS", help="Wait this long first.")] = 0,
    watch: Annotated[
        bool, typer.Option("--watch", help="Save each new settled screen while you work, until Ctrl-C.")
    ] = False,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Stop watching after N screens.")] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop watching after this long.")
    ] = None,
    blank: Annotated[
        list[str] | None,
        typer.Option(metavar="X1,Y1,X2,Y2", help="Blank this part in the image and the tree. Repeatable."),
    ] = None,
    quota: Annotated[
        str | None,
        typer.Option(
            metavar="KIND=N,...",
            help="How many identity, read, click, activity and absent cases the whole suite should have.",
        ),
    ] = None,
    app: Annotated[
        str | None, typer.Option(metavar="NAME", help="The app's name. [default: by its title]")
    ] = None,
    icons: options.IconsOption = None,
    headed: options.HeadedOption = False,
    viewport: options.ViewportOption = "1280x800",
    scale: options.ScaleOption = 1.0,
    storage_state: options.StorageStateOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Save screens and their trees in a suite, and draft cases from them.

    Example: screenlore capture my-suite --screen desktop --watch --quota identity=8,read=8,click=8,activity=6
    """
    from screenlore.evals.capture import capture
    from screenlore.evals.capture.quota import parse_quota

    if watch:
        print_progress("Each new screen will be saved. Press Ctrl-C when you are done.")
    result = capture(
        suite,
        screen,
        countdown=countdown,
        watch=watch,
        limit=limit,
        timeout=timeout,
        blank=blank or (),
        quota=quota,
        app=app,
        icons=icons,
        headed=headed,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
        on_countdown=lambda left: print_progress(f"{left}…"),
        on_screen=partial(_print_screen, watching=watch),
    )
    if result.lost:
        print_progress(f"The watch ended: {result.lost}")
    if as_json:
        print_json(result.to_json())
        return
    wanted = parse_quota(quota) if quota else {}
    totals = [
        f"{result.totals.get(kind, 0)}{f' of {wanted[kind]}' if kind in wanted else ''} {kind}"
        for kind in {**wanted, **result.totals}
    ]
    print_result(f"Drafts added: {len(result.cases)}. The suite has {', '.join(totals) or 'no cases'}.")
    print_result(f"Look them over with: screenlore label {shlex.quote(str(suite))}")


def _print_screen(screen: CapturedScreen, watching: bool) -> None:
    if watching and screen.duplicate and not screen.cases:
        return  # a clock alone would fill the terminal
    replaced = f" ({len(screen.replaced)} in place of earlier ones)" if screen.replaced else ""
    drafts = f", drafts: {len(screen.cases)}{replaced}" if screen.cases or not screen.duplicate else ""
    print_progress(f"{'already have' if screen.duplicate else 'saved'} {screen.image}{drafts}")
    if screen.warning:
        print_progress(f"warning: {screen.warning}")
