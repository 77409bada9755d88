"""What `evaluate` and `compare` return."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

from screenlore.core.files import Record
from screenlore.evals.runner.costs import Figure, figures_of
from screenlore.evals.runner.run import ModelRun
from screenlore.evals.scorers.metrics import Groups, Tally, metrics_of
from screenlore.evals.stats.intervals import Interval
from screenlore.evals.stats.licences import restrictions_of
from screenlore.models.chat import ChatModel
from screenlore.models.members import unwrapped, wording_of


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """One model's scores. `accuracy` is `correct / (cases - unscored - errors)`, or None.

    `cannot_serve` are the categories of which every case was unsupported.
    """

    model: str
    cases: int
    correct: float
    unscored: int
    errors: int
    accuracy: float | None
    interval: Interval | None
    unreadable: int
    unsupported: int
    cannot_serve: tuple[str, ...]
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
    """`difference`, `interval` and `p_value` describe the `leader` minus the `runner_up`."""

    winner: str | None
    reason: str
    rule: str | None
    without_tree: Record | None = field(repr=False)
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


def summarise(model_run: ModelRun, groups: Groups, total: str) -> Evaluation:
    """`total` names the one of `totals` that decides, and goes into the formula."""
    candidate, statuses = model_run.candidate, Counter(model_run.statuses)
    totals = {
        name: groups.tally(model_run.values, model_run.scored, part) for name, part in groups.totals.items()
    }
    by = {
        name: {group: groups.tally(model_run.values, model_run.scored, part) for group, part in table.items()}
        for name, table in groups.tables.items()
    }
    model = unwrapped(candidate.model)
    about = {
        "ids": list(candidate.ids),
        "dialect": model.dialect.name if isinstance(model, ChatModel) else None,
        "wording": wording_of(model),
        "fingerprint": candidate.fingerprint,
        "settings": candidate.shareable_settings,
        "declared": candidate.declared.model_dump(exclude_none=True),
        "restrictions": restrictions_of(candidate.ids) or restrictions_of([candidate.name]),
        "timed": len(model_run.costs.seconds),
        "concurrent": model_run.costs.concurrent,
        "reused": model_run.reused,
    }
    problems = Counter(
        score.explanation.partition("\n")[0] for score in model_run.scores if score.value is None
    )
    return Evaluation(
        model=candidate.name,
        cases=len(model_run.scores),
        correct=totals["all"].correct,
        unscored=statuses["unscored"],
        errors=statuses["error"],
        accuracy=totals["all"].accuracy,
        interval=totals["all"].interval,
        unreadable=statuses["unreadable"],
        unsupported=statuses["unsupported"],
        cannot_serve=tuple(
            category
            for category, members in groups.tables["category"].items()
            if all(model_run.statuses[index] == "unsupported" for index in members)
        ),
        way=model_run.way,
        total=total,
        by=by,
        totals=totals,
        metrics=metrics_of(model_run.scores, groups),
        figures=figures_of(candidate, model_run.costs, totals[total].accuracy),
        about=about,
        problems=dict(problems.most_common(3)),
    )
