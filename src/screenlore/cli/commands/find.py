from __future__ import annotations

from typing import Annotated

import typer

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
    query: Annotated[str, typer.Argument(metavar="QUERY", help="What to look for, in plain words.")],
    model: ModelOption = None,
    tree: TreeOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
    debug: DebugOption = False,
) -> int:
    """Say where something is in an image, or that it is absent.

    Example: screenlore find screen.png "Pay right of INV-1014"
    """
    from screenlore.models.specs import load_model
    from screenlore.perceive.verbs import find

    answer = find(image, query, model=load_model(model, config=config), tree=tree)
    if as_json:
        print_json(answer.to_json())
    elif answer:
        for match in answer.matches:
            print_result(f"{'ambiguous' if answer.ambiguous else 'found'}: {match}")
    else:
        print_result("absent" + "".join(f"\nnearest: {match}" for match in answer.nearest))
    return 0 if answer else 1
