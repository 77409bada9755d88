from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result


def command(
    image: options.ImageArgument,
    query: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="What to look for, in plain words.")
    ] = None,
    like: Annotated[
        Path | None,
        typer.Option("--like", metavar="CROP.png", help="Look for what this image shows, at any size."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="List everything that fits.")] = False,
    draw: options.DrawOption = None,
    model: options.ModelOption = None,
    tree: options.TreeOption = None,
    icons: options.IconsOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Say where something is in an image, or that it is absent.

    Example: screenlore find screen.png "Pay right of INV-1014"
    """
    from screenlore.core.images import load_image
    from screenlore.models.loading import load_model
    from screenlore.verbs.drawing import check_drawing_path, save_drawing
    from screenlore.verbs.images import find

    if (query is None) == (like is None):
        raise typer.BadParameter("give either QUERY or --like CROP.png")
    check_drawing_path(draw, image, like)
    picture = load_image(image)
    chosen = None if like and not model else load_model(model, config=config)
    answer = find(picture, query, like=like, every=every, model=chosen, tree=tree, icons=icons)
    if draw:
        save_drawing(draw, picture, answer)
    if as_json:
        print_json(answer.to_json())
    elif answer:
        for match in answer.matches:
            print_result(f"{'ambiguous' if answer.ambiguous else 'found'}: {match}")
    else:
        print_result("absent" + "".join(f"\nnearest: {match}" for match in answer.nearest))
    return 0 if answer else 1
