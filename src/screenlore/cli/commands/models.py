from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result
from screenlore.core.errors import InputError, ModelError


def command(
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="MODEL", help="Only this model, and its members.")
    ] = None,
    probe: Annotated[bool, typer.Option(help="Ask each server whether it is up.")] = True,
    prompts: Annotated[bool, typer.Option("--prompts", help="Print the prompts of --model instead.")] = False,
    fetch_prompts: Annotated[
        bool,
        typer.Option("--fetch-prompts", help="Download the vendors' own prompts, and use them from now on."),
    ] = False,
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

    if fetch_prompts:
        return _fetch_prompts(as_json)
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
        for line in filter(None, (entry.wording and f"prompts: {entry.wording}", entry.detail)):
            print_result(f"{'':{width + 15}}{line}")
    return None


def _fetch_prompts(as_json: bool) -> None:
    from screenlore.models.vendors.fetching import fetch_prompts

    failures = fetch_prompts()
    if as_json:
        print_json({"files": [asdict(file) | {"error": failure} for file, failure in failures.items()]})
    for file, failure in () if as_json else failures.items():
        place = f"{file.repository} at {file.commit[:7]}: {file.path}"
        print_result(f"FAILED  {place} ({failure})" if failure else f"ok      {place}")
    if failed := sum(map(bool, failures.values())):
        raise ModelError(
            f"{failed} of {len(failures)} files could not be fetched, so their prompts stay screenlore's.\n"
            'Run this again, or set vendor = "FOLDER" to a checkout of the repository.'
        )


def _print_prompts(prompts: dict[str, str], as_json: bool) -> None:
    if as_json:
        print_json({"prompts": prompts})
    else:
        print_result("\n\n".join(f"--- {name}.txt\n{text}" for name, text in prompts.items()))
