from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result
from screenlore.core.errors import InputError
from screenlore.core.geometry import parse_box, parse_point


def command(
    image: options.ImageArgument,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.png", help="Where to write it.")],
    query: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="What to cut out; by default the main subject.")
    ] = None,
    box: Annotated[
        str | None, typer.Option(metavar="X1,Y1,X2,Y2", help="Cut out what this box holds.")
    ] = None,
    point: Annotated[str | None, typer.Option(metavar="X,Y", help="Cut out what lies here.")] = None,
    mask: options.MaskOption = False,
    draw: options.DrawOption = None,
    model: options.ModelOption = None,
    segmenter: options.SegmenterOption = None,
    device: options.DeviceOption = None,
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Cut a thing out of an image, with a soft edge or as a binary mask.

    Example: screenlore cutout photo.jpg "the dog" -o dog.png
    """
    from screenlore.core.images import load_image
    from screenlore.models.loading import load_model
    from screenlore.verbs.cutout import cutout, png_path
    from screenlore.verbs.drawing import check_drawing_path, save_drawing

    if png_path(out).exists() and image.exists() and out.samefile(image):
        raise InputError(f"{out} is the image itself. Choose another place for the cut-out.")
    check_drawing_path(draw, image)
    picture = load_image(image)
    result = cutout(
        picture,
        query,
        box=None if box is None else parse_box(box),
        point=None if point is None else parse_point(point),
        mask=mask,
        model=load_model(model, config=config, device=device),
        segmenter=segmenter,
        device=device,
    )
    if result:
        result.save(out)
    if draw:
        save_drawing(draw, picture, result.answer)
    if as_json:
        print_json({**result.to_json(), "file": str(out) if result else None})
    else:
        print_result(f"wrote {out}: {result.method}" if result else f"absent: {result.method}")
    return 0 if result else 1
