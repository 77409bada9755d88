"""The `screenlore` program: its commands, and what becomes of an error."""

from __future__ import annotations

import importlib
import io
import pkgutil
import signal
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated

import typer

from screenlore.cli import commands
from screenlore.cli.options import DebugOption
from screenlore.cli.output import print_json, print_progress, print_result
from screenlore.core.errors import ScreenloreError

_USAGE, _BUG, _INTERRUPTED = 2, 4, 130


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print_result(f"screenlore {version('screenlore')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    debug: DebugOption = False,
) -> None:
    """Eyes for screen automation: watch a screen, find things on it, and act on it."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    app.callback()(_root)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(importlib.import_module(f"{commands.__name__}.{module.name}").command)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code."""
    flags = arguments[: arguments.index("--")] if "--" in arguments else arguments

    def fail(kind: str, message: str, code: int) -> int:
        if "--debug" in flags:
            traceback.print_exc()
        print_progress(f"error: {message}")
        if "--json" in flags:
            print_json({"error": {"kind": kind, "message": message}})
        return code

    try:
        return int(
            build_app()(args=arguments or ["--help"], prog_name="screenlore", standalone_mode=False) or 0
        )
    except ScreenloreError as error:
        return fail(error.kind, str(error), error.exit_code)
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except typer.TyperException as error:
        return fail("usage", f"{error.format_message()}\nAdd --help to see how it is used.", _USAGE)
    except Exception as error:
        message = f"{type(error).__name__}: {error}\nThis is a bug in screenlore. Add --debug and report it."
        return fail("bug", message, _BUG)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    # Unwind as for Ctrl-C, so that held keys are released and browsers closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))
