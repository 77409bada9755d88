from __future__ import annotations

from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result


def command(
    image: options.ImageArgument,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="What to ask about it.")],
    model: options.ModelOption = None,
    tree: options.TreeOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Ask a vision model a question about an image.

    Example: screenlore ask screen.png "Which tab is open?" --model hf:HuggingFaceTB/SmolVLM-256M-Instruct
    """
    from screenlore.models.loading import load_model
    from screenlore.verbs.images import ask

    answer = ask(image, question, model=load_model(model, config=config), tree=tree)
    if as_json:
        print_json(answer.to_json())
    else:
        print_result(answer.text)
