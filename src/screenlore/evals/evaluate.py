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
from screenlore.evals.case_samples import CaseSample
from screenlore.evals.datasets import Case, open_suite
from screenlore.evals.report.files import DECISION_NAME, REPORT_NAME, SHEET_NAMES, write_outputs
from screenlore.evals.results import Comparison, Evaluation, summarise
from screenlore.evals.runner.candidates import Candidate, load_candidate
from screenlore.evals.runner.log import Concurrency, EvalLog, open_log
from screenlore.evals.runner.run import ModelRun, OnProgress, Runner
from screenlore.evals.samples import Dataset
from screenlore.evals.scorers.metrics import Groups
from screenlore.evals.stats.evidence import cannot_serve, evidence, more_cases, notes_on
from screenlore.evals.stats.lock import lock_default
from screenlore.evals.stats.verdict import decide, standings_of
from screenlore.evals.stats.wording import counted
from screenlore.evals.tasks.specs import names_tasks
from screenlore.models.config import checked_table
from screenlore.models.loading import ConfigPath, ModelLike, load_catalog
from screenlore.models.settings import CompareSettings

PathLike = str | os.PathLike[str]


def evaluate(
    suite: PathLike,
    model: ModelLike = None,
    *,
    judge: ModelLike = None,
    total: Literal["all", "present"] | None = None,
    tree: bool | Literal["both"] = "both",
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
    dataset = open_dataset(Path(suite), limit=limit, allow_outside=allow_outside, yes=yes)
    concurrency, rule = Concurrency(workers, cluster), _rule(config, total=total)
    with _run(dataset, [model], judge, tree, out, concurrency, config, on_progress, rule.total) as run:
        (result,) = run.models
        if result.unsupported == result.cases:
            raise Unsupported(run.log.reply(run.model_runs[0].keys[0])["message"])
        notes = notes_on(run.dataset, run.models, run.judge)
        result = replace(result, suite=run.suite, notes=notes, report=run.folder / REPORT_NAME)
        write_outputs(run.folder, result, run.model_runs, run.log)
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
    tree: bool | Literal["both"] = "both",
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
    concurrency = Concurrency(workers, cluster)
    rule = _rule(config, prefer=prefer, margin=margin, order=order, total=total)
    dataset = open_dataset(Path(suite), limit=limit, allow_outside=allow_outside, yes=yes)
    with _run(dataset, named, judge, tree, out, concurrency, config, on_progress, rule.total) as run:
        result = _compared(run, rule, lock)
        write_outputs(run.folder, result, run.model_runs, run.log)
    return result


def _rule(config: ConfigPath, **stated: object) -> CompareSettings:
    """`[compare]` of the configuration, overruled by each of `stated` that is not None."""
    changes = {key: value for key, value in stated.items() if value is not None}
    return checked_table(
        "the rule", load_catalog(config).config.compare.model_dump() | changes, CompareSettings
    )


@dataclass(frozen=True)
class _Run:
    """The first `model_runs` are those of `models`, in order; any more are the same without the tree."""

    dataset: Dataset
    folder: Path
    log: EvalLog
    groups: Groups
    model_runs: list[ModelRun]
    models: list[Evaluation]
    judge: str | None

    @property
    def suite(self) -> Record:
        dataset = self.dataset
        counts = {"cases": len(dataset.samples), "screens": int(self.groups.screens.max()) + 1}
        return {
            "name": dataset.name,
            "layout": dataset.layout,
            "hash": dataset.digest,
            **counts,
            "judge": self.judge,
        }


@contextmanager
def _run(
    dataset: Dataset,
    models: Sequence[ModelLike],
    judge: ModelLike,
    tree: bool | str,
    out: PathLike | None,
    concurrency: Concurrency,
    config: ConfigPath,
    on_progress: OnProgress | None,
    total: str,
) -> Iterator[_Run]:
    """The log stays locked inside the block, so that two runs never write one folder."""
    if tree not in (True, False, "both"):
        raise InputError(f'tree is True, False or "both", not {tree!r}.')
    candidates = [load_candidate(model, config) for model in models]
    judging = None if judge is None else load_candidate(judge, config)
    _check_images(dataset, candidates)
    both_ways = [tree == "both" and bool(dataset.with_trees) and one.can_do_either for one in candidates]
    entries = [(one, bool(tree)) for one in candidates]
    entries += [(one, False) for one, twice in zip(candidates, both_ways, strict=True) if twice]
    folder = (_default_folder(dataset) if out is None else Path(out)).absolute()
    if dataset.path.resolve() in [folder.resolve() / name for name in SHEET_NAMES]:
        raise InputError(f"The results would replace the suite, {dataset.path}. Choose another --out.")
    with open_log(folder) as log:
        runner = Runner(dataset, log, judging, concurrency, on_progress)
        model_runs, groups = runner.run(entries), Groups(dataset)
        dataset = replace(dataset, notes=(*runner.notes, *dataset.notes))
        summaries = [summarise(model_run, groups, total) for model_run in model_runs]
        treeless = iter(summaries[len(candidates) :])
        results = [
            replace(summary, without_tree=next(treeless) if twice else None)
            for summary, twice in zip(summaries, both_ways, strict=False)
        ]
        yield _Run(dataset, folder, log, groups, model_runs, results, judging.name if judging else None)


def _check_images(dataset: Dataset, candidates: Sequence[Candidate]) -> None:
    if dataset.lacks_images and (live := next((one for one in candidates if not one.is_replay), None)):
        raise InputError(
            f"{live.name} needs the suite's images, and none is there, such as {dataset.lacks_images}.\n"
            "Put them in place. Only replay:FILE can be scored without."
        )


def _default_folder(dataset: Dataset) -> Path:
    """Each run of one suite gets the same folder, so that it resumes."""
    place = hashlib.sha256(os.fsencode(dataset.path.resolve())).hexdigest()[:6]
    return RUNS_FOLDER / "-".join(["scores", *re.findall(r"\w+", dataset.name[:60]), place])


def _compared(run: _Run, rule: CompareSettings, lock: bool) -> Comparison:
    models, standings = run.models, standings_of(run.model_runs[: len(run.models)], run.groups, rule.total)
    verdict, lead = decide(models, standings, rule), standings.lead
    names = [model.model for model in models]
    incomplete = any(model.errors or model.unscored for model in models)
    treeless = _verdict_without_tree(run, rule)
    reason = " ".join([verdict.reason, *cannot_serve(models)])
    winner = None if verdict.winner is None else names[verdict.winner]
    if treeless and treeless["winner"] != winner:
        reason += f" Without the tree the verdict differs. {treeless['reason']}"
    if incomplete and lead:
        reason += " This is provisional, since errors or unscored cases remain."
    locked = None
    if lock and verdict.winner is not None and not incomplete:
        locked = lock_default(run.model_runs[verdict.winner].candidate)
    leader = standings.order[0]
    return Comparison(
        winner=winner,
        reason=reason,
        rule=verdict.rule,
        without_tree=treeless,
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
        notes=notes_on(run.dataset, models, run.judge),
        locked=locked,
        report=run.folder / REPORT_NAME,
        decision=run.folder / DECISION_NAME,
    )


def _verdict_without_tree(run: _Run, rule: CompareSettings) -> Record | None:
    """Among the models that can do without. None unless some were scored both ways."""
    again = iter(run.model_runs[len(run.models) :])
    entries = [
        (model.without_tree or model, next(again) if model.without_tree else run.model_runs[place])
        for place, model in enumerate(run.models)
        if model.without_tree or model.way == "without tree"
    ]
    if len(entries) < 2 or len(run.model_runs) == len(run.models):
        return None
    models, model_runs = zip(*entries, strict=True)
    verdict = decide(models, standings_of(model_runs, run.groups, rule.total), rule)
    return {
        "winner": None if verdict.winner is None else models[verdict.winner].model,
        "reason": verdict.reason,
    }


def open_dataset(path: Path, *, limit: int | None, allow_outside: bool, yes: bool = False) -> Dataset:
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be one case at least, not {limit}.")
    if names_tasks(path):
        from screenlore.evals.tasks.samples import task_dataset

        return task_dataset(path, limit=limit, allow_outside=allow_outside, yes=yes)
    suite = open_suite(path, allow_outside=allow_outside)
    cases, notes = suite.cases[:limit], list(suite.notes)
    if len(cases) < len(suite.cases):
        notes.append(f"Only the first {len(cases):,} of the suite's {len(suite.cases):,} cases were run.")
    notes += _notes_on_labels(cases)
    images = [case.shot.image for case in cases if getattr(case, "has_image", True)]
    return Dataset(
        suite.name,
        path,
        suite.layout,
        suite.digest,
        list(map(CaseSample, cases)),
        suite.breakdowns,
        tuple(notes),
        with_trees=sum(bool(case.shot.tree or getattr(case, "ocr_text", "")) for case in cases),
        from_trees=sum(case.from_tree for case in cases),
        lacks_images=images[0] if images and not any(map(Path.exists, images)) else None,
    )


def _notes_on_labels(cases: Sequence[Case]) -> list[str]:
    counts = {
        "drafts by rule, not yet reviewed": sum(case.origin == "draft" for case in cases),
        "drafted from pixels, which favours builtin": sum(
            "pixels" in case.tagged("source") for case in cases
        ),
        "model-labelled": sum(case.origin == "model" for case in cases),
    }
    parts = [f"{count:,} {'is' if count == 1 else 'are'} {words}" for words, count in counts.items() if count]
    return [f"Of the {counted(len(cases), 'case')}, {'; '.join(parts)}."] if parts else []
