from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result
from screenlore.core.errors import InputError


def command(
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="MODEL", help="Only this model, and its members.")
    ] = None,
    probe: Annotated[bool, typer.Option(help="Ask each server whether it is up.")] = True,
    prompts: Annotated[bool, typer.Option("--prompts", help="Print the prompts of --model instead.")] = False,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """List the configured models and routes, and say which can answer.

    Example: screenlore models --config screenlore.toml
    """
    from screenlore.models.listing import list_models
    from screenlore.models.loading import load_catalog
    from screenlore.models.members import prompts_of

    catalog = load_catalog(config)
    if prompts:
        if model is None:
            raise InputError("Whose prompts? Add --model.")
        return _print_prompts(prompts_of(catalog.model(model)), as_json)
    entries, default, path = (
        list_models(catalog, model, probe=probe),
        catalog.config.default,
        catalog.config.path,
    )
    if as_json:
        return print_json(
            {"config": path and str(path), "default": default, "models": list(map(asdict, entries))}
        )
    width = max(len(entry.name) for entry in entries)
    for entry in entries:
        what = f"{entry.kind}: {entry.source}" if entry.kind != entry.name else entry.source
        speaks = f", speaking {entry.dialect}" if entry.dialect else ""
        print_result(
            f"{'*' if entry.name == default else ' '} {entry.name:{width}}  {entry.status:9}  {what}{speaks}"
        )
        if entry.detail:
            print_result(f"{'':{width + 15}}{entry.detail}")
    return None


def _print_prompts(prompts: dict[str, str], as_json: bool) -> None:
    if as_json:
        print_json({"prompts": prompts})
    else:
        print_result("\n\n".join(f"--- {name}.txt\n{text}" for name, text in prompts.items()))
