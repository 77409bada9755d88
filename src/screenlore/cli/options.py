"""Arguments and options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

ImageArgument = Annotated[Path, typer.Argument(metavar="IMAGE", help="A screenshot or any other image.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
DebugOption = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="auto (the default on a live screen), builtin (on an image), tree, "
        "ID@URL, hf:ID, mlx:ID, replay:FILE or a configured name.",
    ),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="The configuration, in place of ./screenlore.toml."),
]
TreeOption = Annotated[
    Path | None,
    typer.Option("--tree", metavar="FILE", help="The image's accessibility tree, for models that use one."),
]
ScreenOption = Annotated[
    str,
    typer.Option("--screen", metavar="SCREEN", help="A URL, an HTML file, cdp:ADDRESS, desktop or android."),
]
ViewportOption = Annotated[str, typer.Option("--viewport", metavar="WxH", help="The browser's size.")]
ScaleOption = Annotated[float, typer.Option("--scale", help="The browser's device scale.")]
HeadedOption = Annotated[bool, typer.Option("--headed", help="Show the browser's window.")]
StorageStateOption = Annotated[
    Path | None, typer.Option("--storage-state", metavar="FILE", help="A login saved by Playwright.")
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", metavar="N", min=1, help="How many to work on at once.")
]
ClusterOption = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="A Dask scheduler to spread the work over.")
]
MaskOption = Annotated[bool, typer.Option("--mask", help="Write a binary mask in place of a cut-out.")]
SegmenterOption = Annotated[
    str | None, typer.Option("--segmenter", metavar="ID", help="Another SAM 2 checkpoint, by id or folder.")
]
DeviceOption = Annotated[
    str | None,
    typer.Option("--device", metavar="DEVICE", help="Where PyTorch runs: cpu, cuda, cuda:N or mps."),
]
DrawOption = Annotated[
    Path | None, typer.Option("--draw", metavar="OUT.png", help="Save the image with the answer drawn on it.")
]
IconsOption = Annotated[
    Path | None, typer.Option("--icons", metavar="FOLDER", help="The app's icons, from screenlore learn.")
]
SourceArgument = Annotated[
    str,
    typer.Argument(
        metavar="IMAGE_OR_SCREEN", help="An image, a URL, an HTML file, cdp:ADDRESS, desktop or android."
    ),
]
ReaderOption = Annotated[
    str | None,
    typer.Option(
        "--model", "-m", metavar="MODEL", help="auto (the default), builtin for pixels only, or tree."
    ),
]


def browser_keywords(viewport: str, scale: float, storage_state: Path | None) -> dict[str, Any]:
    """Those that were set."""
    given = {"viewport": viewport, "scale": scale, "storage_state": storage_state}
    return {key: value for key, value in given.items() if value not in ("1280x800", 1.0, None)}
