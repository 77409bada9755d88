"""What a step saw, kept for its trace."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from screenlore.core.answers import Match
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.watching.event import Event

_ECHO_SECONDS = 0.05


@dataclass
class Evidence:
    """`targets` are what the step found; `candidates` are what it saw in their place."""

    frame: Frame | None = None
    region: Box | None = None
    targets: Sequence[Match] = ()
    candidates: Sequence[Match] = ()
    acted_at: float | None = None
    inputs: list[tuple[float, float]] = field(default_factory=list)  # when each began and ended
    detail: str = ""
    outcome: str = ""
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def show(self, frame: Frame, region: Box | None, matches: Sequence[Match], *, is_hit: bool) -> None:
        self.frame, self.region = frame, region
        self.targets, self.candidates = (matches[:1], ()) if is_hit else ((), matches)

    @contextmanager
    def timing(self, activity: str) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self.seconds[activity] += time.monotonic() - began


def left_by_itself(event: Event, inputs: Iterable[tuple[float, float]]) -> bool:
    """Whether a transient ended unprompted, unlike a form that our input closed or a half-typed word."""
    if event.kind != "transient" or event.end is None:
        return False
    return not any(
        began <= event.end and (event.start < began or event.end <= ended + _ECHO_SECONDS)
        for began, ended in inputs
    )
