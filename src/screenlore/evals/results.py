"""What `evaluate` and `compare` return."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

from screenlore.core.files import Record
from screenlore.evals.decide.licences import restrictions_of
from screenlore.evals.decide.statistics import Interval
from screenlore.evals.running.costs import Figure, figures_of
from screenlore.evals.running.sitting import Sitting
from screenlore.evals.scoring.metrics import Groups, Tally, metrics_of
from screenlore.models.chat import ChatModel
from screenlore.models.members import unwrapped


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """One model's scores. `accuracy` is `correct / (cases - unscored - errors)`, or None."""

    model: str
    cases: int
    correct: float
    unscored: int
    errors: int
    accuracy: float | None
    interval: Interval | None
    unreadable: int
    unsupported: int
    way: str
    total: str = field(repr=False)
    by: dict[str, dict[str, Tally]] = field(repr=False)
    totals: dict[str, Tally] = field(repr=False)
    metrics: Record = field(repr=False)
    figures: dict[str, Figure] = field(repr=False)
    about: Record = field(repr=False)
    problems: dict[str, int] = field(repr=False)
    without_tree: Evaluation | None = field(default=None, repr=False)
    suite: Record = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    report: Path | None = None

    def to_json(self) -> Record:
        return _jsonable(asdict(self))


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`difference`, `interval` and `p_value` are of the `leader` less the `runner_up`."""

    winner: str | None
    reason: str
    rule: str | None
    leader: str | None
    runner_up: str | None
    difference: float | None
    interval: Interval | None
    p_value: float | None
    conclusive: bool
    provisional: bool
    more_cases: int | None
    evidence: str = field(repr=False)
    pairs: list[Record] = field(repr=False)
    models: list[Evaluation] = field(repr=False)
    settings: Record = field(repr=False)
    suite: Record = field(repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    locked: Path | None = None
    report: Path | None = None
    decision: Path | None = None

    def to_json(self) -> Record:
        return _jsonable(asdict(self))


def _jsonable(record: Record) -> Record:
    def plain(value: object) -> object:
        if isinstance(value, dict):
            return _jsonable(value)
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return str(value) if isinstance(value, Path) else value

    return {key: plain(value) for key, value in record.items()}


def summarise(sitting: Sitting, groups: Groups, total: str) -> Evaluation:
    """`total` names the one of `totals` that decides, and goes into the formula."""
    contestant, statuses = sitting.contestant, Counter(sitting.statuses)
    totals = {
        name: groups.tally(sitting.scores, sitting.scored, part) for name, part in groups.totals.items()
    }
    by = {
        name: {group: groups.tally(sitting.scores, sitting.scored, part) for group, part in table.items()}
        for name, table in groups.tables.items()
    }
    model = unwrapped(contestant.model)
    about = {
        "ids": list(contestant.ids),
        "dialect": model.dialect.name if isinstance(model, ChatModel) else None,
        "fingerprint": contestant.fingerprint,
        "settings": contestant.shareable_settings,
        "declared": contestant.declared.model_dump(exclude_none=True),
        "restrictions": restrictions_of(contestant.ids) or restrictions_of([contestant.name]),
        "timed": len(sitting.costs.seconds),
        "concurrent": sitting.costs.concurrent,
        "reused": sitting.reused,
    }
    problems = Counter(mark.how.partition("\n")[0] for mark in sitting.marks if mark.score is None)
    return Evaluation(
        model=contestant.name,
        cases=len(sitting.marks),
        correct=totals["all"].correct,
        unscored=statuses["unscored"],
        errors=statuses["error"],
        accuracy=totals["all"].accuracy,
        interval=totals["all"].interval,
        unreadable=statuses["unreadable"],
        unsupported=statuses["unsupported"],
        way=sitting.way,
        total=total,
        by=by,
        totals=totals,
        metrics=metrics_of(sitting.marks, groups),
        figures=figures_of(contestant, sitting.costs, totals[total].accuracy),
        about=about,
        problems=dict(problems.most_common(3)),
    )
