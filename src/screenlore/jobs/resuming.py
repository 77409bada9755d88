"""Whether logged replies came from the weights that a server has now.

A fingerprint cannot see weights that were swapped behind an address. So a log's keys end in a suffix for each
set of weights, and a run takes up a set only if the server's listing and a few fresh replies agree with it.
"""

from __future__ import annotations

import difflib
import itertools
import math
import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from screenlore.core.errors import ModelError
from screenlore.core.files import Record

# A logged answer as JSON, and a function that asks for it again or raises ModelError.
Probe: TypeAlias = tuple[Record, Callable[[], Record]]

# Wald's sequential test: three changed answers in a row reject a log, and six unchanged accept it.
_CHANGED, _ALIKE, _REJECT, _ACCEPT = 4, -1, 12, -6
_MAX_PROBES, _MAX_FAILURES = 40, 3
_OUTLIER_RATIO = 4  # an outlier is this many times further from two answers than they are from each other
# Batching and rounding move the answers of unchanged weights by up to about this much.
_NOISE_PIXELS, _NOISE_SHARE_OF_WORDS = 8, 0.2


@dataclass(frozen=True)
class Resumption:
    """`suffix` ends the keys that this run reads and writes.

    With an `outage`, the logged replies could not be checked, so none may be added.
    """

    suffix: str = ""
    note: str | None = None
    outage: str | None = None


def split_key(key: str) -> tuple[str, str]:
    """A logged key without its suffix, and the suffix: nothing, or /LISTING/NONCE."""
    stem, slash, rest = key.partition("/")
    return stem, slash + rest


def resume(
    name: str, listing: str, logged: Sequence[str], probes: Callable[[str], Iterable[Probe]]
) -> Resumption:
    """`logged` are the suffixes under which this run's work is in the log, the latest first."""
    for suffix in logged:
        listed_then = suffix and suffix.split("/")[1]
        if listing and listed_then and listing != listed_then:
            continue
        try:
            if answers_alike(probes(suffix)):
                return Resumption(suffix)
        except ModelError as error:
            note = f"{name} does not answer, so its logged replies were used without a check."
            return Resumption(suffix, note, outage=str(error))
    if not logged:
        return Resumption(f"/{listing}/" if listing else "")
    note = (
        f"The model behind {name} has changed since its replies were logged, so it was asked afresh. "
        "The earlier replies stay in the log."
    )
    return Resumption(f"/{listing}/{secrets.token_hex(4)}", note)


def answers_alike(probes: Iterable[Probe]) -> bool:
    """Raises ModelError if the model fails too often to tell."""
    evidence, failures, checked = 0, [], 0
    for logged, ask in itertools.islice(probes, _MAX_PROBES):
        try:
            evidence += _evidence(logged, ask)
            checked += 1
        except ModelError as error:
            failures.append(error)
        if not _ACCEPT < evidence < _REJECT or len(failures) == _MAX_FAILURES:
            break
    if len(failures) > checked:
        raise failures[-1]
    return evidence <= 0


def _evidence(logged: Record, ask: Callable[[], Record]) -> int:
    """A differing answer is asked for once more, to tell changed weights from a server that varies."""
    fresh = ask()
    if (moved := _distance(logged, fresh)) <= 1:
        return _ALIKE
    again = ask()
    to_fresh, to_logged = _distance(again, fresh), _distance(again, logged)
    # With unchanged weights, the logged answer is the odd one out no more often than the fresh one is.
    if min(moved, to_logged) > max(1, _OUTLIER_RATIO * to_fresh):
        return _CHANGED
    return -_CHANGED if min(moved, to_fresh) > max(1, _OUTLIER_RATIO * to_logged) else _ALIKE


def _distance(one: Record, other: Record) -> float:
    """The distance is at most 1 for answers that differ only by noise."""
    points, other_points = ([match["point"] for match in each.get("matches", ())] for each in (one, other))
    if (one.get("count"), len(points)) != (other.get("count"), len(other_points)):
        return math.inf
    pixels = max((min(math.dist(point, near) for near in other_points) for point in points), default=0)
    words = 1 - difflib.SequenceMatcher(None, _words(one), _words(other)).ratio()
    return max(pixels / _NOISE_PIXELS, words / _NOISE_SHARE_OF_WORDS)


def _words(answer: Record) -> list[str]:
    texts = (part.get("text", "") for part in (answer, *answer.get("spans", ())))
    return re.findall(r"\w+", " ".join(texts).casefold())
