"""Scoring one model on a suite, and choosing among several."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from screenlore.core.errors import InputError, Unsupported
from screenlore.core.files import RUNS_FOLDER, Record
from screenlore.evals.decide.evidence import evidence, more_cases, notes_on
from screenlore.evals.decide.lock import lock_default
from screenlore.evals.decide.verdict import decide, standings_of
from screenlore.evals.exams import open_exam
from screenlore.evals.outputs.files import DECISION_NAME, REPORT_NAME, SHEET_NAMES, write_outputs
from screenlore.evals.results import Comparison, Evaluation, summarise
from screenlore.evals.running.contestants import Contestant, enter
from screenlore.evals.running.log import RunLog, Staffing, open_log
from screenlore.evals.running.sitting import Examiner, OnProgress, Sitting
from screenlore.evals.scoring.metrics import Groups
from screenlore.evals.trials import Exam
from screenlore.models.config import checked_table
from screenlore.models.settings import CompareSettings
from screenlore.models.specs import ConfigPath, ModelLike, load_catalog

PathLike = str | os.PathLike[str]


def evaluate(
    suite: PathLike,
    model: ModelLike = None,
    *,
    judge: ModelLike = None,
    total: Literal["all", "present"] | None = None,
    tree: bool | Literal["both"] = True,
    out: PathLike | None = None,
    limit: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    allow_outside: bool = False,
    yes: bool = False,
    config: ConfigPath = None,
    on_progress: OnProgress | None = None,
) -> Evaluation:
    """Score a model on a suite. Replies already in the log in `out` are not asked for again.

    `tree` says whether the model gets the accessibility tree; with "both" it is scored each way.
    `yes` lets it pay, delete and send in a task.
    `on_progress` is called with the number of replies so far and in all.
    """
    exam = open_exam(Path(suite), limit=limit, allow_outside=allow_outside, yes=yes)
    staffing, rule = Staffing(workers, cluster), _rule(config, total=total)
    with _run(exam, [model], judge, tree, out, staffing, config, on_progress, rule.total) as run:
        (result,) = run.models
        if result.unsupported == result.cases:
            raise Unsupported(run.log.reply(run.sittings[0].keys[0])["message"])
        notes = notes_on(run.exam, run.models, run.judge)
        result = replace(result, suite=run.suite, notes=notes, report=run.folder / REPORT_NAME)
        write_outputs(run.folder, result, run.sittings, run.log)
    return result


def compare(
    suite: PathLike,
    *models: ModelLike | Sequence[ModelLike],
    judge: ModelLike = None,
    prefer: str | None = None,
    margin: float | None = None,
    order: str | Sequence[str] | None = None,
    total: Literal["all", "present"] | None = None,
    lock: bool = False,
    tree: bool | Literal["both"] = True,
    out: PathLike | None = None,
    limit: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    allow_outside: bool = False,
    yes: bool = False,
    config: ConfigPath = None,
    on_progress: OnProgress | None = None,
) -> Comparison:
    """Score two models or more, given singly or as a list, and name a winner. See `evaluate`.

    `prefer`, `margin` (in points), `order` and `total` overrule `[compare]` in the configuration. With
    `lock`, the winner becomes the default, unless errors or unscored cases remain: see `.locked`.
    """
    named: list[ModelLike] = []
    for model in models:
        named += [model] if isinstance(model, str) or not isinstance(model, Sequence) else model
    if len(named) < 2:
        raise InputError("A comparison needs two models or more. To score one, use eval.")
    if order is not None:
        order = order.replace(",", " ").split() if isinstance(order, str) else list(order)
    staffing = Staffing(workers, cluster)
    rule = _rule(config, prefer=prefer, margin=margin, order=order, total=total)
    exam = open_exam(Path(suite), limit=limit, allow_outside=allow_outside, yes=yes)
    with _run(exam, named, judge, tree, out, staffing, config, on_progress, rule.total) as run:
        result = _compared(run, rule, lock)
        write_outputs(run.folder, result, run.sittings, run.log)
    return result


def _rule(config: ConfigPath, **stated: object) -> CompareSettings:
    """`[compare]` of the configuration, overruled by each of `stated` that is not None."""
    changes = {key: value for key, value in stated.items() if value is not None}
    return checked_table(
        "the rule", load_catalog(config).config.compare.model_dump() | changes, CompareSettings
    )


@dataclass(frozen=True)
class _Run:
    """The first `sittings` are those of `models`, in order; any more are the same without the tree."""

    exam: Exam
    folder: Path
    log: RunLog
    groups: Groups
    sittings: list[Sitting]
    models: list[Evaluation]
    judge: str | None

    @property
    def suite(self) -> Record:
        exam = self.exam
        counts = {"cases": len(exam.trials), "screens": int(self.groups.screens.max()) + 1}
        return {"name": exam.name, "layout": exam.layout, "hash": exam.digest, **counts, "judge": self.judge}


@contextmanager
def _run(
    exam: Exam,
    models: Sequence[ModelLike],
    judge: ModelLike,
    tree: bool | str,
    out: PathLike | None,
    staffing: Staffing,
    config: ConfigPath,
    on_progress: OnProgress | None,
    total: str,
) -> Iterator[_Run]:
    """The log stays locked inside the block, so that two runs never write one folder."""
    if tree not in (True, False, "both"):
        raise InputError(f'tree is True, False or "both", not {tree!r}.')
    contestants = [enter(model, config) for model in models]
    referee = None if judge is None else enter(judge, config)
    _check_images(exam, contestants)
    both_ways = [tree == "both" and bool(exam.with_trees) and one.can_do_either for one in contestants]
    entries = [(one, bool(tree)) for one in contestants]
    entries += [(one, False) for one, twice in zip(contestants, both_ways, strict=True) if twice]
    folder = (_default_folder(exam) if out is None else Path(out)).absolute()
    if exam.path.resolve() in [folder.resolve() / name for name in SHEET_NAMES]:
        raise InputError(f"The results would replace the suite, {exam.path}. Choose another --out.")
    with open_log(folder) as log:
        examiner = Examiner(exam, log, referee, staffing, on_progress)
        sittings, groups = examiner.sit(entries), Groups(exam)
        exam = replace(exam, notes=(*examiner.notes, *exam.notes))
        summaries = [summarise(sitting, groups, total) for sitting in sittings]
        treeless = iter(summaries[len(contestants) :])
        results = [
            replace(summary, without_tree=next(treeless) if twice else None)
            for summary, twice in zip(summaries, both_ways, strict=False)
        ]
        yield _Run(exam, folder, log, groups, sittings, results, referee.name if referee else None)


def _check_images(exam: Exam, contestants: Sequence[Contestant]) -> None:
    if exam.lacks_images and (needy := next((one for one in contestants if not one.is_replay), None)):
        raise InputError(
            f"{needy.name} needs the suite's images, and none is there, such as {exam.lacks_images}.\n"
            "Put them in place. Only replay:FILE can be scored without."
        )


def _default_folder(exam: Exam) -> Path:
    """The same for each run of one suite, which is how a run resumes."""
    place = hashlib.sha256(os.fsencode(exam.path.resolve())).hexdigest()[:6]
    return RUNS_FOLDER / "-".join(["scores", *re.findall(r"\w+", exam.name[:60]), place])


def _compared(run: _Run, rule: CompareSettings, lock: bool) -> Comparison:
    models, standings = run.models, standings_of(run.sittings[: len(run.models)], run.groups, rule.total)
    verdict, lead = decide(models, standings, rule), standings.lead
    names = [model.model for model in models]
    incomplete = any(model.errors or model.unscored for model in models)
    reason = verdict.reason
    if incomplete and lead:
        reason += " This is provisional, since errors or unscored cases remain."
    locked = None
    if lock and verdict.winner is not None and not incomplete:
        locked = lock_default(run.sittings[verdict.winner].contestant)
    leader = standings.order[0]
    return Comparison(
        winner=None if verdict.winner is None else names[verdict.winner],
        reason=reason,
        rule=verdict.rule,
        leader=names[leader] if lead else None,
        runner_up=names[standings.order[1]] if lead else None,
        difference=lead.difference if lead else None,
        interval=lead.interval if lead else None,
        p_value=lead.p_value if lead else None,
        conclusive=standings.conclusive,
        provisional=incomplete,
        more_cases=more_cases(standings, rule),
        evidence=evidence(models, standings, verdict, rule),
        pairs=[
            {"models": [leader, rival], **asdict(pair)} for rival, pair in standings.rivals.items() if pair
        ],
        models=models,
        settings=rule.model_dump(),
        suite=run.suite,
        notes=notes_on(run.exam, models, run.judge),
        locked=locked,
        report=run.folder / REPORT_NAME,
        decision=run.folder / DECISION_NAME,
    )
