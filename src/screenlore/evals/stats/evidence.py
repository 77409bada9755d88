"""In words: whether a lead is more than noise, and what else a reader of the scores should know."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from screenlore.evals.results import Evaluation
from screenlore.evals.samples import Dataset
from screenlore.evals.stats.intervals import FEWEST_SCREENS, Paired
from screenlore.evals.stats.verdict import Standings, Verdict, unequal_precision
from screenlore.evals.stats.wording import cases_on_screens, counted, listed, p_text, points
from screenlore.models.settings import CompareSettings


def more_cases(standings: Standings, rule: CompareSettings) -> int | None:
    """How many more cases would settle the lead over the hardest rival."""
    needs = [pair and pair.cases_to_settle(rule.margin / 100) for pair in standings.rivals.values()]
    return None if None in needs else max(need or 0 for need in needs)


def evidence(
    models: Sequence[Evaluation], standings: Standings, verdict: Verdict, rule: CompareSettings
) -> str:
    if (lead := standings.lead) is None:
        return "Nothing can be concluded."
    leader, runner_up = (models[place].model for place in standings.order[:2])
    low, high = (f"{100 * end:+.1f}" for end in lead.interval)
    gap = f"{leader} leads {runner_up} by {points(lead.difference)}"
    sentences = [
        f"{gap if lead.difference else f'{leader} and {runner_up} are level'} (95% interval {low} to {high}; "
        f"exact paired test, {p_text(lead.p_value)}) over {cases_on_screens(lead.cases, lead.screens)}."
    ]
    if standings.conclusive:
        small = "" if verdict.rule == "accuracy" else ", though by less than the margin"
        sentences.append(
            f"This is conclusive: {leader} is the {'more' if len(models) == 2 else 'most'} accurate{small}."
        )
    else:
        sentences += _caveats(models, standings, verdict, lead, rule)
    if 0 < (worth := round(lead.cases * rule.margin / 100, 2)) < 10:
        sentences.append(f"On {counted(lead.cases, 'case')}, the margin is only {counted(worth, 'case')}.")
    return " ".join(sentences)


def _caveats(
    models: Sequence[Evaluation], standings: Standings, verdict: Verdict, lead: Paired, rule: CompareSettings
) -> Iterator[str]:
    if lead.significant:
        rival = next(n for n, pair in standings.rivals.items() if not (pair and pair.significant))
        yield f"This is not conclusive: its lead over {models[rival].model} could be noise."
    elif lead.difference:
        yield f"This is not conclusive: the {'win' if verdict.rule == 'accuracy' else 'lead'} could be noise."
    else:
        yield "This is not conclusive."
    if lead.screens < FEWEST_SCREENS:
        yield f"A screen's cases are not independent: it takes {FEWEST_SCREENS} screens to show any lead."
    if more := more_cases(standings, rule):
        goal = "settle it, if the lead is real" if lead.difference else "show a lead as large as the margin"
        yield f"About {counted(more, 'more case')}, on new screens, would {goal}."


def cannot_serve(models: Sequence[Evaluation]) -> Iterator[str]:
    for model in models:
        if model.cannot_serve:
            yield f"{model.model} cannot serve any {listed(model.cannot_serve, 'or')} case."


def notes_on(dataset: Dataset, models: Sequence[Evaluation], judge: str | None) -> tuple[str, ...]:
    notes = [note for model in models for note in _of_model(model)]
    if unequal_precision(models):
        bits = ((model.model, model.figures["bits"].number) for model in models)
        notes.append(f"Unequal quantisation: {', '.join(f'{name} has {n:g} bits' for name, n in bits if n)}.")
    if dataset.from_trees and (copiers := [model.model for model in models if model.way == "with tree"]):
        notes.append(
            f"{dataset.from_trees:,} of the {len(dataset.samples):,} cases were drafted from the tree, "
            f"so {listed(copiers)} can pass them by copying from it."
        )
    if any(model.metrics.get("by_key_facts") for model in models):
        notes.append("There is no judge, so activity is scored by coverage of the listed key facts.")
    if judge in [model.model for model in models]:
        notes.append(f"{judge} is both judge and candidate, and may favour its own wording.")
    notes += [f"Licence of {text}." for model in models for text in model.about["restrictions"]]
    return tuple(dict.fromkeys([*notes, *dataset.notes]))


def _of_model(model: Evaluation) -> Iterator[str]:
    if model.problems:
        counts = {"error": model.errors, "unscored case": model.unscored}
        gaps = [counted(count, noun) for noun, count in counts.items() if count]
        yield (
            f"{model.model} has {' and '.join(gaps)}, counted as neither right nor wrong. Each run retries "
            f"them. The commonest cause: {next(iter(model.problems)).removesuffix('.')}."
        )
    if model.about["concurrent"]:
        yield f"{model.model} was timed with several requests at once, which can lengthen each."
