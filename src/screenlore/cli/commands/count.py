from __future__ import annotations

from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result


def command(
    image: options.ImageArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="What to count, in plain words.")],
    draw: options.DrawOption = None,
    model: options.ModelOption = None,
    tree: options.TreeOption = None,
    icons: options.IconsOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Say how many things in an image fit a description.

    Example: screenlore count screen.png "Pay buttons"
    """
    from screenlore.core.images import load_image
    from screenlore.models.loading import load_model
    from screenlore.verbs.drawing import check_drawing_path, save_drawing
    from screenlore.verbs.images import count

    check_drawing_path(draw, image)
    picture = load_image(image)
    answer = count(picture, query, model=load_model(model, config=config), tree=tree, icons=icons)
    if draw:
        save_drawing(draw, picture, answer)
    if as_json:
        print_json(answer.to_json())
    else:
        print_result(str(answer.count))
