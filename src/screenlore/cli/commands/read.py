from __future__ import annotations

from screenlore.cli.options import (
    ConfigOption,
    DebugOption,
    ImageArgument,
    JsonOption,
    ModelOption,
    TreeOption,
)
from screenlore.cli.output import print_json, print_result


def command(
    image: ImageArgument,
    model: ModelOption = None,
    tree: TreeOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    debug: DebugOption = False,
) -> None:
    """Print the text in an image, in reading order.

    Example: screenlore read screen.png --json
    """
    from screenlore.models.specs import load_model
    from screenlore.perceive.verbs import read

    answer = read(image, model=load_model(model, config=config), tree=tree)
    if as_json:
        print_json(answer.to_json())
    elif answer.spans:
        print_result(answer.text)
