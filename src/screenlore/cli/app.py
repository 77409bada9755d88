"""The `screenlore` program: its commands, and what becomes of an error."""

from __future__ import annotations

import importlib
import inspect
import io
import pkgutil
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from screenlore.cli import commands
from screenlore.cli.options import DebugOption
from screenlore.cli.output import print_json, print_progress, print_result, print_traceback
from screenlore.core.errors import InputError, ScreenloreError

COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]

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
    """Eyes for screen automation: watch a screen, find things on it, and act on it.

    Example: screenlore find screen.png "Save button"
    """


def _help_of(command: Callable[..., object]) -> dict[str, Any]:
    """A docstring ends in an example. The backspace keeps it from being rewrapped, so it can be pasted."""
    about, _, example = (inspect.getdoc(command) or "").partition("\n\nExample: ")
    lines = " \\\n    ".join(example.splitlines())
    return {
        "help": f"{about}\n\n\b\nExample:\n  {lines}",
        "short_help": about.partition(". ")[0].rstrip(".") + ".",
        "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
    }


def build_app(only: str | None = None) -> typer.Typer:
    """With `only`, build that command alone, which halves the time that its help takes."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    if only is None:
        app.callback(**_help_of(_root))(_root)
    for name in [only] if only else COMMANDS:
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        app.command(name, **_help_of(command))(command)
    return app


def _dispatch(first: str, *rest: str) -> int:
    if first in COMMANDS:
        return int(build_app(first)(args=rest, prog_name=f"screenlore {first}", standalone_mode=False) or 0)
    return int(build_app()(args=[first, *rest], prog_name="screenlore", standalone_mode=False) or 0)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code."""
    flags = arguments[: arguments.index("--")] if "--" in arguments else arguments

    def fail(kind: str, message: str, code: int) -> int:
        if "--debug" in flags and (error := sys.exception()):
            print_traceback(error)
        print_progress(f"error: {message}")
        if "--json" in flags:
            print_json({"error": {"kind": kind, "message": message}})
        return code

    try:
        return _dispatch(*arguments or ["--help"])
    except ScreenloreError as error:
        return fail(error.kind, str(error), error.exit_code)
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except typer.TyperException as error:
        return fail("usage", f"{error.format_message()}\nAdd --help to see how it is used.", _USAGE)
    except MemoryError:
        return fail(
            InputError.kind, "There is not enough memory. Use smaller input, or fewer workers.", _USAGE
        )
    except Exception as error:
        message = f"{type(error).__name__}: {error}\nThis is a bug in screenlore. Add --debug and report it."
        return fail("bug", message, _BUG)


def _hang_up(number: int, _frame: object) -> None:
    """A terminal that closes sends the signal twice, and the second must not cut the unwinding short."""
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Pillow warns of odd metadata, and of a size that we go on to refuse.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Unwind as for Ctrl-C, so that held keys are released and browsers closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # nohup ignores it
        signal.signal(signal.SIGHUP, _hang_up)
    sys.exit(run(sys.argv[1:]))
