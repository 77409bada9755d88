from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import announce_page
from screenlore.cli.scoring import AllowOutsideOption
from screenlore.core.extras import needs_extra


def command(
    suite: Annotated[Path, typer.Argument(metavar="SUITE", help="A suite's folder, or its file of cases.")],
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any free port.")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the page's address.")] = False,
    allow_outside: AllowOutsideOption = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Accept, edit, drop and add the cases of a suite, on a local page.

    Example: screenlore label my-suite
    """
    with needs_extra("serve", "The labelling page"):
        from screenlore.serve.label.app import open_labeller

    page = open_labeller(suite, port=port, allow_outside=allow_outside)
    announce_page(page, f"Labelling {suite}", as_json=as_json, opens=not no_open)
    page.run()
