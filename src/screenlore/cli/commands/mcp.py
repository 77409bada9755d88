from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli import acting, options
from screenlore.core.extras import needs_extra


def command(
    screen: options.ScreenOption,
    yes: acting.YesOption = False,
    dry_run: acting.DryRunOption = False,
    allow: acting.AllowOption = None,
    files: acting.FilesOption = None,
    secret: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An environment variable to type as ${NAME}, unseen. Repeatable."),
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long a tool may wait.")] = 15,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="Keep a trace and a replay here.")
    ] = None,
    headed: options.HeadedOption = False,
    viewport: options.ViewportOption = "1280x800",
    scale: options.ScaleOption = 1.0,
    storage_state: options.StorageStateOption = None,
    model: options.ModelOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Give an MCP client eyes and hands on one screen, over standard input and output.

    Example: screenlore mcp --screen examples/invoices.html
    """
    from screenlore.automation.connect import connect
    from screenlore.automation.deadline import Deadline
    from screenlore.automation.flows.variables import Variables
    from screenlore.automation.safety.policy import Policy
    from screenlore.models.loading import live_model

    with needs_extra("serve", "The MCP server"):
        from screenlore.serve.mcp.server import serve_mcp

    variables = Variables({}, secret or ())
    secrets = {name: variables.value(name) for name in secret or ()}
    policy = Policy(allow or (), yes, dry_run, secrets=secrets, files=files)
    open_session = partial(
        connect,
        screen,
        model=live_model(model, config=config),
        timeout=Deadline(timeout).timeout,
        out=out,
        headed=headed,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
    )
    serve_mcp(open_session, policy)
