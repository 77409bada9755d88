"""What a step saw, kept for its trace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from screenlore.core.answers import Match
from screenlore.core.frames import Frame
from screenlore.core.geometry import Box


@dataclass
class Evidence:
    """`targets` are what the step found; `candidates` are what it saw in their place."""

    frame: Frame | None = None
    region: Box | None = None
    targets: Sequence[Match] = ()
    candidates: Sequence[Match] = ()
    acted_at: float | None = None
    inputs: list[tuple[float, float]] = field(default_factory=list)  # when each began and ended
    outcome: str = ""
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def show(self, frame: Frame, region: Box | None, matches: Sequence[Match], *, is_hit: bool) -> None:
        self.frame, self.region = frame, region
        self.targets, self.candidates = (matches[:1], ()) if is_hit else ((), matches)
