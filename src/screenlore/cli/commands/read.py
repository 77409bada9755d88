from __future__ import annotations

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result


def command(
    image: options.ImageArgument,
    draw: options.DrawOption = None,
    model: options.ModelOption = None,
    tree: options.TreeOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Print the text in an image, in reading order.

    Example: screenlore read screen.png --json
    """
    from screenlore.core.images import load_image
    from screenlore.models.loading import load_model
    from screenlore.verbs.drawing import check_drawing_path, save_drawing
    from screenlore.verbs.images import read

    check_drawing_path(draw, image)
    picture = load_image(image)
    answer = read(picture, model=load_model(model, config=config), tree=tree)
    if draw:
        save_drawing(draw, picture, answer)
    if as_json:
        print_json(answer.to_json())
    elif answer.spans:
        print_result(answer.text)
