"""What a model may do. It is fixed before a run, so nothing on the screen can change it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from screenlore.core.errors import StepFailed


class Refused(StepFailed):
    """The action was not carried out. The message tells the model why, and it may try something else."""

    kind = "refused"


class NeedsUser(StepFailed):
    """Only a person can take this further."""

    kind = "needs_user"


@dataclass(frozen=True)
class Policy:
    """`allow` names sites besides the starting one. `secrets` fill their ${name} in typed text.

    `ask` puts a yes-or-no question to the person. Without it, whatever needs asking raises NeedsUser,
    unless `yes` has agreed beforehand. With `dry_run`, actions are judged and never sent.
    Only what is in the folder `files` may be uploaded.
    """

    allow: Sequence[str] = ()
    yes: bool = False
    dry_run: bool = False
    ask: Callable[[str], bool] | None = None
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    files: Path | None = None


def terminal_question() -> Callable[[str], bool] | None:
    """A way to ask at the terminal, if there is one."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        return None

    def ask(question: str) -> bool:
        # The question quotes the screen, which must not be able to drive the terminal.
        print("".join(filter(str.isprintable, question)), end=" [y/N] ", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    return ask
