from __future__ import annotations

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result


def command(
    source: options.SourceArgument,
    model: options.ReaderOption = None,
    tree: options.TreeOption = None,
    icons: options.IconsOption = None,
    viewport: options.ViewportOption = "1280x800",
    scale: options.ScaleOption = 1.0,
    storage_state: options.StorageStateOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """List what is on an image or a screen, each with a name that finds it alone.

    Example: screenlore elements examples/invoices.html
    """
    from screenlore.automation.inspecting import elements

    browser = options.browser_keywords(viewport, scale, storage_state)
    listed = elements(source, model=model, tree=tree, icons=icons, **browser)
    if as_json:
        print_json({"elements": [each.to_json() for each in listed]})
    elif listed:
        print_result("\n".join(f"{each} ({each.point.x:.0f}, {each.point.y:.0f})" for each in listed))
