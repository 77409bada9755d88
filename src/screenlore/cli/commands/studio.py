from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli import acting, options
from screenlore.cli.output import announce_page
from screenlore.core.extras import needs_extra


def command(
    flow: Annotated[Path, typer.Argument(metavar="[FLOW]", help="The YAML file, made if need be.")] = Path(
        "flow.yaml"
    ),
    screen: acting.FlowScreenOption = None,
    var: acting.VarOption = None,
    secret: acting.SecretOption = None,
    browser: acting.FlowBrowserOption = None,
    viewport: acting.FlowViewportOption = None,
    scale: acting.FlowScaleOption = None,
    storage_state: options.StorageStateOption = None,
    allow_launch: acting.AllowLaunchOption = False,
    allow_outside: acting.AllowOutsideOption = False,
    allow: acting.AllowOption = None,
    model: options.ModelOption = None,
    config: options.ConfigOption = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65_535, help="[default: the same each time for one flow]"),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the page's address.")] = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Record and debug a flow on a local page, beside its live screen.

    Example: screenlore studio pay.yaml --screen examples/invoices.html
    """
    from screenlore.automation.flows.plan import RunOptions
    from screenlore.automation.safety.policy import Policy
    from screenlore.models.loading import live_model

    with needs_extra("serve", "The studio"):
        from screenlore.serve.studio.app import open_studio, open_workbench

    settings = RunOptions(
        variables=acting.variables_of(var),
        secrets=secret or (),
        screen=screen,
        browser=browser,
        viewport=viewport,
        scale=scale,
        storage_state=storage_state,
        allow_launch=allow_launch,
        allow_outside=allow_outside,
        policy=Policy(allow or ()),
    )
    with open_workbench(flow, settings, live_model(model, config=config)) as workbench:
        page = open_studio(workbench, port)
        announce_page(page, f"The studio for {flow} is", as_json=as_json, opens=not no_open)
        page.run()
