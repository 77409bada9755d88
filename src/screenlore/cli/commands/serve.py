from __future__ import annotations

from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_progress, print_result
from screenlore.core.extras import needs_extra
from screenlore.core.limits import MAX_BODY_BYTES


def command(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any free port.")] = 8700,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a key.")
    ] = "127.0.0.1",
    api_key_env: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The variable with the callers' key. [default: SCREENLORE_API_KEY]"
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that callers reach it by, as behind a proxy."),
    ] = None,
    max_requests: Annotated[
        int, typer.Option(metavar="N", min=1, help="Calls under way on each path; more get 429.")
    ] = 128,
    max_body: Annotated[
        int, typer.Option(metavar="MIB", min=1, help="The largest request; larger get 413.")
    ] = MAX_BODY_BYTES // 2**20,
    model: options.ModelOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Serve the configured models at one OpenAI-compatible endpoint.

    Example: screenlore serve --port 8700 --config screenlore.toml
    """
    with needs_extra("serve", "The gateway"):
        from screenlore.serve.gateway.app import open_gateway

    listener = open_gateway(
        host=host,
        port=port,
        model=model,
        config=config,
        api_key_env=api_key_env,
        allowed_hosts=allow_host or (),
        max_requests=max_requests,
        max_body_bytes=max_body * 2**20,
    )
    if as_json:
        print_json({"url": f"{listener.url}/v1", "docs": f"{listener.url}/docs"})
    else:
        print_result(f"Serving at {listener.url}/v1")
        print_progress(f"The routes are described at {listener.url}/docs. Ctrl-C stops it.")
    listener.run()
