from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_progress, print_result


def command(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="For the icons, made if need be.")],
    screen: options.ScreenOption,
    within: Annotated[
        str | None,
        typer.Option(
            metavar="REGION", help="Only there: X1,Y1,X2,Y2, a part such as top, or a panel's title."
        ),
    ] = None,
    model: Annotated[
        str, typer.Option("--model", "-m", metavar="MODEL", help="auto, or builtin to do without the tree.")
    ] = "auto",
    headed: options.HeadedOption = False,
    viewport: options.ViewportOption = "1280x800",
    scale: options.ScaleOption = 1.0,
    storage_state: options.StorageStateOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Learn an app's icons from their tooltips. It hovers over each, and clicks nothing.

    Example: screenlore learn icons --screen desktop:window=Geany
    """
    from screenlore.automation.learning import learn

    result = learn(
        folder,
        screen,
        within=within,
        model=model,
        headed=headed,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
        on_icon=lambda match: print_progress(f"learnt {match}"),
    )
    if as_json:
        print_json(result.to_json())
    else:
        counts = len(result.added), len(result.known), len(result.unnamed)
        print_result("Icons added: {}. Known already: {}. Marks with no tooltip: {}.".format(*counts))
    if not (result.added or result.known):
        print_progress(
            "No icon showed a tooltip. Bring the app to the front, or crop its icons and save each "
            f"in {folder} as NAME.png."
        )
    return 0 if result.added or result.known else 1
