from __future__ import annotations

from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_progress, print_result


def command(
    source: options.SourceArgument,
    query: Annotated[
        str | None,
        typer.Argument(metavar="[QUERY]", help="Its title, or any text in it. [default: the largest table]"),
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print it as CSV.")] = False,
    model: options.ReaderOption = None,
    tree: options.TreeOption = None,
    viewport: options.ViewportOption = "1280x800",
    scale: options.ScaleOption = 1.0,
    storage_state: options.StorageStateOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Read a table from an image or a screen, as JSON or CSV. A screen is scrolled to the table's end.

    Example: screenlore table screen.png Invoices --csv
    """
    from screenlore.automation.inspecting import table

    if as_csv and as_json:
        raise typer.BadParameter("give either --csv or --json")
    found = table(
        source, query, model=model, tree=tree, **options.browser_keywords(viewport, scale, storage_state)
    )
    if not as_csv:
        print_json(found.to_json())
    elif found:
        print_result(found.to_csv().removesuffix("\n"))
    if not found:
        print_progress("There is no table" + (f' that holds or stands under "{query}".' if query else "."))
    return 0 if found else 1
