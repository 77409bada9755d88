"""The rule that names a winner: a lead of the margin or more, and otherwise the tie-breakers in order."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from screenlore.evals.results import Evaluation
from screenlore.evals.runner.run import ModelRun
from screenlore.evals.scorers.metrics import Groups
from screenlore.evals.stats.intervals import Paired, paired
from screenlore.evals.stats.wording import listed, points, size_text
from screenlore.models.settings import CompareSettings

# Ratios within which sizes count as equal: a tokeniser's size, or the error of an estimate.
_SAME_ON_DISK, _SAME_AT_FOUR_BITS = 1.01, 1.2


@dataclass(frozen=True)
class Standings:
    """Models are numbered in the order given. `pairs[a, b]` exists if the two share a scored case."""

    order: list[int]
    pairs: Mapping[tuple[int, int], Paired]

    @property
    def lead(self) -> Paired | None:
        """The leader's lead over the runner-up."""
        return self.pairs.get((self.order[0], self.order[1]))

    @property
    def rivals(self) -> dict[int, Paired | None]:
        return {rival: self.pairs.get((self.order[0], rival)) for rival in self.order[1:]}

    @property
    def conclusive(self) -> bool:
        """The leader must beat every rival, so no correction for multiple tests is needed."""
        return all(pair and pair.significant and pair.difference > 0 for pair in self.rivals.values())


@dataclass(frozen=True)
class Verdict:
    winner: int | None
    rule: str | None
    reason: str


def standings_of(model_runs: Sequence[ModelRun], groups: Groups, total: str) -> Standings:
    """Rank by pairwise wins on shared cases, so that errors on the hard cases gain a model nothing."""
    members, pairs = groups.totals[total], {}
    for (a, first), (b, second) in itertools.permutations(enumerate(model_runs), 2):
        shared = members[first.scored[members] & second.scored[members]]
        if len(shared):
            pairs[a, b] = paired(first.values[shared], second.values[shared], groups.screens[shared])

    def rank_key(place: int) -> tuple[int, int, float]:
        """Pairs won, pairs drawn, and the sum of its leads."""
        leads = [pair.difference for (a, _), pair in pairs.items() if a == place]
        return (
            sum(lead > 0 for lead in leads),
            sum(lead == 0 for lead in leads),
            sum(leads) if leads else -math.inf,
        )

    return Standings(sorted(range(len(model_runs)), key=rank_key, reverse=True), pairs)


def decide(models: Sequence[Evaluation], standings: Standings, rule: CompareSettings) -> Verdict:
    leader, runner_up = standings.order[:2]
    if (lead := standings.lead) is None:
        return Verdict(None, None, "There is no winner: no case was scored for two of the models.")
    margin, name = rule.margin / 100, models[leader].model
    close = [
        rival
        for rival, pair in standings.rivals.items()
        if pair and (pair.difference <= 0 or round(pair.difference - margin, 9) < 0)
    ]
    if not close:
        gap = f"{points(lead.difference)}, which meets the margin of {rule.margin:g}"
        return Verdict(
            leader, "accuracy", f"{name} wins on accuracy: it leads {models[runner_up].model} by {gap}."
        )
    tied = sorted([leader, *close])
    names = listed([models[place].model for place in tied])
    tie = f"{names} are within the margin of {points(margin)}" if margin else f"{names} are level"
    steps = []
    for breaker in rule.order:
        kept, account = _BREAKERS[breaker]([models[place] for place in tied], rule)
        tied = [place for place, stays in zip(tied, kept, strict=True) if stays]
        if len(tied) == 1:
            return Verdict(tied[0], breaker, f"{models[tied[0]].model} wins on {account}. {tie}.")
        steps.append(account if all(kept) else f"{listed([models[n].model for n in tied])} tie on {account}")
    tried = f": {'; '.join(steps)}" if steps else ""
    return Verdict(None, None, f"It is a tie. {tie}, and no tie-breaker picks one{tried}.")


def unequal_precision(models: Sequence[Evaluation]) -> bool:
    return len({model.figures["bits"].number for model in models} - {None}) > 1


def _by_family(models: Sequence[Evaluation], rule: CompareSettings) -> tuple[list[bool], str]:
    def squeezed(text: str) -> str:
        return re.sub(r"[\W_]+", "", text.casefold())

    def belongs(model: Evaluation) -> bool:
        about, name = model.about, model.model.partition("@")[0]
        declared = about["declared"].get("family")
        # Only the last two parts of a path can name the model.
        names = ["/".join(re.split(r"[/\\]", text)[-2:]) for text in (name, *about["ids"])]
        names = [declared] if declared else [*names, about["dialect"] or ""]
        return any(wanted in squeezed(text) for text in names)

    if not (wanted := squeezed(rule.prefer or "")):
        return [True] * len(models), "no family is preferred"
    kept = list(map(belongs, models))
    if all(kept) or not any(kept):
        return [True] * len(models), f"{'each' if all(kept) else 'none'} is of the family {rule.prefer}"
    return kept, f"the preferred family, {rule.prefer}"


def _by_size(models: Sequence[Evaluation], rule: CompareSettings) -> tuple[list[bool], str]:
    """Compare sizes on disk, or at 4 bits if only those are known or the precisions differ."""
    ways = [
        ("disk_gib", _SAME_ON_DISK, "on disk"),
        ("gib_at_4_bits", _SAME_AT_FOUR_BITS, "at 4 bits, estimated"),
    ]
    for figure, tolerance, words in reversed(ways) if unequal_precision(models) else ways:
        sizes = [size for model in models if (size := model.figures[figure].number) is not None]
        if len(sizes) == len(models):
            kept = [size <= min(sizes) * tolerance for size in sizes]
            if all(kept):
                return kept, "their bundles are the same size"
            against = ", ".join(size_text(size) for size in sorted(sizes)[1:])
            return kept, f"the smaller bundle size ({size_text(min(sizes))} against {against}, {words})"
    return [True] * len(models), "a bundle's size is unknown"


def _by_conversion(models: Sequence[Evaluation], rule: CompareSettings) -> tuple[list[bool], str]:
    ranks = [model.about["declared"].get("conversion") for model in models]
    if None in ranks:
        return [True] * len(models), "a conversion rank is not declared"
    kept = [rank == min(ranks) for rank in ranks]
    if all(kept):
        return kept, "their conversion ranks are equal"
    return kept, f"the easier conversion (rank {min(ranks)})"


_BREAKERS: Mapping[str, Callable[[Sequence[Evaluation], CompareSettings], tuple[list[bool], str]]] = {
    "family": _by_family,
    "size": _by_size,
    "conversion": _by_conversion,
}
