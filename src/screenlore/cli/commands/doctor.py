from __future__ import annotations

from dataclasses import asdict
from typing import Annotated, Literal

import typer

from screenlore.cli import options
from screenlore.cli.output import print_json, print_result
from screenlore.core.errors import ModelError

_INDENT = " " * 8


def command(
    model: Annotated[
        str | None,
        typer.Option(
            "--model", "-m", metavar="MODEL", help="Also test this model on a drawn calibration screen."
        ),
    ] = None,
    screen: Annotated[
        str | None,
        typer.Option(
            "--screen", metavar="SCREEN", help="Instead, show a test window on this screen and use it."
        ),
    ] = None,
    browser: Annotated[
        Literal["chromium", "firefox"], typer.Option(help="For the test window.")
    ] = "chromium",
    config: options.ConfigOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> int:
    """Check the browser, the display, the extras and a model.

    Example: screenlore doctor --model inclusionAI/UI-Venus-1.5-2B@http://localhost:8000/v1
    """
    from screenlore.doctor.checks import check_screen, check_setup

    findings = []
    for finding in check_screen(screen, browser) if screen else check_setup(model, config):
        findings.append(finding)
        if not as_json:
            print_result(f"{finding.status:8}{finding.name}: {finding.detail}".replace("\n", "\n" + _INDENT))
    healthy = all(finding.status != "failed" for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": list(map(asdict, findings))})
    return 0 if healthy else ModelError.exit_code
