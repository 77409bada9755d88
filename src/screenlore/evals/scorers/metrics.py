"""Many scores, summed up."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from screenlore.core.files import Record
from screenlore.evals.samples import Dataset, Score
from screenlore.evals.scorers.cases import SCORERS
from screenlore.evals.scorers.overlap import iou, mean_f1
from screenlore.evals.stats.intervals import Interval, Scores, Screens, accuracy_interval

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Tally:
    """`correct` is a sum of scores, so partial credit makes it fractional."""

    cases: int
    scored: int
    correct: float
    accuracy: float | None
    interval: Interval | None


class Groups:
    """Which samples belong together. `tables[breakdown][group]` and `totals[name]` are their indices."""

    def __init__(self, dataset: Dataset) -> None:
        numbers: dict[str, int] = {}
        samples = dataset.samples
        self.screens: Screens = np.fromiter(
            (numbers.setdefault(t.screen, len(numbers)) for t in samples), np.intp
        )
        members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        alone = ((tag,) for tags in dataset.breakdowns for tag in tags)
        breakdowns = list(dict.fromkeys([*alone, *dataset.breakdowns]))
        # The table called "category" is for the kinds of case, so a tag of that name is renamed.
        names = {tags: " / ".join(tags) for tags in breakdowns} | {("category",): "category tag"}
        for index, sample in enumerate(samples):
            members["category"][sample.category].append(index)
            for tags in breakdowns:
                for group in itertools.product(*map(sample.tagged, tags)):
                    members[names[tags]][" / ".join(group)].append(index)
        rank = {kind: place for place, kind in enumerate(SCORERS)}
        self.tables: dict[str, dict[str, Indices]] = {}
        for name in sorted(members, key=lambda name: (name != "category", name.count("/"))):
            order = sorted(members[name])
            if name == "category":
                order.sort(key=lambda kind: rank.get(kind, len(rank)))
            self.tables[name] = {group: np.array(members[name][group]) for group in order}
        everything = np.arange(len(samples))
        absent = self.tables["category"].get("absent", everything[:0])
        self.totals: dict[str, Indices] = {"present": np.delete(everything, absent), "all": everything}

    def tally(self, scores: Scores, scored: NDArray[np.bool_], members: Indices) -> Tally:
        kept = members[scored[members]]
        correct = round(float(scores[kept].sum()), 9)
        if not len(kept):
            return Tally(len(members), 0, 0, None, None)
        interval = accuracy_interval(scores[kept], self.screens[kept])
        whole = int(correct) if correct.is_integer() else correct
        return Tally(len(members), len(kept), whole, correct / len(kept), interval)


def metrics_of(scores: Sequence[Score], groups: Groups) -> Record:
    """The metrics of each category. Errors and unscored cases are left out."""
    metrics: Record = {}
    for category, members in groups.tables["category"].items():
        scored = [scores[index] for index in members if scores[index].value is not None]
        if scored:
            metrics |= _of_category(category, scored)
    return metrics


def _of_category(category: str, scores: Sequence[Score]) -> Record:
    measures = [score.measures for score in scores if score.measures]
    counts = Counter(name for measure in measures for name in measure)
    accuracy = sum(score.value or 0.0 for score in scores) / len(scores)

    def values(name: str) -> NDArray[Any]:
        return np.array([measure[name] for measure in measures if name in measure])

    match category:
        case "click":
            hits = {name: counts[name] for name in ("point_hits", "label_hits", "wrong_refusals")}
            return hits | {"wrong_refusal_rate": counts["wrong_refusals"] / len(scores)}
        case "absent":
            return {"rejection_rate": accuracy}
        case "activity":
            return {name: counts[name] for name in ("judged", "by_key_facts")}
        case "count":
            return {"exact_counts": accuracy}
        case "detect" | "ocr":
            return {f"{category}_f1": mean_f1(values("rates").mean(axis=0))}
        case "mask":
            return {
                "ciou": iou(float(values("shared").sum()), float(values("joint").sum())),
                "giou": accuracy,
            }
        case "matte":
            return {"mad": float(values("mad").mean())}
    return {f"mean_{name}": float(values(name).mean()) for name in counts}
